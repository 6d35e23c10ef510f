// SPDX-License-Identifier: GPL-2.0-only
/* Slices, instants and counters, and the tracks that they lie on. */
#include "perfetto/trace.pb-c.h"
#include "wire.h"
#include "writer.h"

static const Pf__Unit units[] = {
	[PF_NUMBERS] = PF__UNIT__UNIT_UNSPECIFIED,
	[PF_NANOSECONDS] = PF__UNIT__UNIT_TIME_NS,
	[PF_THINGS] = PF__UNIT__UNIT_COUNT,
	[PF_BYTES] = PF__UNIT__UNIT_SIZE_BYTES,
};

/* Write the descriptors of @track and its parents, unless this chunk has them. */
static void describe(struct pf_writer *writer, struct pf_track *track)
{
	static uint64_t last_uuid;
	Pf__TrackDescriptor about;
	Pf__ProcessDescriptor process;
	Pf__ThreadDescriptor thread;
	Pf__CounterDescriptor counter;

	if (track->chunk == pf_writer_chunk(writer))
		return;
	track->chunk = pf_writer_chunk(writer);
	track->uuid = track->uuid ?: ++last_uuid;

	pf__track_descriptor__init(&about);
	PF_SET(&about, uuid, track->uuid);
	if (track->parent) {
		describe(writer, track->parent);
		PF_SET(&about, parent_uuid, track->parent->uuid);
	}
	if (track->tid) {
		about.thread = &thread;
		pf__thread_descriptor__init(&thread);
		PF_SET(&thread, pid, track->pid);
		PF_SET(&thread, tid, track->tid);
		thread.thread_name = (char *)track->name;
	} else if (track->pid) {
		about.process = &process;
		pf__process_descriptor__init(&process);
		PF_SET(&process, pid, track->pid);
		process.process_name = (char *)track->name;
	} else {
		about.name = (char *)track->name;
	}
	if (track->counts != PF_SLICES) {
		about.counter = &counter;
		pf__counter_descriptor__init(&counter);
		PF_SET(&counter, unit, units[track->counts]);
	}
	pf_put_message(pf_packet_begin(writer, 0), PF_PACKET_TRACK_DESCRIPTOR, &about.base);
	pf_packet_end_early(writer);
}

static void put_interned(struct pf_writer *writer, struct buf *out, unsigned int field,
			 enum pf_interned kind, const char *text)
{
	wire_number(out, field, pf_intern(writer, kind, text, strlen(text)));
}

static void put_arg(struct pf_writer *writer, struct buf *out, const struct pf_arg *arg)
{
	size_t start;

	if (arg->type == PF_ARG_STRING && !arg->string)
		return;
	start = wire_begin(out, PF_EVENT_ANNOTATION);
	put_interned(writer, out, PF_ARG_NAME_IID, PF_INTERNED_ARG_NAME, arg->name);
	if (arg->type == PF_ARG_STRING)
		put_interned(writer, out, PF_ARG_STRING_IID, PF_INTERNED_ARG_STRING, arg->string);
	else if (arg->type == PF_ARG_DOUBLE)
		wire_fixed64(out, PF_ARG_DOUBLE, arg->number);
	else
		wire_number(out, arg->type, arg->number);
	wire_end(out, start);
}

static void put_details(struct pf_writer *writer, struct buf *out, const struct pf_event *event)
{
	if (event->category)
		put_interned(writer, out, PF_EVENT_CATEGORY_IID, PF_INTERNED_CATEGORY,
			     event->category);
	put_interned(writer, out, PF_EVENT_NAME_IID, PF_INTERNED_EVENT_NAME, event->name);
	for (size_t i = 0; i < event->nr_args; i++)
		put_arg(writer, out, &event->args[i]);
	if (event->flow)
		wire_fixed64(out, event->ends_flow ? PF_EVENT_TERMINATING_FLOW : PF_EVENT_FLOW,
			     event->flow);
}

/* All of a packet but its end. */
static void put_event(struct pf_writer *writer, struct pf_track *track, uint64_t time, int type,
		      const struct pf_event *event, int64_t value)
{
	struct buf *out;
	size_t start;

	describe(writer, track);
	out = pf_packet_begin(writer, time);
	/* A reader drops an event that has no time, though it be zero. */
	if (!time)
		wire_number(out, PF_PACKET_TIMESTAMP, 0);
	start = wire_begin(out, PF_PACKET_TRACK_EVENT);
	wire_number(out, PF_EVENT_TYPE, type);
	wire_number(out, PF_EVENT_TRACK_UUID, track->uuid);
	if (event)
		put_details(writer, out, event);
	if (type == PF_TYPE_COUNTER)
		wire_number(out, PF_EVENT_COUNTER, value);
	wire_end(out, start);
}

void pf_begin(struct pf_writer *writer, struct pf_track *track, uint64_t time,
	      const struct pf_event *event)
{
	put_event(writer, track, time, PF_TYPE_BEGIN, event, 0);
	pf_packet_end(writer);
}

void pf_end(struct pf_writer *writer, struct pf_track *track, uint64_t time)
{
	put_event(writer, track, time, PF_TYPE_END, NULL, 0);
	pf_packet_end(writer);
}

void pf_slice(struct pf_writer *writer, struct pf_track *track, uint64_t begin, uint64_t end,
	      const struct pf_event *event)
{
	put_event(writer, track, begin, PF_TYPE_BEGIN, event, 0);
	pf_packet_end_early(writer);
	pf_end(writer, track, end);
}

void pf_instant(struct pf_writer *writer, struct pf_track *track, uint64_t time,
		const struct pf_event *event)
{
	put_event(writer, track, time, PF_TYPE_INSTANT, event, 0);
	pf_packet_end(writer);
}

void pf_count(struct pf_writer *writer, struct pf_track *track, uint64_t time, int64_t value)
{
	put_event(writer, track, time, PF_TYPE_COUNTER, NULL, value);
	pf_packet_end(writer);
}
