// SPDX-License-Identifier: GPL-2.0-only
/* The columns of each table. */
#include "trace.h"

/* clang-format off */
#define AT(t, member)		(offsetof(struct trace, t.member) - offsetof(struct trace, t))
#define COL(t, member, type)	{ #member, COLUMN_##type, AT(t, member), false }
#define ALIAS(t, name, member, type) { #name, COLUMN_##type, AT(t, member), true }
#define HIDDEN(t, member, type)	{ NULL, COLUMN_##type, AT(t, member), false }
#define ROW(name)		{ #name, COLUMN_ROW, 0, false }
#define EMPTY(name)		{ #name, COLUMN_NULL, 0, false }
#define VALUE(name, form)	{ #name, COLUMN_ARG, form, false }
#define FILE_ID			{ "file_id", COLUMN_FILE, 0, false }

static const struct column process_columns[] = {
	ROW(upid), ROW(id), COL(process, pid, U32), COL(process, name, TEXT),
	COL(process, start_ts, TIME), COL(process, end_ts, TIME), COL(process, parent_upid, U32),
	COL(process, uid, U32), EMPTY(android_appid), EMPTY(android_user_id),
	COL(process, cmdline, TEXT), EMPTY(arg_set_id), EMPTY(machine_id), FILE_ID,
};

static const struct column thread_columns[] = {
	ROW(utid), ROW(id), COL(thread, tid, U32), COL(thread, name, TEXT),
	COL(thread, start_ts, TIME), COL(thread, end_ts, TIME), COL(thread, upid, U32),
	COL(thread, is_main_thread, U16), COL(thread, is_idle, U16), EMPTY(machine_id),
	EMPTY(arg_set_id), FILE_ID,
};

static const struct column sched_slice_columns[] = {
	ROW(id), COL(sched_slice, ts, I64), COL(sched_slice, dur, I64), COL(sched_slice, cpu, U16),
	COL(sched_slice, utid, U32), COL(sched_slice, end_state, TEXT),
	COL(sched_slice, priority, I32), ALIAS(sched_slice, ucpu, cpu, U16), FILE_ID,
};

static const struct column thread_state_columns[] = {
	ROW(id), COL(thread_state, ts, I64), COL(thread_state, dur, I64),
	COL(thread_state, cpu, U16), COL(thread_state, utid, U32), COL(thread_state, state, TEXT),
	COL(thread_state, io_wait, U16), COL(thread_state, blocked_function, TEXT),
	COL(thread_state, waker_utid, U32), COL(thread_state, waker_id, U32),
	COL(thread_state, irq_context, U16), ALIAS(thread_state, ucpu, cpu, U16), FILE_ID,
};

/* Views pick each kind of track out of this one table. */
static const struct column track_columns[] = {
	ROW(id), COL(track, name, TEXT), COL(track, type, TEXT), COL(track, parent_id, U32),
	EMPTY(source_arg_set_id), EMPTY(machine_id), COL(track, unit, TEXT), EMPTY(description),
	COL(track, utid, U32), COL(track, upid, U32), COL(track, cpu, U32),
	COL(track, perf_session_id, U32), FILE_ID,
};

static const struct column slice_columns[] = {
	ROW(id), COL(slice, ts, I64), COL(slice, dur, I64), COL(slice, track_id, U32),
	COL(slice, category, TEXT), COL(slice, name, TEXT), COL(slice, depth, U16),
	COL(slice, parent_id, U32), COL(slice, arg_set_id, U32), EMPTY(thread_ts),
	EMPTY(thread_dur), EMPTY(thread_instruction_count), EMPTY(thread_instruction_delta),
	ALIAS(slice, cat, category, TEXT), ROW(slice_id), FILE_ID,
};

static const struct column flow_columns[] = {
	ROW(id), COL(flow, slice_out, U32), COL(flow, slice_in, U32), COL(flow, trace_id, I64),
	EMPTY(arg_set_id), FILE_ID,
};

static const struct column counter_columns[] = {
	ROW(id), COL(counter, ts, I64), COL(counter, track_id, U32), COL(counter, value, REAL),
	EMPTY(arg_set_id), FILE_ID,
};

static const struct column perf_sample_columns[] = {
	ROW(id), COL(perf_sample, ts, I64), COL(perf_sample, utid, U32), COL(perf_sample, cpu, U32),
	COL(perf_sample, cpu_mode, TEXT), COL(perf_sample, callsite_id, U32),
	COL(perf_sample, unwind_error, TEXT), COL(perf_sample, perf_session_id, U32), FILE_ID,
};

