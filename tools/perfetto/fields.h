/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_PERFETTO_FIELDS_H
#define KTRAIL_PERFETTO_FIELDS_H

/*
 * The field numbers of the messages that a trace has for each event. There are
 * millions of them, so they are coded by hand. The messages that come now and
 * then are in trace.proto, for protobuf-c. The descriptors of tracks are
 * in both: libktrail writes them, and does without protobuf-c.
 */

/* Trace */
enum {
	PF_TRACE_PACKET = 1,
};

/* TracePacket. A type in a comment is a message of trace.proto or config.proto. */
enum {
	PF_PACKET_FTRACE_EVENTS = 1,
	PF_PACKET_PROCESS_TREE = 2, /* ProcessTree */
	PF_PACKET_CLOCK_SNAPSHOT = 6, /* ClockSnapshot */
	PF_PACKET_SYS_STATS = 7, /* SysStats */
	PF_PACKET_TIMESTAMP = 8,
	PF_PACKET_PROCESS_STATS = 9, /* ProcessStats */
	PF_PACKET_SEQUENCE_ID = 10,
	PF_PACKET_TRACK_EVENT = 11,
	PF_PACKET_INTERNED_DATA = 12,
	PF_PACKET_SEQUENCE_FLAGS = 13,
	PF_PACKET_TRACE_CONFIG = 33, /* TraceConfig */
	PF_PACKET_FTRACE_STATS = 34, /* FtraceStats */
	PF_PACKET_TRACE_STATS = 35, /* TraceStats */
	PF_PACKET_PROFILE = 37, /* ProfilePacket */
	PF_PACKET_STATE_CLEARED = 41, /* from before there were flags */
	PF_PACKET_PREVIOUS_DROPPED = 42,
	PF_PACKET_SYSTEM_INFO = 45, /* SystemInfo */
	PF_PACKET_TRIGGER = 46, /* Trigger */
	PF_PACKET_DEFLATED = 50, /* a Trace, as one zlib stream */
	PF_PACKET_CLOCK_ID = 58,
	PF_PACKET_DEFAULTS = 59,
	PF_PACKET_TRACK_DESCRIPTOR = 60, /* TrackDescriptor */
	PF_PACKET_PERF_SAMPLE = 66,
	PF_PACKET_SERVICE_EVENT = 69, /* ServiceEvent */
	PF_PACKET_FIRST_ON_SEQUENCE = 87,
	PF_PACKET_ZSTD = 133, /* a Trace, as one zstd frame */
};

/* The bits of PF_PACKET_SEQUENCE_FLAGS */
enum {
	PF_STATE_CLEARED = 1,
	PF_NEEDS_STATE = 2,
};

/* TracePacketDefaults, and the TrackEventDefaults in it */
enum {
	PF_DEFAULTS_TRACK_EVENT = 11,
	PF_DEFAULTS_PERF_SAMPLE = 12,
	PF_DEFAULTS_CLOCK_ID = 58,

	PF_DEFAULTS_TRACK_UUID = 11,
	PF_DEFAULTS_TIMEBASE = 1,

	PF_TIMEBASE_COUNTER = 4,
	PF_TIMEBASE_NAME = 10,
};

/* FtraceEventBundle */
enum {
	PF_BUNDLE_CPU = 1,
	PF_BUNDLE_EVENT = 2,
	PF_BUNDLE_LOST_EVENTS = 3,
	PF_BUNDLE_COMPACT_SCHED = 4,
	PF_BUNDLE_CLOCK = 5,
	PF_BUNDLE_FTRACE_TIME = 6, /* one moment on both clocks */
	PF_BUNDLE_BOOT_TIME = 7,
	PF_BUNDLE_LAST_READ = 9, /* the next, by its old name */
	PF_BUNDLE_PREVIOUS_END = 10,
	PF_BUNDLE_EVENT_TYPE = 11,
};

/* A value of PF_BUNDLE_CLOCK */
enum {
	PF_FTRACE_MONOTONIC_RAW = 4,
};

/* GenericEventDescriptor, the DescriptorProto in it, and a field of that */
enum {
	PF_EVENT_TYPE_NUMBER = 1,
	PF_EVENT_TYPE_MESSAGE = 2,

	PF_MESSAGE_NAME = 1,
	PF_MESSAGE_FIELD = 2,

	PF_MEMBER_NAME = 1,
	PF_MEMBER_NUMBER = 3,
	PF_MEMBER_TYPE = 5,
};

/* CompactSched: packed columns. Times are deltas, and names are indexes into the table. */
enum {
	PF_SWITCH_TIMESTAMP = 1,
	PF_SWITCH_PREV_STATE = 2,
	PF_SWITCH_NEXT_PID = 3,
	PF_SWITCH_NEXT_PRIO = 4,
	PF_COMPACT_NAMES = 5,
	PF_SWITCH_NEXT_COMM = 6,
	PF_WAKING_TIMESTAMP = 7,
	PF_WAKING_PID = 8,
	PF_WAKING_TARGET_CPU = 9,
	PF_WAKING_PRIO = 10,
	PF_WAKING_COMM = 11,
	PF_WAKING_FLAGS = 12,
};

/* FtraceEvent. The fields of the events themselves are in ftrace_types.c. */
enum {
	PF_FTRACE_TIMESTAMP = 1,
	PF_FTRACE_PID = 2,
	PF_FTRACE_PRINT = 3,
	PF_FTRACE_SCHED_SWITCH = 4,
	PF_FTRACE_FLAGS = 5,
	PF_FTRACE_SCHED_WAKING = 20,
	PF_FTRACE_TASK_NEWTASK = 235,
	PF_FTRACE_TASK_RENAME = 236,
	PF_FTRACE_GENERIC = 327,
	PF_FTRACE_GRAPH_ENTRY = 437,
	PF_FTRACE_GRAPH_EXIT = 438,
};

