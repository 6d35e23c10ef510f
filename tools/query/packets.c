// SPDX-License-Identifier: GPL-2.0-only
/* What must be learnt from packets in the order of the file: sequences, interned data and clocks. */
#include <stdio.h>

#include "input.h"
#include "timeline.h"

struct sequence {
	uint32_t context;
	bool valid; /* its interned data is complete */
};

struct interned_key {
	uint64_t iid;
	uint32_t generation, kind;
};

/* The fields of a TracePacket that matter. */
struct packet {
	struct field payload, time, clock, interned, defaults;
	uint32_t sequence;
	uint64_t flags;
	bool after_gap;
};

void *unpack(struct dict *stats, const ProtobufCMessageDescriptor *type, struct span bytes)
{
	void *message = protobuf_c_message_unpack(type, NULL, span_len(bytes), bytes.at);

	if (!message)
		stat_count(stats, STAT_MALFORMED);
	return message;
}

void unpacked_free(void *message)
{
	protobuf_c_message_free_unpacked(message, NULL);
}

static const uint64_t *find_interned(const struct timeline *timeline, const struct context *context,
				     enum pf_interned kind, uint64_t iid)
{
	struct interned_key key = { iid, context->generation, kind };
	uint32_t index = dict_find(&timeline->interned, &key, sizeof(key));

	return index == NONE ? NULL : dict_value(&timeline->interned, index);
}

uint32_t interned_string(const struct timeline *timeline, const struct context *context,
			 enum pf_interned kind, uint64_t iid)
{
	const uint64_t *string = find_interned(timeline, context, kind, iid);

	return string ? *string : NONE;
}

struct field interned_field(const struct timeline *timeline, const struct context *context,
			    enum pf_interned kind, uint64_t iid)
{
	const uint64_t *kept = find_interned(timeline, context, kind, iid);

	return kept ? kept_field(timeline, *kept) : (struct field){};
}

static void read_interned(struct timeline *timeline, uint32_t generation, struct span data)
{
	struct field item, fields[PF_STRING_TEXT + 1];

	while (next_field(&data, &item)) {
		struct interned_key key = { 0, generation, item.number };
		uint64_t value;

		if (item.number >= PF_INTERNED_END)
			continue;
		if (!SPLIT(item.bytes, fields))
			stat_count(&timeline->stats, STAT_MALFORMED);
		key.iid = fields[PF_IID].value;
		if (item.number == PF_INTERNED_FRAME || item.number == PF_INTERNED_CALLSTACK ||
		    item.number == PF_INTERNED_MAPPING)
			value = keep_field(timeline, &item);
		else
			value = span_string(timeline->trace, fields[PF_STRING_TEXT].bytes);
		*(uint64_t *)dict_get(&timeline->interned, &key, sizeof(key)) = value;
	}
	if (span_len(data))
		stat_count(&timeline->stats, STAT_MALFORMED);
}

static uint32_t add_context(struct timeline *timeline, struct context context)
{
	if (timeline->nr_contexts >> EXTRA_BITS)
		must_have(NULL);
	*APPEND(timeline->contexts, timeline->nr_contexts) = context;
	return timeline->nr_contexts - 1;
}

static uint32_t timebase_name(struct trace *trace, struct span timebase)
{
	static const char *const counters[] = {
		[1] = "cpu-clock",	  [2] = "page-faults", [3] = "task-clock",
		[4] = "context-switches", [10] = "cpu-cycles", [11] = "instructions",
	};
	struct span name = find_field(timebase, PF_TIMEBASE_NAME).bytes;
	uint64_t counter = find_field(timebase, PF_TIMEBASE_COUNTER).value;

	if (span_len(name))
		return span_string(trace, name);
	return trace_string(trace, (counter < ARRAY_SIZE(counters) ? counters[counter] : NULL) ?:
					   "unknown");
}

static uint32_t read_defaults(struct timeline *timeline, struct context context, struct span span)
{
	struct field events = find_field(span, PF_DEFAULTS_TRACK_EVENT);
	struct field samples = find_field(span, PF_DEFAULTS_PERF_SAMPLE);

	context.clock = find_field(span, PF_DEFAULTS_CLOCK_ID).value;
	context.track = find_field(events.bytes, PF_DEFAULTS_TRACK_UUID).value;
	if (samples.number)
		context.timebase = timebase_name(
			timeline->trace, find_field(samples.bytes, PF_DEFAULTS_TIMEBASE).bytes);
	return add_context(timeline, context);
}

