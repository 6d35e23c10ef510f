/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The profile tracer. A sample goes from a counter (source.c) or a context
 * switch (wall.c), past the filters (filter.c), to the unwinders (user.c), and
 * into the table of counts or the ring (sample.c).
 */
#ifndef _KT_PROFILE_H
#define _KT_PROFILE_H

#include <linux/sched/prio.h>
#include <ktrail/profile.h>
#include <ktrail/stack.h>
#include <ktrail/table.h>
#include <ktrail/tracer.h>

#define PROF_CGROUPS 16
#define PROF_POLICIES 8
#define PROF_EPOCHS 256

/* For a filter that takes 0 or 1: it is not in use. */
#define PROF_EITHER 2

/* A stack's counters: one for each state, then whether the ring has had the stack. */
#define PROF_ANNOUNCED KT_PROFILE_STATES
#define PROF_COUNTERS (KT_PROFILE_STATES + 1)

/* In order of preference. */
enum prof_source {
	PROF_AUTO,
	PROF_REF_CYCLES,
	PROF_CYCLES,
	PROF_CPU_CLOCK,
	PROF_NR_SOURCES
};

enum prof_stat {
	PROF_SAMPLES,
	PROF_FILTERED,
	PROF_COPIED,
	PROF_UNCOUNTED,
	PROF_LOST,
	PROF_THROTTLED,
	PROF_UNTIMED,
	PROF_NR_STATS
};

/* The numbers of profile/. */
struct prof_settings {
	u64 frequency;
	u64 call_graph;
	u64 count;
	u64 wall;
	u64 table_kb;
	u64 stack_bytes;
	u64 exclude_user;
	u64 exclude_kernel;
	u64 exclude_guest;
	u64 exclude_host;
	u64 irqs_disabled;
	u64 tif_need_resched;
	u64 exclude_pid;
	u64 nr_running_min;
	u64 nr_running_max;
};

/* Where a sample is put together. */
struct prof_draft {
	struct kt_profile_sample sample;
	unsigned long frames[KT_STACK_DEPTH + KT_PROFILE_USER_DEPTH];
	/* If the user stack is to be copied: the registers, and where the copy starts. */
	struct pt_regs regs;
	unsigned long from;
};

struct prof_cpu {
	struct prof *prof;
	struct perf_event *event;
	local_t stats[PROF_NR_STATS];
	/* One for each kind of sample, as a counter's NMI can come in a context switch. */
	struct prof_draft drafts[KT_PROFILE_SLEEP + 1];
};

/**
 * struct prof - the plugin's state in an instance
 * @wanted: the numbers as they were last written
 * @wanted_source: profile/source
 * @policies: profile/sched_policy; empty for any
 * @priorities: profile/prio; empty for any
 * @cgroups: profile/cgroup; ends with NULL
 * @running: the tracer is selected. Nothing above changes, and all below is valid.
 * @clearing: hooks must keep away from the tables
 * @set: the numbers that hooks read
 * @sink: where they write
 * @mask: tracing_cpumask
 * @filters_tasks: there is a filter on tasks, other than the PID lists
 * @filters_moments: there is one on the state of the CPU
 * @rq_offset: of the run queue's address, in a struct cfs_rq
 * @nr_running_offset: in a struct rq
 * @source: what the counters count
 * @cpus_missed: how many times a CPU was refused a counter
 * @hotplug: follows the CPUs
 * @cpus: an array with one for each possible CPU
 * @table: the counted stacks; NULL unless counting
 * @rules: how to step out of user frames
 * @epochs: by PID, how often a process's code has been replaced
 * @sleepers: the tasks that are being timed; NULL unless wall is set
 * @watched_since: a sleeper that is not being timed has not run since then
 */
struct prof {
	struct prof_settings wanted;
	enum prof_source wanted_source;
	DECLARE_BITMAP(policies, PROF_POLICIES);
	DECLARE_BITMAP(priorities, MAX_PRIO);
	struct cgroup *cgroups[PROF_CGROUPS + 1];

