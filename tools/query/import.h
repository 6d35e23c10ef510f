/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_IMPORT_H
#define KTRAIL_QUERY_IMPORT_H

#include "timeline.h"

/*
 * The state of playing back one file into the tables. What each event does to them is
 * what Perfetto's trace processor does, so that a query gives the same rows in both.
 */

#define MAX_NAME_LENGTH 4096 /* of one that is put together from interned parts */
#define MAX_ARGS 1024
#define TID_CACHE_SIZE 8192

/* A thread keeps the name from the best of these. */
enum name_source {
	NAMED_BY_KERNEL = 1,
	NAMED_BY_PROCESS_TREE,
	NAMED_BY_DESCRIPTOR,
	NAMED_FOR_GOOD,
};

enum run_state {
	STATE_UNKNOWN,
	STATE_RUNNING,
	STATE_RUNNABLE,
	STATE_BLOCKED,
};

struct thread {
	uint32_t older; /* with the same tid */
	uint32_t sibling; /* a ring of those of one process, be it known or not */
	uint32_t state_row, blocked_row;
	uint32_t track;
	uint8_t name_source;
	uint8_t state;
	bool described;
	bool gone;
};

struct process {
	uint32_t parent_utid;
	uint32_t first_thread;
	bool described;
};

struct cpu {
	struct task_ref running;
	uint32_t utid; /* NONE before the first switch */
	uint32_t slice;
};

enum track_kind {
	TRACK_GLOBAL,
	TRACK_THREAD,
	TRACK_PROCESS,
	TRACK_CPU,
	COUNTER_GLOBAL,
	COUNTER_THREAD,
	COUNTER_PROCESS,
	COUNTER_CPU,
	COUNTER_PERF,
};

struct track {
	enum track_kind kind;
	uint32_t owner; /* a utid, upid or CPU */
	/* The stack of open slices is the top one and its ancestors. */
	uint32_t top;
	uint32_t nr_ended; /* of those */
	uint32_t nr_too_deep;
	/* Of a track descriptor */
	bool keeps_name;
	bool incremental;
	uint32_t generation;
	double unit, total;
};

struct arg {
	uint32_t flat_key, key;
	uint64_t type;
	uint64_t value;
};

struct orphan {
	uint32_t row, utid, name;
};

struct import {
	struct trace *trace;
	const struct timeline *timeline;
	unsigned int layers;
	struct dict stats;
	int64_t ts; /* of the event in hand */
	int64_t first_ts, last_ts;
	const struct context *context;
	struct buf text; /* for putting a name together */

	/* The rows of earlier files have no entry in these. */
	uint32_t idle_utid, idle_upid, first_track;
	struct thread *threads;
	struct process *processes;
	struct track *tracks;
	size_t nr_threads, nr_processes, nr_tracks;

	struct dict ids; /* of everything in enum id_space */
	struct {
		uint32_t tid, utid;
	} tid_cache[TID_CACHE_SIZE];

	struct cpu *cpus;
	uint32_t state_names[512]; /* a cache, by the kernel's number; each plus 1 */
	uint32_t running, runnable;
	struct dict event_types;
	struct dict heap_totals;
	struct dict mappings;
	uint32_t nr_sessions;
	struct orphan *orphans; /* counters of the process of a thread, which may not be known yet */
	size_t nr_orphans;

	struct arg args[MAX_ARGS];
	size_t nr_args;
};

enum id_space {
	ID_TID,
	ID_PID,
	ID_UUID,
	ID_ASYNC,
	ID_FLOW,
	ID_ADDRESS_SPACE,
	ID_SESSION,
	ID_DUMP_INDEX,
	ID_SAMPLE_TRACK,
	ID_INTERNED,
	ID_CALLSITE,
	ID_FRAME,
	ID_MAPPING,
	ID_TRACK, /* plus its kind */
};

static inline void count_stat(struct import *import, enum stat_id id)
{
	stat_count(&import->stats, id);
}

/* Note that the trace has something at this time. */
static inline void cover(struct import *import, int64_t ts)
{
	if ((uint64_t)ts < (uint64_t)import->first_ts)
		import->first_ts = ts;
	if (ts > import->last_ts)
		import->last_ts = ts;
}

