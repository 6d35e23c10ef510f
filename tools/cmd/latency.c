// SPDX-License-Identifier: GPL-2.0-only
/* ktrail latency: what holds up a CPU or a task. Each tracer runs in an instance of its own. */
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/latency_report.h"
#include "lib/output.h"
#include "lib/run.h"

#define STATUS_OVER_THRESHOLD 4

/* Sampling is sure to find a section of this many periods. */
#define PERIODS_TO_FIND 4
#define MIN_PERIOD_US 100
#define DEFAULT_PERIOD_US 500

/* A sampled section is reported up to a period and two ticks after it ends. */
#define TICKS_MS 25

/* The first three are "all". */
static const char *const tracer_names[] = {
	"irqsoff",     "preemptoff", "wakeup",	  "preemptirqsoff",
	"softirqsoff", "wakeup_rt",  "wakeup_dl",
};

#define NR_IN_ALL 3

static uint64_t threshold_ns, period_ns;
static unsigned int top;

static struct {
	const char *name;
	int dir;
} tracers[ARRAY_SIZE(tracer_names)];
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
	uint64_t period = to_us(threshold_ns) / PERIODS_TO_FIND;

	if (period_ns)
		return to_us(period_ns);
	if (!threshold_ns || period > DEFAULT_PERIOD_US)
		return DEFAULT_PERIOD_US;
	return period < MIN_PERIOD_US ? MIN_PERIOD_US : period;
}

/* A run that passes for want of looking must say so. */
static void warn_if_blind(const char *tracer, int dir)
{
	uint64_t sure_us = PERIODS_TO_FIND * period_us();
	char *summary = file_read(dir, "latency/summary");

	if (threshold_ns && to_us(threshold_ns) < sure_us && summary &&
	    find_line(summary, "method: sampled"))
		note("%s is sampled, and may miss a section of under %" PRIu64 " us", tracer,
		     sure_us);
	free(summary);
}

static int latency_setup(int dir, const struct args *args)
{
	const char *name = tracers[nr_set_up].name;
	int status = control_set(dir, "latency/period_us", "%" PRIu64, period_us());

	tracers[nr_set_up++].dir = dir;
	if (!status && top)
		status = control_set(dir, "latency/max_culprits", "%u", top);
	status = status ?: control_set(dir, "tracing_thresh", "%" PRIu64, to_us(threshold_ns));
	status = status ?: control_set(dir, "current_tracer", "%s", name);
	if (!status)
		warn_if_blind(name, dir);
	return status;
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

		status = latency_results_read(&results, tracers[i].dir, false);
		if (!status && results.max_us) {
			buf_printf(line, "%s%s: longest ", line->len ? "; " : "", tracers[i].name);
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
			latency_print(output_buf(), tracers[i].name, &results[i]);
		}
		return;
	}
	json_begin(&json, NULL, '{');
	json_bool(&json, "failed", over_threshold);
	json_begin(&json, "tracers", '[');
	for (size_t i = 0; i < nr_tracers; i++)
		latency_to_json(&json, tracers[i].name, &results[i]);
	json_end(&json, ']');
	json_end(&json, '}');
}

static int latency_conclude(int dir, const struct args *args)
{
	struct latency_results results[ARRAY_SIZE(tracers)] = {};
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < nr_tracers; i++) {
		status = latency_results_read(&results[i], tracers[i].dir, true);
		if (!status && threshold_ns && find_number(results[i].summary, "over_threshold:"))
			over_threshold = true;
	}
	if (!status)
		print_results(results);
	for (size_t i = 0; i < nr_tracers; i++)
		latency_results_free(&results[i]);
	return status;
}

static void choose(const char *name)
{
	for (size_t i = 0; i < nr_tracers; i++) {
		if (tracers[i].name == name)
			return;
	}
	tracers[nr_tracers++].name = name;
}

static bool choose_by_name(const char *name)
{
	bool known = false;

	for (size_t i = 0; i < ARRAY_SIZE(tracer_names); i++) {
		if (!strcmp(name, tracer_names[i]) || (i < NR_IN_ALL && !strcmp(name, "all"))) {
			choose(tracer_names[i]);
			known = true;
		}
	}
	return known;
}

static int latency_main(const struct args *args)
{
	struct run_ops ops = {
		.plugin = "ktrail_latency",
		.pid_filter = &function_pid_filter,
		.setup = latency_setup,
		.open_reader = live_open,
		.conclude = latency_conclude,
		.ringless = true,
		.linger_ms = period_us() / 1000 + TICKS_MS,
	};

	for (size_t i = 0; i < args->nr_operands; i++) {
		if (!choose_by_name(args->operands[i]))
			return fail(
				STATUS_USAGE,
				"'%s' is none of all, irqsoff, preemptoff, preemptirqsoff, softirqsoff, wakeup, wakeup_rt and wakeup_dl",
				args->operands[i]);
	}
	if (!nr_tracers)
		choose_by_name("all");
	ops.feature = tracers[0].name;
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
