// SPDX-License-Identifier: GPL-2.0-only
/* ktrail latency: what holds up a CPU or a task. Each tracer runs in an instance of its own. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/latency.h"
#include "lib/latency_report.h"
#include "lib/output.h"
#include "lib/run.h"

#define STATUS_OVER_THRESHOLD 4

static uint64_t threshold_ns, period_ns;
static unsigned int top;

static const char *tracers[NR_LATENCY_TRACERS];
static int dirs[NR_LATENCY_TRACERS];
static size_t nr_tracers, nr_set_up;
static bool over_threshold;

static const struct opt latency_options[] = {
	{ 0, "threshold", "TIME", opt_time, &threshold_ns,
	  "rank only cases this long, and exit with 4 if there is one" },
	{ 0, "period", "TIME", opt_time, &period_ns, "sample this often, from 100us" },
	{ 0, "top", "N", opt_count, &top, "list N culprits" },
	{},
};

static uint64_t to_us(uint64_t ns)
{
	return (ns + NSEC_PER_USEC - 1) / NSEC_PER_USEC;
}

static uint64_t period_us(void)
{
	return to_us(period_ns) ?: latency_period_us(to_us(threshold_ns));
}

static int latency_setup(int dir, const struct args *args)
{
	int status = top ? control_set(dir, "latency/max_culprits", "%u", top) : STATUS_OK;

	dirs[nr_set_up] = dir;
	return status ?: latency_start(dir, tracers[nr_set_up++], to_us(threshold_ns), period_us());
}

/* A line for standard error, each second in which the cases over the threshold have changed. */
struct live_reader {
	struct reader reader;
	time_t second;
	char *line;
};

static int summarise(struct buf *line)
{
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < nr_tracers; i++) {
		struct latency_results results;

		status = latency_results_read(&results, dirs[i], false);
		if (!status && results.max_us) {
			buf_printf(line, "%s%s: longest ", line->len ? "; " : "", tracers[i]);
			latency_put_time(line, results.max_us);
			buf_printf(line, ", %" PRIu64 " logged",
				   find_number(results.summary, "over_threshold:"));
		}
		latency_results_free(&results);
	}
	return status;
}

static enum progress live_read(struct reader *reader, bool last)
{
	struct live_reader *live = (struct live_reader *)reader;
	time_t now = time(NULL);
	struct buf line = {};
	int status;

	if (last || now == live->second)
		return READ_IDLE;
	live->second = now;

	status = summarise(&line);
	if (line.len && (!live->line || strcmp(buf_str(&line), live->line) != 0))
		note("%s", buf_str(&line));
	free(live->line);
	live->line = buf_str(&line);
	return status ? READ_FAILED : READ_IDLE;
}

static void live_close(struct reader *reader)
{
	free(((struct live_reader *)reader)->line);
	free(reader);
}

static struct reader *live_open(int root, int dir)
{
	struct live_reader *live = xzalloc(1, sizeof(*live));

	live->reader = (struct reader){ live_read, live_close };
	return &live->reader;
}

static void print_results(const struct latency_results *results)
{
	struct json json = { .buf = output_buf() };

	if (!output_is_json()) {
		for (size_t i = 0; i < nr_tracers; i++) {
			buf_puts(output_buf(), i ? "\n" : "");
			latency_print(output_buf(), tracers[i], &results[i]);
		}
		return;
	}
	json_begin(&json, NULL, '{');
	json_bool(&json, "failed", over_threshold);
	json_begin(&json, "tracers", '[');
	for (size_t i = 0; i < nr_tracers; i++)
		latency_to_json(&json, tracers[i], &results[i]);
	json_end(&json, ']');
	json_end(&json, '}');
}

static int latency_conclude(int dir, const struct args *args)
{
	struct latency_results results[ARRAY_SIZE(tracers)] = {};
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < nr_tracers; i++) {
		status = latency_results_read(&results[i], dirs[i], true);
		if (!status && threshold_ns && find_number(results[i].summary, "over_threshold:"))
			over_threshold = true;
	}
	if (!status)
		print_results(results);
	for (size_t i = 0; i < nr_tracers; i++)
		latency_results_free(&results[i]);
	return status;
}

static int latency_main(const struct args *args)
{
	struct run_ops ops = {
		.plugin = LATENCY_PLUGIN,
		.pid_filter = &function_pid_filter,
		.setup = latency_setup,
		.open_reader = live_open,
		.conclude = latency_conclude,
		.ringless = true,
		.linger_ms = latency_linger_ms(period_us()),
	};
	int status = latency_choose(args->operands, args->nr_operands, tracers, &nr_tracers);

	if (status)
		return status;
	ops.feature = tracers[0];
	ops.nr_companions = nr_tracers - 1;
	return run_trace(&ops, args) ?: over_threshold ? STATUS_OVER_THRESHOLD : STATUS_OK;
}

const struct command latency_command = {
	.name = "latency",
	.synopsis = "[irqsoff|preemptoff|wakeup|all]... [--threshold TIME] [OPTION...] [-- CMD...]",
	.summary = "Find what holds up a CPU or a task",
	.options = { latency_options, run_options, output_options, json_options },
	.max_operands = SIZE_MAX,
	.runs = COMMAND_OPTIONAL,
	.main = latency_main,
};
