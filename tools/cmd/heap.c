// SPDX-License-Identifier: GPL-2.0-only
/* ktrail heap: where a program's memory was allocated, and how much of it is still there. */
#include <poll.h>
#include <signal.h>
#include <stdlib.h>

#include "commands.h"
#include "flame/flame.h"
#include "heap/profiler.h"
#include "heap/summary.h"
#include "lib/child.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "lib/signals.h"
#include "lib/tasks.h"
#include "perfetto/file.h"

static uint64_t interval = HEAP_DEFAULT_INTERVAL, duration_ns, every_ns;
static unsigned int pid, top = 10;
static const char *folded_path, *trace_path;
static bool by_total;

static const struct opt heap_options[] = {
	{ 'p', "pid", "PID", opt_count, &pid, "profile a running process, at a far higher cost" },
	{ 'd', "duration", "TIME", opt_seconds, &duration_ns,
	  "stop after TIME, such as 10s or 500ms" },
	{ 0, "sample-bytes", "SIZE", opt_bytes, &interval,
	  "take a sample for each SIZE allocated (4096)" },
	{ 0, "every", "TIME", opt_seconds, &every_ns, "also give results this often" },
	{ 0, "total", NULL, opt_flag, &by_total,
	  "rank and draw by all bytes, and not the live ones" },
	{ 0, "top", "N", opt_count, &top, "list N stacks (10)" },
	{ 0, "flame-graph", "FILE", opt_string, &folded_path, "write folded stacks to FILE" },
	{ 0, "perfetto", "FILE", opt_string, &trace_path, "write Perfetto heap profiles to FILE" },
	{},
};

struct heap_run {
	struct heap_profiler profiler;
	struct child child;
	struct watch watch;
	struct pf_file *trace;
	bool ended;
};

/* A profile gives only the number of its process. */
static void name_processes(struct heap_run *run)
{
	struct pf_writer *writer = pf_writer_new(pf_file_sink(run->trace));

	for (struct heap_process *process = run->profiler.ledger.processes; process;
	     process = process->next)
		pf_name_process(writer, process->pid, process->name);
	pf_writer_free(writer);
}

static void print_folded(struct buf *out, const struct flame *flame)
{
	flame_folded(out, flame, NULL);
}

/* Each time, the pictures are replaced, and the trace and the text are added to. */
static int give_results(struct heap_run *run)
{
	struct ledger *ledger = &run->profiler.ledger;
	struct stacks *stacks = heap_summarize(ledger);
	const struct flame flame = { .stacks = stacks,
				     .measure = by_total ? HEAP_TOTAL_BYTES : HEAP_LIVE_BYTES,
				     .title = by_total ? "All allocations" : "Live allocations" };
	int status = flame_files_write(&flame);

	if (!status && folded_path)
		status = flame_save(folded_path, print_folded, &flame);
	if (run->trace) {
		name_processes(run);
		heap_dump(ledger, pf_file_sink(run->trace), true);
	}
	(output_is_json() ? heap_print_json : heap_print_text)(output_buf(), ledger, stacks,
							       flame.measure, top);
	output_flush();
	stacks_free(stacks);
	return status;
}

static int follow(struct heap_run *run)
{
	uint64_t due = clock_ns(CLOCK_MONOTONIC) + every_ns;
	int status = STATUS_OK;

	if (duration_ns)
		signals_set_deadline(duration_ns);
	while (!status && !run->ended && !signals_caught()) {
		struct pollfd fds[] = { { run->profiler.fd, POLLIN, 0 }, run->watch.fds[0] };

		poll(fds, ARRAY_SIZE(fds), HEAP_READ_PERIOD_MS);
		run->ended = watch_sleep(&run->watch, 0);
		heap_read(&run->profiler, false);
		if (every_ns && !run->ended && clock_ns(CLOCK_MONOTONIC) >= due) {
			status = give_results(run);
			due = clock_ns(CLOCK_MONOTONIC) + every_ns;
		}
	}
	heap_read(&run->profiler, true);
	if (run->child.pid && !run->profiler.ledger.processes)
		note("%s did not allocate, or else is static or set-user-ID; -p works on those",
		     run->child.argv[0]);
	return status ?: give_results(run);
}

static int profile(struct heap_run *run)
{
	int status = heap_open(&run->profiler, interval, run->child.pid);

	if (!status && pid)
		status = heap_attach(&run->profiler, (pid_t)pid);
	if (!status && trace_path) {
		run->trace = pf_file_open(trace_path, PF_PLAIN, 0);
		status = run->trace ? STATUS_OK : STATUS_FAILED;
	}
	status = status ?: output_open();
	if (!status && pid && !duration_ns)
		note("profiling; press Ctrl-C to stop");
	if (!status && run->child.pid)
		status = child_release(&run->child);
	status = status ?: follow(run);
	if (run->trace)
		status = pf_file_close(run->trace) ?: status;
	heap_close(&run->profiler);
	return status;
}

static int heap_main(const struct args *args)
{
	struct heap_run run = {};
	int status = flame_files_check(), command = STATUS_OK;

	if (!pid == !args->command)
		return fail(STATUS_USAGE, "give either -p PID or -- CMD");
	if (!status && folded_path)
		status = flame_check(folded_path);
	signal(SIGCHLD, SIG_DFL);
	signals_catch(-1);
	if (!status && args->command)
		status = child_find(&run.child, args->command) ?:
				 preloaded_prepare()	       ?:
								 child_fork(&run.child, NULL);
	status = status ?: watch_add(&run.watch, run.child.pid ?: (pid_t)pid);
	status = status ?: profile(&run);
	signals_restore();
	if (run.child.pid)
		command = child_conclude(&run.child, run.ended);
	watch_free(&run.watch);
	free(run.child.path);
	return status ?: command;
}

const struct command heap_command = {
	.name = "heap",
	.synopsis = "[--html FILE] [OPTION...] -p PID | -- CMD...",
	.summary = "Sample where a program's memory is allocated",
	.options = { heap_options, flame_options, output_options, json_options },
	.runs = COMMAND_OPTIONAL,
	.main = heap_main,
};
