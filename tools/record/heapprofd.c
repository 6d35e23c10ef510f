// SPDX-License-Identifier: GPL-2.0-only
/* android.heapprofd: the heap profiler, on the command or on processes that are running. */
#include <stdlib.h>

#include "heap/profiler.h"
#include "lib/diag.h"
#include "session.h"

struct heapprofd {
	struct source source;
	struct heap_profiler profiler;
	struct heap_process *named; /* the newest that the trace has been told of */
	struct period reads;
	struct period dumps;
};

static const Pf__HeapprofdConfig *config_of(const Pf__DataSourceConfig *config)
{
	static const Pf__HeapprofdConfig defaults = PF__HEAPPROFD_CONFIG__INIT;

	return config->heapprofd_config ?: &defaults;
}

static int heapprofd_before_command(const Pf__DataSourceConfig *config)
{
	static bool prepared;

	if (prepared)
		return fail(STATUS_USAGE, "a command can have only one %s", config->name);
	prepared = true;
	return preloaded_prepare();
}

static int attach(pid_t pid, void *profiler)
{
	return heap_attach(profiler, pid);
}

static int heapprofd_open(struct source *source)
{
	const Pf__HeapprofdConfig *config = config_of(source->config);
	const Pf__ContinuousDumpConfig *dumps = config->continuous_dump_config;
	const struct strlist programs = { config->process_cmdline, config->n_process_cmdline };
	struct heapprofd *own = (struct heapprofd *)source;
	struct heap_profiler *profiler = &own->profiler;
	pid_t command = session_command(source->session);
	int status = heap_open(profiler, config->sampling_interval_bytes, command);

	for (size_t i = 0; !status && i < config->n_pid; i++)
		status = heap_attach(profiler, (pid_t)MIN(config->pid[i], INT32_MAX));
	status = status ?: tasks_visit_running(&programs, attach, profiler);
	if (!status && !command && !profiler->probed)
		return fail(STATUS_USAGE,
			    "%s needs a pid, a process_cmdline that is running, or -- CMD",
			    source->type->name);

	/* A dump holds only what has changed, so none may be overwritten. */
	if (dumps && dumps->dump_interval_ms && !session_stream(source->session))
		note("%s dumps only at the end, without write_into_file", source->type->name);
	else if (dumps)
		source_add_period(source, &own->dumps, dumps->dump_interval_ms);
	source_add_period(source, &own->reads, HEAP_READ_PERIOD_MS);
	source_poll(source, profiler->fd);
	source->before_start = true;
	return status;
}

static int heapprofd_read(struct source *source, bool last)
{
	struct heapprofd *own = (struct heapprofd *)source;
	struct ledger *ledger = &own->profiler.ledger;

	period_is_due(&own->reads, true);
	heap_read(&own->profiler, last);
	for (struct heap_process *process = ledger->processes; process != own->named;
	     process = process->next)
		seen_add(session_seen(source->session), process->pid);
	own->named = ledger->processes;
	if (period_is_due(&own->dumps, false) && session_is_recording(source->session))
		heap_dump(ledger, session_stream(source->session), true);
	return STATUS_OK;
}

static int heapprofd_conclude(struct source *source, struct pf_sink *file, bool last)
{
	heap_dump(&((struct heapprofd *)source)->profiler.ledger, file, false);
	return STATUS_OK;
}

static void heapprofd_close(struct source *source)
{
	heap_close(&((struct heapprofd *)source)->profiler);
}

const struct source_type heapprofd_source = {
	.name = "android.heapprofd",
	.size = sizeof(struct heapprofd),
	.before_command = heapprofd_before_command,
	.open = heapprofd_open,
	.read = heapprofd_read,
	.conclude = heapprofd_conclude,
	.close = heapprofd_close,
};
