/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_UNWIND_H
#define KTRAIL_UNWIND_H

#include <sys/user.h>

#include "spaces.h"

/* A thread of a 64-bit process on this machine, as a sample caught it. */
struct user_stack {
	/*
	 * The kernel's struct pt_regs begins with the same members, so copy it in:
	 * r15 to ss (21 words) on x86-64, regs[0] to pstate (34 words) on arm64.
	 */
	struct user_regs_struct regs;
	const void *data; /* a copy of the stack, from the stack pointer up */
	size_t size;
	size_t below; /* or from this far below it: 128 takes in x86-64's red zone */
};

enum unwind_end {
	UNWIND_WHOLE, /* the thread's outermost frame was reached */
	UNWIND_SHORT, /* the copy of the stack, or the room for addresses, ran out */
	UNWIND_LOST, /* code with neither unwind tables nor a frame pointer */
};

/*
 * Store up to @max addresses, innermost first, and return how many. Return
 * addresses have FRAME_RETURN set, ready for spaces_frame(). @end may be NULL.
 */
size_t unwind_user(struct spaces *spaces, pid_t pid, uint64_t time, const struct user_stack *stack,
		   uint64_t *addresses, size_t max, enum unwind_end *end);

/*
 * How to get to the caller from any address in a range, in terms so plain that
 * the kernel can do it. Distances are in bytes; zero means "still in its register".
 */
struct unwind_step {
	uint64_t first;
	uint64_t last;
	enum {
		STEP_SP,
		STEP_FP,
		STEP_END
	} base;
	uint32_t cfa; /* the caller's stack pointer is this far above the base */
	uint32_t return_address; /* below that */
	uint32_t fp; /* likewise */
	bool guessed; /* no table covers it, so it is taken to have a frame pointer */
};

/* What unwind_user() would do at @address. False if that is not so plain. */
bool unwind_step(struct spaces *spaces, pid_t pid, uint64_t time, uint64_t address,
		 struct unwind_step *plain);

#endif /* KTRAIL_UNWIND_H */
