// SPDX-License-Identifier: GPL-2.0-only
/*
 * Native probes of the sched and task systems.
 */
#include "events/native/native.h"

#include <linux/sched/signal.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#define copy_comm(to, task) memcpy(to, (task)->comm, TASK_COMM_LEN)

/* This and a wake-up are recorded more than all else. They have the kernel's own layout. */
struct switched {
	char prev_comm[TASK_COMM_LEN];
	s32 prev_pid;
	s32 prev_prio;
	s64 prev_state;
	char next_comm[TASK_COMM_LEN];
	s32 next_pid;
	s32 next_prio;
};

static const struct kt_field switched_fields[] = {
	CHARS(switched, prev_comm),   CHARS(switched, next_comm),
	NUMBER(switched, prev_pid),   NUMBER(switched, next_pid),
	NUMBER(switched, prev_prio),  NUMBER(switched, next_prio),
	NUMBER(switched, prev_state), {},
};

static void on_switch(void *state, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct switched record __uninitialized;

	copy_comm(record.prev_comm, prev);
	copy_comm(record.next_comm, next);
	record.prev_pid = prev->pid;
	record.next_pid = next->pid;
	record.prev_prio = prev->prio;
	record.next_prio = next->prio;
	/* A bit for the state's index, none for running, and the bit above them all if preempted. */
	record.prev_state = preempt ? TASK_REPORT_MAX :
				      BIT(__task_state_index(prev_state, prev->exit_state)) >> 1;
	emit_about(state, &record, next->pid);
}

/* Most events are about one task, and have at most these fields besides. */
struct about {
	char comm[TASK_COMM_LEN];
	s32 pid;
	s32 prio;
	union {
		s32 target_cpu;
		s32 orig_cpu;
		bool group_dead;
	};
};

#define ABOUT_FIELDS CHARS(about, comm), NUMBER(about, pid), NUMBER(about, prio)

static const struct kt_field task_fields[] = { ABOUT_FIELDS, {} };
static const struct kt_field wakeup_fields[] = { ABOUT_FIELDS, NUMBER(about, target_cpu), {} };
static const struct kt_field exit_fields[] = { ABOUT_FIELDS, NUMBER(about, group_dead), {} };

static __always_inline struct about about(struct task_struct *task)
{
	struct about record = { .pid = task->pid,
				.prio = task->prio,
				.target_cpu = task_cpu(task) };

	copy_comm(record.comm, task);
	return record;
}

static void on_wakeup(void *state, struct task_struct *task)
{
	struct about record = about(task);

	emit_about(state, &record, task->pid);
}

static void on_task(void *state, struct task_struct *task)
{
	struct about record = about(task);

	emit(state, &record);
}

static void on_exit(void *state, struct task_struct *task, bool group_dead)
{
	struct about record = about(task);

	record.group_dead = group_dead;
	emit(state, &record);
}

static void on_wait(void *state, struct pid *pid)
{
	struct about record = about(current);

	record.pid = pid_nr(pid);
	emit(state, &record);
}

struct migrated {
	struct about task; /* first, so that its fields' offsets hold */
	s32 dest_cpu;
};

static const struct kt_field migrated_fields[] = {
	ABOUT_FIELDS,
	NUMBER(about, orig_cpu),
	NUMBER(migrated, dest_cpu),
	{},
};

static void on_migrate(void *state, struct task_struct *task, int dest_cpu)
{
	struct migrated record = { about(task), dest_cpu };

	emit(state, &record);
}

struct forked {
	char parent_comm[TASK_COMM_LEN];
	char child_comm[TASK_COMM_LEN];
	s32 parent_pid;
	s32 child_pid;
};

static const struct kt_field forked_fields[] = {
	CHARS(forked, parent_comm),
	CHARS(forked, child_comm),
	NUMBER(forked, parent_pid),
	NUMBER(forked, child_pid),
	{},
};

static void on_fork(void *state, struct task_struct *parent, struct task_struct *child)
{
	struct forked record = { .parent_pid = parent->pid, .child_pid = child->pid };

	copy_comm(record.parent_comm, parent);
	copy_comm(record.child_comm, child);
	emit(state, &record);
}

