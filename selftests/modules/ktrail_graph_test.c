// SPDX-License-Identifier: GPL-2.0-only
/*
 * Calls of known nesting and length, for the tracers that hook returns.
 */
#include <linux/completion.h>
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/ktime.h>
#include <linux/sched.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "action.h"

/* What the last "spin" took by the kernel's clock, in nanoseconds: all of it, and graph_b(). */
static unsigned long took[2];
module_param_array(took, ulong, NULL, 0444);

static __always_inline void spin_for(unsigned long us)
{
	u64 end = ktime_get_ns() + us * NSEC_PER_USEC;

	while (ktime_get_ns() < end)
		barrier();
}

static noinline void graph_leaf(void)
{
	barrier();
}

static noinline void graph_b(unsigned long us)
{
	spin_for(2 * us);
}

static noinline void graph_a(unsigned long us)
{
	u64 start;

	spin_for(us);
	start = ktime_get_ns();
	graph_b(us);
	took[1] = ktime_get_ns() - start;
}

static int spin(unsigned long us)
{
	u64 start = ktime_get_ns();

	graph_a(us);
	took[0] = ktime_get_ns() - start;
	return 0;
}
DEFINE_ACTION(spin, spin);

/* Each level takes 100 us of its own. */
static noinline int graph_recurse(unsigned long levels)
{
	spin_for(100);
	if (levels > 1)
		graph_recurse(levels - 1);
	barrier();
	return 0;
}
DEFINE_ACTION(recurse, graph_recurse);

static noinline long graph_value(long value)
{
	OPTIMIZER_HIDE_VAR(value);
	return value;
}

static noinline int graph_fail(unsigned long number)
{
	return graph_value(number) == 42 ? -EIO : 0;
}
DEFINE_ACTION(fail, graph_fail);

static noinline int graph_move(int cpu)
{
	return set_cpus_allowed_ptr(current, cpumask_of(cpu));
}

static noinline void graph_sleep(unsigned long ms)
{
	msleep(ms);
}

/* Called on CPU 0, it returns on CPU 1. */
static noinline int graph_travel(unsigned long ms)
{
	int err;

	graph_sleep(ms);
	err = graph_move(1);
	graph_leaf();
	return err;
}
DEFINE_ACTION(travel, graph_travel);

static bool interrupted;

static noinline void graph_irq(void *unused)
{
	graph_leaf();
	WRITE_ONCE(interrupted, true);
}

static void interrupt_cpu0(struct work_struct *work)
{
	smp_call_function_single(0, graph_irq, NULL, true);
}

/* Called on CPU 0, it stays there while CPU 1 interrupts it. */
static noinline int graph_interrupted(unsigned long unused)
{
	static DECLARE_WORK(work, interrupt_cpu0);

	interrupted = false;
	get_cpu();
	queue_work_on(1, system_highpri_wq, &work);
	while (!READ_ONCE(interrupted))
		cpu_relax();
	put_cpu();
	flush_work(&work);
	graph_leaf();
	return 0;
}
DEFINE_ACTION(interrupt, graph_interrupted);

/* How many tasks are in graph_wait(). */
static atomic_t waiting;
module_param_named(waiting, waiting.counter, int, 0444);

static DECLARE_COMPLETION(gate);

static noinline void graph_wait(void)
{
	atomic_inc(&waiting);
	wait_for_completion_state(&gate, TASK_IDLE);
	graph_leaf();
	atomic_dec(&waiting);
}

/* Its thread ends within it. */
static noinline void __noreturn graph_exit(void)
{
	module_put_and_kthread_exit(0);
}

static int waiter(void *unused)
{
	graph_wait();
	graph_leaf();
	graph_exit();
}

/* Start threads that wait for "open". */
static int start_waiters(unsigned long count)
{
	reinit_completion(&gate);
	while (count--) {
		__module_get(THIS_MODULE);
		if (IS_ERR(kthread_run(waiter, NULL, "graph_waiter"))) {
			module_put(THIS_MODULE);
			return -ENOMEM;
		}
	}
	return 0;
}
DEFINE_ACTION(wait, start_waiters);

static int open_gate(unsigned long unused)
{
	complete_all(&gate);
	return 0;
}
DEFINE_ACTION(open, open_gate);

MODULE_DESCRIPTION("ktrail: nested calls for the selftests to time");
MODULE_LICENSE("GPL");
