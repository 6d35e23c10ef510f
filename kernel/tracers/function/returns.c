// SPDX-License-Identifier: GPL-2.0-only
/*
 * The life of a set of return hooks, and its table of tasks.
 *
 * A new list of functions gets new hooks and a new table before the old ones
 * go. So a refusal changes nothing, and no task keeps a depth that includes a
 * call whose return will never be reported.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/cpuhp.h>
#include <trace/events/sched.h>
#include <ktrail/probe.h>

#include "returns.h"

/* A task's entry is among this many from its home. The table has that many to spare. */
#define WINDOW 16
#define MIN_CALLERS 16384U

DEFINE_PER_CPU(u8, kt_own_level);
static DEFINE_PER_CPU(struct task_struct *, idle_caller);

const char *kt_returns_unavailable(void)
{
	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		return "this kernel lacks CONFIG_DYNAMIC_FTRACE";
	if (!KT_USE_FPROBE && !IS_ENABLED(CONFIG_KRETPROBES))
		return "this kernel has neither CONFIG_FPROBE nor CONFIG_KRETPROBES";
	return NULL;
}

/* The rest of kt_caller_get(). */
struct kt_caller *kt_caller_claim(struct kt_net *net)
{
	struct kt_caller *caller, *home = kt_caller_home(net, current);

	for (caller = home; caller < home + WINDOW; caller++) {
		if (READ_ONCE(caller->task) == current)
			return caller;
	}
	if (is_idle_task(current))
		raw_cpu_write(idle_caller, current);
	for (caller = home; caller < home + WINDOW; caller++) {
		struct task_struct *owner = cmpxchg(&caller->task, NULL, current);

		/* An interrupt may have claimed it on this task's behalf. */
		if (!owner || owner == current)
			return caller;
	}
	atomic_long_inc(&net->owner->missed);
	return NULL;
}

/* A task exits from within calls, and the next one at its address must not inherit them. */
static void on_task_free(void *net, struct task_struct *task)
{
	struct kt_caller *caller, *home = kt_caller_home(net, task);

	for (caller = home; caller < home + WINDOW; caller++) {
		if (READ_ONCE(caller->task) != task)
			continue;
		caller->value = 0;
		caller->open = 0;
		/* Pairs with the cmpxchg() in kt_caller_claim(): its next task finds it blank. */
		smp_store_release(&caller->task, NULL);
	}
}

/* An idle task, too, leaves its calls behind when its CPU goes offline. It starts afresh. */
static void on_hotplug_step(void *net, unsigned int cpu, int target, int step,
			    int (*callback)(unsigned int))
{
	if (step == CPUHP_CREATE_THREADS && per_cpu(idle_caller, cpu))
		on_task_free(net, per_cpu(idle_caller, cpu));
}

static const struct kt_probe task_probes[] = {
	KT_PROBE(cpuhp_enter, on_hotplug_step),
	KT_PROBE(sched_process_free, on_task_free),
	{},
};

static u32 count_threads(void)
{
	struct task_struct *process;
	u32 threads = 0;

	rcu_read_lock();
	for_each_process(process) threads += get_nr_threads(process);
	rcu_read_unlock();
	return threads;
}

static size_t nr_callers(const struct kt_net *net)
{
	return BIT(64 - net->shift) + WINDOW;
}

static void free_net(struct kt_net *net)
{
	kt_net_free(net);
	kt_functions_free(&net->functions);
	kvfree(net->callers);
	kfree(net);
}

static struct kt_net *create_net(struct kt_instance *inst, struct kt_returns *returns,
				 const struct kt_handlers *handlers, struct kt_functions *functions)
{
	struct kt_net *net = kzalloc(sizeof(*net), GFP_KERNEL);
	u32 threads = count_threads();
	int err;

	if (!net)
		return ERR_PTR(-ENOMEM);
	net->sink = kt_instance_sink(inst);
	net->owner = returns;
	swap(net->functions, *functions);
	net->shift = 64 - order_base_2(max(8 * threads, MIN_CALLERS));
	net->callers = kvcalloc(nr_callers(net), sizeof(*net->callers), GFP_KERNEL);

	err = net->callers ? kt_probes_attach(inst, task_probes, net) : -ENOMEM;
	if (err)
		goto err_free;
	err = kt_net_attach(inst, net, handlers, threads);
	if (!err)
		return net;

	kt_probes_detach(task_probes, net);
	kt_synchronize();
err_free:
	free_net(net);
	return ERR_PTR(err);
}

/* Put @net, which may be NULL, in place of the user's hooks. */
static void replace_net(struct kt_returns *returns, struct kt_net *net)
{
	struct kt_net *old = returns->net;
	unsigned long missed;
	size_t i;

	if (old)
		WRITE_ONCE(old->live, false);
	if (net)
		smp_store_release(&net->live, true); /* [live] */
	/* Pairs with the dependent load in kt_returns_losses(). */
	smp_store_release(&returns->net, net);
	if (!old)
		return;

	/* While it is being unregistered, the kernel counts every call as missed. */
	missed = kt_net_missed(old);
	kt_net_detach(old);
	kt_probes_detach(task_probes, old);
	kt_synchronize();

	/* The calls in progress have lost their returns, which matters if tracing goes on. */
	for (i = 0; net && i < nr_callers(old); i++)
		missed += old->callers[i].open;
	atomic_long_add(missed, &returns->missed);
	free_net(old);
}

/* What the filter files select, if it can be hooked. */
int kt_returns_selected(struct kt_instance *inst, struct kt_functions *functions)
{
	return kt_functions_selected(inst, true, functions) ?: kt_net_check(inst, functions);
}

static bool same_functions(const struct kt_functions *a, const struct kt_functions *b)
{
	return a->all == b->all && a->count == b->count &&
	       !memcmp(a->ips, b->ips, a->count * sizeof(*a->ips));
}

/* Hook exactly @functions, which this may take over. A failure changes nothing. */
int kt_returns_set(struct kt_instance *inst, struct kt_returns *returns,
		   const struct kt_handlers *handlers, struct kt_functions *functions)
{
	struct kt_net *net = NULL;

	if (returns->net && same_functions(&returns->net->functions, functions))
		return 0;
	if (functions->count)
		net = create_net(inst, returns, handlers, functions);
	if (IS_ERR(net))
		return PTR_ERR(net);
	replace_net(returns, net);
	return 0;
}

/* Unhook, and wait for the callbacks to finish. The count of what was missed stays. */
void kt_returns_release(struct kt_returns *returns)
{
	replace_net(returns, NULL);
}

void kt_returns_losses(struct kt_returns *returns, unsigned long *missed, u32 *unhooked)
{
	struct kt_net *net;

	rcu_read_lock();
	net = READ_ONCE(returns->net);
	*missed = atomic_long_read(&returns->missed) + (net ? kt_net_missed(net) : 0);
	*unhooked = net ? net->unhooked : 0;
	rcu_read_unlock();
}
