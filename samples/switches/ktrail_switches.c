// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample plugin: the "switches" tracer records each task that is preempted.
 */
#include <ktrail/probe.h>
#include <ktrail/tracer.h>
#include <trace/events/sched.h>

struct switches {
	struct kt_sink *sink;
	u64 max_prio;
};

struct preemption {
	s32 next_pid;
	s32 next_prio;
};

static void print_preemption(struct kt_printer *p, const struct kt_record *record)
{
	const struct preemption *preemption = record->data;

	kt_printf(p, "by %d, priority %d\n", preemption->next_pid, preemption->next_prio);
}

static struct kt_record_type types[] = {
	{ .name = "preempted", .print = print_preemption },
	{},
};

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct preemption preemption = { next->pid, next->prio };
	struct switches *switches = data;
	unsigned int held = kt_probe_enter();

	if (prev->pid && (preempt || prev_state == TASK_RUNNING) &&
	    next->prio <= (int)READ_ONCE(switches->max_prio))
		kt_write(switches->sink, held, types[0].id, &preemption, sizeof(preemption));
	kt_probe_exit();
}

static const struct kt_probe probes[] = { KT_PROBE(sched_switch, on_switch), {} };

static int start(struct kt_instance *inst, void *state)
{
	struct switches *switches = state;

	switches->sink = kt_instance_sink(inst);
	return kt_probes_attach(inst, probes, switches);
}

static void stop(struct kt_instance *inst, void *state)
{
	kt_probes_detach(probes, state);
}

static const struct kt_tracer tracers[] = {
	{ .name = "switches", .start = start, .stop = stop },
	{},
};

static const struct kt_knob knobs[] = {
	{
		.name = "max_prio",
		.help = "ignore preemption by tasks of a higher priority number",
		.offset = offsetof(struct switches, max_prio),
		.max = MAX_PRIO - 1,
		.initial = MAX_PRIO - 1,
	},
	{},
};

static struct kt_plugin plugin = {
	.name = "switches",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.types = types,
	.knobs = knobs,
	.state_size = sizeof(struct switches),
};
module_ktrail_plugin(plugin);

MODULE_ALIAS_KTRAIL_TRACER("switches");
MODULE_DESCRIPTION("ktrail: a sample plugin");
MODULE_LICENSE("GPL");
