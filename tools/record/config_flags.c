// SPDX-License-Identifier: GPL-2.0-only
/* The short options. They are turned into the text of a config, which --print-config shows. */
#include <inttypes.h>
#include <sys/param.h>

#include "config.h"
#include "lib/diag.h"
#include "lib/run.h"

#define DEFAULT_FREQUENCY 997
#define WRITE_PERIOD_MS 1000
#define STREAM_BUFFER (8 << 20)
#define DEFAULT_RING (32 << 20)
#define MAX_SNAPSHOTS 24

static struct {
	struct strlist events, graph, limit, slow, categories;
	bool slab, slab_records, profile, latency, heap;
	unsigned int depth, frequency;
	uint64_t threshold, ring, max_size, after;
	const char *name, *compression, *start_on, *stop_on, *snapshot_on;
} flags;

const struct opt config_source_options[] = {
	{ 'e', "event", "EVENT", opt_list, &flags.events,
	  "record these events in place of the scheduler's" },
	{ 0, "graph", "FUNC", opt_list, &flags.graph, "record these functions and their callees" },
	{ 'l', "limit", "GLOB", opt_list, &flags.limit, "hook only these callees" },
	{ 'D', "depth", "N", opt_count, &flags.depth, "record N levels of calls" },
	{ 0, "slab", NULL, opt_flag, &flags.slab, "record slab use: counters and a heap graph" },
	{ 0, "slab-records", NULL, opt_flag, &flags.slab_records,
	  "and each allocation and free too" },
	{ 0, "profile", NULL, opt_flag, &flags.profile, "sample stacks" },
	{ 'F', "frequency", "HZ", opt_count, &flags.frequency, "take HZ samples a second (997)" },
	{ 0, "latency", NULL, opt_flag, &flags.latency,
	  "record irqsoff, preemptoff and wakeup stalls" },
	{ 0, "slow", "FUNC", opt_list, &flags.slow, "record the slow calls of these functions" },
	{ 0, "categories", "GLOB", opt_list, &flags.categories,
	  "record only these of programs' events; -GLOB leaves out" },
	{ 0, "heap", NULL, opt_flag, &flags.heap, "record a heap profile of CMD" },
	{ 0, "threshold", "TIME", opt_time, &flags.threshold,
	  "what counts as a stall or a slow call (1ms)" },
	{},
};

const struct opt config_session_options[] = {
	{ 0, "name", "NAME", opt_string, &flags.name, "name the session, for clone and stop" },
	{ 'z', "compress", "HOW", opt_string, &flags.compression, "deflate or zstd" },
	{ 0, "max-size", "SIZE", opt_size, &flags.max_size, "stop when the file is this large" },
	{ 0, "ring", "SIZE", opt_size, &flags.ring,
	  "keep only the last SIZE, in memory until the end" },
	{ 0, "start-on", "TRIGGER", opt_string, &flags.start_on, "wait for TRIGGER to begin" },
	{ 0, "stop-on", "TRIGGER", opt_string, &flags.stop_on,
	  "keep a ring until TRIGGER: latency, slow or your own" },
	{ 0, "snapshot-on", "TRIGGER", opt_string, &flags.snapshot_on,
	  "keep a ring, and save it as FILE.N at each TRIGGER" },
	{ 0, "after", "TIME", opt_seconds, &flags.after, "go on for TIME after the trigger" },
	{},
};

static const char *const default_events[] = {
	"sched/sched_switch",
	"sched/sched_waking",
	"power/cpu_frequency",
	NULL,
};

/* These name the tasks and bring in the markers, whatever else is recorded. */
static const char *const standing_events[] = {
	"task/task_newtask", "task/task_rename", "sched/sched_process_free", "ftrace/print", NULL,
};

bool config_flags_given(void)
{
	static const typeof(flags) none;

	/* Both are static, so their padding is zero. */
	return memcmp(&flags, &none, sizeof(flags)) != 0; /* NOLINT */
}

static void put_string(struct buf *out, const char *field, const char *value)
{
	buf_printf(out, "%s: \"", field);
	for (; *value; value++) {
		if ((uint8_t)*value < ' ' || *value == '"' || *value == '\\')
			buf_printf(out, "\\%03o", *value);
		else
			buf_putc(out, *value);
	}
	buf_puts(out, "\"\n");
}

