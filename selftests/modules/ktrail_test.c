// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions that are called a known number of times, in known contexts.
 */
#include <linux/interrupt.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/workqueue.h>
#ifdef CONFIG_X86
#include <asm/apic.h>
#include <asm/nmi.h>
#endif

#include "action.h"

/* Calls in the last "nest" run: task, softirq, hardirq, NMI. */
static unsigned long nested[4];
module_param_array(nested, ulong, NULL, 0444);

static noinline void ktrail_test_leaf(void)
{
	barrier();
}

static noinline int ktrail_test_calls(unsigned long count)
{
	while (count--) {
		ktrail_test_leaf();
		if (!(count % 4096))
			cond_resched();
	}
	return 0;
}
DEFINE_ACTION(calls, ktrail_test_calls);

static noinline void ktrail_test_even(unsigned long n);

static noinline void ktrail_test_odd(unsigned long n)
{
	ktrail_test_even(3 * n + 1);
}

static noinline void ktrail_test_even(unsigned long n)
{
	if (n & 2)
		ktrail_test_leaf();
	else if (n > 1)
		ktrail_test_even(n / 2);
}

/* An irregular tree of calls that depends only on @size. */
static noinline int ktrail_test_tree(unsigned long size)
{
	while (size--)
		(size & 1 ? ktrail_test_odd : ktrail_test_even)(size);
	return 0;
}
DEFINE_ACTION(tree, ktrail_test_tree);

/* Calls in each of the states that the flag columns show. */
static noinline int ktrail_test_states(unsigned long depth)
{
	unsigned long i;

	ktrail_test_leaf();
	local_bh_disable();
	ktrail_test_leaf();
	local_irq_disable();
	ktrail_test_leaf();
	local_irq_enable();
	local_bh_enable();

	for (i = 0; i < depth; i++) {
		migrate_disable();
		ktrail_test_leaf();
	}
	for (i = 0; i < depth; i++)
		migrate_enable();

	for (i = 0; i < depth; i++) {
		preempt_disable();
		ktrail_test_leaf();
	}
	for (i = 0; i < depth; i++)
		preempt_enable();
	return 0;
}
DEFINE_ACTION(states, ktrail_test_states);

/* Enough calls for an interrupt to turn a page now and then. */
#define BURST 50
#define TASK_CALLS_FOR_EACH 20

#define DEFINE_BURST(name, index)                        \
	static noinline void ktrail_test_in_##name(void) \
	{                                                \
		nested[index]++;                         \
	}                                                \
	static void name##_burst(void)                   \
	{                                                \
		int i;                                   \
                                                         \
		for (i = 0; i < BURST; i++)              \
			ktrail_test_in_##name();         \
	}

DEFINE_BURST(task, 0)
DEFINE_BURST(softirq, 1)
DEFINE_BURST(hardirq, 2)

static void on_tasklet(struct tasklet_struct *unused)
{
	softirq_burst();
}

static DECLARE_TASKLET(tasklet, on_tasklet);

static void on_ipi(void *unused)
{
	hardirq_burst();
	tasklet_schedule(&tasklet);
}

#ifdef CONFIG_X86
DEFINE_BURST(nmi, 3)

static bool nmi_due;

static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	if (!READ_ONCE(nmi_due))
		return NMI_DONE;
	nmi_burst();
	WRITE_ONCE(nmi_due, false);
	return NMI_HANDLED;
}

static void send_nmi(int cpu)
{
	WRITE_ONCE(nmi_due, true);
	apic->send_IPI(cpu, NMI_VECTOR);
	while (READ_ONCE(nmi_due))
		cpu_relax();
}

static int __init ktrail_test_init(void)
{
	return register_nmi_handler(NMI_LOCAL, on_nmi, 0, KBUILD_MODNAME);
}

static void __exit ktrail_test_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}

module_init(ktrail_test_init);
module_exit(ktrail_test_exit);
#else
static void send_nmi(int cpu)
{
}
#endif

static unsigned long rounds_left;

static void interrupt_cpu0(struct work_struct *work)
{
	while (rounds_left) {
		smp_call_function_single(0, on_ipi, NULL, true);
		send_nmi(0);
		WRITE_ONCE(rounds_left, rounds_left - 1);
		cond_resched();
	}
}

static long run_on_cpu0(void *unused)
{
	static DECLARE_WORK(work, interrupt_cpu0);

	queue_work_on(1, system_highpri_wq, &work);
	while (READ_ONCE(rounds_left)) {
		/* However slow the other CPU is, the buffer must hold all these. */
		if (nested[0] < (READ_ONCE(nested[2]) + BURST) * TASK_CALLS_FOR_EACH)
			task_burst();
		cond_resched();
	}
	flush_work(&work);
	tasklet_kill(&tasklet);
	return 0;
}

/* CPU 0 makes calls while CPU 1 interrupts it @rounds times, in every way, to make more. */
static int ktrail_test_nest(unsigned long rounds)
{
	if (!cpu_online(0) || !cpu_online(1))
		return -ENODEV;
	memset(nested, 0, sizeof(nested));
	rounds_left = rounds;
	return work_on_cpu(0, run_on_cpu0, NULL);
}
DEFINE_ACTION(nest, ktrail_test_nest);

MODULE_DESCRIPTION("ktrail: functions for the selftests to trace");
MODULE_LICENSE("GPL");
