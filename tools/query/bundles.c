// SPDX-License-Identifier: GPL-2.0-only
/* Bundles of kernel events, into their CPUs' queues. */
#include <endian.h>
#include <stdlib.h>

#include "timeline.h"

/* The clock of a bundle that brings its own snapshot. It is one of the sequence's. */
#define BUNDLE_CLOCK_ID 64
#define NR_COMPACT_COLUMNS (PF_WAKING_FLAGS + 1)

enum {
	SWITCH_PREV_COMM = 1,
	SWITCH_PREV_PID,
	SWITCH_PREV_PRIO,
	SWITCH_PREV_STATE,
	SWITCH_NEXT_COMM,
	SWITCH_NEXT_PID,
	SWITCH_NEXT_PRIO,
	NR_SWITCH_FIELDS
};

struct bundle {
	struct timeline *timeline;
	struct queue *queue;
	struct clock *clock; /* NULL if it is the trace's own */
	uint32_t context;
	uint32_t *names;
	size_t nr_names;
};

/* Returns the event to fill in, or NULL. One built elsewhere and copied would stall the CPU. */
static inline struct event *add_event(struct bundle *bundle, uint64_t time)
{
	int64_t ts = bundle->clock ? clock_convert(bundle->clock, time) : (int64_t)time;

	if (ts >= 0)
		return queue_add(bundle->queue, ts);
	stat_count(&bundle->timeline->stats, STAT_CLOCK_FAILURE);
	return NULL;
}

/* For a column whose numbers vary in length: a branch on that could not be predicted. */
static inline bool read_mixed(struct span *span, uint64_t *value)
{
	uint64_t word, ends;

	if (span_len(*span) < sizeof(word))
		return read_varint(span, value);
	memcpy(&word, span->at, sizeof(word));
	word = le64toh(word);
	ends = ~word & 0x80808080;
	if (!ends)
		return read_varint(span, value);
	word &= ends ^ (ends - 1);
	*value = (word & 0x7f) | (word >> 1 & 0x7f << 7) | (word >> 2 & 0x7f << 14) |
		 (word >> 3 & 0x7f << 21);
	span->at += __builtin_ctzll(ends) / 8 + 1;
	return true;
}

/* These two say whether the columns were sound, and of one length. */

static bool read_switches(struct bundle *bundle, const struct field *columns)
{
	struct span times = columns[PF_SWITCH_TIMESTAMP].bytes;
	struct span states = columns[PF_SWITCH_PREV_STATE].bytes;
	struct span tids = columns[PF_SWITCH_NEXT_PID].bytes;
	struct span prios = columns[PF_SWITCH_NEXT_PRIO].bytes;
	struct span comms = columns[PF_SWITCH_NEXT_COMM].bytes;
	uint64_t time = 0, delta, state, tid, prio, comm;
	struct event *event;

	while (read_mixed(&times, &delta)) {
		if (!read_varint(&states, &state) || !read_mixed(&tids, &tid) ||
		    !read_varint(&prios, &prio) || !read_mixed(&comms, &comm) ||
		    comm >= bundle->nr_names)
			return false;
		time += delta;
		event = add_event(bundle, time);
		if (!event)
			continue;
		event->kind = EVENT_SWITCH;
		event->extra = 0;
		event->comm = bundle->names[comm];
		event->prio = prio;
		event->state = state;
		event->tid = tid;
		bundle->timeline->nr_switches++;
	}
	return !(span_len(times) | span_len(states) | span_len(tids) | span_len(prios) |
		 span_len(comms));
}

