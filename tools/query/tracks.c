// SPDX-License-Identifier: GPL-2.0-only
/* Tracks, and the slices and counters on them. */
#include <stdlib.h>

#include "import.h"

#define MAX_SLICE_DEPTH 512

uint32_t track_new(struct import *import, enum track_kind kind, uint32_t owner, uint32_t name)
{
	static const char *const types[] = {
		[TRACK_GLOBAL] = "track",
		[TRACK_THREAD] = "thread_track",
		[TRACK_PROCESS] = "process_track",
		[TRACK_CPU] = "cpu_track",
		[COUNTER_GLOBAL] = "counter_track",
		[COUNTER_THREAD] = "thread_counter_track",
		[COUNTER_PROCESS] = "process_counter_track",
		[COUNTER_CPU] = "cpu_counter_track",
		[COUNTER_PERF] = "perf_counter_track",
	};
	struct track_table *tracks = &import->trace->track;
	uint32_t id = table_add(&tracks->table);

	tracks->type[id] = trace_string(import->trace, types[kind]);
	tracks->name[id] = name;
	if (kind == TRACK_THREAD || kind == COUNTER_THREAD)
		tracks->utid[id] = owner;
	else if (kind == TRACK_PROCESS || kind == COUNTER_PROCESS)
		tracks->upid[id] = owner;
	else if (kind != TRACK_GLOBAL && kind != COUNTER_GLOBAL)
		tracks->cpu[id] = owner;
	*APPEND(import->tracks, import->nr_tracks) = (struct track){ kind, owner, NONE, .unit = 1 };
	return id;
}

uint32_t track_get(struct import *import, enum track_kind kind, uint32_t owner, uint32_t name)
{
	uint32_t *id = id_slot(&import->ids, ID_TRACK + kind, owner, name);

	if (*id == NONE)
		*id = track_new(import, kind, owner, name);
	return *id;
}

uint32_t thread_track(struct import *import, uint32_t utid)
{
	struct thread *thread = thread_of(import, utid);

	if (thread->track == NONE)
		thread->track = track_new(import, TRACK_THREAD, utid, NONE);
	return thread->track;
}

/* Take the slices that have ended off the stack. Children that are still open end with them. */
static void settle(struct import *import, struct track *track)
{
	struct slice_table *slices = &import->trace->slice;

	for (uint32_t id = track->top; id != NONE && track->nr_ended; id = slices->parent_id[id]) {
		int64_t end = slices->ts[id] + slices->dur[id];

		if (slices->dur[id] < 0 || (id != track->top && import->ts == end))
			continue;
		if (id != track->top)
			count_stat(import, STAT_MISPLACED_END);
		for (; track->top != id; track->top = slices->parent_id[track->top]) {
			if (slices->dur[track->top] >= 0)
				track->nr_ended--;
			else if (end >= slices->ts[track->top])
				slices->dur[track->top] = end - slices->ts[track->top];
		}
		track->top = slices->parent_id[id];
		track->nr_ended--;
	}
}

static uint32_t slice_add(struct import *import, uint32_t id, uint32_t category, uint32_t name)
{
	struct slice_table *slices = &import->trace->slice;
	struct track *track = track_of(import, id);
	uint32_t depth, row;

	settle(import, track);
	depth = track->top == NONE ? 0 : slices->depth[track->top] + 1;
	if (depth >= MAX_SLICE_DEPTH) {
		count_stat(import, STAT_OVER_LIMIT);
		import->nr_args = 0;
		return NONE;
	}
	row = table_add(&slices->table);
	slices->ts[row] = import->ts;
	slices->track_id[row] = id;
	slices->category[row] = category;
	slices->name[row] = name;
	slices->depth[row] = depth;
	slices->parent_id[row] = track->top;
	slices->arg_set_id[row] = args_take(import, NONE);
	cover(import, import->ts);
	return row;
}

uint32_t slice_begin(struct import *import, uint32_t track, uint32_t category, uint32_t name)
{
	uint32_t row = slice_add(import, track, category, name);

	if (row == NONE)
		track_of(import, track)->nr_too_deep++;
	else
		track_of(import, track)->top = row;
	return row;
}

uint32_t slice_instant(struct import *import, uint32_t track, uint32_t category, uint32_t name)
{
	uint32_t row = slice_add(import, track, category, name);

	if (row != NONE)
		import->trace->slice.dur[row] = 0;
	return row;
}

uint32_t slice_end(struct import *import, uint32_t id, uint32_t category, uint32_t name)
{
	struct slice_table *slices = &import->trace->slice;
	struct track *track = track_of(import, id);
	uint32_t row;

	settle(import, track);
	row = track->nr_too_deep ? NONE : track->top;
	track->nr_too_deep -= !!track->nr_too_deep;
	while (row != NONE &&
	       (slices->dur[row] >= 0 || (category != NONE && slices->category[row] != category) ||
		(name != NONE && slices->name[row] != NONE && slices->name[row] != name)))
		row = slices->parent_id[row];
	if (row == NONE) {
		import->nr_args = 0;
		return NONE;
	}

	slices->dur[row] = import->ts - slices->ts[row];
	slices->arg_set_id[row] = args_take(import, slices->arg_set_id[row]);
	if (row == track->top)
		track->top = slices->parent_id[row];
	else
		track->nr_ended++;
	cover(import, import->ts);
	return row;
}

uint32_t counter_add(struct import *import, uint32_t track, double value)
{
	struct counter_table *counters = &import->trace->counter;
	uint32_t row = table_add(&counters->table);

	counters->ts[row] = import->ts;
	counters->track_id[row] = track;
	counters->value[row] = value;
	cover(import, import->ts);
	return row;
}

void counter_add_for_process_of(struct import *import, uint32_t utid, const char *name,
				double value)
{
	struct orphan orphan = { counter_add(import, NONE, value), utid,
				 trace_string(import->trace, name) };

	*APPEND(import->orphans, import->nr_orphans) = orphan;
}

void counters_end(struct import *import)
{
	for (size_t i = 0; i < import->nr_orphans; i++) {
		const struct orphan *orphan = &import->orphans[i];
		uint32_t upid = import->trace->thread.upid[orphan->utid];

		import->trace->counter.track_id[orphan->row] =
			upid == NONE ?
				track_get(import, COUNTER_THREAD, orphan->utid, orphan->name) :
				track_get(import, COUNTER_PROCESS, upid, orphan->name);
	}
	free(import->orphans);
	free(import->tracks);
}
