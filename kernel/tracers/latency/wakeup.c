// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timing each task from its wakeup until it runs.
 *
 * Tasks that wait are kept in a table of small sets. The scheduler's locks
 * order the tracepoints of one task, so only claiming a place needs care.
 */
#include <linux/hash.h>
#include <linux/jhash.h>
#include <linux/sched/deadline.h>
#include <linux/sched/rt.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "latency.h"

#define SET_BITS 11
#define WAYS 8

/* A task that ran for this long has its stack taken as it leaves, in case anyone waited. */
#define LONG_SLICE (250 * NSEC_PER_USEC)

/**
 * struct waiter - a task that has been woken
 * @woken: when
 * @arrived: when it joined the run queue that it is on
 * @earlier: its longest stay on another
 * @target_cpu: the first
 * @waker: the task that woke it, in brief
 */
struct waiter {
	u64 woken;
	u64 arrived;
	struct lat_stay earlier;
	u32 target_cpu;
	struct {
		char name[TASK_COMM_LEN];
		pid_t pid;
		int prio;
		u32 cpu;
		u32 count;
		u32 stack;
	} waker;
};

/* The tasks are only compared, and a set of them is a cache line. */
struct lat_waiters {
	struct task_struct *tasks[WAYS << SET_BITS];
	struct waiter waiters[WAYS << SET_BITS];
};

static __always_inline struct task_struct **set_of(struct lat *lat, struct task_struct *task)
{
	return &lat->waiters->tasks[WAYS * hash_ptr(task, SET_BITS)];
}

static __always_inline struct waiter *waiter_at(struct lat *lat, struct task_struct **place)
{
	return &lat->waiters->waiters[place - lat->waiters->tasks];
}

static __always_inline struct task_struct **find(struct lat *lat, struct task_struct *task)
{
	struct task_struct **set = set_of(lat, task);
	int way;

	for (way = 0; way < WAYS; way++) {
		if (READ_ONCE(set[way]) == task)
			return &set[way];
	}
	return NULL;
}

static __always_inline struct task_struct **claim(struct lat *lat, struct task_struct *task)
{
	struct task_struct **set = set_of(lat, task);
	int way;

	for (way = 0; way < WAYS; way++) {
		/* [vacated] */
		if (!READ_ONCE(set[way]) && !cmpxchg_acquire(&set[way], NULL, task))
			return &set[way];
	}
	return NULL;
}

static __always_inline void vacate(struct task_struct **place)
{
	/* [vacated] pairs with the acquire in claim(): the old waiter has been read. */
	smp_store_release(place, NULL);
}

static __always_inline bool is_watched(struct lat *lat, struct task_struct *task)
{
	if (lat->kind & LAT_ONLY_DL && task->prio >= MAX_DL_PRIO)
		return false;
	if (lat->kind & LAT_ONLY_RT && task->prio >= MAX_RT_PRIO)
		return false;
	return kt_pid_passes(&lat->sink->function_pids, task->pid);
}

static __always_inline void begin_wait(struct lat *lat, struct task_struct *task, unsigned int held,
				       unsigned long ip)
{
	struct task_struct **place = claim(lat, task);
	struct waiter *waiter;

	if (unlikely(!place)) {
		lat_tally(lat, LAT_UNTIMED);
		return;
	}
	waiter = waiter_at(lat, place);
	waiter->woken = lat_now();
	waiter->arrived = waiter->woken;
	waiter->earlier = (struct lat_stay){};
	waiter->target_cpu = task_cpu(task);

	memcpy(waiter->waker.name, current->comm, TASK_COMM_LEN);
	waiter->waker.pid = current->pid;
	waiter->waker.prio = current->prio;
	waiter->waker.cpu = raw_smp_processor_id();
	waiter->waker.count = kt_preempt_count() - held * PREEMPT_DISABLE_OFFSET;
	waiter->waker.stack = kt_option(lat->sink, KT_OPT_STACKTRACE) ? kt_stack_id(ip) :
									KT_NO_STACK;
}

static void on_wakeup(void *data, struct task_struct *task)
{
	unsigned int held = kt_probe_enter();

	if (is_watched(data, task) && !find(data, task))
		begin_wait(data, task, held, _RET_IP_);
	kt_probe_exit();
}

static void on_migrate(void *data, struct task_struct *task, int destination)
{
	struct task_struct **place;

	kt_probe_enter();
	place = find(data, task);
	if (place) {
		struct waiter *waiter = waiter_at(data, place);
		struct lat_stay stay = { waiter->arrived, lat_now(), task_cpu(task) };

		if (stay.to - stay.from > waiter->earlier.to - waiter->earlier.from)
			waiter->earlier = stay;
		waiter->arrived = stay.to;
	}
	kt_probe_exit();
}

