/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_TRACE_H
#define KTRAIL_QUERY_TRACE_H

#include "table.h"

/*
 * One or more trace files, as tables with Perfetto's names. The files share the
 * tables, and no two share an id.
 *
 * trace_read() puts a file's events in order of time, in a compact form (timeline.h).
 * trace_build() plays them back to fill the tables (import.h). It starts afresh when
 * it is asked for a further layer, and then gives everything the same id as before.
 */

enum arg_type {
	ARG_INT,
	ARG_UINT,
	ARG_POINTER,
	ARG_BOOL,
	ARG_REAL, /* the bits of a double */
	ARG_STRING,
};

enum arg_form {
	FORM_INT,
	FORM_STRING,
	FORM_REAL,
	FORM_TYPE,
	FORM_DISPLAY,
	FORM_OWN, /* whichever of the first three it has */
};

struct trace {
	struct dict strings;
	struct timeline **files;
	size_t nr_files;
	unsigned int layers; /* that have been built */

	struct process_table {
		struct table table;
		uint32_t *pid, *name, *parent_upid, *uid, *cmdline;
		int64_t *start_ts, *end_ts;
	} process;
	struct thread_table {
		struct table table;
		uint32_t *tid, *name, *upid;
		int64_t *start_ts, *end_ts;
		uint16_t *is_main_thread, *is_idle;
	} thread;
	struct sched_table {
		struct table table;
		int64_t *ts, *dur;
		uint32_t *utid, *end_state;
		int32_t *priority;
		uint16_t *cpu;
	} sched_slice;
	struct state_table {
		struct table table;
		int64_t *ts, *dur;
		uint32_t *utid, *state, *blocked_function, *waker_utid, *waker_id;
		uint16_t *cpu, *io_wait, *irq_context;
	} thread_state;
	struct track_table {
		struct table table;
		uint32_t *type, *name, *parent_id, *unit, *utid, *upid, *cpu, *perf_session_id;
	} track;
	struct slice_table {
		struct table table;
		int64_t *ts, *dur;
		uint32_t *track_id, *category, *name, *parent_id, *arg_set_id;
		uint16_t *depth;
	} slice;
	struct flow_table {
		struct table table;
		uint32_t *slice_out, *slice_in;
		int64_t *trace_id;
	} flow;
	struct counter_table {
		struct table table;
		int64_t *ts;
		uint32_t *track_id;
		double *value;
	} counter;
	struct sample_table {
		struct table table;
		int64_t *ts;
		uint32_t *utid, *cpu, *cpu_mode, *callsite_id, *unwind_error, *perf_session_id;
	} perf_sample;
	struct mapping_table {
		struct table table;
		uint32_t *build_id, *name;
		int64_t *exact_offset, *start_offset, *start, *end, *load_bias;
	} stack_profile_mapping;
	struct frame_table {
		struct table table;
		uint32_t *name, *mapping;
		int64_t *rel_pc;
	} stack_profile_frame;
	struct callsite_table {
		struct table table;
		uint32_t *depth, *parent_id, *frame_id;
	} stack_profile_callsite;
	struct heap_table {
		struct table table;
		int64_t *ts, *count, *size;
		uint32_t *upid, *heap_name, *callsite_id;
	} heap_profile_allocation;
	struct event_table {
		struct table table;
		int64_t *ts;
		uint32_t *name, *utid, *arg_set_id;
		uint16_t *cpu, *common_flags;
	} ftrace_event;
	struct stats_table {
		struct table table;
		uint32_t *name, *idx, *severity, *source, *description;
		int64_t *value;
	} stats;
	struct file_table {
		struct table table;
		uint32_t *name;
		int64_t *size, *start_ts, *end_ts;
	} trace_file;

	/* Like the strings, and unlike the other tables, these outlast a rebuilding. */
	struct arg_table {
		struct table table;
		uint32_t *arg_set_id, *flat_key, *key;
		uint16_t *type;
		int64_t *value;
	} args;
	struct dict arg_sets; /* by hash */
	uint32_t *arg_set_ends;
	size_t nr_arg_sets;
};

/* Ends with a row that has no name. */
extern const struct table_type table_types[];

static inline struct table *trace_table(struct trace *trace, const struct table_type *type)
{
	return (struct table *)((char *)trace + type->offset);
}

static inline uint32_t arg_set_begin(const struct trace *trace, uint32_t set)
{
	return set ? trace->arg_set_ends[set - 1] : 0;
}

static inline uint32_t trace_string(struct trace *trace, const char *str)
{
	return str ? dict_add(&trace->strings, str, strlen(str)) : NONE;
}

struct trace *trace_new(void);
void trace_free(struct trace *trace);

struct source;

/* Add a file. It is a failure only if none of it can be read. */
int trace_read(struct trace *trace, const struct source *source);
/* Fill the tables of these @layers, and of those that were built before. */
void trace_build(struct trace *trace, unsigned int layers);

#endif /* KTRAIL_QUERY_TRACE_H */
