/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_KERNEL_H
#define KTRAIL_KERNEL_H

#include "frame.h"

/*
 * Addresses in the running kernel and its modules. The first lookup reads
 * /proc/kallsyms, unless this has. Call it again to take in modules that were
 * loaded since; it is cheap if there are none.
 */
void kernel_read_symbols(void);
/* Before any lookup: take them from this copy of /proc/kallsyms instead. */
void kernel_use_symbols(int dir, const char *path);

/* @returns: @address is a return address, as are all but the innermost of a stack. */
void kernel_frame(uint64_t address, bool returns, struct frame *frame);

/*
 * The symbol that holds *@address, or NULL. *@address becomes its start, and
 * *@module its module or NULL. This is a tep_func_resolver_t.
 */
char *symbols_resolve(void *unused, unsigned long long *address, char **module);

#endif /* KTRAIL_KERNEL_H */
