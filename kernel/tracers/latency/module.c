// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin that measures latency: its tracers, its knobs, and the choice of a method.
 */
#include <linux/cpuhotplug.h>
#include <ktrail/version.h>

#include "compat/irq.h"
#include "latency.h"

static enum cpuhp_state online_state;

static int cpu_arrives(unsigned int cpu, struct hlist_node *node)
{
	struct lat *lat = hlist_entry(node, struct lat, hotplug);

	if (lat->method->cpu_up && cpumask_test_cpu(cpu, lat->mask))
		lat->method->cpu_up(lat, per_cpu_ptr(lat->cpus, cpu));
	return 0;
}

static int cpu_leaves(unsigned int cpu, struct hlist_node *node)
{
	struct lat *lat = hlist_entry(node, struct lat, hotplug);

	if (lat->method->cpu_down)
		lat->method->cpu_down(lat, per_cpu_ptr(lat->cpus, cpu));
	return 0;
}

/* Adding an instance to a hotplug state fails only if a callback does. */
static void start_cpus(struct lat *lat)
{
	lat->nmi_asked = lat->nmi;
	cpuhp_state_add_instance(online_state, &lat->hotplug);
}

static void stop_cpus(struct lat *lat)
{
	cpuhp_state_remove_instance(online_state, &lat->hotplug);
}

static const struct lat_method *choose_method(const struct lat *lat, unsigned int kind)
{
	if (kind & LAT_WAKEUP)
		return &lat_wakeup_method;
	return lat->choice ?: lat_can_be_exact(kind) ? &lat_exact_method : &lat_sampled_method;
}

static int start(struct kt_instance *inst, struct lat *lat, unsigned int kind)
{
	int cpu, err;

	lat->sink = kt_instance_sink(inst);
	lat->mask = kt_instance_cpus(inst);
	lat->kind = kind;
	lat->method = choose_method(lat, kind);
	/* All that sampling can see is long. The other methods see every case. */
	lat->floor = lat->method == &lat_sampled_method ? 0 : NSEC_PER_MSEC;

	err = lat_results_alloc(lat) ?: kt_stacks_get(inst);
	if (err)
		return err;
	for_each_possible_cpu(cpu)
		memset(per_cpu_ptr(lat->cpus, cpu), 0, sizeof(struct lat_cpu));

	err = lat->method->start(lat);
	if (err) {
		kt_stacks_put(inst);
		return err;
	}
	start_cpus(lat);
	lat->running = true;
	return 0;
}

static void stop(struct kt_instance *inst, void *state)
{
	struct lat *lat = state;

	lat->running = false;
	stop_cpus(lat);
	lat->method->stop(lat);
	kt_stacks_put(inst);
}

static int update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct lat *lat = state;
	u64 period = lat->period_us * NSEC_PER_USEC;
	bool restart = change == KT_CHANGE_CPUS;
	int err;

	if (lat->method == &lat_sampled_method) {
		restart |= period != lat->period || lat->nmi != lat->nmi_asked;
		err = lat_sampler_set_period(lat, period);
		if (err)
			return err;
	}
	if (restart) {
		stop_cpus(lat);
		start_cpus(lat);
	}
	return 0;
}

static void release(struct kt_instance *inst, void *state)
{
	lat_action_release(inst, state);
	lat_results_free(state);
}

#define DEFINE_START(name, kind)                                       \
	static int start_##name(struct kt_instance *inst, void *state) \
	{                                                              \
		return start(inst, state, kind);                       \
	}

DEFINE_START(wakeup, LAT_WAKEUP)
DEFINE_START(wakeup_rt, LAT_WAKEUP | LAT_ONLY_RT)
DEFINE_START(wakeup_dl, LAT_WAKEUP | LAT_ONLY_DL)
DEFINE_START(irqsoff, LAT_IRQS)
DEFINE_START(preemptoff, LAT_PREEMPT)
DEFINE_START(preemptirqsoff, LAT_PREEMPT | LAT_IRQS)
DEFINE_START(softirqsoff, LAT_SOFTIRQS)

#define TRACER(tracer, how)                                                                     \
	{                                                                                       \
		.name = #tracer, .remark = (how), .start = start_##tracer, .stop = stop,        \
		.update = update, .clear = lat_results_clear, .print_header = lat_print_header, \
	}