/* GenericFtraceEvent, and its Field */
enum {
	PF_GENERIC_NAME = 1,
	PF_GENERIC_FIELD = 2,

	PF_FIELD_NAME = 1,
	PF_FIELD_STRING = 3,
	PF_FIELD_INT = 4,
	PF_FIELD_UINT = 5,
};

/* TrackDescriptor, and its ProcessDescriptor, ThreadDescriptor and CounterDescriptor */
enum {
	PF_TRACK_UUID = 1,
	PF_TRACK_NAME = 2,
	PF_TRACK_PROCESS = 3,
	PF_TRACK_THREAD = 4,
	PF_TRACK_PARENT = 5,
	PF_TRACK_COUNTER = 8,

	PF_TASK_PID = 1,
	PF_TASK_TID = 2,
	PF_TASK_THREAD_NAME = 5,
	PF_TASK_PROCESS_NAME = 6,

	PF_COUNTER_UNIT = 3,
};

/* TrackEvent */
enum {
	PF_EVENT_CATEGORY_IID = 3,
	PF_EVENT_ANNOTATION = 4,
	PF_EVENT_TYPE = 9,
	PF_EVENT_NAME_IID = 10,
	PF_EVENT_TRACK_UUID = 11,
	PF_EVENT_CATEGORY = 22,
	PF_EVENT_NAME = 23,
	PF_EVENT_COUNTER = 30,
	PF_EVENT_OLD_FLOW = 36,
	PF_EVENT_OLD_TERMINATING_FLOW = 42,
	PF_EVENT_DOUBLE_COUNTER = 44,
	PF_EVENT_FLOW = 47, /* fixed64 */
	PF_EVENT_TERMINATING_FLOW = 48, /* fixed64 */
};

/* The values of PF_EVENT_TYPE */
enum {
	PF_TYPE_BEGIN = 1,
	PF_TYPE_END = 2,
	PF_TYPE_INSTANT = 3,
	PF_TYPE_COUNTER = 4,
};

/* DebugAnnotation */
enum {
	PF_ARG_NAME_IID = 1,
	PF_ARG_BOOL = 2,
	PF_ARG_UINT = 3,
	PF_ARG_INT = 4,
	PF_ARG_DOUBLE = 5,
	PF_ARG_STRING = 6,
	PF_ARG_POINTER = 7,
	PF_ARG_NAME = 10,
	PF_ARG_DICT_ENTRY = 11,
	PF_ARG_ARRAY_VALUE = 12,
	PF_ARG_STRING_IID = 17,
};

/* InternedData */
enum pf_interned {
	PF_INTERNED_CATEGORY = 1,
	PF_INTERNED_EVENT_NAME = 2,
	PF_INTERNED_ARG_NAME = 3,
	PF_INTERNED_FUNCTION_NAME = 5,
	PF_INTERNED_FRAME = 6,
	PF_INTERNED_CALLSTACK = 7,
	PF_INTERNED_BUILD_ID = 16,
	PF_INTERNED_MAPPING_PATH = 17,
	PF_INTERNED_MAPPING = 19,
	PF_INTERNED_KERNEL_SYMBOL = 26,
	PF_INTERNED_ARG_STRING = 29,
	PF_INTERNED_END
};

/* What InternedData holds. Each item starts with its ID. */
enum {
	PF_IID = 1,

	PF_STRING_TEXT = 2,

	PF_CALLSTACK_FRAME = 2, /* repeated, outermost first */

	PF_FRAME_FUNCTION = 2,
	PF_FRAME_MAPPING = 3,
	PF_FRAME_REL_PC = 4,

	PF_MAPPING_BUILD_ID = 2,
	PF_MAPPING_START_OFFSET = 3,
	PF_MAPPING_START = 4,
	PF_MAPPING_END = 5,
	PF_MAPPING_LOAD_BIAS = 6,
	PF_MAPPING_PATH = 7, /* repeated: a reader puts "/" before each */
	PF_MAPPING_EXACT_OFFSET = 8,
};

/* PerfSample */
enum {
	PF_SAMPLE_CPU = 1,
	PF_SAMPLE_PID = 2,
	PF_SAMPLE_TID = 3,
	PF_SAMPLE_CALLSTACK = 4,
	PF_SAMPLE_CPU_MODE = 5,
	PF_SAMPLE_TIMEBASE_COUNT = 6,
	PF_SAMPLE_UNWIND_ERROR = 16,
	PF_SAMPLE_RECORDS_LOST = 17,
	PF_SAMPLE_SKIPPED = 18,
	PF_SAMPLE_PRODUCER_EVENT = 19,
};

/* The values of PF_SAMPLE_CPU_MODE */
enum {
	PF_MODE_KERNEL = 1,
	PF_MODE_USER = 2,
};

/* The names by which a reader knows ktrail's own data. See Documentation/record.md. */
#define PF_CATEGORY_LATENCY "ktrail.latency"
#define PF_CATEGORY_MARKER "ktrail.marker"
#define PF_CATEGORY_SLAB "ktrail.slab"
#define PF_CATEGORY_SLOW "ktrail.slow"
#define PF_CATEGORY_LOSS "ktrail.loss"
#define PF_SLAB_HEAP "slab"
#define PF_SLAB_BYTES "slab.bytes"
#define PF_SLAB_OBJECTS "slab.objects"

#endif /* KTRAIL_PERFETTO_FIELDS_H */