struct ran {
	char comm[TASK_COMM_LEN];
	s32 pid;
	u64 runtime;
	u64 vruntime;
} __kt_payload;

#define RAN_FIELDS CHARS(ran, comm), NUMBER(ran, pid), NUMBER(ran, runtime)

static const struct kt_field runtime_fields[] = { RAN_FIELDS, {} };
static const struct kt_field vruntime_fields[] = { RAN_FIELDS, NUMBER(ran, vruntime), {} };

static __always_inline void emit_runtime(void *state, struct task_struct *task, u64 runtime,
					 u64 vruntime, size_t size)
{
	struct ran record = { .pid = task->pid, .runtime = runtime, .vruntime = vruntime };

	copy_comm(record.comm, task);
	emit_held(state, KT_TRACEPOINT_HELD, &record, size, KT_NO_PID);
}

static void on_runtime(void *state, struct task_struct *task, u64 runtime)
{
	emit_runtime(state, task, runtime, 0, offsetof(struct ran, vruntime));
}

static void on_vruntime(void *state, struct task_struct *task, u64 runtime, u64 vruntime)
{
	emit_runtime(state, task, runtime, vruntime, sizeof(struct ran));
}

struct created {
	char comm[TASK_COMM_LEN];
	s32 pid;
	u64 clone_flags;
	s16 oom_score_adj;
} __kt_payload;

static const struct kt_field created_fields[] = {
	CHARS(created, comm),
	NUMBER(created, pid),
	NUMBER(created, clone_flags),
	NUMBER(created, oom_score_adj),
	{},
};

static __always_inline void on_newtask(void *state, struct task_struct *task, u64 clone_flags)
{
	struct created record = { .pid = task->pid,
				  .clone_flags = clone_flags,
				  .oom_score_adj = task->signal->oom_score_adj };

	copy_comm(record.comm, task);
	emit(state, &record);
}

static void on_newtask_long(void *state, struct task_struct *task, unsigned long clone_flags)
{
	on_newtask(state, task, clone_flags);
}

struct renamed {
	char oldcomm[TASK_COMM_LEN];
	char newcomm[TASK_COMM_LEN];
	s32 pid;
	s16 oom_score_adj;
};

static const struct kt_field renamed_fields[] = {
	CHARS(renamed, oldcomm),
	CHARS(renamed, newcomm),
	NUMBER(renamed, pid),
	NUMBER(renamed, oom_score_adj),
	{},
};

static void on_rename(void *state, struct task_struct *task, const char *comm)
{
	struct renamed record = { .pid = task->pid, .oom_score_adj = task->signal->oom_score_adj };

	copy_comm(record.oldcomm, task);
	strscpy(record.newcomm, comm, sizeof(record.newcomm));
	emit(state, &record);
}

const struct kt_native kt_sched_natives[] = {
	NATIVE(sched, sched_switch, on_switch, switched_fields),
	NATIVE(sched, sched_waking, on_wakeup, wakeup_fields),
	NATIVE(sched, sched_wakeup, on_wakeup, wakeup_fields),
	NATIVE(sched, sched_wakeup_new, on_wakeup, wakeup_fields),
	NATIVE(sched, sched_migrate_task, on_migrate, migrated_fields),
	NATIVE(sched, sched_stat_runtime, on_runtime, runtime_fields),
	NATIVE(sched, sched_stat_runtime, on_vruntime, vruntime_fields),
	NATIVE(sched, sched_process_fork, on_fork, forked_fields),
	NATIVE(sched, sched_process_exit, on_exit, exit_fields),
	NATIVE(sched, sched_process_exit, on_task, task_fields),
	NATIVE(sched, sched_process_free, on_task, task_fields),
	NATIVE(sched, sched_process_wait, on_wait, task_fields),
	NATIVE(sched, sched_wait_task, on_task, task_fields),
	NATIVE(task, task_newtask, on_newtask, created_fields),
	NATIVE(task, task_newtask, on_newtask_long, created_fields),
	NATIVE(task, task_rename, on_rename, renamed_fields),
	{},
};