	bool running;
	bool clearing;
	struct prof_settings set;
	struct kt_sink *sink;
	const struct cpumask *mask;
	bool filters_tasks;
	bool filters_moments;
	int rq_offset;
	int nr_running_offset;
	enum prof_source source;
	unsigned int cpus_missed;
	struct hlist_node hotplug;
	struct prof_cpu *cpus;
	struct kt_table *table;
	struct prof_rules *rules;
	u32 epochs[PROF_EPOCHS];
	struct prof_bucket *sleepers;
	u64 watched_since;
};

/* Whether a hook may take a sample. */
static __always_inline bool prof_is_open(const struct prof *prof)
{
	/* [cleared] pairs with the release in clear(): no hook sees a table half emptied. */
	return !smp_load_acquire(&prof->clearing) && kt_sink_is_open(prof->sink);
}

/* Call with preemption off. */
static inline struct prof_cpu *prof_this_cpu(const struct prof *prof)
{
	return &prof->cpus[smp_processor_id()];
}

static inline int prof_refuse_change(struct kt_instance *inst)
{
	return kt_refuse(inst, -EBUSY, "set this before selecting the tracer");
}

/* source.c */
extern const char *const prof_source_names[PROF_NR_SOURCES];
int prof_sources_init(void);
void prof_sources_exit(void);
int prof_source_start(struct kt_instance *inst, struct prof *prof);
void prof_source_stop(struct prof *prof);
void prof_source_restart(struct prof *prof);
bool prof_source_is_nmi(enum prof_source source);
int prof_source_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_source_store(struct kt_instance *inst, void *state, char *text);

/* filter.c */
int prof_filters_check(struct kt_instance *inst, void *state);
int prof_filters_start(struct kt_instance *inst, struct prof *prof);
void prof_filters_release(struct kt_instance *inst, void *state);
bool prof_task_matches(const struct prof *prof, struct task_struct *task);
bool prof_moment_matches(const struct prof *prof, struct pt_regs *regs, u8 flags);
int prof_policy_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_policy_store(struct kt_instance *inst, void *state, char *text);
int prof_prio_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_prio_store(struct kt_instance *inst, void *state, char *text);
int prof_cgroup_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_cgroup_store(struct kt_instance *inst, void *state, char *text);

/* Call with preemption off. */
static __always_inline bool prof_task_passes(const struct prof *prof, struct task_struct *task)
{
	return kt_pid_passes(&prof->sink->function_pids, task->pid) &&
	       (likely(!prof->filters_tasks) || prof_task_matches(prof, task));
}

/* user.c */
int prof_rules_alloc(struct prof *prof);
void prof_user_stack(const struct prof *prof, struct prof_draft *draft);
void *prof_user_stack_of(const struct prof *prof, struct prof_draft *draft,
			 struct task_struct *task);
void prof_user_read(void *to, unsigned long from, size_t size);
int prof_rules_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_rules_store(struct kt_instance *inst, void *state, char *text);

/* sample.c */
void prof_begin(const struct prof *prof, struct prof_draft *draft, struct task_struct *task);
int prof_submit(struct prof *prof, struct prof_draft *draft, enum kt_profile_kind kind,
		const void *copy);
void prof_tick(struct prof_cpu *cpu, struct pt_regs *regs, u64 period);

/* wall.c */
int prof_wall_start(struct kt_instance *inst, struct prof *prof);
void prof_wall_stop(struct prof *prof);
void prof_wall_watch(struct kt_instance *inst, void *state);
void prof_wall_clear(struct prof *prof);
int prof_settle_store(struct kt_instance *inst, void *state, char *text);

/* report.c */
extern struct kt_record_type prof_types[];
int prof_summary_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_counts_show(struct kt_instance *inst, void *state, struct seq_file *m);
int prof_stacks_show(struct kt_instance *inst, void *state, struct seq_file *m);

#endif /* _KT_PROFILE_H */
