// SPDX-License-Identifier: GPL-2.0-only
/*
 * Rebuilding call stacks. A branch's meaning shows only in where it lands, so a
 * thread remembers how it left its last step until the next one arrives.
 */
#include <stdlib.h>

#include "calls.h"
#include "lib/dict.h"
#include "lib/parse.h"

#define MAX_DEPTH 1024
#define NAME_CACHE 4096

enum departure {
	BY_BRANCH,
	BY_CALL,
	BY_EXCEPTION,
	BY_UNKNOWN, /* a return, or a stretch that was not traced */
};

/* Where a frame returns to, or 0, and whether an exception made it. */
struct link {
	uint64_t address;
	bool interrupts;
};

/* Frame 0 is the thread's name. */
struct thread {
	struct pf_track track;
	size_t depth;
	size_t room;
	uint32_t *names;
	struct link *links;
	uint64_t instructions; /* in this stack, and not yet counted */
	enum departure departure;
	uint64_t comes_back_to; /* after a call or an exception */
	uint64_t time;
	uint64_t exec_time;
	unsigned int cpu;
	uint64_t gaps; /* on that CPU, at the time */
};

struct cpu {
	struct pf_track track;
	uint64_t gaps;
};

struct calls {
	struct capture *capture;
	struct stacks *stacks;
	struct pf_writer *writer;
	struct dict threads; /* struct thread *, by tid */
	struct thread *last;
	pid_t last_key;
	struct buf text;
	uint64_t too_deep;
	struct cached_name {
		const struct code_map *map;
		uint64_t address;
		uint32_t name;
	} cache[NAME_CACHE];
	struct cpu cpus[MAX_CPUS];
};

struct calls *calls_new(struct capture *capture, struct stacks *stacks, struct pf_writer *writer)
{
	struct calls *calls = xzalloc(1, sizeof(*calls));

	calls->capture = capture;
	calls->stacks = stacks;
	calls->writer = writer;
	calls->threads.value_size = sizeof(struct thread *);
	return calls;
}

static uint32_t name_of(struct calls *calls, const struct step *step)
{
	struct cached_name *cached = &calls->cache[step->start / 4 % NAME_CACHE];
	struct frame frame;

	if (cached->address == step->start && cached->map == step->map)
		return cached->name;
	capture_frame(calls->capture, step->map, step->start, &frame);
	calls->text.len = 0;
	frame_label(&calls->text, &frame);
	cached->map = step->map;
	cached->address = step->start;
	cached->name = stacks_name(calls->stacks, calls->text.data, calls->text.len,
				   is_kernel_address(step->start) ? NAME_KERNEL : NAME_PLAIN);
	return cached->name;
}

static void count(struct calls *calls, struct thread *thread)
{
	if (thread->instructions)
		stacks_add(calls->stacks, thread->names, thread->depth, &thread->instructions);
	thread->instructions = 0;
}

static void pop_to(struct calls *calls, struct thread *thread, size_t depth)
{
	if (thread->depth > depth)
		count(calls, thread);
	for (; thread->depth > depth; thread->depth--) {
		if (calls->writer)
			pf_end(calls->writer, &thread->track, thread->time);
	}
}

static void push(struct calls *calls, struct thread *thread, uint32_t name, struct link link)
{
	if (thread->depth == MAX_DEPTH) {
		calls->too_deep++;
		return;
	}
	count(calls, thread);
	if (thread->depth == thread->room) {
		thread->room = 2 * thread->room ?: 16;
		thread->names = xrealloc(thread->names, thread->room, sizeof(*thread->names));
		thread->links = xrealloc(thread->links, thread->room, sizeof(*thread->links));
	}
	if (calls->writer && thread->depth) {
		struct name text = stacks_get_name(calls->stacks, name);

		calls->text.len = 0;
		buf_add(&calls->text, text.text, text.len);
		pf_begin(calls->writer, &thread->track, thread->time,
			 &(struct pf_event){ .name = buf_str(&calls->text) });
	}
	thread->names[thread->depth] = name;
	thread->links[thread->depth++] = link;
}

static struct thread *thread_of(struct calls *calls, const struct step *step)
{
	/* Each CPU has its own idle task. */
	pid_t tid = step->tid, key = tid ?: -1 - step->cpu;
	const struct traced_task *task;
	struct thread **slot, *thread;
	const char *name;

	if (calls->last && calls->last_key == key)
		return calls->last;
	slot = dict_get(&calls->threads, &key, sizeof(key));
	if (!*slot) {
		task = capture_task(calls->capture, tid);
		name = task ? task->name : tid ? "[unknown]" : "swapper";
		*slot = thread = xzalloc(1, sizeof(*thread));
		thread->track = (struct pf_track){ .name = name,
						   .pid = task ? task->pid : tid,
						   .tid = tid };
		push(calls, thread, stacks_name(calls->stacks, name, strlen(name), NAME_LABEL),
		     (struct link){});
	}
	calls->last = *slot;
	calls->last_key = key;
	return *slot;
}