static void put_list(struct buf *out, const char *field, const struct strlist *list)
{
	for (size_t i = 0; i < list->count; i++) {
		buf_puts(out, "      ");
		put_string(out, field, list->items[i]);
	}
}

static void put_events(struct buf *out, const char *const *events)
{
	for (; *events; events++)
		put_string(out, "      ftrace_events", *events);
}

static void put_number(struct buf *out, const char *field, uint64_t value)
{
	if (value)
		buf_printf(out, "%s: %" PRIu64 "\n", field, value);
}

static void begin_source(struct buf *out, const char *name, const char *member)
{
	buf_printf(out, "data_sources {\n  config {\n    name: \"%s\"\n    %s {\n", name, member);
}

static void end_source(struct buf *out)
{
	buf_puts(out, "    }\n  }\n}\n");
}

static void put_ftrace(struct buf *out)
{
	begin_source(out, "linux.ftrace", "ftrace_config");
	put_list(out, "ftrace_events", &flags.events);
	if (!flags.events.count)
		put_events(out, default_events);
	put_events(out, standing_events);
	if (flags.graph.count)
		buf_puts(out, "      enable_function_graph: true\n");
	put_list(out, "function_graph_roots", &flags.graph);
	put_list(out, "function_filters", &flags.limit);
	put_number(out, "      function_graph_max_depth", flags.depth);
	end_source(out);
}

static void put_tracers(struct buf *out)
{
	uint64_t threshold_us = howmany(flags.threshold ?: NSEC_PER_MSEC, NSEC_PER_USEC);

	if (flags.profile || flags.frequency) {
		begin_source(out, "linux.perf", "perf_event_config");
		buf_printf(out, "      timebase { frequency: %u }\n",
			   flags.frequency ?: DEFAULT_FREQUENCY);
		buf_puts(out, "      callstack_sampling { kernel_frames: true }\n");
		end_source(out);
	}
	if (flags.slab || flags.slab_records) {
		begin_source(out, "ktrail.slab", "slab_config");
		if (flags.slab_records)
			buf_puts(out, "      records: true\n");
		end_source(out);
	}
	if (flags.latency) {
		begin_source(out, "ktrail.latency", "latency_config");
		put_number(out, "      threshold_us", threshold_us);
		end_source(out);
	}
	if (flags.slow.count) {
		begin_source(out, "ktrail.slow_calls", "slow_calls_config");
		put_list(out, "functions", &flags.slow);
		put_number(out, "      threshold_us", threshold_us);
		end_source(out);
	}
}

static bool is_streamed(void)
{
	return !flags.ring && !flags.stop_on && !flags.snapshot_on;
}

static void put_programs(struct buf *out)
{
	bool names_any = false;

	begin_source(out, "track_event", "track_event_config");
	for (size_t i = 0; i < flags.categories.count; i++) {
		const char *glob = flags.categories.items[i];
		bool off = *glob == '-';

		put_string(out, off ? "      disabled_categories" : "      enabled_categories",
			   glob + off);
		names_any |= !off;
	}
	if (names_any)
		put_string(out, "      disabled_categories", "*");
	end_source(out);
	if (flags.heap) {
		begin_source(out, "android.heapprofd", "heapprofd_config");
		if (is_streamed())
			buf_printf(out, "      continuous_dump_config { dump_interval_ms: %d }\n",
				   WRITE_PERIOD_MS);
		end_source(out);
	}
}

static void put_statistics(struct buf *out)
{
	begin_source(out, "linux.process_stats", "process_stats_config");
	buf_puts(out, "      proc_stats_poll_ms: 1000\n");
	/* Otherwise the switches name them, and never with a name that is out of date. */
	if (flags.events.count)
		buf_puts(out, "      record_thread_names: true\n");
	end_source(out);
	begin_source(out, "linux.sys_stats", "sys_stats_config");
	buf_puts(out, "      stat_period_ms: 250\n      stat_counters: STAT_CPU_TIMES\n");
	buf_puts(out, "      stat_counters: STAT_FORK_COUNT\n      meminfo_period_ms: 250\n");
	for (const char *const *line = (const char *[]){ "MEM_TOTAL", "MEM_FREE", "MEM_AVAILABLE",
							 "CACHED", "DIRTY", "SLAB", NULL };
	     *line; line++)
		buf_printf(out, "      meminfo_counters: MEMINFO_%s\n", *line);
	end_source(out);
}

