// SPDX-License-Identifier: GPL-2.0-only
/* Track descriptors and track events, with their annotations and flows. */
#include <inttypes.h>

#include "import.h"

#define MAX_ANCESTORS 16
#define MAX_ANNOTATION_DEPTH 32

static uint32_t lookup(const struct import *import, enum pf_interned kind, uint64_t iid)
{
	return interned_string(import->timeline, import->context, kind, iid);
}

static uint32_t name_of(struct import *import, const Pf__TrackDescriptor *descriptor)
{
	return trace_string(import->trace, descriptor->name ?: descriptor->static_name);
}

/* A second uuid for a thread or a process means that its number has been used again. */

static uint32_t new_thread_track(struct import *import, const Pf__ThreadDescriptor *descriptor)
{
	uint32_t utid = thread_get_in(import, descriptor->tid, descriptor->pid);

	if (thread_of(import, utid)->described) {
		thread_start(import, descriptor->tid, NO_TIME);
		utid = thread_get_in(import, descriptor->tid, descriptor->pid);
	}
	thread_of(import, utid)->described = true;
	return thread_track(import, utid);
}

static uint32_t new_process_track(struct import *import, const Pf__ProcessDescriptor *descriptor)
{
	uint32_t upid = process_get(import, descriptor->pid);

	if (process_of(import, upid)->described)
		upid = process_start(import, descriptor->pid, NO_TIME, NONE);
	process_of(import, upid)->described = true;
	return track_get(import, TRACK_PROCESS, upid, NONE);
}

static uint32_t new_child_track(struct import *import, const Pf__CounterDescriptor *counter,
				uint32_t parent)
{
	static const char *const units[] = { NULL, "ns", "count", "bytes" };
	struct track above = { .kind = TRACK_GLOBAL, .owner = NONE };
	uint32_t id;

	if (parent != NONE)
		above = *track_of(import, parent);
	id = track_new(import, above.kind % COUNTER_GLOBAL + (counter ? COUNTER_GLOBAL : 0),
		       above.owner, NONE);
	if (!counter)
		return id;
	track_of(import, id)->incremental = counter->is_incremental;
	track_of(import, id)->unit = counter->unit_multiplier > 0 ? counter->unit_multiplier : 1;
	import->trace->track.unit[id] = trace_string(
		import->trace,
		((size_t)counter->unit < ARRAY_SIZE(units) ? units[counter->unit] : NULL) ?:
			counter->unit_name);
	return id;
}

static uint32_t resolve_track(struct import *import, uint64_t uuid, int depth)
{
	static const Pf__TrackDescriptor undescribed;
	const struct timeline *timeline = import->timeline;
	uint32_t id = id_find(&import->ids, ID_UUID, uuid, 0), parent = NONE;
	const Pf__TrackDescriptor *descriptor;
	Pf__TrackDescriptor *unpacked;

	if (id != NONE)
		return id;
	unpacked = unpack(&import->stats, &pf__track_descriptor__descriptor,
			  kept_in(timeline, &timeline->tracks, uuid).bytes);
	descriptor = unpacked ?: &undescribed;
	if (descriptor->parent_uuid && depth == MAX_ANCESTORS)
		count_stat(import, STAT_OVER_LIMIT);
	else if (kept_in(timeline, &timeline->tracks, descriptor->parent_uuid).number &&
		 descriptor->parent_uuid)
		parent = resolve_track(import, descriptor->parent_uuid, depth + 1);

	/* A track that is its own ancestor has been made by now. */
	id = id_find(&import->ids, ID_UUID, uuid, 0);
	if (id == NONE) {
		id = descriptor->thread	 ? new_thread_track(import, descriptor->thread) :
		     descriptor->process ? new_process_track(import, descriptor->process) :
					   new_child_track(import, descriptor->counter, parent);
		*id_slot(&import->ids, ID_UUID, uuid, 0) = id;
		track_of(import, id)->keeps_name = descriptor->thread || descriptor->process ||
						   descriptor->counter;
		import->trace->track.parent_id[id] = parent;
		import->trace->track.name[id] = uuid ? name_of(import, descriptor) :
						       trace_string(import->trace, "Default Track");
	}
	unpacked_free(unpacked);
	return id;
}

