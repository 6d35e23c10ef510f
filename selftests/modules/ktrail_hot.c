// SPDX-License-Identifier: GPL-2.0-only
/*
 * Kernel work with a known profile. Each action takes a time in milliseconds.
 *
 * Emulated x86 CPUs have no counters, so "pmu" stands in for them: its counter
 * overflows, with a real NMI, at each step of the action "masked".
 */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/perf_event.h>
#include <linux/sched/clock.h>
#ifdef CONFIG_X86
#include <asm/nmi.h>
#endif

#include "action.h"

#define STEP_NS (100 * NSEC_PER_USEC)
#define LOOPS 1000

static __always_inline void spin(u64 ns)
{
	u64 end = sched_clock() + ns;
	int i;

	while (sched_clock() < end) {
		for (i = 0; i < LOOPS; i++)
			barrier();
	}
}

#define DEFINE_SPIN(name)                 \
	static noinline void name(u64 ns) \
	{                                 \
		spin(ns);                 \
	}

DEFINE_SPIN(hot_three)
DEFINE_SPIN(hot_one)
DEFINE_SPIN(hot_guest)
DEFINE_SPIN(hot_overdue)

static noinline int run_ratio(unsigned long ms)
{
	preempt_disable();
	hot_three(ms * NSEC_PER_MSEC * 3 / 4);
	hot_one(ms * NSEC_PER_MSEC / 4);
	preempt_enable();
	return 0;
}
DEFINE_ACTION(kernel_ratio, run_ratio);

/* As KVM marks a task while its guest runs. */
static noinline int run_guest(unsigned long ms)
{
	current->flags |= PF_VCPU;
	hot_guest(ms * NSEC_PER_MSEC);
	current->flags &= ~PF_VCPU;
	return 0;
}
DEFINE_ACTION(guest, run_guest);

static noinline int run_overdue(unsigned long ms)
{
	preempt_disable();
	set_tsk_need_resched(current);
	hot_overdue(ms * NSEC_PER_MSEC);
	preempt_enable();
	schedule();
	return 0;
}
DEFINE_ACTION(overdue, run_overdue);

static u64 softirq_ns;

static noinline void hot_softirq(struct tasklet_struct *tasklet)
{
	spin(softirq_ns);
}

static DECLARE_TASKLET(tasklet, hot_softirq);

static noinline int run_softirq(unsigned long ms)
{
	softirq_ns = ms * NSEC_PER_MSEC;
	local_bh_disable();
	tasklet_schedule(&tasklet);
	local_bh_enable();
	tasklet_kill(&tasklet);
	return 0;
}
DEFINE_ACTION(softirq, run_softirq);

#ifdef CONFIG_X86
static DEFINE_PER_CPU(struct perf_event *, counter);
static DEFINE_PER_CPU(bool, overflowed);
#endif

static __always_inline void step(void)
{
	spin(STEP_NS);
#ifdef CONFIG_X86
	if (this_cpu_read(counter)) {
		this_cpu_write(overflowed, true);
		asm volatile("int $2" : : : "memory");
	}
#endif
}

static noinline void hot_irqs_on(void)
{
	step();
}

static noinline void hot_irqs_off(void)
{
	local_irq_disable();
	step();
	local_irq_enable();
}

/* Interrupts are off for 40% of the time. */
static noinline int run_masked(unsigned long ms)
{
	unsigned long i;

	preempt_disable();
	for (i = 0; i < ms * NSEC_PER_MSEC / STEP_NS; i++) {
		if (i % 5 < 2)
			hot_irqs_off();
		else
			hot_irqs_on();
	}
	preempt_enable();
	return 0;
}
DEFINE_ACTION(masked, run_masked);

static noinline void hot_hardirq(struct irq_work *work)
{
	step();
}

static struct irq_work work = IRQ_WORK_INIT_HARD(hot_hardirq);

static noinline int run_hardirq(unsigned long ms)
{
	unsigned long i;

	for (i = 0; i < ms * NSEC_PER_MSEC / STEP_NS; i++) {
		irq_work_queue(&work);
		irq_work_sync(&work);
	}
	return 0;
}
DEFINE_ACTION(hardirq, run_hardirq);

#ifdef CONFIG_X86
/* 0: none; 1: cycles; 2: reference cycles too. */
static unsigned long offered;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct perf_event *event = this_cpu_read(counter);
	struct perf_sample_data data;

	if (!this_cpu_xchg(overflowed, false))
		return NMI_DONE;
	perf_sample_data_init(&data, 0, STEP_NS);
	if (event)
		event->overflow_handler(event, &data, regs);
	return NMI_HANDLED;
}

static int counter_init(struct perf_event *event)
{
	if (event->attr.type != PERF_TYPE_HARDWARE)
		return -ENOENT;
	if (event->attr.config == PERF_COUNT_HW_REF_CPU_CYCLES)
		return offered > 1 ? 0 : -ENOENT;
	return event->attr.config == PERF_COUNT_HW_CPU_CYCLES ? 0 : -ENOENT;
}

static int counter_add(struct perf_event *event, int flags)
{
	this_cpu_write(counter, event);
	return 0;
}

static void counter_del(struct perf_event *event, int flags)
{
	this_cpu_write(counter, NULL);
}

static void counter_switch(struct perf_event *event, int flags)
{
}

static void counter_read(struct perf_event *event)
{
}

static struct pmu pmu;

/* Only for a machine that has no counters of its own. */
static int offer(unsigned long level)
{
	int err = 0;

	if (level && !offered) {
		pmu = (struct pmu){
			.module = THIS_MODULE,
			.task_ctx_nr = perf_invalid_context,
			.event_init = counter_init,
			.add = counter_add,
			.del = counter_del,
			.start = counter_switch,
			.stop = counter_switch,
			.read = counter_read,
		};
		err = perf_pmu_register(&pmu, "ktrail_hot", PERF_TYPE_RAW);
	} else if (!level && offered) {
		perf_pmu_unregister(&pmu);
	}
	if (!err)
		offered = level;
	return err;
}
DEFINE_ACTION(pmu, offer);

static int __init hot_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, "ktrail_hot");
}

static void __exit hot_exit(void)
{
	offer(0);
	unregister_nmi_handler(NMI_LOCAL, "ktrail_hot");
}

module_init(hot_init);
module_exit(hot_exit);
#endif

MODULE_DESCRIPTION("ktrail: kernel work with a known profile");
MODULE_LICENSE("GPL");