__printf(2, 3) uint32_t format_string(struct import *import, const char *fmt, ...);
/* Add a string to ->text, unless that would grow too long. */
bool append_string(struct import *import, uint32_t string);
/* ->text as a string. It is left empty. */
uint32_t take_text(struct import *import);

/* threads.c */

static inline struct thread *thread_of(const struct import *import, uint32_t utid)
{
	return &import->threads[utid - import->idle_utid];
}

static inline struct process *process_of(const struct import *import, uint32_t upid)
{
	return &import->processes[upid - import->idle_upid];
}

void threads_begin(struct import *import);
void threads_end(struct import *import);
/* The living thread with this tid, or NONE. */
uint32_t thread_find(struct import *import, uint32_t tid);
/* These add what is not there. */
uint32_t thread_get(struct import *import, uint32_t tid);
uint32_t thread_get_in(struct import *import, uint32_t tid, uint32_t pid);
uint32_t process_get(struct import *import, uint32_t pid);
/* These take over a tid or a pid. */
uint32_t thread_start(struct import *import, uint32_t tid, int64_t ts);
uint32_t process_start(struct import *import, uint32_t pid, int64_t ts, uint32_t parent_utid);
uint32_t process_parent(const struct import *import, uint32_t upid);
void thread_join_process_of(struct import *import, uint32_t new_utid, uint32_t utid);
void thread_end(struct import *import, uint32_t tid);

static inline void thread_name(struct import *import, uint32_t utid, uint32_t name,
			       enum name_source source)
{
	struct thread *thread = thread_of(import, utid);

	if (name != NONE && source >= thread->name_source) {
		thread->name_source = source;
		import->trace->thread.name[utid] = name;
	}
}

/* sched.c */

void import_switch(struct import *import, uint32_t cpu, const struct event *event);
void import_waking(struct import *import, uint32_t cpu, const struct event *event);
/* @flags are the event's, or NONE. */
void state_wake(struct import *import, uint32_t utid, uint32_t waker_utid, uint32_t flags);
void state_explain(struct import *import, uint32_t utid, bool io_wait, uint32_t function);

/* ftrace.c and markers.c */

void import_kernel_event(struct import *import, uint32_t cpu, const struct event *event);
/* Add a row to ftrace_event, with the pending arguments. */
void add_ftrace_event(struct import *import, uint32_t name, uint32_t cpu, uint32_t utid,
		      uint16_t flags);
void import_marker(struct import *import, uint32_t tid, struct span text);

/* args.c: arguments are pending until a slice or an event takes them. */

void arg_add(struct import *import, uint32_t flat_key, uint32_t key, enum arg_type type,
	     uint64_t value);
void arg_add_named(struct import *import, const char *key, enum arg_type type, uint64_t value);
/* The set of the pending arguments and those of @set that they do not replace, or NONE. */
uint32_t args_take(struct import *import, uint32_t set);

/* tracks.c */

static inline struct track *track_of(const struct import *import, uint32_t id)
{
	return &import->tracks[id - import->first_track];
}

uint32_t track_new(struct import *import, enum track_kind kind, uint32_t owner, uint32_t name);
uint32_t track_get(struct import *import, enum track_kind kind, uint32_t owner, uint32_t name);
uint32_t thread_track(struct import *import, uint32_t utid);
/* These take the pending arguments, and return the slice or NONE. */
uint32_t slice_begin(struct import *import, uint32_t track, uint32_t category, uint32_t name);
uint32_t slice_instant(struct import *import, uint32_t track, uint32_t category, uint32_t name);
/* End the innermost slice that has the category and the name, if they are given. */
uint32_t slice_end(struct import *import, uint32_t track, uint32_t category, uint32_t name);
uint32_t counter_add(struct import *import, uint32_t track, double value);
void counter_add_for_process_of(struct import *import, uint32_t utid, const char *name,
				double value);
void counters_end(struct import *import);

/* track_events.c, system.c and profiles.c */

void import_track_descriptor(struct import *import, struct span span);
void import_track_event(struct import *import, struct span span);
void import_process_tree(struct import *import, struct span span);
void import_process_stats(struct import *import, struct span span);
void import_sys_stats(struct import *import, struct span span);
void import_trigger(struct import *import, struct span span);
void import_sample(struct import *import, struct span span);
void import_heap_dumps(struct import *import, struct span span);

#endif /* KTRAIL_QUERY_IMPORT_H */
