// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinding on a kernel with frame pointers, where there is nothing to remember.
 */
#include <linux/ptrace.h>
#include <linux/stacktrace.h>

#include "compat/compiler.h"
#include "stack/stack.h"

/* Room for the frames of a hook or an interrupt, which are dropped. */
#define EXTRA_FRAMES 32

/* Returns how many frames there are from @first on, or from the start if it is not there. */
static __always_inline unsigned int walk_from(unsigned long first, unsigned long *entries,
					      unsigned int room, bool *found)
{
	unsigned long all[KT_STACK_DEPTH + EXTRA_FRAMES] __uninitialized;
	unsigned int skip = 0, count = stack_trace_save(all, ARRAY_SIZE(all), 1);

	while (skip < count && all[skip] != first)
		skip++;
	*found = skip < count;
	skip = *found ? skip : 0;
	count = min(count - skip, room);
	memcpy(entries, all + skip, count * sizeof(*entries));
	return count;
}

noinline unsigned int kt_walk(unsigned long first, unsigned long *entries, unsigned int room)
{
	bool found;

	return walk_from(first, entries, room, &found);
}

unsigned int kt_walk_regs(struct pt_regs *regs, unsigned long *entries, unsigned int room)
{
	bool found;
	unsigned int count = walk_from(instruction_pointer(regs), entries, room, &found);

	entries[0] = instruction_pointer(regs);
	return found ? count : 1;
}

int kt_frames_alloc(void)
{
	return 0;
}

void kt_frames_free(void)
{
}

void kt_frames_forget(void)
{
}
