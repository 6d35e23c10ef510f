// SPDX-License-Identifier: MIT
/* From a program's records to slices, counters and flows. It keeps nothing from one read to the next. */
#include <sys/random.h>

#include "convert.h"
#include "records.h"
#include "sdk/types.h"

/* Readers of traces keep no deeper slices than this. */
#define MAX_ABANDONED 512

/* A record, checked and taken apart. */
struct parsed {
	struct pf_event event;
	struct pf_arg args[KTRAIL_MAX_DETAILS];
	struct pf_flow flows[KTRAIL_MAX_DETAILS];
	const char *track;
	uint64_t track_number;
	char names[2][MAX_NAME_SIZE];
};

/* What a number of the program's own stands for. */
enum {
	OF_THREAD,
	OF_SLICES,
	OF_COUNTER,
	OF_PROCESS,
	OF_FLOW
};

static uint64_t private_number(const struct converter *converter, int kind, uint64_t number,
			       const char *name)
{
	uint64_t hash = dict_mix(dict_mix(converter->secret, kind), number);

	while (*name)
		hash = dict_mix(hash, (uint8_t)*name++);
	return dict_mix(hash, converter->secret) | 1ULL << 63;
}

/* Readers take a second number for a process to mean a second process, so converters must agree. */
int converter_open(struct converter *converter, struct pf_writer *writer, int pid, uint64_t birth,
		   const char *name)
{
	static uint64_t seed;

	converter->writer = writer;
	if (!seed && getrandom(&seed, sizeof(seed), GRND_INSECURE) < 0)
		return -1;
	converter->tracks.value_size = sizeof(struct pf_track);
	converter->secret = dict_mix(dict_mix(seed, pid), birth);
	converter->process = (struct pf_track){
		.name = name,
		.pid = pid,
		.uuid = private_number(converter, OF_PROCESS, 0, ""),
	};
	return drain_open(&converter->drain);
}

/* A track of the process's own. It is good until the next call, and while @name is. */
static struct pf_track *named_track(struct converter *converter, int kind, uint64_t number,
				    const char *name)
{
	uint64_t uuid = private_number(converter, kind, number, name);
	struct pf_track *track = dict_get(&converter->tracks, &uuid, sizeof(uuid));

	track->name = name;
	track->parent = &converter->process;
	track->counts = kind == OF_COUNTER ? PF_NUMBERS : PF_SLICES;
	track->uuid = uuid;
	return track;
}

/* A thread that is not known to be the program's gets a track of the process, and no thread's. */
static void choose_thread(struct converter *converter, const struct chunk_label *label)
{
	int tid = converter->find_thread ? converter->find_thread(converter, label->tid) :
					   (int)label->tid;

	converter->thread = (struct pf_track){
		.name = label->thread,
		.parent = tid ? NULL : &converter->process,
		.pid = tid ? converter->process.pid : 0,
		.tid = tid,
		.uuid = private_number(converter, OF_THREAD, label->tid, tid ? "" : "?"),
	};
}

static bool copy_names(const struct region *region, uint32_t offset, struct parsed *parsed)
{
	for (size_t i = 0; i < ARRAY_SIZE(parsed->names); i++) {
		size_t len = 0;

		do {
			if (offset >= sizeof(region->names) || len == MAX_NAME_SIZE)
				return false;
			parsed->names[i][len] = ((volatile const char *)region->names)[offset++];
		} while (parsed->names[i][len++]);
	}
	parsed->event.category = parsed->names[0];
	parsed->event.name = parsed->names[1];
	return true;
}

static bool add_detail(struct converter *converter, struct parsed *parsed,
		       const struct detail_record *detail)
{
	static const int arg_types[] = {
		[KTRAIL_DETAIL_BOOL] = PF_ARG_BOOL,	[KTRAIL_DETAIL_UINT] = PF_ARG_UINT,
		[KTRAIL_DETAIL_INT] = PF_ARG_INT,	[KTRAIL_DETAIL_DOUBLE] = PF_ARG_DOUBLE,
		[KTRAIL_DETAIL_STRING] = PF_ARG_STRING, [KTRAIL_DETAIL_POINTER] = PF_ARG_POINTER,
	};
	const char *name = (const char *)(detail + 1);
	const char *text = detail->text_size ? name + detail->name_size : NULL;
	struct pf_event *event = &parsed->event;

	if (!detail->name_size || name[detail->name_size - 1] ||
	    (text && text[detail->text_size - 1]))
		return false;

	switch (detail->type) {
	case KTRAIL_DETAIL_BOOL ... KTRAIL_DETAIL_POINTER:
		parsed->args[event->nr_args] =
			(struct pf_arg){ name, arg_types[detail->type], .number = detail->value };
		if (detail->type == KTRAIL_DETAIL_STRING)
			parsed->args[event->nr_args].string = text;
		event->nr_args++;
		return true;
	case KTRAIL_DETAIL_NAME:
		event->name = text ?: event->name;
		return true;
	case KTRAIL_DETAIL_TRACK:
		parsed->track = name;
		parsed->track_number = detail->value;
		return true;
	case KTRAIL_DETAIL_FLOW:
	case KTRAIL_DETAIL_FLOW_END:
		parsed->flows[event->nr_flows++] =
			(struct pf_flow){ private_number(converter, OF_FLOW, detail->value, ""),
					  detail->type == KTRAIL_DETAIL_FLOW_END };
		return true;
	default:
		return false;
	}
}