void import_track_descriptor(struct import *import, struct span span)
{
	Pf__TrackDescriptor *descriptor =
		pf__track_descriptor__unpack(NULL, span_len(span), span.at);
	struct trace *trace = import->trace;
	uint32_t id, name;

	if (!descriptor)
		return;
	id = resolve_track(import, descriptor->uuid, 0);
	name = name_of(import, descriptor);
	if (name != NONE)
		trace->track.name[id] = name;
	if (descriptor->thread) {
		const Pf__ThreadDescriptor *thread = descriptor->thread;
		uint32_t utid = thread_get_in(import, thread->tid, thread->pid);

		if (thread->thread_name && *thread->thread_name)
			thread_name(import, utid, trace_string(trace, thread->thread_name),
				    NAMED_BY_DESCRIPTOR);
	} else if (descriptor->process) {
		const Pf__ProcessDescriptor *process = descriptor->process;
		uint32_t upid = process_get(import, process->pid);

		if (process->process_name && *process->process_name &&
		    trace->process.name[upid] == NONE)
			trace->process.name[upid] = trace_string(trace, process->process_name);
	}
	unpacked_free(descriptor);
}

/* An annotation's path: "debug.a[2].b", and the same without the indexes. */
struct path {
	uint32_t key, flat_key;
	int depth;
};

/* Returns NONE if it would be too long. */
static uint32_t join_key(struct import *import, uint32_t prefix, uint32_t name)
{
	struct buf *text = &import->text;
	bool fits = append_string(import, prefix);
	size_t start = text->len + 1;

	buf_putc(text, '.');
	if (!fits || !append_string(import, name)) {
		text->len = 0;
		return NONE;
	}
	for (size_t i = start; i < text->len; i++) {
		if (text->data[i] == '.' || text->data[i] == '[' || text->data[i] == ']')
			text->data[i] = '_';
	}
	return take_text(import);
}

static void add_annotation(struct import *import, struct span span, struct path path);

static void add_named_annotation(struct import *import, struct span span, struct path parent)
{
	struct field field;
	struct span rest = span;
	uint32_t name = NONE;
	struct path path;

	while (name == NONE && next_field(&rest, &field)) {
		if (field.number == PF_ARG_NAME_IID)
			name = lookup(import, PF_INTERNED_ARG_NAME, field.value);
		else if (field.number == PF_ARG_NAME)
			name = span_string(import->trace, field.bytes);
	}
	if (name == NONE) {
		count_stat(import, STAT_BAD_TRACK_EVENT);
		return;
	}
	path.key = join_key(import, parent.key, name);
	path.flat_key = parent.flat_key == parent.key ? path.key :
							join_key(import, parent.flat_key, name);
	path.depth = parent.depth + 1;
	if (path.key != NONE)
		add_annotation(import, span, path);
}

static void add_element(struct import *import, struct span span, struct path path, size_t index)
{
	if (!append_string(import, path.key))
		return;
	path.key = format_string(import, "[%zu]", index);
	path.depth++;
	add_annotation(import, span, path);
}

static void add_annotation(struct import *import, struct span span, struct path path)
{
	static const enum arg_type types[] = {
		[PF_ARG_BOOL] = ARG_BOOL,   [PF_ARG_UINT] = ARG_UINT,	    [PF_ARG_INT] = ARG_INT,
		[PF_ARG_DOUBLE] = ARG_REAL, [PF_ARG_POINTER] = ARG_POINTER,
	};
	struct field field;
	size_t index = 0;

	while (next_field(&span, &field)) {
		if (path.depth > MAX_ANNOTATION_DEPTH || import->nr_args == MAX_ARGS ||
		    index == MAX_ARGS) {
			count_stat(import, STAT_OVER_LIMIT);
			return;
		}
		switch (field.number) {
		case PF_ARG_BOOL:
		case PF_ARG_UINT:
		case PF_ARG_INT:
		case PF_ARG_DOUBLE:
		case PF_ARG_POINTER:
			arg_add(import, path.flat_key, path.key, types[field.number], field.value);
			break;
		case PF_ARG_STRING:
			arg_add(import, path.flat_key, path.key, ARG_STRING,
				span_string(import->trace, field.bytes));
			break;
		case PF_ARG_STRING_IID:
			field.value = lookup(import, PF_INTERNED_ARG_STRING, field.value);
			if (field.value == NONE)
				count_stat(import, STAT_BAD_TRACK_EVENT);
			else
				arg_add(import, path.flat_key, path.key, ARG_STRING, field.value);
			break;
		case PF_ARG_DICT_ENTRY:
			add_named_annotation(import, field.bytes, path);
			break;
		case PF_ARG_ARRAY_VALUE:
			add_element(import, field.bytes, path, index++);
			break;
		}
	}
}

struct track_event {
	struct import *import;
	uint64_t type, uuid;
	uint32_t category, name, slice;
	bool has_value, has_flows, ending_flows;
	double value;
};

static void add_category(struct track_event *event, uint32_t category)
{
	struct import *import = event->import;

	if (event->category != NONE) {
		if (!append_string(import, event->category))
			return;
		buf_putc(&import->text, ',');
		import->text.len -= !append_string(import, category);
		category = take_text(import);
	}
	event->category = category;
}