static void describe_wake(struct lat_wait *wait, const struct waiter *waiter)
{
	struct lat_event *wake = &wait->wake;

	wait->target_cpu = waiter->target_cpu;
	wake->cpu = waiter->waker.cpu;
	wake->count = waiter->waker.count;
	wake->task.pid = waiter->waker.pid;
	wake->task.prio = waiter->waker.prio;
	wake->task.state = 'R';
	memcpy(wake->task.name, waiter->waker.name, TASK_COMM_LEN);
	lat_load_stack(&wake->stack, waiter->waker.stack);
}

/* The culprit is whoever ran longest in the waiter's place. */
static noinline void describe(struct lat *lat, const struct waiter *waiter,
			      struct task_struct *next, u64 now, unsigned long ip)
{
	struct lat_worst *scratch = &this_cpu_ptr(lat->cpus)->schedule.scratch;
	struct lat_stay stay = { waiter->arrived, now, raw_smp_processor_id() };
	struct lat_case *found = &scratch->found;
	struct lat_wait *wait = &scratch->wait;

	describe_wake(wait, waiter);
	wait->arrival.cpu = stay.cpu;
	wait->arrival.count = kt_preempt_count() - kt_probe_held * PREEMPT_DISABLE_OFFSET;
	wait->arrival.stack.depth = kt_stack_unwind(ip, wait->arrival.stack.frames);
	lat_name_task(&wait->arrival.task, current);

	memset(wait->runners, 0, sizeof(wait->runners));
	lat_find_runners(lat, &waiter->earlier, wait->runners);
	lat_find_runners(lat, &stay, wait->runners);

	found->length = now - waiter->woken;
	found->cpu = stay.cpu;
	found->task = wait->runners[0].task;
	found->stack = wait->runners[0].stack;
	found->key = lat_hash_frames(found->stack.frames, found->stack.depth,
				     jhash(found->task.name,
					   strnlen(found->task.name, TASK_COMM_LEN), 0));
	lat_name_task(&found->waiter, next);
	lat_report(lat, found, wait);
}

static __always_inline void name_slice(struct lat_slice *slice, struct task_struct *task)
{
	memcpy(slice->name, task->comm, TASK_COMM_LEN);
	slice->pid = task->pid;
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	struct lat_schedule *schedule;
	struct task_struct **place;
	struct lat_slice *slice;
	struct lat *lat = data;
	u64 now = lat_now();

	kt_probe_enter();
	schedule = &this_cpu_ptr(lat->cpus)->schedule;
	slice = &schedule->slices[schedule->head % LAT_SLICES];
	if (now - slice->start >= LONG_SLICE) {
		/* The task may have a new name, or have been running since before the tracer. */
		name_slice(slice, prev);
		slice->stack = prev->pid ? kt_stack_id(_RET_IP_) : KT_NO_STACK;
	}

	/* It was woken before it had gone to sleep, and so did not wait. */
	place = find(lat, prev);
	if (unlikely(place))
		vacate(place);

	place = find(lat, next);
	if (place) {
		const struct waiter *waiter = waiter_at(lat, place);

		/* The clock can step back a little as it is adjusted. */
		if (lat_count(lat, now - min(now, waiter->woken)) && now > waiter->woken)
			describe(lat, waiter, next, now, _RET_IP_);
		vacate(place);
	}

	slice = &schedule->slices[(schedule->head + 1) % LAT_SLICES];
	slice->start = now;
	slice->stack = KT_NO_STACK;
	name_slice(slice, next);
	/* [logged] pairs with the acquire in lat_find_runners(): the slice is filled. */
	smp_store_release(&schedule->head, schedule->head + 1);
	kt_probe_exit();
}

/* The switch comes first, so that no wait can begin and then end unseen. */
static const struct kt_probe probes[] = {
	KT_PROBE(sched_switch, on_switch),
	KT_PROBE(sched_migrate_task, on_migrate),
	KT_PROBE(sched_wakeup, on_wakeup),
	KT_PROBE(sched_wakeup_new, on_wakeup),
	{},
};

static int wakeup_start(struct lat *lat)
{
	int err;

	lat->waiters = kvzalloc(sizeof(*lat->waiters), GFP_KERNEL);
	if (!lat->waiters)
		return -ENOMEM;
	err = kt_probes_attach(lat->sink->instance, probes, lat);
	if (err)
		kvfree(lat->waiters);
	return err;
}

static void wakeup_stop(struct lat *lat)
{
	kt_probes_detach(probes, lat);
	kt_synchronize();
	kvfree(lat->waiters);
}

const struct lat_method lat_wakeup_method = {
	.name = "exact",
	.start = wakeup_start,
	.stop = wakeup_stop,
};
