// SPDX-License-Identifier: GPL-2.0-only
/* Counting what a trace lacks. */
#include <inttypes.h>

#include "lib/diag.h"
#include "stats.h"
#include "trace.h"

#define INFO "info"
#define LOSS "data_loss"
#define ERROR "error"

/* clang-format off */
/* Whether the column "source" blames the reading of the trace, or what the recorder wrote. */
#define READER(name, severity, description) { name, severity, description, false }
#define RECORDER(name, severity, description) { name, severity, description, true }

static const struct {
	const char *name;
	const char *severity;
	const char *description;
	bool from_recorder;
} kinds[NR_STATS] = {
	[STAT_TRUNCATED_BYTES] = READER("trace_truncated_bytes", LOSS,
		"bytes of an unfinished packet at the end"),
	[STAT_CORRUPT_BYTES] = READER("trace_corrupt_bytes", LOSS, "bytes skipped as corrupt"),
	[STAT_BAD_COMPRESSION] = READER("trace_decompression_errors", LOSS,
		"compressed parts that are damaged"),
	[STAT_OVER_SIZE_LIMIT] = READER("trace_over_size_limit", LOSS,
		"compressed parts that unpack to more than the limit"),
	[STAT_MALFORMED] = READER("trace_malformed_messages", ERROR, "messages that are malformed"),
	[STAT_OVER_LIMIT] = READER("trace_over_limits", LOSS,
		"slices, arguments or names that are too deep, too many or too long"),
	[STAT_SKIPPED_PACKETS] = READER("tokenizer_skipped_packets", LOSS,
		"packets whose interned data was lost"),
	[STAT_CLOCK_FAILURE] = READER("clock_sync_failure", ERROR,
		"times that cannot be put on the trace's clock"),
	[STAT_BAD_BUNDLE] = READER("ftrace_bundle_tokenizer_errors", ERROR,
		"kernel events or bundles without a CPU, time or task"),
	[STAT_BAD_COMPACT] = RECORDER("compact_sched_has_parse_errors", ERROR,
		"batches of scheduler events that are malformed"),
	[STAT_BEFORE_START] = READER("ftrace_packet_before_tracing_start", INFO,
		"kernel events from before the start, left out"),
	[STAT_BEFORE_ALL_CPUS] = READER("ftrace_packet_before_all_cpus", INFO,
		"kernel events from before every CPU has some, only in ftrace_event"),
	[STAT_UNKNOWN_EVENT] = READER("ftrace_unknown_event", INFO,
		"kernel events that are known only by number"),
	[STAT_SETUP_ERRORS] = RECORDER("ftrace_setup_errors", INFO,
		"kernel events that the recorder could not enable"),
	[STAT_SWITCH_SKIPPED] = READER("compact_sched_switch_skipped", INFO,
		"first switches of a CPU, which do not say what ran"),
	[STAT_WAKING_SKIPPED] = READER("compact_sched_waking_skipped", INFO,
		"wakeups before a CPU's first switch"),
	[STAT_MISMATCHED_SWITCH] = READER("mismatched_sched_switch_tids", ERROR,
		"switches from a task that was not running"),
	[STAT_BAD_STATE] = READER("task_state_invalid", ERROR, "switches to an unknown state"),
	[STAT_BAD_MARKER] = READER("systrace_parse_failure", INFO,
		"markers that are neither slices nor counters, only in ftrace_event"),
	[STAT_MISPLACED_END] = READER("misplaced_end_event", LOSS,
		"slices that ended before their children"),
	[STAT_BAD_TRACK_EVENT] = READER("track_event_parser_errors", ERROR,
		"track events that cannot be understood"),
	[STAT_BAD_MEMINFO] = READER("meminfo_unknown_keys", ERROR, "unknown figures of meminfo"),
	[STAT_BAD_VMSTAT] = READER("vmstat_unknown_keys", ERROR, "unknown figures of vmstat"),
	[STAT_BAD_STRING_ID] = RECORDER("stackprofile_invalid_string_id", ERROR,
		"names missing from stacks"),
	[STAT_BAD_MAPPING_ID] = RECORDER("stackprofile_invalid_mapping_id", ERROR,
		"mappings missing from stacks"),
	[STAT_BAD_FRAME_ID] = RECORDER("stackprofile_invalid_frame_id", ERROR,
		"frames missing from stacks"),
	[STAT_BAD_CALLSTACK_ID] = RECORDER("stackprofile_invalid_callstack_id", ERROR,
		"stacks that are missing"),
	[STAT_EMPTY_CALLSTACK] = RECORDER("stackprofile_empty_callstack", ERROR,
		"stacks that are empty"),
	[STAT_SAMPLES_SKIPPED] = READER("perf_samples_skipped", ERROR,
		"samples that the recorder skipped"),
	[STAT_MISSING_DUMP] = RECORDER("heapprofd_missing_packet", ERROR,
		"gaps between heap dumps"),
	[STAT_BAD_DUMP] = RECORDER("heapprofd_malformed_packet", ERROR,
		"heap totals that went down"),
	[STAT_CPU_DATA_LOSS] = RECORDER("ftrace_cpu_has_data_loss", LOSS,
		"CPUs that lost events"),
	[STAT_OVERRUN] = RECORDER("ftrace_cpu_overrun_delta", LOSS,
		"events overwritten in the kernel"),
	[STAT_COMMIT_OVERRUN] = RECORDER("ftrace_cpu_commit_overrun_delta", ERROR,
		"events lost to nested writers"),
	[STAT_DROPPED_EVENTS] = RECORDER("ftrace_cpu_dropped_events_delta", ERROR,
		"events dropped in the kernel"),
	[STAT_READ_EVENTS] = RECORDER("ftrace_cpu_read_events_delta", INFO,
		"events read from the kernel"),
	[STAT_SAMPLES_LOST] = RECORDER("perf_cpu_lost_records", LOSS, "samples lost in the kernel"),
	[STAT_SEQUENCE_LOSS] = READER("traced_buf_sequence_packet_loss", LOSS,
		"gaps in a writer's packets"),
	[STAT_BUFFER_SIZE] = RECORDER("traced_buf_buffer_size", INFO, "bytes in the buffer"),
	[STAT_BYTES_WRITTEN] = RECORDER("traced_buf_bytes_written", INFO,
		"bytes written to the buffer"),
	[STAT_BYTES_OVERWRITTEN] = RECORDER("traced_buf_bytes_overwritten", INFO,
		"bytes overwritten in the buffer"),
	[STAT_CHUNKS_OVERWRITTEN] = RECORDER("traced_buf_chunks_overwritten", INFO,
		"chunks overwritten in the buffer"),
	[STAT_CHUNKS_DISCARDED] = RECORDER("traced_buf_chunks_discarded", LOSS,
		"chunks that the full buffer refused"),
	[STAT_WRITER_LOSS] = RECORDER("traced_buf_trace_writer_packet_loss", LOSS,
		"times that a writer lost packets"),
};
/* clang-format on */