static void add_interned_category(void *data, uint64_t iid)
{
	struct track_event *event = data;
	uint32_t category = lookup(event->import, PF_INTERNED_CATEGORY, iid);

	add_category(event, category != NONE ?
				    category :
				    format_string(event->import, "unknown(%" PRIu64 ")", iid));
}

static void read_field(struct track_event *event, const struct field *field)
{
	struct import *import = event->import;
	uint32_t root;

	switch (field->number) {
	case PF_EVENT_TYPE:
		event->type = field->value;
		break;
	case PF_EVENT_TRACK_UUID:
		event->uuid = field->value;
		break;
	case PF_EVENT_NAME_IID:
		event->name = lookup(import, PF_INTERNED_EVENT_NAME, field->value);
		break;
	case PF_EVENT_NAME:
		event->name = span_string(import->trace, field->bytes);
		break;
	case PF_EVENT_CATEGORY_IID:
		each_number(field, WIRE_VARINT, add_interned_category, event);
		break;
	case PF_EVENT_CATEGORY:
		add_category(event, span_string(import->trace, field->bytes));
		break;
	case PF_EVENT_ANNOTATION:
		root = trace_string(import->trace, "debug");
		add_named_annotation(import, field->bytes, (struct path){ root, root, 0 });
		break;
	case PF_EVENT_COUNTER:
		event->value = (int64_t)field->value;
		event->has_value = true;
		break;
	case PF_EVENT_DOUBLE_COUNTER:
		memcpy(&event->value, &field->value, sizeof(event->value));
		event->has_value = true;
		break;
	case PF_EVENT_FLOW:
	case PF_EVENT_TERMINATING_FLOW:
	case PF_EVENT_OLD_FLOW:
	case PF_EVENT_OLD_TERMINATING_FLOW:
		event->has_flows = true;
		break;
	}
}

static void follow_flow(void *data, uint64_t id)
{
	const struct track_event *event = data;
	struct flow_table *flows = &event->import->trace->flow;
	uint32_t *last = id_slot(&event->import->ids, ID_FLOW, id, 0);

	if (*last != NONE) {
		uint32_t row = table_add(&flows->table);

		flows->slice_out[row] = *last;
		flows->slice_in[row] = event->slice;
		flows->trace_id[row] = id;
	}
	*last = event->ending_flows ? NONE : event->slice;
}

static void add_flows(struct track_event *event, struct span span)
{
	struct field field;

	while (next_field(&span, &field)) {
		bool old = field.number == PF_EVENT_OLD_FLOW ||
			   field.number == PF_EVENT_OLD_TERMINATING_FLOW;

		event->ending_flows = field.number == PF_EVENT_TERMINATING_FLOW ||
				      field.number == PF_EVENT_OLD_TERMINATING_FLOW;
		if (old || event->ending_flows || field.number == PF_EVENT_FLOW)
			each_number(&field, old ? WIRE_VARINT : WIRE_FIXED64, follow_flow, event);
	}
}

static void add_value(struct import *import, uint32_t id, double value)
{
	struct track *track = track_of(import, id);

	if (!track->incremental || track->generation != import->context->generation)
		track->total = 0;
	track->generation = import->context->generation;
	track->total += value * track->unit;
	counter_add(import, id, track->total);
}

void import_track_event(struct import *import, struct span span)
{
	struct track_event event = {
		import,	       .uuid = import->context->track, .category = NONE, .name = NONE,
		.slice = NONE,
	};
	struct span rest = span;
	struct field field;
	uint32_t track;
	bool counts;

	while (next_field(&rest, &field))
		read_field(&event, &field);
	if (span_len(rest))
		count_stat(import, STAT_MALFORMED);
	track = resolve_track(import, event.uuid, 0);
	counts = track_of(import, track)->kind >= COUNTER_GLOBAL;
	if (!track_of(import, track)->keeps_name && import->trace->track.name[track] == NONE)
		import->trace->track.name[track] = event.name;

	if (event.type == PF_TYPE_BEGIN)
		event.slice = slice_begin(import, track, event.category, event.name);
	else if (event.type == PF_TYPE_END)
		event.slice = slice_end(import, track, event.category, event.name);
	else if (event.type == PF_TYPE_INSTANT)
		event.slice = slice_instant(import, track, event.category, event.name);
	else if (event.type == PF_TYPE_COUNTER && counts && event.has_value)
		add_value(import, track, event.value);
	else
		count_stat(import, STAT_BAD_TRACK_EVENT);
	import->nr_args = 0;
	if (event.has_flows && event.slice != NONE)
		add_flows(&event, span);
}