/* Apply what the packet says of its sequence. */
static struct sequence *follow_sequence(struct timeline *timeline, const struct packet *packet)
{
	size_t known = timeline->sequences.count;
	struct sequence *sequence =
		dict_get(&timeline->sequences, &packet->sequence, sizeof(packet->sequence));
	bool first = timeline->sequences.count > known, cleared = packet->flags & PF_STATE_CLEARED;

	if (first || cleared) {
		struct context fresh = { packet->sequence, timeline->nr_contexts,
					 .timebase = NONE };

		sequence->context = add_context(timeline, fresh);
	}
	sequence->valid = cleared || (sequence->valid && !packet->after_gap);
	if (packet->after_gap && !first)
		++*stat_at(&timeline->stats, STAT_SEQUENCE_LOSS, 0);

	if (packet->defaults.number)
		sequence->context = read_defaults(timeline, timeline->contexts[sequence->context],
						  packet->defaults.bytes);
	if (packet->interned.number && sequence->valid)
		read_interned(timeline, timeline->contexts[sequence->context].generation,
			      packet->interned.bytes);
	return sequence;
}

static void split_packet(struct span span, struct packet *packet)
{
	struct field field;

	while (next_field(&span, &field)) {
		switch (field.number) {
		case PF_PACKET_TIMESTAMP:
			packet->time = field;
			break;
		case PF_PACKET_CLOCK_ID:
			packet->clock = field;
			break;
		case PF_PACKET_SEQUENCE_ID:
			packet->sequence = field.value;
			break;
		case PF_PACKET_SEQUENCE_FLAGS:
			packet->flags |= field.value;
			break;
		case PF_PACKET_STATE_CLEARED:
			packet->flags |= field.value ? PF_STATE_CLEARED : 0;
			break;
		case PF_PACKET_PREVIOUS_DROPPED:
			packet->after_gap = field.value;
			break;
		case PF_PACKET_INTERNED_DATA:
			packet->interned = field;
			break;
		case PF_PACKET_DEFAULTS:
			packet->defaults = field;
			break;
		default:
			if (field.type == WIRE_BYTES)
				packet->payload = field;
		}
	}
}

static void read_snapshot(struct timeline *timeline, uint32_t sequence, struct span span)
{
	Pf__ClockSnapshot *snapshot =
		unpack(&timeline->stats, &pf__clock_snapshot__descriptor, span);

	if (snapshot)
		clocks_add_snapshot(&timeline->clocks, sequence, snapshot);
	unpacked_free(snapshot);
}

static void read_system_info(struct timeline *timeline, struct span span)
{
	Pf__SystemInfo *info = unpack(&timeline->stats, &pf__system_info__descriptor, span);
	unsigned int major, minor;

	if (info && info->utsname && info->utsname->release &&
	    sscanf(info->utsname->release, "%2u.%2u", &major, &minor) == 2)
		timeline->kernel_version = major << 8 | minor;
	if (info && info->utsname && info->utsname->machine)
		timeline->knows_syscalls = is_this_machine(info->utsname->machine);
	unpacked_free(info);
}

static void read_service_event(struct timeline *timeline, const struct packet *packet)
{
	Pf__ServiceEvent *event =
		unpack(&timeline->stats, &pf__service_event__descriptor, packet->payload.bytes);

	if (event && event->tracing_started)
		timeline->started = packet->time.value;
	unpacked_free(event);
}

static void read_ftrace_stats(struct timeline *timeline, struct span span)
{
	Pf__FtraceStats *stats = unpack(&timeline->stats, &pf__ftrace_stats__descriptor, span);
	bool start = stats && stats->phase != PF__PHASE__END_OF_TRACE;

	for (size_t i = 0; stats && i < stats->n_cpu_stats; i++) {
		const Pf__FtraceCpuStats *cpu = stats->cpu_stats[i];
		const uint64_t figures[] = { cpu->overrun, cpu->commit_overrun, cpu->dropped_events,
					     cpu->read_events };

		for (size_t j = 0; j < ARRAY_SIZE(figures); j++) {
			uint64_t *base = stat_at(&timeline->bases, STAT_OVERRUN + j, cpu->cpu);

			if (start)
				*base = figures[j];
			else
				*stat_at(&timeline->stats, STAT_OVERRUN + j, cpu->cpu) =
					figures[j] - *base;
		}
	}
	if (start) {
		*stat_at(&timeline->stats, STAT_SETUP_ERRORS, NONE) =
			stats->n_unknown_ftrace_events;
		timeline->keeps_old_events |= stats->preserve_ftrace_buffer;
	}
	unpacked_free(stats);
}

