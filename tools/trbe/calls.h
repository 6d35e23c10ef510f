/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_CALLS_H
#define KTRAIL_TRBE_CALLS_H

#include "flame/stacks.h"
#include "flow.h"
#include "perfetto/writer.h"

/* Each thread's call stack, rebuilt from its steps. */
struct calls;

/* Instructions are counted in @stacks. If there is a @writer, each call is also a slice. */
struct calls *calls_new(struct capture *capture, struct stacks *stacks, struct pf_writer *writer);
void calls_take(struct calls *calls, const struct step *steps, size_t nr_steps);
/* End the calls that are under way, and free it. Returns how many were too deep to follow. */
uint64_t calls_finish(struct calls *calls);

#endif /* KTRAIL_TRBE_CALLS_H */
