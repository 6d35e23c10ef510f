/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_STATS_H
#define KTRAIL_QUERY_STATS_H

#include "store.h"

/* The rows of the table "stats": what was lost or could not be read. Names are Perfetto's where it has one. */
enum stat_id {
	STAT_TRUNCATED_BYTES,
	STAT_CORRUPT_BYTES,
	STAT_BAD_COMPRESSION,
	STAT_OVER_SIZE_LIMIT,
	STAT_MALFORMED,
	STAT_OVER_LIMIT,
	STAT_SKIPPED_PACKETS,
	STAT_CLOCK_FAILURE,
	STAT_BAD_BUNDLE,
	STAT_BAD_COMPACT,
	STAT_BEFORE_START,
	STAT_BEFORE_ALL_CPUS,
	STAT_UNKNOWN_EVENT,
	STAT_SETUP_ERRORS,
	STAT_SWITCH_SKIPPED,
	STAT_WAKING_SKIPPED,
	STAT_MISMATCHED_SWITCH,
	STAT_BAD_STATE,
	STAT_BAD_MARKER,
	STAT_MISPLACED_END,
	STAT_BAD_TRACK_EVENT,
	STAT_BAD_MEMINFO,
	STAT_BAD_VMSTAT,
	STAT_BAD_STRING_ID,
	STAT_BAD_MAPPING_ID,
	STAT_BAD_FRAME_ID,
	STAT_BAD_CALLSTACK_ID,
	STAT_EMPTY_CALLSTACK,
	STAT_SAMPLES_SKIPPED,
	STAT_MISSING_DUMP,
	/* From here on there is a row for each CPU, buffer or process that has a figure. */
	STAT_BAD_DUMP,
	STAT_FIRST_INDEXED = STAT_BAD_DUMP,
	STAT_CPU_DATA_LOSS,
	STAT_OVERRUN,
	STAT_COMMIT_OVERRUN,
	STAT_DROPPED_EVENTS,
	STAT_READ_EVENTS,
	STAT_SAMPLES_LOST,
	STAT_SEQUENCE_LOSS,
	STAT_BUFFER_SIZE,
	STAT_BYTES_WRITTEN,
	STAT_BYTES_OVERWRITTEN,
	STAT_CHUNKS_OVERWRITTEN,
	STAT_CHUNKS_DISCARDED,
	STAT_WRITER_LOSS,
	NR_STATS
};

#define STATS ((struct dict){ .value_size = sizeof(uint64_t) })

uint64_t *stat_at(struct dict *stats, enum stat_id id, uint32_t index);
void stat_count(struct dict *stats, enum stat_id id);

struct trace;

/* Add a file's rows: the sums of what reading it and building from it have found. */
void stats_add_rows(struct trace *trace, const struct dict *read, struct dict *built);
/* Tell of every error and loss. */
void stats_warn(const struct trace *trace);

#endif /* KTRAIL_QUERY_STATS_H */