static const struct column stack_profile_mapping_columns[] = {
	ROW(id), COL(stack_profile_mapping, build_id, TEXT),
	COL(stack_profile_mapping, exact_offset, I64),
	COL(stack_profile_mapping, start_offset, I64), COL(stack_profile_mapping, start, I64),
	COL(stack_profile_mapping, end, I64), COL(stack_profile_mapping, load_bias, I64),
	COL(stack_profile_mapping, name, TEXT), FILE_ID,
};

static const struct column stack_profile_frame_columns[] = {
	ROW(id), COL(stack_profile_frame, name, TEXT), COL(stack_profile_frame, mapping, U32),
	COL(stack_profile_frame, rel_pc, I64), EMPTY(symbol_set_id), EMPTY(deobfuscated_name),
	FILE_ID,
};

static const struct column stack_profile_callsite_columns[] = {
	ROW(id), COL(stack_profile_callsite, depth, U32),
	COL(stack_profile_callsite, parent_id, U32), COL(stack_profile_callsite, frame_id, U32),
	FILE_ID,
};

static const struct column heap_profile_allocation_columns[] = {
	ROW(id), COL(heap_profile_allocation, ts, I64), COL(heap_profile_allocation, upid, U32),
	COL(heap_profile_allocation, heap_name, TEXT),
	COL(heap_profile_allocation, callsite_id, U32), COL(heap_profile_allocation, count, I64),
	COL(heap_profile_allocation, size, I64), FILE_ID,
};

static const struct column ftrace_event_columns[] = {
	ROW(id), COL(ftrace_event, ts, I64), COL(ftrace_event, name, TEXT),
	COL(ftrace_event, cpu, U16), COL(ftrace_event, utid, U32),
	COL(ftrace_event, arg_set_id, U32), COL(ftrace_event, common_flags, U16),
	ALIAS(ftrace_event, ucpu, cpu, U16), FILE_ID,
};

static const struct column args_columns[] = {
	ROW(id), COL(args, arg_set_id, U32), COL(args, flat_key, TEXT), COL(args, key, TEXT),
	VALUE(int_value, FORM_INT), VALUE(string_value, FORM_STRING), VALUE(real_value, FORM_REAL),
	VALUE(value_type, FORM_TYPE), VALUE(display_value, FORM_DISPLAY),
	HIDDEN(args, type, U16), HIDDEN(args, value, I64),
};

static const struct column stats_columns[] = {
	ROW(id), COL(stats, name, TEXT), COL(stats, idx, U32), COL(stats, severity, TEXT),
	COL(stats, source, TEXT), COL(stats, value, I64), COL(stats, description, TEXT),
	EMPTY(machine_id), FILE_ID,
};

static const struct column trace_file_columns[] = {
	ROW(id), COL(trace_file, name, TEXT), COL(trace_file, size, I64),
	COL(trace_file, start_ts, TIME), COL(trace_file, end_ts, TIME), ROW(file_id),
};

#define TABLE(t, layer, rows) NAMED(#t, t, layer, rows)
#define NAMED(name, t, layer, rows) \
	{ name, offsetof(struct trace, t), layer, rows, t##_columns, ARRAY_SIZE(t##_columns) }

const struct table_type table_types[] = {
	TABLE(process,			LAYER_BASE,	500),
	TABLE(thread,			LAYER_BASE,	1000),
	TABLE(sched_slice,		LAYER_SCHED,	1000000),
	TABLE(thread_state,		LAYER_STATES,	1000000),
	NAMED("all_tracks", track,	LAYER_BASE,	1000),
	TABLE(slice,			LAYER_BASE,	1000000),
	TABLE(flow,			LAYER_BASE,	10000),
	TABLE(counter,			LAYER_BASE,	1000000),
	TABLE(perf_sample,		LAYER_BASE,	100000),
	TABLE(stack_profile_mapping,	LAYER_BASE,	100),
	TABLE(stack_profile_frame,	LAYER_BASE,	5000),
	TABLE(stack_profile_callsite,	LAYER_BASE,	10000),
	TABLE(heap_profile_allocation,	LAYER_BASE,	100000),
	TABLE(ftrace_event,		LAYER_EVENTS,	1000000),
	TABLE(args,			LAYER_EVENTS,	1000000),
	TABLE(stats,			LAYER_BASE,	100),
	TABLE(trace_file,		LAYER_BASE,	2),
	{},
};
/* clang-format on */