struct stat_key {
	uint32_t id, index;
};

uint64_t *stat_at(struct dict *stats, enum stat_id id, uint32_t index)
{
	struct stat_key key = { id, index };

	return dict_get(stats, &key, sizeof(key));
}

void stat_count(struct dict *stats, enum stat_id id)
{
	++*stat_at(stats, id, NONE);
}

static struct stat_key key_of(const struct dict *stats, uint32_t i)
{
	struct stat_key key;
	size_t len;

	memcpy(&key, dict_key(stats, i, &len), sizeof(key));
	return key;
}

static void add_row(struct trace *trace, struct stat_key key, uint64_t value)
{
	struct stats_table *stats = &trace->stats;
	uint32_t row = table_add(&stats->table);

	stats->name[row] = trace_string(trace, kinds[key.id].name);
	stats->idx[row] = key.index;
	stats->severity[row] = trace_string(trace, kinds[key.id].severity);
	stats->source[row] =
		trace_string(trace, kinds[key.id].from_recorder ? "trace" : "analysis");
	stats->description[row] = trace_string(trace, kinds[key.id].description);
	stats->value[row] = value;
}

void stats_add_rows(struct trace *trace, const struct dict *read, struct dict *built)
{
	for (uint32_t i = 0; i < read->count; i++)
		*stat_at(built, key_of(read, i).id, key_of(read, i).index) +=
			*(uint64_t *)dict_value(read, i);
	for (uint32_t id = 0; id < NR_STATS; id++) {
		if (id < STAT_FIRST_INDEXED)
			stat_at(built, id, NONE);
		for (uint32_t i = 0; i < built->count; i++) {
			if (key_of(built, i).id == id)
				add_row(trace, key_of(built, i), *(uint64_t *)dict_value(built, i));
		}
	}
}

void stats_warn(const struct trace *trace)
{
	const struct stats_table *stats = &trace->stats;

	for (uint32_t file = 0; file < trace->nr_files; file++) {
		size_t len;
		const char *path = dict_key(&trace->strings, trace->trace_file.name[file], &len);

		for (enum stat_id id = 0; id < NR_STATS; id++) {
			uint32_t name =
				dict_find(&trace->strings, kinds[id].name, strlen(kinds[id].name));
			uint64_t sum = 0;

			for (uint32_t row = file ? stats->table.file_ends[file - 1] : 0;
			     row < stats->table.file_ends[file]; row++)
				sum += stats->name[row] == name ? stats->value[row] : 0;
			if (sum && strcmp(kinds[id].severity, INFO))
				note("%.*s: %s: %" PRIu64 " (%s)", (int)len, path,
				     kinds[id].description, sum, kinds[id].name);
		}
	}
}
