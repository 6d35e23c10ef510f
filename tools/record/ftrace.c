// SPDX-License-Identifier: GPL-2.0-only
/* linux.ftrace: trace events, markers and the function graph. */
#include <errno.h>
#include <stdlib.h>

#include "bundler.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/functions.h"
#include "lib/run.h"
#include "lib/spelling.h"
#include "perfetto/message.h"
#include "session.h"

#define MARKER_EVENT "ftrace:print"

struct ftrace {
	struct source source;
	int dir;
	struct feed *feed;
	struct encoder *encoder;
	struct bundler *bundler;
};

static char *with_colon(const char *glob)
{
	char *copy = xasprintf("%s", glob), *slash = strchr(copy, '/');

	if (slash)
		*slash = ':';
	return copy;
}

/* Configs are passed between machines, and usually name some events that a kernel lacks. */
static int unknown_event(const struct ftrace *ftrace, const char *glob)
{
	bool strict = session_plan(ftrace->source.session)->strict;
	struct spelling spelling = { .word = glob };
	struct strlist events = {};

	file_read_list(ftrace->dir, "available_events", "\n", &events);
	for (size_t i = 0; i < events.count; i++) {
		const char *colon = strchr(events.items[i], ':');

		spelling_offer(&spelling,
			       strchr(glob, ':') || !colon ? events.items[i] : colon + 1);
	}
	note("this kernel has no event %s%s; the nearest is %s", glob,
	     strict ? "" : ", so it is left out", spelling.nearest ?: "none");
	strlist_free(&events);
	return strict ? STATUS_FAILED : STATUS_OK;
}

static int enable_event(const struct ftrace *ftrace, const char *glob)
{
	char *refusal;
	int err, status;

	if (!strcmp(glob, MARKER_EVENT) || !strcmp(glob, "print"))
		return control_set(ftrace->dir, "options/copy_trace_marker", "1");
	refusal = control_try_add(ftrace->dir, "set_event", glob, &err);
	if (err == -EINVAL || err == -ENOENT)
		status = unknown_event(ftrace, glob);
	else
		status = refusal ? fail(STATUS_FAILED, "%s", refusal) : STATUS_OK;
	free(refusal);
	return status;
}

static int set_events(const struct ftrace *ftrace, const Pf__FtraceConfig *config)
{
	struct strlist tids = {};
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < config->n_ftrace_events; i++) {
		char *glob = with_colon(config->ftrace_events[i]);

		status = enable_event(ftrace, glob);
		free(glob);
	}
	for (size_t i = 0; i < config->n_tids_to_trace; i++) {
		char *tid = xasprintf("%u", config->tids_to_trace[i]);

		strlist_add(&tids, tid);
		free(tid);
	}
	status = status ?: control_set_list(ftrace->dir, event_pid_filter.only, &tids);
	if (!status && config->enable_function_graph && tids.count)
		status = control_set_list(ftrace->dir, function_pid_filter.only, &tids);
	else if (!status && config->enable_function_graph)
		status = source_choose_tasks(&ftrace->source, ftrace->dir, &function_pid_filter);
	strlist_free(&tids);
	return status;
}

static int set_graph(int dir, const Pf__FtraceConfig *config)
{
	const struct strlist roots = { config->function_graph_roots,
				       config->n_function_graph_roots };
	int status = control_set_list(dir, "set_graph_function", &roots);

	status = status ?:
			  source_set_list(dir, "set_ftrace_filter", config->function_filters,
					  config->n_function_filters);
	status =
		status ?:
			 control_set(dir, "max_graph_depth", "%u", config->function_graph_max_depth);
	return status ?:
			functions_select_graph(dir, &roots,
					       !config->n_function_filters &&
						       config->function_graph_max_depth != 1);
}

