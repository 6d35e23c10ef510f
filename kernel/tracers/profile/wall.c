// SPDX-License-Identifier: GPL-2.0-only
/*
 * The time that tasks spend off their CPUs. A task's stack is taken as it
 * leaves, and is credited when the task is woken and when it runs again.
 */
#include <linux/hash.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>
#include <ktrail/probe.h>

#include "compat/sample.h"
#include "profile.h"

#define BUCKET_BITS 14
#define WAYS 16

struct sleeper {
	u64 since;
	u32 id; /* of its stack; zero if only the reader has that */
	enum kt_profile_state state;
};

/* A task's own events come one at a time. The lock is for its neighbours, and for settling. */
struct prof_bucket {
	raw_spinlock_t lock; /* see above */
	pid_t tids[WAYS];
	struct sleeper sleepers[WAYS];
};

static struct prof_bucket *bucket_of(const struct prof *prof, pid_t tid)
{
	return &prof->sleepers[hash_32(tid, BUCKET_BITS)];
}

/* The way that has @tid, or is free if that is zero; -1 if there is none. */
static int find_way(const struct prof_bucket *bucket, pid_t tid)
{
	int way = WAYS - 1;

	while (way >= 0 && READ_ONCE(bucket->tids[way]) != tid)
		way--;
	return way;
}

/* Credit the time up to now. The bucket is locked. */
static void credit(struct prof *prof, struct prof_bucket *bucket, int way)
{
	struct sleeper *sleeper = &bucket->sleepers[way];
	u64 now = ktime_get_mono_fast_ns();
	struct kt_profile_wait wait = {
		.kind = KT_PROFILE_WAIT,
		.tid = bucket->tids[way],
		.state = sleeper->state,
		.ns = max_t(s64, now - sleeper->since, 0),
	};

	sleeper->since = now;
	if (sleeper->id)
		atomic_long_add(wait.ns, &kt_table_counters(prof->table, sleeper->id)[wait.state]);
	else if (!kt_write(prof->sink, 0, prof_types[KT_PROFILE_WAIT].id, &wait, sizeof(wait)))
		local_inc(&prof_this_cpu(prof)->stats[PROF_LOST]);
}

/* Start to time a task. The bucket is locked. */
static void begin(struct prof *prof, struct prof_bucket *bucket, pid_t tid, u32 id, bool runnable,
		  u64 since)
{
	int way = find_way(bucket, tid);

	if (way < 0)
		way = find_way(bucket, 0);
	if (way < 0) {
		local_inc(&prof_this_cpu(prof)->stats[PROF_UNTIMED]);
		return;
	}
	WRITE_ONCE(bucket->tids[way], tid);
	bucket->sleepers[way] = (struct sleeper){
		.since = since,
		.id = id,
		.state = runnable ? KT_PROFILE_RUNNABLE : KT_PROFILE_BLOCKED,
	};
}

/* If the task is being timed, it enters @state. Interrupts are off. */
static void change(struct prof *prof, pid_t tid, enum kt_profile_state state)
{
	struct prof_bucket *bucket = bucket_of(prof, tid);
	int way = tid ? find_way(bucket, tid) : -1;

	if (way < 0)
		return;
	raw_spin_lock(&bucket->lock);
	if (bucket->tids[way] == tid) {
		credit(prof, bucket, way);
		bucket->sleepers[way].state = state;
		if (state == KT_PROFILE_RUNNING)
			WRITE_ONCE(bucket->tids[way], 0);
	}
	raw_spin_unlock(&bucket->lock);
}

/* A kernel thread with nothing to do is as idle as a CPU. Call with preemption off. */
static bool is_wanted(const struct prof *prof, struct task_struct *task, unsigned int state)
{
	return !is_idle_task(task) && !(state & (TASK_DEAD | TASK_NOLOAD | TASK_PARKED)) &&
	       prof_task_passes(prof, task);
}

static void leave(struct prof *prof, unsigned long site, bool runnable)
{
	struct prof_draft *draft = &prof_this_cpu(prof)->drafts[KT_PROFILE_SLEEP];
	struct prof_bucket *bucket = bucket_of(prof, current->pid);
	int id;

	prof_begin(prof, draft, current);
	draft->sample.key.nr_kernel = kt_stack_unwind(site, draft->frames);
	prof_user_stack(prof, draft);
	id = prof_submit(prof, draft, KT_PROFILE_SLEEP, NULL);
	if (id < 0)
		return;
	raw_spin_lock(&bucket->lock);
	begin(prof, bucket, current->pid, id, runnable, ktime_get_mono_fast_ns());
	raw_spin_unlock(&bucket->lock);
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct prof *prof = data;

	if (!prof_is_open(prof))
		return;
	/* The state that we are given was read before a signal could undo it. */
	if (is_wanted(prof, prev, preempt ? 0 : prev_state))
		leave(prof, _RET_IP_, preempt || task_is_running(prev));
	change(prof, next->pid, KT_PROFILE_RUNNING);
}

