// SPDX-License-Identifier: GPL-2.0-only
/*
 * The out-of-line part of <ktrail/write.h>, and the other side of its gates.
 */
#include <linux/tracepoint.h>

#include "compat/rcu.h"
#include "core/core.h"

#ifdef CONFIG_ARM64
const unsigned long kt_text_base = (unsigned long)schedule;
EXPORT_SYMBOL_GPL(kt_text_base);
#endif

u32 kt_context_wide(u32 count)
{
	unsigned long thread = read_thread_flags();
	u32 flags = (irqs_disabled() ? KT_FLAG_IRQS_OFF : 0) |
		    (thread & _TIF_NEED_RESCHED ? KT_FLAG_NEED_RESCHED : 0) |
		    (thread & KT_TIF_LAZY ? KT_FLAG_LAZY_RESCHED : 0) |
		    (test_preempt_need_resched() ? KT_FLAG_PREEMPT_RESCHED : 0) |
		    (count & NMI_MASK ? KT_FLAG_NMI : 0) |
		    (count & HARDIRQ_MASK ? KT_FLAG_HARDIRQ : 0) |
		    (count & SOFTIRQ_OFFSET ? KT_FLAG_SOFTIRQ : 0) |
		    (count & SOFTIRQ_MASK & ~SOFTIRQ_OFFSET ? KT_FLAG_BH_OFF : 0);

	return KT_CONTEXT_WIDE | KT_HEAD_IRQS_ON | flags << 8 | min(kt_migrate_depth(), 15U) << 4 |
	       min_t(u32, count & PREEMPT_MASK, 15);
}
EXPORT_SYMBOL_GPL(kt_context_wide);

static noinline struct kt_slot prepare_and_reserve(struct kt_ring *ring, u32 context, u16 type,
						   u32 size)
{
	if (kt_arch_is_paravirtual() && irqs_disabled())
		context &= ~KT_HEAD_IRQS_ON;
	kt_task_save(current);
	return kt_ring_reserve(ring, current->pid, context, type, size);
}

/* The whole of kt_reserve_in(), out of line. It alone takes KT_TYPE_CALL. */
struct kt_slot kt_reserve_any(struct kt_ring *ring, u32 context, u16 type, u32 size)
{
	if (unlikely(kt_arch_is_paravirtual() || !kt_task_is_saved(current)))
		return prepare_and_reserve(ring, context, type, size);
	return kt_ring_reserve(ring, current->pid, context, type, size);
}
EXPORT_SYMBOL_GPL(kt_reserve_any);

void kt_set_tracing(struct kt_instance *inst, bool on)
{
	struct kt_buffer *buffer;
	int cpu;

	if (READ_ONCE(inst->on) == on || xchg(&inst->on, on) == on)
		return;

	/* Of two CPUs that race here, one sees the other's setting, and spreads the last. */
	do {
		on = READ_ONCE(inst->on);
		kt_for_each_buffer(buffer, inst) {
			for_each_possible_cpu(cpu)
				WRITE_ONCE(kt_buffer_ring(buffer, cpu)->gate.off, !on);
		}
		/* Pairs with the other CPU's xchg(): the gates are stored before the check. */
		smp_mb();
	} while (on != READ_ONCE(inst->on));

	/* A reader of trace_pipe that has had something gets the end of the file. */
	if (!on)
		irq_work_queue(&inst->waker);
	else /* [reject], by the barrier above, pairs with the function tracer's. */
		kt_forget_task(inst, KT_NO_PID);
}
EXPORT_SYMBOL_GPL(kt_set_tracing);

bool kt_is_tracing(struct kt_instance *inst)
{
	return READ_ONCE(inst->on);
}
EXPORT_SYMBOL_GPL(kt_is_tracing);

u64 kt_instance_time(struct kt_instance *inst)
{
	return READ_ONCE(inst->clock)->read();
}
EXPORT_SYMBOL_GPL(kt_instance_time);

/* Writers that have already found their ring finish their record in it. */
bool kt_snapshot(struct kt_instance *inst)
{
	bool ready;

	preempt_disable_notrace();
	/* [ready] pairs with the release in kt_snapshot_alloc(). */
	ready = smp_load_acquire(&inst->snapshot_ready);
	if (ready) {
		WRITE_ONCE(inst->sink.rings, &kt_spare(inst)->cpus->ring);
		irq_work_queue(&inst->waker);
	}
	preempt_enable_notrace();
	return ready;
}
EXPORT_SYMBOL_GPL(kt_snapshot);

/* Wait for every section that has preemption off. */
void kt_wait_for_writers(void)
{
	synchronize_rcu_expedited();
	kt_synchronize_unwatched();
}

void kt_synchronize(void)
{
	/* Where tracepoints hold preemption off, waiting for writers covers their probes. */
	if (!KT_TRACEPOINT_HELD || KT_FAULTABLE_SYSCALL_TRACEPOINTS)
		tracepoint_synchronize_unregister();
	kt_wait_for_writers();
}
EXPORT_SYMBOL_GPL(kt_synchronize);

/* Make the function tracer ask again about @pid, or about every task for KT_NO_PID. */
void kt_forget_task(struct kt_instance *inst, u32 pid)
{
	struct kt_buffer *buffer;
	int cpu;

	kt_for_each_buffer(buffer, inst) {
		for_each_possible_cpu(cpu) {
			struct kt_ring *ring = kt_buffer_ring(buffer, cpu);

			if (pid == KT_NO_PID || READ_ONCE(ring->gate.admitted) == pid)
				WRITE_ONCE(ring->gate.admitted, KT_NO_PID);
			if (pid == KT_NO_PID || READ_ONCE(ring->rejected) == pid)
				WRITE_ONCE(ring->rejected, KT_NO_PID);
		}
	}
}

/* The settings have changed. First wait for hooks that may act on the old ones. */
void kt_forget_tasks(struct kt_instance *inst)
{
	if (inst->tracer != kt_nop_plugin.tracers)
		kt_wait_for_writers();
	kt_forget_task(inst, KT_NO_PID);
}
