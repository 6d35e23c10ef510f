/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A record's context: what the flag columns of a trace show.
 *
 * A context is a u32 of KT_HEAD_* bits or, if those cannot express it, a wide one.
 */
#ifndef _KTRAIL_CONTEXT_H
#define _KTRAIL_CONTEXT_H

#include <linux/preempt.h>
#include <linux/sched.h>
#include <linux/thread_info.h>
#include <ktrail/ring.h>

#ifdef _TIF_NEED_RESCHED_LAZY
#define KT_TIF_LAZY (_TIF_NEED_RESCHED_LAZY & ~_TIF_NEED_RESCHED)
#else
#define KT_TIF_LAZY 0UL
#endif

/* The bits of the preempt count that a head word has room for, and those it has not. */
#define KT_COUNT_USUAL (7 * PREEMPT_OFFSET | 7 * SOFTIRQ_OFFSET | HARDIRQ_OFFSET)
#define KT_COUNT_RARE ((PREEMPT_MASK | SOFTIRQ_MASK | HARDIRQ_MASK | NMI_MASK) & ~KT_COUNT_USUAL)

/*
 * Multiplying by this adds two shifted copies of the count. One brings the
 * depth and the softirq bits into place, and the other the hardirq bit. The
 * rest of each falls off the top or among the time bits, without a carry.
 */
#define KT_COUNT_GATHER (1U << KT_HEAD_DEPTH_BIT | 1U << (KT_HEAD_HARDIRQ_BIT - HARDIRQ_SHIFT))

/* On PREEMPT_RT a task holds its softirq count, and the preempt count does not. */
static __always_inline u32 kt_preempt_count(void)
{
	return preempt_count() | (IS_ENABLED(CONFIG_PREEMPT_RT) ? softirq_count() : 0);
}

static __always_inline unsigned int kt_migrate_depth(void)
{
#ifdef CONFIG_SMP
	return current->migration_disabled;
#else
	return 0;
#endif
}

/* Express the context in a head word, given kt_preempt_count(). False if it does not fit. */
static __always_inline bool kt_context_pack(u32 count, u32 *context)
{
	u32 head;

	if (unlikely(count & KT_COUNT_RARE))
		return false;
	head = (count * KT_COUNT_GATHER) & ~KT_HEAD_TIME;
	head |= kt_if_irqs_on(KT_HEAD_IRQS_ON);

	if (unlikely(current_thread_info()->flags & (_TIF_NEED_RESCHED | KT_TIF_LAZY))) {
		if (read_thread_flags() & KT_TIF_LAZY)
			return false;
		head |= KT_HEAD_NEED_RESCHED;
		head |= test_preempt_need_resched() ? KT_HEAD_PREEMPT_RESCHED : 0;
	}
	if (unlikely(kt_migrate_depth())) {
		barrier(); /* so that the usual path compares in memory, and keeps nothing */
		if (kt_migrate_depth() > 1)
			return false;
		head |= KT_HEAD_PINNED;
	}
	*context = head;
	return true;
}

u32 kt_context_wide(u32 count);

/* The present context, given kt_preempt_count() as it should be recorded. */
static __always_inline u32 kt_context(u32 count)
{
	u32 context;

	if (likely(kt_context_pack(count, &context)))
		return context;
	return kt_context_wide(count) | KT_CONTEXT_WIDE;
}

/* The context of a hook, less the @held times that it and its caller disabled preemption. */
static __always_inline u32 kt_hook_context(unsigned int held)
{
	return kt_context(kt_preempt_count() - held * PREEMPT_DISABLE_OFFSET);
}

/* For a hook that runs with interrupts masked, where the code that it traces had them on. */
static __always_inline u32 kt_context_unmasked(u32 context)
{
	return (context | KT_HEAD_IRQS_ON) & ~(KT_FLAG_IRQS_OFF << 8);
}

#endif /* _KTRAIL_CONTEXT_H */
