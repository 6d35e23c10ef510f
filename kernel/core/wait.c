// SPDX-License-Identifier: GPL-2.0-only
/*
 * Waiting for records, at no cost to the writers' usual path.
 *
 * A reader that finds nothing sets a byte of the gate, and the next writer goes
 * the slow way and wakes it. A writer already past the gate misses the byte,
 * so readers are also woken once all such writers must have finished.
 */
#include <linux/sched/signal.h>

#include "core/reader.h"

static void wake_readers(struct irq_work *work)
{
	wake_up_all(&container_of(work, struct kt_instance, waker)->waiters);
}

static void recheck(struct work_struct *work)
{
	synchronize_rcu();
	wake_up_all(&container_of(work, struct kt_instance, recheck)->waiters);
}

void kt_wait_init(struct kt_instance *inst)
{
	init_waitqueue_head(&inst->waiters);
	init_irq_work(&inst->waker, wake_readers);
	INIT_WORK(&inst->recheck, recheck);
}

void kt_wait_destroy(struct kt_instance *inst)
{
	irq_work_sync(&inst->waker);
	cancel_work_sync(&inst->recheck);
}

/* Whether the ring is ready. If not, ask its writers to say when, and set @armed if that is new. */
static bool ring_ready(struct kt_instance *inst, struct kt_cpu_buffer *cpu_buffer,
		       unsigned int percent, bool *armed)
{
	struct kt_ring *ring = &cpu_buffer->ring;
	struct kt_cursor tail;
	u32 head, pages;
	u64 written;

	kt_get_tail(inst, cpu_buffer, &tail);
	written = kt_ring_head(ring, &head);

	if (!percent) {
		if (written > tail.index || kt_ring_dropped(ring) > tail.dropped)
			return true;
		*armed |= !READ_ONCE(ring->gate.wake);
		WRITE_ONCE(ring->gate.wake, 1);
		return false;
	}

	pages = max_t(u64, (u64)(max(ring->nr_pages, 2U) - 1) * percent / 100, 1);
	if (head - tail.sequence >= pages)
		return true;
	*armed |= !READ_ONCE(ring->watermark_set);
	WRITE_ONCE(ring->watermark, tail.sequence + pages);
	WRITE_ONCE(ring->watermark_set, true);
	return false;
}

/**
 * kt_readable() - whether a consumer has something to read
 * @inst: the instance
 * @which: a CPU, or %KT_ALL_CPUS
 * @percent: how full a ring must be; 0 for any record
 *
 * If not, @inst->waiters is woken when that may have changed. It may sleep.
 */
bool kt_readable(struct kt_instance *inst, int which, unsigned int percent)
{
	bool ready = false, armed = false;
	int cpu;

	down_read(&inst->buffer_sem);
	for_each_cpu(cpu, kt_cpus(which)) {
		ready = ring_ready(inst, kt_cpu_buffer(kt_live(inst), cpu), percent, &armed);
		if (ready)
			break;
	}
	up_read(&inst->buffer_sem);

	if (armed)
		queue_work(system_long_wq, &inst->recheck);
	return ready;
}

/* Sleep until kt_readable() may hold or *@may_wait, if given, is zero. The caller checks again. */
int kt_wait(struct kt_instance *inst, int which, unsigned int percent, const int *may_wait)
{
	DEFINE_WAIT_FUNC(wait, woken_wake_function);

	add_wait_queue(&inst->waiters, &wait);
	if (!kt_readable(inst, which, percent) && (!may_wait || READ_ONCE(*may_wait)))
		wait_woken(&wait, TASK_INTERRUPTIBLE, MAX_SCHEDULE_TIMEOUT);
	remove_wait_queue(&inst->waiters, &wait);
	return signal_pending(current) ? -ERESTARTSYS : 0;
}
