// SPDX-License-Identifier: GPL-2.0-only
/* Switches and wakeups: the tables sched_slice and thread_state. */
#include "import.h"

#define VERSION(major, minor) ((major) << 8 | (minor))
#define IN_INTERRUPT 0x18 /* of an event's flags: a hard or a soft one */

/* The letters of prev_state's bits, of which the next means that the task was preempted. */
static const char *state_letters(unsigned int version)
{
	if (!version || version >= VERSION(4, 14))
		return "SDTtXZPI";
	return version >= VERSION(4, 8) ? "SDTtXZxKWPNn" : "SDTtXZxKWPN";
}

static uint32_t spell_state(struct import *import, unsigned int state)
{
	const char *letters = state_letters(import->timeline->kernel_version);
	unsigned int preempted = 1U << strlen(letters);

	if (state >= 2 * preempted)
		return NONE;
	if (!(state & (preempted - 1)))
		return trace_string(import->trace, state ? "R+" : "R");
	for (size_t i = 0; letters[i]; i++) {
		if (state >> i & 1)
			buf_putc(&import->text, letters[i]);
	}
	return take_text(import);
}

static uint32_t state_name(struct import *import, unsigned int state)
{
	bool cached = state < ARRAY_SIZE(import->state_names);
	uint32_t name;

	if (cached && import->state_names[state])
		return import->state_names[state] - 1;
	name = spell_state(import, state);
	if (name == NONE)
		count_stat(import, STAT_BAD_STATE);
	if (cached)
		import->state_names[state] = name + 1;
	return name;
}

/* End the thread's state, if it is @known to have lasted until now, and begin another. */
static uint32_t state_enter(struct import *import, uint32_t utid, uint32_t name, bool known)
{
	struct state_table *states = &import->trace->thread_state;
	struct thread *thread = thread_of(import, utid);
	uint32_t row = thread->state_row;

	if (row != NONE && known)
		states->dur[row] = import->ts - states->ts[row];
	row = table_add(&states->table);
	states->ts[row] = import->ts;
	states->utid[row] = utid;
	states->state[row] = name;

	/* Perfetto takes a task that was preempted for blocked: a wakeup starts a new row. */
	thread->state = name == import->running	 ? STATE_RUNNING :
			name == import->runnable ? STATE_RUNNABLE :
						   STATE_BLOCKED;
	thread->state_row = row;
	if (thread->state != STATE_RUNNABLE)
		thread->blocked_row = thread->state == STATE_BLOCKED ? row : NONE;
	return row;
}

static bool has_states(const struct import *import, uint32_t utid)
{
	return import->layers & LAYER_STATES && utid != import->idle_utid;
}

void state_wake(struct import *import, uint32_t utid, uint32_t waker_utid, uint32_t flags)
{
	struct state_table *states = &import->trace->thread_state;
	const struct thread *waker = thread_of(import, waker_utid);
	enum run_state state = thread_of(import, utid)->state;
	uint32_t row;

	if (!has_states(import, utid) || state == STATE_RUNNING || state == STATE_RUNNABLE)
		return;
	row = state_enter(import, utid, import->runnable, true);
	states->waker_utid[row] = waker_utid;
	if (waker->state == STATE_RUNNING)
		states->waker_id[row] = waker->state_row;
	if (flags != NONE)
		states->irq_context[row] = !!(flags & IN_INTERRUPT);
}

void state_explain(struct import *import, uint32_t utid, bool io_wait, uint32_t function)
{
	struct state_table *states = &import->trace->thread_state;
	uint32_t row = thread_of(import, utid)->blocked_row;

	if (row == NONE)
		return;
	states->io_wait[row] = io_wait;
	if (function != NONE)
		states->blocked_function[row] = function;
}

static void switch_states(struct import *import, uint32_t cpu, uint32_t prev_utid, uint32_t state,
			  uint32_t next_utid)
{
	if (has_states(import, prev_utid))
		state_enter(import, prev_utid, state,
			    thread_of(import, prev_utid)->state == STATE_RUNNING);
	if (has_states(import, next_utid)) {
		uint32_t row = state_enter(import, next_utid, import->running, true);

		import->trace->thread_state.cpu[row] = cpu;
	}
}

