/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The records of ftrace's own that trace_pipe_raw can hold, as events/ftrace/
 * describes them, without their common fields. See &kt_record_type.export.
 */
#ifndef _KTRAIL_EXPORT_H
#define _KTRAIL_EXPORT_H

#include <ktrail/record.h>

/* The kernel's numbers, which no trace event has. */
enum kt_ftrace_id {
	KT_FTRACE_FUNCTION = 1, /* struct kt_far_call */
	KT_FTRACE_STACK = 4,
	KT_FTRACE_PRINT = 5,
	KT_FTRACE_GRAPH_EXIT = 10,
	KT_FTRACE_GRAPH_ENTRY = 11,
	KT_FTRACE_RAW_DATA = 18, /* a u32 that says what follows, then any bytes */
};

struct kt_ftrace_graph_entry {
	u64 func;
	s32 depth;
} __kt_payload;

struct kt_ftrace_graph_exit {
	u64 func;
	u64 retval;
	s32 depth;
	u32 overrun;
	u64 calltime;
	u64 rettime;
} __kt_payload;

#endif /* _KTRAIL_EXPORT_H */
