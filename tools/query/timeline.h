/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_TIMELINE_H
#define KTRAIL_QUERY_TIMELINE_H

#include "clocks.h"
#include "decode.h"
#include "stats.h"
#include "trace.h"

/* One file's events, waiting to be played back in order of time. */

#define MAX_TRACE_CPUS 8192

enum event_kind {
	EVENT_SWITCH, /* from the task that the CPU last switched to */
	EVENT_FULL_SWITCH, /* ->extra is the previous task, in ->previous_tasks */
	EVENT_WAKING, /* ->extra is the flags */
	EVENT_KERNEL, /* any other of a bundle; ->extra is its context */
	EVENT_PACKET, /* the same for a packet's payload */
};

#define EXTRA_BITS 29

struct task_ref {
	uint32_t tid;
	uint32_t comm;
	int32_t prio;
};

struct event {
	int64_t ts;
	union {
		struct {
			uint32_t comm;
			int16_t prio;
			uint16_t state; /* or a wakeup's target CPU */
		};
		uint64_t kept; /* for kept_field() */
	};
	uint32_t tid;
	uint32_t kind : 3, extra : EXTRA_BITS;
};

struct queue {
	struct event *events;
	size_t count, capacity;
	int64_t latest;
	bool unsorted;
	bool has_bundle;
};

/* What a sequence's packets have left unsaid, for a while. */
struct context {
	uint32_t sequence;
	uint32_t generation; /* of interned data; no two sequences share one */
	uint32_t clock;
	uint32_t timebase; /* the name of what triggers samples */
	uint64_t track;
};

struct timeline {
	struct trace *trace;
	uint32_t name;
	uint64_t size;
	struct dict stats;
	struct dict bases; /* the kernel's counts of events at the start */
	struct clocks clocks;

	struct queue *queues; /* the packets, then each CPU */
	size_t nr_queues;
	size_t nr_switches, nr_wakings;
	int64_t latest;
	struct buf kept; /* fields, as they were in the file */
	struct dict previous_tasks;

	struct dict sequences;
	struct context *contexts;
	size_t nr_contexts;
	struct dict interned; /* to a string, or else to a kept field */
	struct dict tracks; /* from a uuid to its first descriptor */
	struct dict event_types; /* from a number to the message that describes it */

	unsigned int kernel_version; /* major << 8 | minor */
	bool knows_syscalls;
	int64_t started; /* kernel events before this are from an earlier use of the buffers */
	bool keeps_old_events;
	int64_t all_cpus_from; /* before this, some CPU's events have been overwritten */
};

struct source;

/* packets.c. Returns NULL after saying why. */
struct timeline *timeline_read(struct trace *trace, const struct source *source);
/* These return NONE, or an absent field, if the context has no such item. */
uint32_t interned_string(const struct timeline *timeline, const struct context *context,
			 enum pf_interned kind, uint64_t iid);
struct field interned_field(const struct timeline *timeline, const struct context *context,
			    enum pf_interned kind, uint64_t iid);
/* Returns NULL, and counts it in @stats, if the message is malformed. */
void *unpack(struct dict *stats, const ProtobufCMessageDescriptor *type, struct span bytes);
void unpacked_free(void *message);

/* bundles.c */
void read_bundle(struct timeline *timeline, struct span bundle, uint32_t context);

/* syscalls.c. A name is right only in a trace from this kind of machine. It may be NULL. */
const char *syscall_name(uint64_t number);
bool is_this_machine(const char *machine);

/* timeline.c */
struct timeline *timeline_new(struct trace *trace);
void timeline_free(struct timeline *timeline);
struct queue *timeline_queue(struct timeline *timeline, size_t index);
void queue_grow(struct queue *queue);
void timeline_sort(struct timeline *timeline);

/* Returns the event, of which only the time is set. */
static inline struct event *queue_add(struct queue *queue, int64_t ts)
{
	if (queue->count == queue->capacity)
		queue_grow(queue);
	if (ts < queue->latest)
		queue->unsorted = true;
	else
		queue->latest = ts;
	queue->events[queue->count].ts = ts;
	return &queue->events[queue->count++];
}

/* Keep a copy of @field, which is a message. What this returns is never 0. */
uint64_t keep_field(struct timeline *timeline, const struct field *field);
struct field kept_field(const struct timeline *timeline, uint64_t kept);
/* The field that @map has for @key, if any. */
struct field kept_in(const struct timeline *timeline, const struct dict *map, uint64_t key);

static inline uint32_t span_string(struct trace *trace, struct span text)
{
	return dict_add(&trace->strings, text.at, span_len(text));
}

struct entrant {
	uint64_t ts;
	size_t queue;
};

/* A tournament between the heads of the queues. */
struct playback {
	const struct timeline *timeline;
	size_t width; /* a power of two */
	size_t *positions;
	struct entrant *tree;
	size_t queue; /* of the last event */
};

void playback_start(struct playback *playback, const struct timeline *timeline);
/* Returns NULL, and frees all, at the end. */
const struct event *playback_next(struct playback *playback);

#endif /* KTRAIL_QUERY_TIMELINE_H */