/* -d is how long to record after --start-on, and how long to wait for the other two. */
static void put_trigger(struct buf *out, const char *name, uint64_t duration_ms)
{
	uint64_t after_ms = howmany(flags.after, NSEC_PER_MSEC);

	buf_printf(out, "trigger_config {\n  trigger_mode: %s\n  triggers {\n",
		   flags.start_on ? "START_TRACING" :
		   flags.stop_on  ? "STOP_TRACING" :
				    "CLONE_SNAPSHOT");
	put_string(out, "    name", name);
	put_number(out, "    stop_delay_ms", after_ms ?: flags.start_on ? duration_ms : 0);
	put_number(out, "    max_per_24_h", flags.snapshot_on ? MAX_SNAPSHOTS : 0);
	buf_puts(out, "  }\n");
	put_number(out, "  trigger_timeout_ms", flags.start_on ? 0 : duration_ms);
	buf_puts(out, "}\n");
}

static void put_session(struct buf *out)
{
	const char *trigger = flags.start_on ?: flags.stop_on ?: flags.snapshot_on;
	uint64_t ring = is_streamed() ? 0 : flags.ring ?: DEFAULT_RING;
	uint64_t duration_ms = howmany(run_duration(), NSEC_PER_MSEC);

	buf_printf(out, "buffers { size_kb: %" PRIu64 " }\n", howmany(ring ?: STREAM_BUFFER, 1024));
	if (!ring)
		buf_printf(out,
			   "write_into_file: true\nfile_write_period_ms: %d\nflush_period_ms: %d\n",
			   WRITE_PERIOD_MS, WRITE_PERIOD_MS);
	put_number(out, "max_file_size_bytes", flags.max_size);
	if (flags.name)
		put_string(out, "unique_session_name", flags.name);
	if (flags.compression)
		buf_printf(out, "compression { %s {} }\n", flags.compression);
	if (trigger)
		put_trigger(out, trigger, duration_ms);
	else
		put_number(out, "duration_ms", duration_ms);
}

static bool is_named(const char *trigger, const char *name)
{
	return trigger && !strcmp(trigger, name);
}

static const char *find_mistake(void)
{
	const char *ring_trigger = flags.stop_on ?: flags.snapshot_on;
	int triggers = !!flags.start_on + !!flags.stop_on + !!flags.snapshot_on;

	if (flags.compression && !is_named(flags.compression, "deflate") &&
	    !is_named(flags.compression, "zstd"))
		return "--compress takes deflate or zstd";
	if (!flags.graph.count && (flags.limit.count || flags.depth))
		return "--limit and --depth need --graph";
	if (flags.threshold && !flags.latency && !flags.slow.count)
		return "--threshold needs --latency or --slow";
	if (triggers > 1)
		return "give only one of --start-on, --stop-on and --snapshot-on";
	if (flags.after && !triggers)
		return "--after needs a trigger";
	if (flags.after && flags.start_on && run_duration())
		return "with --start-on, --after and --duration are the same: give one";
	if (is_named(flags.start_on, "latency") || is_named(flags.start_on, "slow"))
		return "nothing is measured before the start: use --stop-on with --after";
	if (is_named(ring_trigger, "latency") && !flags.latency)
		return "the trigger 'latency' needs --latency";
	if (is_named(ring_trigger, "slow") && !flags.slow.count)
		return "the trigger 'slow' needs --slow FUNC";
	if (MAX(run_duration(), flags.after) / NSEC_PER_MSEC >= UINT32_MAX)
		return "a duration has at most 49 days";
	return NULL;
}

int config_from_flags(struct buf *text)
{
	const char *mistake = find_mistake();

	if (mistake)
		return fail(STATUS_USAGE, "%s", mistake);
	put_session(text);
	put_ftrace(text);
	put_tracers(text);
	put_programs(text);
	put_statistics(text);
	return STATUS_OK;
}