#define BOTH_TRACEPOINTS (KT_PREEMPT_TRACEPOINTS + KT_IRQ_TRACEPOINTS == 2)
#define PREEMPT_REMARK(exact)                           \
	((exact)			  ? "exact" :   \
	 IS_ENABLED(CONFIG_PREEMPT_COUNT) ? "sampled" : \
					    "sampled, as how long a due reschedule is put off")

static const struct kt_tracer tracers[] = {
	TRACER(wakeup, "exact"),
	TRACER(wakeup_rt, "exact"),
	TRACER(wakeup_dl, "exact"),
	TRACER(irqsoff, KT_IRQ_TRACEPOINTS ? "exact" : "sampled"),
	TRACER(preemptoff, PREEMPT_REMARK(KT_PREEMPT_TRACEPOINTS)),
	TRACER(preemptirqsoff, PREEMPT_REMARK(BOTH_TRACEPOINTS)),
	TRACER(softirqsoff, "sampled"),
	{},
};

static int method_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct lat *lat = state;

	seq_printf(m, "%s\n", lat->choice ? lat->choice->name : "auto");
	return 0;
}

static int method_store(struct kt_instance *inst, void *state, char *text)
{
	const struct lat_method *choice = NULL;
	struct lat *lat = state;

	if (!strcmp(text, lat_exact_method.name))
		choice = &lat_exact_method;
	else if (!strcmp(text, lat_sampled_method.name))
		choice = &lat_sampled_method;
	else if (strcmp(text, "auto") != 0)
		return kt_refuse(inst, -EINVAL, "expected auto, exact or sampled");

	if (lat->running && choice != lat->choice)
		return kt_refuse(inst, -EBUSY, "choose the method before the tracer");
	lat->choice = choice;
	return 0;
}

static const struct kt_knob knobs[] = {
	{
		.name = "method",
		.help = "how sections are measured: exact, sampled, or auto for the best there is",
		.show = method_show,
		.store = method_store,
	},
	{
		.name = "period_us",
		.help = "the time between samples",
		.offset = offsetof(struct lat, period_us),
		.min = 100,
		.max = 100000,
		.initial = 500,
	},
	{
		.name = "nmi",
		.help = "whether to use a cycle counter's NMI to see inside a sampled section",
		.offset = offsetof(struct lat, nmi),
		.max = 1,
		.initial = 1,
	},
	{
		.name = "max_culprits",
		.help = "how many culprits are listed",
		.offset = offsetof(struct lat, max_culprits),
		.min = 1,
		.max = LAT_CULPRITS,
		.initial = 10,
	},
	{
		.name = "action",
		.help = "at the threshold: snapshot INSTANCE, stop INSTANCE, or none",
		.show = lat_action_show,
		.store = lat_action_store,
	},
	{
		.name = "summary",
		.help = "the method, its error, and counts of what was seen and what was not",
		.show = lat_summary_show,
	},
	{
		.name = "histogram",
		.help = "each CPU's cases, by powers of two",
		.show = lat_histogram_show,
	},
	{
		.name = "culprits",
		.help = "the distinct culprits, worst first",
		.show = lat_culprits_show,
	},
	{},
};

static struct kt_plugin plugin = {
	.name = "latency",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.types = lat_types,
	.knobs = knobs,
	.state_size = sizeof(struct lat),
	.release = release,
};

static int __init latency_init(void)
{
	int err = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "ktrail/latency:online", cpu_arrives,
					  cpu_leaves);

	if (err < 0)
		return err;
	online_state = err;

	err = kt_plugin_register(&plugin);
	if (err)
		cpuhp_remove_multi_state(online_state);
	return err;
}

static void __exit latency_exit(void)
{
	kt_plugin_unregister(&plugin);
	cpuhp_remove_multi_state(online_state);
}

module_init(latency_init);
module_exit(latency_exit);

MODULE_ALIAS_KTRAIL_TRACER("latency");
MODULE_ALIAS_KTRAIL_TRACER("wakeup");
MODULE_ALIAS_KTRAIL_TRACER("wakeup_rt");
MODULE_ALIAS_KTRAIL_TRACER("wakeup_dl");
MODULE_ALIAS_KTRAIL_TRACER("irqsoff");
MODULE_ALIAS_KTRAIL_TRACER("preemptoff");
MODULE_ALIAS_KTRAIL_TRACER("preemptirqsoff");
MODULE_ALIAS_KTRAIL_TRACER("softirqsoff");
MODULE_DESCRIPTION("ktrail: wakeup, interrupts-off and preemption-off latency");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