static bool read_wakings(struct bundle *bundle, const struct field *columns)
{
	struct span times = columns[PF_WAKING_TIMESTAMP].bytes;
	struct span tids = columns[PF_WAKING_PID].bytes;
	struct span cpus = columns[PF_WAKING_TARGET_CPU].bytes;
	struct span prios = columns[PF_WAKING_PRIO].bytes;
	struct span comms = columns[PF_WAKING_COMM].bytes;
	struct span flags = columns[PF_WAKING_FLAGS].bytes;
	uint64_t time = 0, delta, tid, cpu, prio, comm;
	struct event *event;

	while (read_mixed(&times, &delta)) {
		uint64_t flag = 0;

		if (!read_mixed(&tids, &tid) || !read_varint(&cpus, &cpu) ||
		    !read_varint(&prios, &prio) || !read_mixed(&comms, &comm) ||
		    comm >= bundle->nr_names)
			return false;
		read_varint(&flags, &flag); /* older recorders have no such column */
		time += delta;
		event = add_event(bundle, time);
		if (!event)
			continue;
		event->kind = EVENT_WAKING;
		event->extra = flag & 0xff;
		event->comm = bundle->names[comm];
		event->prio = prio;
		event->state = cpu;
		event->tid = tid;
		bundle->timeline->nr_wakings++;
	}
	return !(span_len(times) | span_len(tids) | span_len(cpus) | span_len(prios) |
		 span_len(comms));
}

static void read_compact(struct bundle *bundle, struct span span)
{
	struct field columns[NR_COMPACT_COLUMNS] = {}, field;
	bool sound;

	while (next_field(&span, &field)) {
		if (field.number == PF_COMPACT_NAMES)
			*APPEND(bundle->names, bundle->nr_names) =
				span_string(bundle->timeline->trace, field.bytes);
		else if (field.number < NR_COMPACT_COLUMNS)
			columns[field.number] = field;
	}
	sound = read_switches(bundle, columns);
	if (!read_wakings(bundle, columns) || !sound || span_len(span))
		stat_count(&bundle->timeline->stats, STAT_BAD_COMPACT);
	free(bundle->names);
}

/* Kept whole, a switch would take three times the memory. */
static bool digest_switch(struct timeline *timeline, struct span span, struct event *event)
{
	struct field fields[NR_SWITCH_FIELDS];
	struct task_ref previous;

	if (!SPLIT(span, fields) || timeline->previous_tasks.count >> EXTRA_BITS)
		return false;
	previous = (struct task_ref){
		.tid = fields[SWITCH_PREV_PID].value,
		.comm = span_string(timeline->trace, fields[SWITCH_PREV_COMM].bytes),
		.prio = fields[SWITCH_PREV_PRIO].value,
	};
	event->kind = EVENT_FULL_SWITCH;
	event->extra = dict_add(&timeline->previous_tasks, &previous, sizeof(previous));
	event->state = fields[SWITCH_PREV_STATE].value;
	event->comm = span_string(timeline->trace, fields[SWITCH_NEXT_COMM].bytes);
	event->tid = fields[SWITCH_NEXT_PID].value;
	event->prio = fields[SWITCH_NEXT_PRIO].value;
	timeline->nr_switches++;
	return true;
}

static bool read_event(struct bundle *bundle, struct span span)
{
	struct event event = { .kind = EVENT_KERNEL, .extra = bundle->context }, *added;
	bool has_time = false, has_task = false;
	struct field field, payload = {};
	uint64_t time = 0;

	while (next_field(&span, &field)) {
		if (field.number == PF_FTRACE_TIMESTAMP) {
			time = field.value;
			has_time = true;
		} else if (field.number == PF_FTRACE_PID) {
			event.tid = field.value;
			has_task = true;
		} else if (field.type == WIRE_BYTES) {
			payload = field;
		}
	}
	if (span_len(span) || !has_time || !has_task)
		return false;
	if (!payload.number)
		return true;
	if (payload.number != PF_FTRACE_SCHED_SWITCH)
		event.kept = keep_field(bundle->timeline, &payload);
	else if (!digest_switch(bundle->timeline, payload.bytes, &event))
		return false;
	added = add_event(bundle, time);
	if (added) {
		event.ts = added->ts;
		*added = event;
	}
	return true;
}

