// SPDX-License-Identifier: GPL-2.0-only
/* Playing files back into the tables. */
#include <stdlib.h>

#include "import.h"
#include "index.h"
#include "lib/diag.h"
#include "progress.h"

#define PROGRESS_PERIOD 65536

uint32_t take_text(struct import *import)
{
	uint32_t string = dict_add(&import->trace->strings, import->text.data, import->text.len);

	import->text.len = 0;
	return string;
}

uint32_t format_string(struct import *import, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	buf_vprintf(&import->text, fmt, args);
	va_end(args);
	return take_text(import);
}

bool append_string(struct import *import, uint32_t string)
{
	size_t len;
	const char *text = dict_key(&import->trace->strings, string, &len);

	if (import->text.len + len > MAX_NAME_LENGTH) {
		count_stat(import, STAT_OVER_LIMIT);
		return false;
	}
	buf_add(&import->text, text, len);
	return true;
}

typedef void (*importer_fn)(struct import *import, struct span span);

static void import_packet(struct import *import, const struct event *event)
{
	static const importer_fn importers[] = {
		[PF_PACKET_PROCESS_TREE] = import_process_tree,
		[PF_PACKET_SYS_STATS] = import_sys_stats,
		[PF_PACKET_PROCESS_STATS] = import_process_stats,
		[PF_PACKET_TRACK_EVENT] = import_track_event,
		[PF_PACKET_PROFILE] = import_heap_dumps,
		[PF_PACKET_TRIGGER] = import_trigger,
		[PF_PACKET_TRACK_DESCRIPTOR] = import_track_descriptor,
		[PF_PACKET_PERF_SAMPLE] = import_sample,
	};
	struct field payload = kept_field(import->timeline, event->kept);

	import->context = &import->timeline->contexts[event->extra];
	importers[payload.number](import, payload.bytes);
}

static void play(struct import *import)
{
	const struct timeline *timeline = import->timeline;
	size_t total = 0, done = 0;
	const struct event *event;
	struct playback playback;

	for (size_t i = 0; i < timeline->nr_queues; i++)
		total += timeline->queues[i].count;
	playback_start(&playback, timeline);
	while ((event = playback_next(&playback))) {
		uint32_t cpu = playback.queue - 1;

		if (!(++done % PROGRESS_PERIOD))
			progress_show("Building tables", done, total);
		import->ts = event->ts;
		if (event->kind == EVENT_PACKET) {
			import_packet(import, event);
			continue;
		}
		if (event->ts < timeline->started) {
			count_stat(import, STAT_BEFORE_START);
			continue;
		}
		if (event->ts < timeline->all_cpus_from)
			count_stat(import, STAT_BEFORE_ALL_CPUS);
		if (event->kind == EVENT_KERNEL)
			import_kernel_event(import, cpu, event);
		else if (event->kind == EVENT_WAKING)
			import_waking(import, cpu, event);
		else
			import_switch(import, cpu, event);
	}
	progress_end();
}

static void add_file_row(struct import *import)
{
	struct file_table *files = &import->trace->trace_file;
	uint32_t row = table_add(&files->table);

	files->name[row] = import->timeline->name;
	files->size[row] = import->timeline->size;
	files->start_ts[row] = import->first_ts;
	files->end_ts[row] = import->last_ts;
}

static void import_file(struct trace *trace, const struct timeline *timeline)
{
	const struct sample_table *samples = &trace->perf_sample;
	struct import *import = xzalloc(1, sizeof(*import));

	import->trace = trace;
	import->timeline = timeline;
	import->layers = trace->layers;
	import->stats = STATS;
	import->ids = ID_MAP;
	import->first_ts = import->last_ts = NO_TIME;
	import->first_track = trace->track.table.count;
	import->running = trace_string(trace, "Running");
	import->runnable = trace_string(trace, "R");
	import->cpus = xzalloc(timeline->nr_queues, sizeof(*import->cpus));
	for (size_t i = 0; i < timeline->nr_queues; i++)
		import->cpus[i].utid = import->cpus[i].slice = NONE;
	for (uint32_t i = 0; i < samples->table.count; i++) {
		if (samples->perf_session_id[i] >= import->nr_sessions)
			import->nr_sessions = samples->perf_session_id[i] + 1;
	}
	if (trace->layers & LAYER_SCHED)
		table_reserve(&trace->sched_slice.table, timeline->nr_switches);
	if (trace->layers & LAYER_STATES)
		table_reserve(&trace->thread_state.table,
			      2 * timeline->nr_switches + timeline->nr_wakings);

	threads_begin(import);
	play(import);
	counters_end(import);
	threads_end(import);
	add_file_row(import);
	stats_add_rows(trace, &timeline->stats, &import->stats);

	dict_free(&import->stats);
	dict_free(&import->ids);
	dict_free(&import->event_types);
	dict_free(&import->heap_totals);
	dict_free(&import->mappings);
	buf_free(&import->text);
	free(import->cpus);
	free(import);
}

struct trace *trace_new(void)
{
	struct trace *trace = xzalloc(1, sizeof(*trace));

	for (const struct table_type *type = table_types; type->name; type++)
		trace_table(trace, type)->type = type;
	return trace;
}

void trace_free(struct trace *trace)
{
	for (const struct table_type *type = table_types; type->name; type++)
		table_clear(trace_table(trace, type));
	for (size_t i = 0; i < trace->nr_files; i++)
		timeline_free(trace->files[i]);
	free(trace->files);
	free(trace->arg_set_ends);
	dict_free(&trace->arg_sets);
	dict_free(&trace->strings);
	free(trace);
}

int trace_read(struct trace *trace, const struct source *source)
{
	struct timeline *timeline = timeline_read(trace, source);

	if (!timeline)
		return STATUS_FAILED;
	*APPEND(trace->files, trace->nr_files) = timeline;
	return STATUS_OK;
}

void trace_build(struct trace *trace, unsigned int layers)
{
	const struct table_type *type;

	trace->layers |= layers | LAYER_BASE;
	for (type = table_types; type->name; type++) {
		if (trace_table(trace, type) != &trace->args.table)
			table_clear(trace_table(trace, type));
	}
	indexes_drop(&trace->args.table);
	for (size_t i = 0; i < trace->nr_files; i++) {
		import_file(trace, trace->files[i]);
		for (type = table_types; type->name; type++)
			table_end_file(trace_table(trace, type));
	}
}