static void read_trace_stats(struct timeline *timeline, struct span span)
{
	Pf__TraceStats *stats = unpack(&timeline->stats, &pf__trace_stats__descriptor, span);

	for (size_t i = 0; stats && i < stats->n_buffer_stats; i++) {
		const Pf__BufferStats *buffer = stats->buffer_stats[i];
		const uint64_t figures[] = {
			buffer->buffer_size,	   buffer->bytes_written,
			buffer->bytes_overwritten, buffer->chunks_overwritten,
			buffer->chunks_discarded,  buffer->trace_writer_packet_loss,
		};

		for (size_t j = 0; j < ARRAY_SIZE(figures); j++)
			*stat_at(&timeline->stats, STAT_BUFFER_SIZE + j, i) = figures[j];
	}
	unpacked_free(stats);
}

/* A track may have events from before the time of its descriptor. */
static void reserve_track(struct timeline *timeline, struct span span, uint64_t kept)
{
	Pf__TrackDescriptor *track =
		unpack(&timeline->stats, &pf__track_descriptor__descriptor, span);
	uint64_t *first;

	if (!track)
		return;
	first = dict_get(&timeline->tracks, &track->uuid, sizeof(track->uuid));
	*first = *first ?: kept;
	unpacked_free(track);
}

static int64_t packet_time(struct timeline *timeline, const struct packet *packet,
			   const struct context *context)
{
	uint32_t clock = packet->clock.number ? packet->clock.value : context->clock;

	if (!packet->time.number)
		return timeline->latest;
	if (!clock)
		return packet->time.value;
	timeline->clocks.used = true;
	return clock_convert(clock_find(&timeline->clocks, packet->sequence, clock),
			     packet->time.value);
}

static void queue_packet(struct timeline *timeline, const struct packet *packet, uint32_t context)
{
	/* Even a packet that is of no use moves an incremental clock on. */
	struct event event = { packet_time(timeline, packet, &timeline->contexts[context]),
			       .kind = EVENT_PACKET, .extra = context };

	if (event.ts > timeline->latest)
		timeline->latest = event.ts;
	switch (packet->payload.number) {
	case PF_PACKET_FTRACE_EVENTS:
		read_bundle(timeline, packet->payload.bytes, context);
		break;
	case PF_PACKET_TRACK_DESCRIPTOR:
	case PF_PACKET_TRACK_EVENT:
	case PF_PACKET_PROCESS_TREE:
	case PF_PACKET_PROCESS_STATS:
	case PF_PACKET_SYS_STATS:
	case PF_PACKET_PERF_SAMPLE:
	case PF_PACKET_PROFILE:
	case PF_PACKET_TRIGGER:
		if (event.ts < 0) {
			stat_count(&timeline->stats, STAT_CLOCK_FAILURE);
			break;
		}
		event.kept = keep_field(timeline, &packet->payload);
		if (packet->payload.number == PF_PACKET_TRACK_DESCRIPTOR)
			reserve_track(timeline, packet->payload.bytes, event.kept);
		*queue_add(timeline_queue(timeline, 0), event.ts) = event;
		break;
	}
}

static void read_packet(void *data, struct span span)
{
	struct timeline *timeline = data;
	struct packet packet = {};
	struct sequence *sequence;

	split_packet(span, &packet);
	sequence = follow_sequence(timeline, &packet);
	switch (packet.payload.number) {
	case PF_PACKET_CLOCK_SNAPSHOT:
		read_snapshot(timeline, packet.sequence, packet.payload.bytes);
		break;
	case PF_PACKET_SYSTEM_INFO:
		read_system_info(timeline, packet.payload.bytes);
		break;
	case PF_PACKET_SERVICE_EVENT:
		read_service_event(timeline, &packet);
		break;
	case PF_PACKET_FTRACE_STATS:
		read_ftrace_stats(timeline, packet.payload.bytes);
		break;
	case PF_PACKET_TRACE_STATS:
		read_trace_stats(timeline, packet.payload.bytes);
		break;
	default:
		if (packet.flags & PF_NEEDS_STATE && !sequence->valid)
			stat_count(&timeline->stats, STAT_SKIPPED_PACKETS);
		else
			queue_packet(timeline, &packet, sequence->context);
	}
}

struct timeline *timeline_read(struct trace *trace, const struct source *source)
{
	struct timeline *timeline = timeline_new(trace);

	timeline->name = trace_string(trace, source->name);
	timeline->sequences.value_size = sizeof(struct sequence);
	if (input_read(source, &timeline->stats, &timeline->size, read_packet, timeline)) {
		timeline_free(timeline);
		return NULL;
	}
	if (timeline->keeps_old_events)
		timeline->started = 0;
	timeline_sort(timeline);
	return timeline;
}