static void read_event_type(struct timeline *timeline, struct span span)
{
	uint64_t number = find_field(span, PF_EVENT_TYPE_NUMBER).value;
	struct field message = find_field(span, PF_EVENT_TYPE_MESSAGE);

	if (message.number && !kept_in(timeline, &timeline->event_types, number).number) {
		uint64_t kept = keep_field(timeline, &message);

		*(uint64_t *)dict_get(&timeline->event_types, &number, sizeof(number)) = kept;
	}
}

/* Returns false if the bundle's times cannot be put on the trace's clock. */
static bool choose_clock(struct bundle *bundle, const struct field *fields)
{
	uint32_t sequence = bundle->timeline->contexts[bundle->context].sequence;
	struct clocks *clocks = &bundle->timeline->clocks;
	uint64_t kind = fields[PF_BUNDLE_CLOCK].value;
	uint32_t id = !kind			      ? PF__CLOCK_ID__BOOTTIME :
		      kind == PF_FTRACE_MONOTONIC_RAW ? PF__CLOCK_ID__MONOTONIC_RAW :
							BUNDLE_CLOCK_ID;

	clocks->used = true;
	if (id == BUNDLE_CLOCK_ID && fields[PF_BUNDLE_FTRACE_TIME].number) {
		Pf__Clock own = { .clock_id = id,
				  .timestamp = fields[PF_BUNDLE_FTRACE_TIME].value };
		Pf__Clock boot = { .clock_id = PF__CLOCK_ID__BOOTTIME,
				   .timestamp = fields[PF_BUNDLE_BOOT_TIME].value };
		Pf__Clock *both[] = { &own, &boot };
		Pf__ClockSnapshot snapshot = { .n_clocks = 2, .clocks = both };

		clocks_add_snapshot(clocks, sequence, &snapshot);
	}
	if (id != clocks->primary)
		bundle->clock = clock_find(clocks, sequence, id);
	return id == clocks->primary || bundle->clock;
}

static void note_first_bundle(struct bundle *bundle, const struct field *fields)
{
	uint64_t end = fields[PF_BUNDLE_PREVIOUS_END].value ?: fields[PF_BUNDLE_LAST_READ].value;
	int64_t ts = end && bundle->clock ? clock_convert(bundle->clock, end) : (int64_t)end;

	bundle->queue->has_bundle = true;
	if (ts > bundle->timeline->all_cpus_from)
		bundle->timeline->all_cpus_from = ts;
}

void read_bundle(struct timeline *timeline, struct span span, uint32_t context)
{
	struct bundle bundle = { timeline, .context = context };
	struct field fields[PF_BUNDLE_EVENT_TYPE + 1], field;
	bool whole = SPLIT(span, fields);
	uint64_t cpu = fields[PF_BUNDLE_CPU].value;

	if (!whole || !fields[PF_BUNDLE_CPU].number || cpu >= MAX_TRACE_CPUS)
		stat_count(&timeline->stats, STAT_BAD_BUNDLE);
	if (!fields[PF_BUNDLE_CPU].number || cpu >= MAX_TRACE_CPUS)
		return;
	if (!choose_clock(&bundle, fields)) {
		stat_count(&timeline->stats, STAT_CLOCK_FAILURE);
		return;
	}
	if (fields[PF_BUNDLE_LOST_EVENTS].value)
		*stat_at(&timeline->stats, STAT_CPU_DATA_LOSS, cpu) = 1;

	bundle.queue = timeline_queue(timeline, cpu + 1);
	if (!bundle.queue->has_bundle)
		note_first_bundle(&bundle, fields);
	read_compact(&bundle, fields[PF_BUNDLE_COMPACT_SCHED].bytes);
	while (next_field(&span, &field)) {
		if (field.number == PF_BUNDLE_EVENT && !read_event(&bundle, field.bytes))
			stat_count(&timeline->stats, STAT_BAD_BUNDLE);
		else if (field.number == PF_BUNDLE_EVENT_TYPE)
			read_event_type(timeline, field.bytes);
	}
	if (bundle.queue->latest > timeline->latest)
		timeline->latest = bundle.queue->latest;
}
