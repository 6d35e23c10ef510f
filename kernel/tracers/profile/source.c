// SPDX-License-Identifier: GPL-2.0-only
/*
 * The counters that make the samples: which kind, and one on each CPU while it is online.
 */
#include <linux/cpuhotplug.h>
#include <linux/perf_event.h>

#include "compat/irq.h"
#include "profile.h"

/* What perf puts in a counter's count of interrupts when it throttles it. */
#define THROTTLED (~0ULL)

const char *const prof_source_names[PROF_NR_SOURCES] = {
	[PROF_AUTO] = "auto",
	[PROF_REF_CYCLES] = "ref-cycles",
	[PROF_CYCLES] = "cycles",
	[PROF_CPU_CLOCK] = "cpu-clock",
};

static enum cpuhp_state online_state;

bool prof_source_is_nmi(enum prof_source source)
{
	return source != PROF_CPU_CLOCK && kt_nmi_counter_khz(raw_smp_processor_id());
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct prof_cpu *cpu = event->overflow_handler_context;

	if (unlikely(event->hw.interrupts == THROTTLED))
		local_inc(&cpu->stats[PROF_THROTTLED]);
	/* perf allows so many between two ticks, and an idle CPU may have no tick for seconds. */
	else if (is_idle_task(current))
		event->hw.interrupts = 0;
	prof_tick(cpu, regs, data->period);
}

/* The filters are all ours: a counter that excluded a mode would make up for it in the others. */
static struct perf_event_attr describe_counter(const struct prof *prof, unsigned int cpu)
{
	u64 rate = IS_ENABLED(CONFIG_X86) ? kt_nmi_counter_khz(cpu) * 1000ULL : 0;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.freq = true,
		.sample_freq = prof->set.frequency,
		.pinned = true,
	};

	if (prof->source == PROF_CPU_CLOCK) {
		attr.type = PERF_TYPE_SOFTWARE;
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
		rate = NSEC_PER_SEC;
	} else if (prof->source == PROF_REF_CYCLES) {
		attr.config = PERF_COUNT_HW_REF_CPU_CYCLES;
	}
	/* Only plain cycles come at a rate that varies. */
	if (prof->source != PROF_CYCLES && rate) {
		attr.freq = false;
		attr.sample_period = rate / prof->set.frequency;
	}
	return attr;
}

static int cpu_leaves(unsigned int number, struct hlist_node *node)
{
	struct prof_cpu *cpu = &hlist_entry(node, struct prof, hotplug)->cpus[number];

	if (cpu->event)
		perf_event_release_kernel(cpu->event);
	cpu->event = NULL;
	return 0;
}

/* A CPU comes online whether or not it can be sampled. */
static int cpu_arrives(unsigned int number, struct hlist_node *node)
{
	struct prof *prof = hlist_entry(node, struct prof, hotplug);
	struct perf_event_attr attr = describe_counter(prof, number);
	struct prof_cpu *cpu = &prof->cpus[number];
	struct perf_event *event;

	if (!cpumask_test_cpu(number, prof->mask))
		return 0;
	cpu->prof = prof;
	event = perf_event_create_kernel_counter(&attr, number, NULL, on_overflow, cpu);
	cpu->event = IS_ERR(event) ? NULL : event;
	/* Others may hold every counter that would do. */
	if (!cpu->event || event->state != PERF_EVENT_STATE_ACTIVE) {
		cpu_leaves(number, node);
		prof->cpus_missed++;
	}
	return 0;
}

/* Why this source is no use with these settings, or NULL. */
static const char *objection(const struct prof *prof, enum prof_source source)
{
	if (prof->set.irqs_disabled == 1 && !prof_source_is_nmi(source))
		return "irqs_disabled needs a counter that raises an NMI: a timer, or any other interrupt, never samples with interrupts off";
	if (prof->set.wall && source == PROF_CYCLES)
		return "wall needs a counter of time, which cycles are not";
	return NULL;
}

/* Take the best source that every CPU has. */
int prof_source_start(struct kt_instance *inst, struct prof *prof)
{
	enum prof_source last = prof->wanted_source ?: PROF_CPU_CLOCK;
	const char *reason = NULL;

	for (prof->source = prof->wanted_source ?: PROF_REF_CYCLES; prof->source <= last;
	     prof->source++) {
		reason = objection(prof, prof->source);
		if (reason)
			continue;
		prof->cpus_missed = 0;
		/* It fails only if a callback does. */
		cpuhp_state_add_instance(online_state, &prof->hotplug);
		if (!prof->cpus_missed)
			return 0;
		prof_source_stop(prof);
	}
	if (reason)
		return kt_refuse(inst, -EOPNOTSUPP, "%s", reason);
	return kt_refuse(inst, -EOPNOTSUPP, "this machine has no %s counter to spare",
			 prof_source_names[last]);
}

void prof_source_stop(struct prof *prof)
{
	cpuhp_state_remove_instance(online_state, &prof->hotplug);
}

void prof_source_restart(struct prof *prof)
{
	prof_source_stop(prof);
	cpuhp_state_add_instance(online_state, &prof->hotplug);
}

int prof_source_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct prof *prof = state;

	seq_printf(m, "%s\n", prof_source_names[prof->wanted_source]);
	return 0;
}

int prof_source_store(struct kt_instance *inst, void *state, char *text)
{
	int source = match_string(prof_source_names, PROF_NR_SOURCES, text);
	struct prof *prof = state;

	if (source < 0)
		return kt_refuse(inst, -EINVAL, "expected auto, ref-cycles, cycles or cpu-clock");
	if (prof->running)
		return prof_refuse_change(inst);
	prof->wanted_source = source;
	return 0;
}

int __init prof_sources_init(void)
{
	int state = cpuhp_setup_state_multi(CPUHP_AP_ONLINE_DYN, "ktrail/profile:online",
					    cpu_arrives, cpu_leaves);

	online_state = state;
	return min(state, 0);
}

void prof_sources_exit(void)
{
	cpuhp_remove_multi_state(online_state);
}