static int set_up(struct ftrace *ftrace, const Pf__FtraceConfig *config)
{
	bool graph = config->enable_function_graph;
	uint64_t ring = ((uint64_t)config->buffer_size_kb << 10) ?:
				run_ring_size(graph ? UINT64_MAX : FEED_RING);
	int status;

	if (!graph && (config->n_function_filters || config->n_function_graph_roots))
		return fail(STATUS_USAGE,
			    "function_filters and function_graph_roots need enable_function_graph");

	status = source_instance(&ftrace->source, graph ? FUNCTION_PLUGIN : NULL, ring,
				 &ftrace->dir);
	if (!status && config->tracing_cpumask)
		status = control_set(ftrace->dir, "tracing_cpumask", "%s", config->tracing_cpumask);
	if (!status && config->drain_buffer_percent)
		status = control_set(ftrace->dir, "buffer_percent", "%u",
				     config->drain_buffer_percent);
	status = status ?: set_events(ftrace, config);
	return status || !graph ? status : set_graph(ftrace->dir, config);
}

static int ftrace_open(struct source *source)
{
	static const Pf__FtraceConfig defaults = PF__FTRACE_CONFIG__INIT;
	const Pf__FtraceConfig *config = source->config->ftrace_config ?: &defaults;
	struct ftrace *ftrace = (struct ftrace *)source;
	int status = set_up(ftrace, config) ?:
			     feed_open(&ftrace->feed, source, ftrace->dir, config->drain_period_ms);

	if (status)
		return status;
	ftrace->encoder = encoder_new(source->instances[0].root, ftrace->dir,
				      config->enable_function_graph, source->writer);
	if (!ftrace->encoder)
		return STATUS_FAILED;
	ftrace->bundler = bundler_new(source, ftrace->encoder, feed_cpus(ftrace->feed),
				      !config->compact_sched || config->compact_sched->enabled);
	return STATUS_OK;
}

static int ftrace_read(struct source *source, bool last)
{
	struct ftrace *ftrace = (struct ftrace *)source;
	int status;

	encoder_refresh(ftrace->encoder);
	status = feed_read(ftrace->feed, bundler_take, ftrace->bundler);
	bundler_flush(ftrace->bundler);
	feed_mark_losses(ftrace->feed);
	return status;
}

/* @text is a CPU's stats file. An empty one gives the zeroes that an instance starts with. */
static void add_cpu_stats(Pf__FtraceStats *stats, unsigned int cpu, const char *text)
{
	Pf__FtraceCpuStats *own = PF_APPEND(stats, cpu_stats, PF_NEW(ftrace_cpu_stats));

	PF_SET(own, cpu, cpu);
	PF_SET(own, entries, find_number(text, "entries:"));
	PF_SET(own, overrun, find_number(text, "overrun:"));
	PF_SET(own, commit_overrun, find_number(text, "commit overrun:"));
	PF_SET(own, dropped_events, find_number(text, "dropped events:"));
	PF_SET(own, read_events, find_number(text, "read events:"));
}

static int ftrace_conclude(struct source *source, struct pf_sink *file, bool last)
{
	Pf__FtraceStats *start = PF_NEW(ftrace_stats), *end = PF_NEW(ftrace_stats);
	struct ftrace *ftrace = (struct ftrace *)source;
	struct pf_writer *writer = pf_writer_new(file);

	PF_SET(start, phase, PF__PHASE__START_OF_TRACE);
	PF_SET(end, phase, PF__PHASE__END_OF_TRACE);
	for (unsigned int cpu = 0; cpu < feed_cpus(ftrace->feed); cpu++) {
		char *path = xasprintf("per_cpu/cpu%u/stats", cpu);
		char *text = file_read(ftrace->dir, path);

		if (text) {
			add_cpu_stats(start, cpu, "");
			add_cpu_stats(end, cpu, text);
		}
		free(text);
		free(path);
	}
	pf_message_send(writer, 0, PF_PACKET_FTRACE_STATS, &start->base);
	pf_message_send(writer, 0, PF_PACKET_FTRACE_STATS, &end->base);
	pf_writer_free(writer);
	return STATUS_OK;
}

static void ftrace_close(struct source *source)
{
	struct ftrace *ftrace = (struct ftrace *)source;

	bundler_free(ftrace->bundler);
	encoder_free(ftrace->encoder);
	feed_close(ftrace->feed);
}

const struct source_type ftrace_source = {
	.name = "linux.ftrace",
	.size = sizeof(struct ftrace),
	.open = ftrace_open,
	.read = ftrace_read,
	.conclude = ftrace_conclude,
	.close = ftrace_close,
};
