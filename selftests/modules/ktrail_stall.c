// SPDX-License-Identifier: GPL-2.0-only
/*
 * Stalls of a known length, kind and context. Each action takes microseconds,
 * and returns once a tracer has had time to see the end of the stall.
 */
#include <linux/delay.h>
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#include <linux/kernel_stat.h>
#include <linux/kthread.h>

#include "action.h"
#include "compat/hrtimer.h"

#define MAX_STALL_US 1000000

static unsigned long length;

/* Nearly all of the time passes in the caller itself. */
static __always_inline void spin(void)
{
	u64 end = ktime_get_mono_fast_ns() + length * NSEC_PER_USEC;
	int i;

	while (ktime_get_mono_fast_ns() < end) {
		for (i = 0; i < 20; i++)
			asm volatile(".rept 200; nop; .endr");
	}
}

/* An interrupt that is due comes within a few instructions of being allowed. */
static __always_inline void linger(void)
{
	ndelay(1);
	barrier();
}

static noinline void ktrail_stall_irqs(void)
{
	local_irq_disable();
	spin();
	local_irq_enable();
	linger();
}

static noinline void ktrail_stall_preempt(void)
{
	preempt_disable();
	spin();
	preempt_enable();
	linger();
}

static noinline void ktrail_stall_bh(void)
{
	local_bh_disable();
	spin();
	local_bh_enable();
	linger();
}

/* Preemption, then both, then interrupts: each alone is off for two thirds of the time. */
static noinline void ktrail_stall_overlap(void)
{
	length /= 3;
	preempt_disable();
	spin();
	local_irq_disable();
	spin();
	preempt_enable();
	spin();
	local_irq_enable();
	linger();
}

/* Almost always in a section, and never in a long one. */
static noinline void ktrail_stall_brief(void)
{
	unsigned long rounds = length / 100;

	for (length = 100; rounds--; cond_resched()) {
		preempt_disable();
		spin();
		preempt_enable();
		local_bh_disable();
		spin();
		local_bh_enable();
	}
}

/* As under a hypervisor: the CPU stands still, and a later tick accounts the time as stolen. */
static noinline void ktrail_stall_stolen(void)
{
	ktrail_stall_irqs();
	usleep_range(1500, 1501);
	local_irq_disable();
	kcpustat_this_cpu->cpustat[CPUTIME_STEAL] += length * NSEC_PER_USEC;
	local_irq_enable();
}

static noinline void ktrail_stall_tasklet(struct tasklet_struct *unused)
{
	spin();
}

static noinline void ktrail_stall_tasklet_irqs(struct tasklet_struct *unused)
{
	ktrail_stall_irqs();
}

static noinline void ktrail_stall_tasklet_preempt(struct tasklet_struct *unused)
{
	/* On PREEMPT_RT a softirq is preemptible. Elsewhere this changes nothing. */
	preempt_disable();
	spin();
	preempt_enable();
	linger();
}

static void run_tasklet(void (*callback)(struct tasklet_struct *))
{
	static struct tasklet_struct tasklet;

	tasklet_setup(&tasklet, callback);
	tasklet_schedule(&tasklet);
	tasklet_kill(&tasklet);
}

static noinline enum hrtimer_restart ktrail_stall_timer(struct hrtimer *timer)
{
	spin();
	return HRTIMER_NORESTART;
}

/* The interrupt breaks into the idle task, so nothing of this module is left on the stack. */
static void run_timer(void)
{
	static struct hrtimer timer;

	hrtimer_setup(&timer, ktrail_stall_timer, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	hrtimer_start(&timer, 2 * NSEC_PER_MSEC, HRTIMER_MODE_REL_PINNED_HARD);
	while (hrtimer_active(&timer))
		msleep(20);
}

static void ktrail_stall_work(struct irq_work *work)
{
	spin();
}

static void run_irq_work(void)
{
	static struct irq_work work = IRQ_WORK_INIT_HARD(ktrail_stall_work);

	irq_work_queue(&work);
	irq_work_sync(&work);
}

static int sleeper(void *unused)
{
	for (;;) {
		set_current_state(TASK_IDLE);
		if (kthread_should_stop())
			break;
		schedule();
	}
	__set_current_state(TASK_RUNNING);
	return 0;
}

static struct task_struct *watched, *bystander;

/* With one CPU, the task waits for the whole stall. */
static noinline void ktrail_stall_ahead_of(struct task_struct *task)
{
	preempt_disable();
	wake_up_process(task);
	spin();
	preempt_enable();
	schedule();
	linger();
}

static int prepare(unsigned long microseconds)
{
	if (microseconds > MAX_STALL_US)
		return -ERANGE;
	length = microseconds;
	/* Start from a reschedule, so that the system call adds little to the stall. */
	usleep_range(1000, 1001);
	return 0;
}

#define DEFINE_STALL(name, call)                  \
	static int stall_##name(unsigned long us) \
	{                                         \
		int err = prepare(us);            \
		if (!err) {                       \
			call;                     \
			msleep(20);               \
		}                                 \
		return err;                       \
	}                                         \
	DEFINE_ACTION(name, stall_##name)

DEFINE_STALL(irqs, ktrail_stall_irqs());
DEFINE_STALL(preempt, ktrail_stall_preempt());
DEFINE_STALL(bh, ktrail_stall_bh());
DEFINE_STALL(overlap, ktrail_stall_overlap());
DEFINE_STALL(brief, ktrail_stall_brief());
DEFINE_STALL(stolen, ktrail_stall_stolen());
DEFINE_STALL(tasklet, run_tasklet(ktrail_stall_tasklet));
DEFINE_STALL(tasklet_irqs, run_tasklet(ktrail_stall_tasklet_irqs));
DEFINE_STALL(tasklet_preempt, run_tasklet(ktrail_stall_tasklet_preempt));
DEFINE_STALL(timer, run_timer());
DEFINE_STALL(irq_work, run_irq_work());
DEFINE_STALL(ahead_of_watched, ktrail_stall_ahead_of(watched));
DEFINE_STALL(ahead_of_bystander, ktrail_stall_ahead_of(bystander));

static int watched_pid, bystander_pid;
module_param(watched_pid, int, 0444);
module_param(bystander_pid, int, 0444);

static int __init ktrail_stall_init(void)
{
	watched = kthread_run(sleeper, NULL, "watched");
	if (IS_ERR(watched))
		return PTR_ERR(watched);
	bystander = kthread_run(sleeper, NULL, "bystander");
	if (IS_ERR(bystander)) {
		kthread_stop(watched);
		return PTR_ERR(bystander);
	}
	watched_pid = watched->pid;
	bystander_pid = bystander->pid;
	return 0;
}

static void __exit ktrail_stall_exit(void)
{
	kthread_stop(bystander);
	kthread_stop(watched);
}

module_init(ktrail_stall_init);
module_exit(ktrail_stall_exit);

MODULE_DESCRIPTION("ktrail: stalls for the selftests to find");
MODULE_LICENSE("GPL");