/* Leave the innermost frame that returns to @address, if there is one. */
static bool return_to(struct calls *calls, struct thread *thread, uint64_t address)
{
	for (size_t i = thread->depth; --i;) {
		if (thread->links[i].address == address) {
			pop_to(calls, thread, i);
			return true;
		}
	}
	return false;
}

/*
 * A return has led to the function @name, where no frame returns to. If a frame is in that
 * function, this is a longjmp(). Or else, within an exception, it is a signal's handler or its
 * trampoline, which takes the exception's frame. Or else the trace began inside the function.
 */
static void unwind_to(struct calls *calls, struct thread *thread, uint32_t name)
{
	size_t depth = thread->depth, exception = 0;

	for (; depth > 1 && thread->names[depth - 1] != name; depth--) {
		if (!exception && thread->links[depth - 1].interrupts)
			exception = depth;
	}
	pop_to(calls, thread, depth == 1 && exception ? exception : depth);
}

static void arrive(struct calls *calls, struct thread *thread, const struct step *step)
{
	enum departure departure = thread->departure;
	uint32_t name = name_of(calls, step);
	struct link link = { thread->comes_back_to, departure == BY_EXCEPTION };

	thread->departure = BY_BRANCH;
	/* What it called or was interrupted by was not traced. */
	if ((departure == BY_CALL || departure == BY_EXCEPTION) &&
	    step->start == thread->comes_back_to)
		departure = BY_BRANCH;

	if (departure == BY_CALL) {
		push(calls, thread, name, link);
	} else if (departure != BY_BRANCH && !return_to(calls, thread, step->start)) {
		if (departure == BY_UNKNOWN)
			unwind_to(calls, thread, name);
		else if (thread->names[thread->depth - 1] != name) /* or a system call restarts */
			push(calls, thread, name, link);
	}

	/* A tail call takes its caller's place. */
	if (thread->depth > 1 && thread->names[thread->depth - 1] == name)
		return;
	link = thread->links[thread->depth - 1];
	pop_to(calls, thread, thread->depth - 1 ?: 1);
	push(calls, thread, name, link);
}

/* A stack does not outlast a gap on the CPU that last ran it, or an exec. */
static void follow(struct calls *calls, struct thread *thread, const struct step *step)
{
	bool in_user = step->map && step->map->pid != KERNEL_PID;

	if (thread->gaps != calls->cpus[thread->cpu].gaps ||
	    (in_user && step->map->exec_time != thread->exec_time)) {
		pop_to(calls, thread, 1);
		thread->departure = BY_BRANCH;
	}
	if (in_user)
		thread->exec_time = step->map->exec_time;
	thread->cpu = step->cpu;
	thread->gaps = calls->cpus[step->cpu].gaps;

	thread->time = MAX(thread->time, step->time);
	arrive(calls, thread, step);
	thread->time = MAX(thread->time, step->end_time);
	thread->instructions += step->instructions;
}

static void mark(struct calls *calls, const struct step *step, const char *name, const char *cause)
{
	struct pf_track *track = &calls->cpus[step->cpu].track;
	const struct pf_arg arg = PF_ARG_TEXT("cause", cause);

	if (!calls->writer)
		return;
	if (!track->name)
		track->name = xasprintf("TRBE of CPU %u", step->cpu);
	pf_instant(calls->writer, track, step->time,
		   &(struct pf_event){ .category = cause ? PF_CATEGORY_LOSS : NULL,
				       .name = name,
				       .args = &arg,
				       .nr_args = 1 });
}

static void take(struct calls *calls, const struct step *step)
{
	struct thread *thread = thread_of(calls, step);

	if (step->start)
		follow(calls, thread, step);
	switch (step->kind) {
	case STEP_CALL:
		thread->departure = BY_CALL;
		thread->comes_back_to = step->end;
		break;
	case STEP_EXCEPTION:
		thread->departure = BY_EXCEPTION;
		thread->comes_back_to = step->start;
		break;
	case STEP_RETURN:
	case STEP_NO_CODE:
		thread->departure = BY_UNKNOWN;
		break;
	case STEP_RESUME:
		thread->departure = thread->departure ?: BY_UNKNOWN;
		break;
	case STEP_TRIGGER:
		mark(calls, step, "trigger", NULL);
		break;
	case STEP_GAP:
		calls->cpus[step->cpu].gaps++;
		mark(calls, step, "gap", flow_gap_name(step->number));
		break;
	case STEP_RUN:
	case STEP_TIMESTAMP:
		break;
	}
}

void calls_take(struct calls *calls, const struct step *steps, size_t nr_steps)
{
	for (size_t i = 0; i < nr_steps; i++)
		take(calls, &steps[i]);
}

uint64_t calls_finish(struct calls *calls)
{
	uint64_t too_deep = calls->too_deep;

	for (size_t i = 0; i < calls->threads.count; i++) {
		struct thread *thread = *(struct thread **)dict_value(&calls->threads, i);

		pop_to(calls, thread, 1);
		free(thread->names);
		free(thread->links);
		free(thread);
	}
	for (size_t cpu = 0; cpu < MAX_CPUS; cpu++)
		free((char *)calls->cpus[cpu].track.name);
	dict_free(&calls->threads);
	buf_free(&calls->text);
	free(calls);
	return too_deep;
}