static void on_wakeup(void *data, struct task_struct *task)
{
	struct prof *prof = data;

	if (prof_is_open(prof))
		change(prof, task->pid, KT_PROFILE_RUNNABLE);
}

/* The scheduler fires both with interrupts off. */
static const struct kt_probe probes[] = {
	KT_PROBE(sched_switch, on_switch),
	KT_PROBE(sched_wakeup, on_wakeup),
	{},
};

static unsigned long switches_of(const struct task_struct *task)
{
	return READ_ONCE(task->nvcsw) + READ_ONCE(task->nivcsw);
}

/* Time a task that left its CPU before we looked, unless it runs while its stack is read. */
static void adopt(struct prof *prof, struct prof_draft *draft, struct task_struct *task)
{
	struct prof_bucket *bucket = bucket_of(prof, task->pid);
	u64 since = min(max(prof->watched_since, task->start_time), ktime_get_mono_fast_ns());
	unsigned long switches = switches_of(task);
	bool wanted;
	void *copy;
	int id;

	preempt_disable();
	wanted = pid_alive(task) && is_wanted(prof, task, READ_ONCE(task->__state)) &&
		 !kt_task_on_cpu(task);
	if (wanted)
		prof_begin(prof, draft, task);
	preempt_enable();
	if (!wanted)
		return;

	draft->sample.key.nr_kernel = kt_stack_of_task(task, draft->frames, KT_STACK_DEPTH);
	copy = prof_user_stack_of(prof, draft, task);

	raw_spin_lock_irq(&bucket->lock);
	if (!kt_task_on_cpu(task) && switches_of(task) == switches) {
		id = prof_submit(prof, draft, KT_PROFILE_SLEEP, copy);
		if (id >= 0)
			begin(prof, bucket, task->pid, id, task_is_running(task), since);
	}
	raw_spin_unlock_irq(&bucket->lock);
	kvfree(copy);
}

/* The task with the lowest PID from *@number on, which is moved past it. The caller puts it. */
static struct task_struct *next_task_from(int *number)
{
	struct task_struct *task = NULL;
	struct pid *pid;

	rcu_read_lock();
	while (!task && (pid = find_ge_pid(*number, &init_pid_ns))) {
		*number = pid_nr(pid) + 1;
		task = get_pid_task(pid, PIDTYPE_PID);
	}
	rcu_read_unlock();
	return task;
}

/* Credit each task that is being timed, and adopt the others. */
static int settle(struct prof *prof)
{
	struct prof_draft *draft = kvmalloc(sizeof(*draft), GFP_KERNEL);
	u64 start = ktime_get_mono_fast_ns();
	struct task_struct *task;
	int way, number = 1;

	if (!draft)
		return -ENOMEM;
	while ((task = next_task_from(&number))) {
		struct prof_bucket *bucket = bucket_of(prof, task->pid);

		raw_spin_lock_irq(&bucket->lock);
		way = find_way(bucket, task->pid);
		if (way >= 0)
			credit(prof, bucket, way);
		raw_spin_unlock_irq(&bucket->lock);
		if (way < 0)
			adopt(prof, draft, task);
		put_task_struct(task);
		cond_resched();
	}
	prof->watched_since = start;
	kvfree(draft);
	return 0;
}

int prof_settle_store(struct kt_instance *inst, void *state, char *text)
{
	struct prof *prof = state;

	if (strcmp(text, "1") != 0)
		return kt_refuse(inst, -EINVAL, "expected 1");
	if (!prof->sleepers)
		return kt_refuse(inst, -EINVAL, "set wall and select the tracer first");
	return kt_is_tracing(inst) ? settle(prof) : 0;
}

/* Call it when the counts start afresh, or recording is switched. */
void prof_wall_watch(struct kt_instance *inst, void *state)
{
	struct prof *prof = state;

	prof->watched_since = kt_is_tracing(inst) ? ktime_get_mono_fast_ns() : U64_MAX;
}

void prof_wall_clear(struct prof *prof)
{
	unsigned int i;

	for (i = 0; i < BIT(BUCKET_BITS); i++)
		memset(prof->sleepers[i].tids, 0, sizeof(prof->sleepers[i].tids));
}

int prof_wall_start(struct kt_instance *inst, struct prof *prof)
{
	unsigned int i;

	prof->sleepers = vzalloc(sizeof(*prof->sleepers) << BUCKET_BITS);
	if (!prof->sleepers)
		return -ENOMEM;
	for (i = 0; i < BIT(BUCKET_BITS); i++)
		raw_spin_lock_init(&prof->sleepers[i].lock);
	return kt_probes_attach(inst, probes, prof);
}

void prof_wall_stop(struct prof *prof)
{
	kt_probes_detach(probes, prof);
}
