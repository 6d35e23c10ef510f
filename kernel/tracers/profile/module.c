// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin that samples the CPUs: its tracer and its knobs.
 */
#include <linux/threads.h>
#include <linux/vmalloc.h>
#include <ktrail/version.h>

#include "profile.h"

/* A sample every 50 us. Much faster, and a virtual CPU has time for nothing else. */
#define MAX_FREQUENCY 20000

/* No hook is running. */
static void free_tables(struct kt_instance *inst, struct prof *prof)
{
	vfree(prof->sleepers);
	prof->sleepers = NULL;
	kt_table_free(prof->table);
	prof->table = NULL;
	vfree(prof->rules);
	prof->rules = NULL;
	vfree(prof->cpus);
	prof->cpus = NULL;
	kt_stacks_put(inst);
}

static int alloc_tables(struct prof *prof)
{
	prof->cpus = vzalloc(array_size(nr_cpu_ids, sizeof(*prof->cpus)));
	if (prof->set.count)
		prof->table = kt_table_alloc(prof->set.table_kb << 10, PROF_COUNTERS);
	if (!prof->cpus || (prof->set.count && !prof->table))
		return -ENOMEM;
	return prof_rules_alloc(prof);
}

/* A task may leave one CPU and come back on any other. */
static int check_cpus(struct kt_instance *inst, const struct prof *prof)
{
	if (prof->set.wall && !cpumask_subset(cpu_possible_mask, prof->mask))
		return kt_refuse(inst, -EINVAL, "wall follows tasks, so it needs every CPU");
	return 0;
}

static int start(struct kt_instance *inst, void *state)
{
	struct prof *prof = state;
	int err;

	prof->set = prof->wanted;
	prof->sink = kt_instance_sink(inst);
	prof->mask = kt_instance_cpus(inst);
	err = check_cpus(inst, prof) ?: prof_filters_start(inst, prof) ?: kt_stacks_get(inst);
	if (err)
		return err;

	err = alloc_tables(prof) ?: prof_source_start(inst, prof);
	if (err)
		goto err_free;
	err = prof->set.wall ? prof_wall_start(inst, prof) : 0;
	if (err)
		goto err_stop;
	prof->running = true;
	return 0;

err_stop:
	prof_source_stop(prof);
err_free:
	kt_synchronize();
	free_tables(inst, prof);
	return err;
}

static void stop(struct kt_instance *inst, void *state)
{
	struct prof *prof = state;

	prof->running = false;
	if (prof->set.wall)
		prof_wall_stop(prof);
	prof_source_stop(prof);
	kt_synchronize();
	free_tables(inst, prof);
}

static int update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct prof *prof = state;
	int err = check_cpus(inst, prof);

	/* Counts that were made under different settings could not be compared. */
	if (memcmp(&prof->wanted, &prof->set, sizeof(prof->set)) != 0)
		return prof_refuse_change(inst);
	if (!err && change == KT_CHANGE_CPUS)
		prof_source_restart(prof);
	return err;
}

static void clear(struct kt_instance *inst, void *state)
{
	struct prof *prof = state;
	int cpu;

	WRITE_ONCE(prof->clearing, true);
	kt_synchronize();
	for_each_possible_cpu(cpu)
		memset(prof->cpus[cpu].stats, 0, sizeof(prof->cpus[cpu].stats));
	if (prof->sleepers)
		prof_wall_clear(prof);
	prof_wall_watch(inst, prof);
	if (prof->table)
		kt_table_clear(prof->table);
	/* [cleared] */
	smp_store_release(&prof->clearing, false);
}

static const struct kt_tracer tracers[] = {
	{
		.name = "profile",
		.check = prof_filters_check,
		.start = start,
		.stop = stop,
		.update = update,
		.clear = clear,
		.switched = prof_wall_watch,
	},
	{},
};

static int show_nothing(struct kt_instance *inst, void *state, struct seq_file *m)
{
	return 0;
}

