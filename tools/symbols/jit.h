/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_JIT_H
#define KTRAIL_JIT_H

#include <sys/types.h>

#include "object.h"

/* The names that a process gives to the code it generates, in /tmp/perf-PID.map. */
struct jit;

/* Call it while the process lives, if possible. The file need not exist yet. */
struct jit *jit_open(pid_t pid);
void jit_close(struct jit *jit);
const char *jit_path(const struct jit *jit);
/* Read what has been added to the file, unless that was done at @time or later. */
void jit_update(struct jit *jit, uint64_t time, uint64_t now);
bool jit_symbol(struct jit *jit, uint64_t address, struct symbol *symbol);

#endif /* KTRAIL_JIT_H */
