// SPDX-License-Identifier: MIT
/* Slices, instants and counters, and the tracks that they lie on. */
#include "wire.h"
#include "writer.h"

static void put_task(struct buf *out, const struct pf_track *track)
{
	size_t start = wire_begin(out, track->tid ? PF_TRACK_THREAD : PF_TRACK_PROCESS);

	wire_number(out, PF_TASK_PID, track->pid);
	if (track->tid)
		wire_number(out, PF_TASK_TID, track->tid);
	if (track->name)
		wire_string(out, track->tid ? PF_TASK_THREAD_NAME : PF_TASK_PROCESS_NAME,
			    track->name);
	wire_end(out, start);
}

/* Write the descriptors of @track and its parents, unless this chunk has them. */
static void describe(struct pf_writer *writer, struct pf_track *track)
{
	static uint64_t last_uuid;
	size_t start, counter;
	struct buf *out;

	if (track->chunk == pf_writer_chunk(writer))
		return;
	track->chunk = pf_writer_chunk(writer);
	track->uuid = track->uuid ?: ++last_uuid;
	if (track->parent)
		describe(writer, track->parent);

	out = pf_packet_begin(writer, 0);
	start = wire_begin(out, PF_PACKET_TRACK_DESCRIPTOR);
	wire_number(out, PF_TRACK_UUID, track->uuid);
	if (track->parent)
		wire_number(out, PF_TRACK_PARENT, track->parent->uuid);
	if (track->pid || track->tid)
		put_task(out, track);
	else if (track->name)
		wire_string(out, PF_TRACK_NAME, track->name);
	if (track->counts != PF_SLICES) {
		counter = wire_begin(out, PF_TRACK_COUNTER);
		wire_number(out, PF_COUNTER_UNIT, track->counts - PF_NUMBERS);
		wire_end(out, counter);
	}
	wire_end(out, start);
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
	if (event->name)
		put_interned(writer, out, PF_EVENT_NAME_IID, PF_INTERNED_EVENT_NAME, event->name);
	for (size_t i = 0; i < event->nr_args; i++)
		put_arg(writer, out, &event->args[i]);
	for (size_t i = 0; i < event->nr_flows; i++)
		wire_fixed64(out, event->flows[i].ends ? PF_EVENT_TERMINATING_FLOW : PF_EVENT_FLOW,
			     event->flows[i].number);
}

/* All of a packet but its end. */
static void put_event(struct pf_writer *writer, struct pf_track *track, uint64_t time, int type,
		      const struct pf_event *event, const struct pf_arg *value)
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
	if (value && value->type == PF_ARG_DOUBLE)
		wire_fixed64(out, PF_EVENT_DOUBLE_COUNTER, value->number);
	else if (value)
		wire_number(out, PF_EVENT_COUNTER, value->number);
	wire_end(out, start);
}

void pf_begin(struct pf_writer *writer, struct pf_track *track, uint64_t time,
	      const struct pf_event *event)
{
	put_event(writer, track, time, PF_TYPE_BEGIN, event, NULL);
	pf_packet_end(writer);
}

void pf_end_with(struct pf_writer *writer, struct pf_track *track, uint64_t time,
		 const struct pf_event *event)
{
	put_event(writer, track, time, PF_TYPE_END, event, NULL);
	pf_packet_end(writer);
}

void pf_end(struct pf_writer *writer, struct pf_track *track, uint64_t time)
{
	pf_end_with(writer, track, time, NULL);
}

void pf_slice(struct pf_writer *writer, struct pf_track *track, uint64_t begin, uint64_t end,
	      const struct pf_event *event)
{
	put_event(writer, track, begin, PF_TYPE_BEGIN, event, NULL);
	pf_packet_end_early(writer);
	pf_end(writer, track, end);
}

void pf_instant(struct pf_writer *writer, struct pf_track *track, uint64_t time,
		const struct pf_event *event)
{
	put_event(writer, track, time, PF_TYPE_INSTANT, event, NULL);
	pf_packet_end(writer);
}

void pf_count(struct pf_writer *writer, struct pf_track *track, uint64_t time, int64_t value)
{
	put_event(writer, track, time, PF_TYPE_COUNTER, NULL,
		  &(struct pf_arg)PF_ARG_NUMBER(NULL, value));
	pf_packet_end(writer);
}

void pf_count_real(struct pf_writer *writer, struct pf_track *track, uint64_t time, double value)
{
	put_event(writer, track, time, PF_TYPE_COUNTER, NULL,
		  &(struct pf_arg){ .type = PF_ARG_DOUBLE, .real = value });
	pf_packet_end(writer);
}

void pf_name_process(struct pf_writer *writer, int pid, const char *name)
{
	describe(writer, &(struct pf_track){ .name = name, .pid = pid, .uuid = 1ULL << 62 | pid });
}