#define NUMBER(field, low, high, first, text)                                                  \
	{                                                                                      \
		.name = #field, .help = (text), .offset = offsetof(struct prof, wanted.field), \
		.min = (low), .max = (high), .initial = (first),                               \
	}
#define SWITCH(field, first, text) NUMBER(field, 0, 1, first, text)
#define TEXT(file, reader, writer, text)                                            \
	{                                                                           \
		.name = (file), .help = (text), .show = (reader), .store = (writer) \
	}

static const struct kt_knob knobs[] = {
	NUMBER(frequency, 1, MAX_FREQUENCY, 997, "samples a second on each CPU"),
	TEXT("source", prof_source_show, prof_source_store,
	     "ref-cycles, cycles, cpu-clock, or auto for the first of them that there is"),
	SWITCH(call_graph, 1, "whether a sample has a stack, or only an address"),
	SWITCH(count, 1, "whether stacks are counted, or each sample is written to the buffer"),
	SWITCH(wall, 0, "whether the time that tasks are blocked or runnable is counted too"),
	NUMBER(table_kb, 4, 1 << 20, 8192, "the room for counted stacks"),
	NUMBER(stack_bytes, 0, 8 << 20, 0,
	       "how much of a user stack is copied to the buffer if a frame has no rule"),
	TEXT("rules", prof_rules_show, prof_rules_store,
	     "takes rules for unwinding user frames, and shows how many there are"),

	SWITCH(exclude_user, 0, "leave out samples of user code"),
	SWITCH(exclude_kernel, 0, "leave out samples of the kernel"),
	SWITCH(exclude_guest, 0, "leave out samples of virtual machines"),
	SWITCH(exclude_host, 0, "leave out all but samples of virtual machines"),
	NUMBER(irqs_disabled, 0, PROF_EITHER, PROF_EITHER,
	       "keep samples with interrupts on (0), off (1), or either (2)"),
	NUMBER(tif_need_resched, 0, PROF_EITHER, PROF_EITHER,
	       "keep samples where no reschedule is due (0), one is (1), or either (2)"),
	NUMBER(nr_running_min, 0, U32_MAX, 0, "the shortest run queue that is sampled"),
	NUMBER(nr_running_max, 1, U32_MAX, U32_MAX, "the longest run queue that is sampled"),
	NUMBER(exclude_pid, 0, PID_MAX_LIMIT, 0, "leave out this process or thread"),
	TEXT("sched_policy", prof_policy_show, prof_policy_store,
	     "keep only tasks with these scheduling policies, by number"),
	TEXT("prio", prof_prio_show, prof_prio_store,
	     "keep only tasks with these priorities, from 0 to 139"),
	TEXT("cgroup", prof_cgroup_show, prof_cgroup_store,
	     "keep only tasks in or under these cgroups"),

	TEXT("settle", show_nothing, prof_settle_store,
	     "with wall, 1 credits the sleeping tasks' time so far, and times any that were not"),
	TEXT("summary", prof_summary_show, NULL,
	     "the source, and counts of what was sampled and what was not"),
	TEXT("stacks", prof_stacks_show, NULL, "the counted stacks, folded"),
	TEXT("counts", prof_counts_show, NULL,
	     "each counted stack's id, samples, and nanoseconds runnable and blocked"),
	{},
};

static struct kt_plugin plugin = {
	.name = "profile",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.types = prof_types,
	.knobs = knobs,
	.state_size = sizeof(struct prof),
	.release = prof_filters_release,
};

static int __init profile_plugin_init(void)
{
	int err = prof_sources_init();

	if (err)
		return err;
	err = kt_plugin_register(&plugin);
	if (err)
		prof_sources_exit();
	return err;
}

static void __exit profile_plugin_exit(void)
{
	kt_plugin_unregister(&plugin);
	prof_sources_exit();
}

module_init(profile_plugin_init);
module_exit(profile_plugin_exit);

MODULE_ALIAS_KTRAIL_TRACER("profile");
MODULE_DESCRIPTION("ktrail: CPU and wall-clock profiles");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