static void switch_slices(struct import *import, uint32_t number, uint32_t state, uint32_t utid,
			  int32_t prio)
{
	struct sched_table *slices = &import->trace->sched_slice;
	struct cpu *cpu = &import->cpus[number];
	uint32_t row = cpu->slice;

	if (row != NONE) {
		slices->dur[row] = import->ts - slices->ts[row];
		slices->end_state[row] = state;
	}
	row = table_add(&slices->table);
	slices->ts[row] = import->ts;
	slices->cpu[row] = number;
	slices->utid[row] = utid;
	slices->priority[row] = prio;
	cpu->slice = row;
}

static void add_switch_event(struct import *import, uint32_t cpu, uint32_t prev_utid,
			     const struct task_ref *prev, const struct event *event)
{
	arg_add_named(import, "prev_comm", ARG_STRING, prev->comm);
	arg_add_named(import, "prev_pid", ARG_INT, prev->tid);
	arg_add_named(import, "prev_prio", ARG_INT, prev->prio);
	arg_add_named(import, "prev_state", ARG_INT, event->state);
	arg_add_named(import, "next_comm", ARG_STRING, event->comm);
	arg_add_named(import, "next_pid", ARG_INT, event->tid);
	arg_add_named(import, "next_prio", ARG_INT, event->prio);
	add_ftrace_event(import, trace_string(import->trace, "sched_switch"), cpu, prev_utid, 0);
}

void import_switch(struct import *import, uint32_t number, const struct event *event)
{
	const struct timeline *timeline = import->timeline;
	uint32_t next_utid = thread_get(import, event->tid), state;
	struct cpu *cpu = &import->cpus[number];
	struct task_ref prev = cpu->running;
	uint32_t prev_utid = cpu->utid;
	size_t len;

	thread_name(import, next_utid, event->comm, NAMED_BY_KERNEL);
	if (event->kind == EVENT_FULL_SWITCH) {
		memcpy(&prev, dict_key(&timeline->previous_tasks, event->extra, &len),
		       sizeof(prev));
		if (cpu->utid != NONE && prev.tid != cpu->running.tid) {
			count_stat(import, STAT_MISMATCHED_SWITCH);
			cpu->slice = NONE;
		}
		prev_utid = thread_get(import, prev.tid);
		thread_name(import, prev_utid, prev.comm, NAMED_BY_KERNEL);
	}
	cpu->running = (struct task_ref){ event->tid, event->comm, event->prio };
	cpu->utid = next_utid;
	if (prev_utid == NONE) {
		count_stat(import, STAT_SWITCH_SKIPPED);
		return;
	}

	cover(import, import->ts);
	state = state_name(import, event->state);
	if (import->layers & LAYER_EVENTS) {
		if (event->kind == EVENT_SWITCH)
			prev.comm = import->trace->thread.name[prev_utid];
		add_switch_event(import, number, prev_utid, &prev, event);
	}
	if (import->ts < timeline->all_cpus_from)
		return;
	if (import->layers & LAYER_SCHED)
		switch_slices(import, number, state, next_utid, event->prio);
	switch_states(import, number, prev_utid, state, next_utid);
}

void import_waking(struct import *import, uint32_t cpu, const struct event *event)
{
	uint32_t waker_utid = import->cpus[cpu].utid;

	if (waker_utid == NONE) {
		count_stat(import, STAT_WAKING_SKIPPED);
		return;
	}
	cover(import, import->ts);
	if (import->layers & LAYER_EVENTS) {
		arg_add_named(import, "comm", ARG_STRING, event->comm);
		arg_add_named(import, "pid", ARG_INT, event->tid);
		arg_add_named(import, "prio", ARG_INT, event->prio);
		arg_add_named(import, "target_cpu", ARG_INT, event->state);
		add_ftrace_event(import, trace_string(import->trace, "sched_waking"), cpu,
				 waker_utid, event->extra);
	}
	if (import->ts >= import->timeline->all_cpus_from)
		state_wake(import, thread_get(import, event->tid), waker_utid, event->extra);
}
