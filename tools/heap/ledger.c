// SPDX-License-Identifier: GPL-2.0-only
/* An object that had a chance p of being sampled stands for 1/p of its kind, so totals are unbiased. */
#include <stdlib.h>

#include "ledger.h"
#include "preloaded.h"
#include "shared.h"

#define WIPED UINT64_MAX

struct heap_change {
	uint64_t time;
	uint64_t arrival;
	struct heap_process *process;
	struct live_object object;
};

struct heap_process *ledger_add_process(struct ledger *ledger, pid_t pid,
					double (*chance)(uint64_t size, uint64_t interval))
{
	struct heap_process *process = xzalloc(1, sizeof(*process));

	process->pid = pid;
	process->name = must_have(
		strdup(spaces_comm(ledger->spaces, pid, clock_ns(CLOCK_BOOTTIME)) ?: "unknown"));
	process->chance = chance;
	process->stacks.value_size = sizeof(struct heap_stack);
	process->frames.value_size = sizeof(struct frame);
	process->next = ledger->processes;
	ledger->processes = process;
	return process;
}

/* Frames are named at once, while the process still has what it had mapped. */
uint32_t ledger_stack(struct ledger *ledger, struct heap_process *process, uint64_t time,
		      const uint64_t *places, size_t depth)
{
	size_t known = process->stacks.count;
	uint32_t stack = dict_add(&process->stacks, places, depth * sizeof(*places));

	for (size_t i = 0; stack == known && i < depth; i++) {
		size_t nr_frames = process->frames.count;
		uint32_t frame = dict_add(&process->frames, &places[i], sizeof(*places));

		if (frame == nr_frames)
			spaces_frame(ledger->spaces, process->pid, time,
				     (places[i] & PLACE_ADDRESS) | FRAME_RETURN,
				     dict_value(&process->frames, frame));
	}
	return stack;
}

size_t heap_stack_frames(const struct heap_process *process, uint32_t stack,
			 const struct frame **frames)
{
	size_t len, count = 0;
	const char *places = dict_key(&process->stacks, stack, &len);

	for (size_t at = 0; at < len; at += sizeof(uint64_t)) {
		const struct frame *frame =
			dict_value(&process->frames,
				   dict_find(&process->frames, places + at, sizeof(uint64_t)));

		if (!frame->mapping || strcmp(basename(frame->mapping->path), HEAP_LIBRARY) != 0)
			frames[count++] = frame;
	}
	return count;
}

static size_t home_of(const struct heap_process *process, uint64_t address)
{
	return dict_mix(0, address) & (process->room - 1);
}

/* Its entry, or else the free one where it belongs. */
static struct live_object *find_object(const struct heap_process *process, uint64_t address)
{
	size_t i = home_of(process, address);

	while (process->objects[i].address && process->objects[i].address != address)
		i = (i + 1) & (process->room - 1);
	return &process->objects[i];
}

static void make_room(struct heap_process *process)
{
	struct live_object *old = process->objects;
	size_t old_room = process->room;

	if (2 * process->nr_objects < process->room)
		return;
	process->room = 2 * old_room ?: 64;
	process->objects = xzalloc(process->room, sizeof(*old));
	for (size_t i = 0; i < old_room; i++) {
		if (old[i].address)
			*find_object(process, old[i].address) = old[i];
	}
	free(old);
}

/* Move up those that had to pass this entry, so that no search stops short of them. */
static void remove_object(struct heap_process *process, struct live_object *object)
{
	size_t mask = process->room - 1, hole = object - process->objects;

	for (size_t i = (hole + 1) & mask; process->objects[i].address; i = (i + 1) & mask) {
		if (((i - home_of(process, process->objects[i].address)) & mask) >=
		    ((i - hole) & mask)) {
			process->objects[hole] = process->objects[i];
			hole = i;
		}
	}
	process->objects[hole].address = 0;
	process->nr_objects--;
}

static void count_object(const struct ledger *ledger, const struct heap_process *process,
			 const struct live_object *object, bool freed)
{
	struct heap_stack *stack = dict_value(&process->stacks, object->stack);
	struct heap_amount *amount = freed ? &stack->now.freed : &stack->now.allocated;
	double objects = 1 / process->chance(object->size, ledger->interval);

	amount->objects += objects;
	amount->bytes += objects * (double)object->size;
}

static void wipe_objects(struct heap_process *process)
{
	for (uint32_t i = 0; i < process->stacks.count; i++) {
		struct heap_stack *stack = dict_value(&process->stacks, i);

		stack->now.freed = stack->now.allocated;
	}
	free(process->objects);
	process->objects = NULL;
	process->nr_objects = 0;
	process->room = 0;
}

static void apply_change(struct ledger *ledger, const struct heap_change *change)
{
	struct heap_process *process = change->process;
	struct live_object *entry;

	if (change->object.address == WIPED) {
		wipe_objects(process);
		return;
	}
	make_room(process);
	entry = find_object(process, change->object.address);
	/* An address that is given out again has been freed, whether or not we heard of it. */
	if (entry->address) {
		count_object(ledger, process, entry, true);
		remove_object(process, entry);
	}
	if (change->object.size) {
		*find_object(process, change->object.address) = change->object;
		process->nr_objects++;
		count_object(ledger, process, &change->object, false);
		ledger->samples++;
	}
}

void ledger_change(struct ledger *ledger, struct heap_process *process, uint64_t time,
		   const struct live_object *object)
{
	const struct heap_change change = { time, ledger->waiting.len, process, *object };

	if (object->address)
		buf_add(&ledger->waiting, &change, sizeof(change));
}

void ledger_wipe(struct ledger *ledger, struct heap_process *process, uint64_t time)
{
	ledger_change(ledger, process, time, &(struct live_object){ .address = WIPED });
}

static int earlier_change(const void *left, const void *right)
{
	const struct heap_change *a = left, *b = right;

	return COMPARE(a->time, b->time) ?: COMPARE(a->arrival, b->arrival);
}

void ledger_settle(struct ledger *ledger, uint64_t time)
{
	struct heap_change *changes = (struct heap_change *)ledger->waiting.data;
	size_t count = ledger->waiting.len / sizeof(*changes), in_order = 1, done = 0;

	while (in_order < count && changes[in_order - 1].time <= changes[in_order].time)
		in_order++;
	if (in_order < count)
		qsort(changes, count, sizeof(*changes), earlier_change);
	for (; done < count && changes[done].time < time; done++)
		apply_change(ledger, &changes[done]);

	ledger->waiting.len = (count - done) * sizeof(*changes);
	for (size_t i = 0; i < count - done; i++) {
		changes[i] = changes[done + i];
		changes[i].arrival = i;
	}
}

void ledger_free(struct ledger *ledger)
{
	while (ledger->processes) {
		struct heap_process *process = ledger->processes;

		ledger->processes = process->next;
		dict_free(&process->stacks);
		dict_free(&process->frames);
		free(process->objects);
		free(process->name);
		free(process);
	}
	buf_free(&ledger->waiting);
}
