/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Kernel stacks. Each distinct one is stored once, in a table that all
 * instances share, and is known by a number.
 */
#ifndef _KTRAIL_STACK_H
#define _KTRAIL_STACK_H

#include <ktrail/text.h>

struct pt_regs;

/* Frames beyond this many, the outermost, are left out. */
#define KT_STACK_DEPTH 64

/* No stack: the table is full. */
#define KT_NO_STACK 0

/*
 * For a tracer's callbacks. Ids are valid from the get until the put, and for
 * as long after as the instance's buffers may hold them.
 */
int kt_stacks_get(struct kt_instance *inst);
void kt_stacks_put(struct kt_instance *inst);

/*
 * The rest, but for the printer, is for any context that has preemption off.
 *
 * @first is the innermost return address wanted, such as a probe's _RET_IP_ or
 * a tracepoint's call site: the frames inside it are dropped. If the stack does
 * not have it, none are.
 */
u32 kt_stack_id(unsigned long first);
/* The stack of the kernel code that an interrupt or exception on this CPU broke into. */
u32 kt_stack_id_regs(struct pt_regs *regs);
/* The id of any list of addresses. */
u32 kt_stack_intern(const unsigned long *entries, unsigned int count);
/* Returns how many addresses the stack has, innermost first: none for KT_NO_STACK. */
unsigned int kt_stack_entries(u32 id, const unsigned long **entries);

/* Fill KT_STACK_DEPTH @entries, as kt_stack_id() would. Returns how many there are. */
unsigned int kt_stack_unwind(unsigned long first, unsigned long *entries);
unsigned int kt_stack_unwind_regs(struct pt_regs *regs, unsigned long *entries);

void kt_write_stack_in(const struct kt_sink *sink, u32 context, unsigned long top,
		       unsigned long first);

/*
 * Add a "<stack trace>" record, after @top if that is not zero. If the table is
 * full, the record holds the addresses themselves. @held is as for kt_reserve().
 */
static __always_inline void kt_write_stack(const struct kt_sink *sink, unsigned int held,
					   unsigned long top, unsigned long first)
{
	kt_write_stack_in(sink, kt_hook_context(held), top, first);
}

/* A " => symbol" line for each frame. */
void kt_put_stack(struct kt_printer *p, u32 id);

#endif /* _KTRAIL_STACK_H */