/* @record's size has been checked. */
static bool parse_record(struct converter *converter, const struct event_record *record,
			 struct parsed *parsed)
{
	const char *next = (const char *)(record + 1), *end = (const char *)record + record->size;

	parsed->event = (struct pf_event){ .args = parsed->args, .flows = parsed->flows };
	parsed->track = NULL;
	if (record->nr_details > KTRAIL_MAX_DETAILS || record->time > INT64_MAX ||
	    !copy_names(converter->drain.region, record->names, parsed))
		return false;

	for (int i = 0; i < record->nr_details; i++) {
		const struct detail_record *detail = (const void *)next;

		if (end - next < (ptrdiff_t)sizeof(*detail) || detail->size > end - next ||
		    detail->size % 8 ||
		    detail->size < sizeof(*detail) + detail->name_size + detail->text_size ||
		    !add_detail(converter, parsed, detail))
			return false;
		next += detail->size;
	}
	return true;
}

static bool put_counter(struct converter *converter, uint64_t time, const struct pf_event *event)
{
	struct pf_track *track = named_track(converter, OF_COUNTER, 0, event->name);

	if (event->nr_args && event->args->type == PF_ARG_INT)
		pf_count(converter->writer, track, time, (int64_t)event->args->number);
	else if (event->nr_args && event->args->type == PF_ARG_DOUBLE)
		pf_count_real(converter->writer, track, time, event->args->real);
	else
		return false;
	return true;
}

static bool put_record(struct converter *converter, const struct event_record *record)
{
	struct pf_track *track = &converter->thread;
	struct parsed parsed;

	if (!parse_record(converter, record, &parsed))
		return false;
	if (parsed.track)
		track = named_track(converter, OF_SLICES, parsed.track_number, parsed.track);

	switch (record->type) {
	case KTRAIL_TYPE_BEGIN:
		pf_begin(converter->writer, track, record->time, &parsed.event);
		return true;
	case KTRAIL_TYPE_END:
		parsed.event.category = NULL;
		parsed.event.name = NULL;
		pf_end_with(converter->writer, track, record->time, &parsed.event);
		return true;
	case KTRAIL_TYPE_INSTANT:
		pf_instant(converter->writer, track, record->time, &parsed.event);
		return true;
	case KTRAIL_TYPE_COUNTER:
		return put_counter(converter, record->time, &parsed.event);
	case KTRAIL_TYPE_TRIGGER:
		if (converter->trigger)
			converter->trigger(converter, parsed.event.name);
		return true;
	default:
		return false;
	}
}

void converter_take(void *context, const struct batch *batch)
{
	struct converter *converter = context;
	const struct event_record *record;

	choose_thread(converter, &batch->label);
	for (uint32_t i = 0; i < batch->label.abandoned && i < MAX_ABANDONED; i++)
		pf_end(converter->writer, &converter->thread,
		       batch->label.abandoned_at & INT64_MAX);

	for (size_t done = 0; done < batch->len; done += record->size) {
		size_t left = batch->len - done;

		record = (const void *)(batch->data + done);
		if (left < sizeof(*record) || record->size < sizeof(*record) ||
		    record->size > left || record->size % 8 || !put_record(converter, record)) {
			converter->malformed++;
			return;
		}
	}
}

bool converter_read(struct converter *converter, size_t limit)
{
	bool more = drain_read(&converter->drain, limit, converter_take, converter);
	/* Drops come after the backlog that caused them. */
	const struct pf_arg count =
		PF_ARG_NUMBER("count", more ? 0 : drain_new_drops(&converter->drain));

	if (count.number)
		pf_instant(converter->writer, named_track(converter, OF_SLICES, 0, "Lost events"),
			   pf_now(),
			   &(struct pf_event){ .category = PF_CATEGORY_LOSS,
					       .name = "track_event",
					       .args = &count,
					       .nr_args = 1 });
	dict_free(&converter->tracks);
	return more;
}
