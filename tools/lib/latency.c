// SPDX-License-Identifier: GPL-2.0-only
/* Choosing and starting latency tracers. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "control.h"
#include "diag.h"
#include "file.h"
#include "latency.h"

/* Sampling is sure to find a section of this many periods. */
#define PERIODS_TO_FIND 4
#define MIN_PERIOD_US 100
#define DEFAULT_PERIOD_US 500

/* A sampled section is reported up to a period and two ticks after it ends. */
#define TICKS_MS 25

/* The first three are "all". */
static const char *const tracer_names[NR_LATENCY_TRACERS] = {
	"irqsoff",     "preemptoff", "wakeup",	  "preemptirqsoff",
	"softirqsoff", "wakeup_rt",  "wakeup_dl",
};

#define NR_IN_ALL 3

static bool choose_by_name(const char *name, const char **chosen, size_t *count)
{
	bool known = false;

	for (size_t i = 0; i < NR_LATENCY_TRACERS; i++) {
		size_t at = 0;

		if (strcmp(name, tracer_names[i]) != 0 &&
		    (i >= NR_IN_ALL || strcmp(name, "all") != 0))
			continue;
		while (at < *count && chosen[at] != tracer_names[i])
			at++;
		chosen[at] = tracer_names[i];
		*count = MAX(*count, at + 1);
		known = true;
	}
	return known;
}

int latency_choose(char *const *names, size_t nr_names, const char **chosen, size_t *count)
{
	*count = 0;
	for (size_t i = 0; i < nr_names; i++) {
		if (!choose_by_name(names[i], chosen, count))
			return fail(
				STATUS_USAGE,
				"'%s' is none of all, irqsoff, preemptoff, preemptirqsoff, softirqsoff, wakeup, wakeup_rt and wakeup_dl",
				names[i]);
	}
	if (!nr_names)
		choose_by_name("all", chosen, count);
	return STATUS_OK;
}

uint64_t latency_period_us(uint64_t threshold_us)
{
	uint64_t period = threshold_us / PERIODS_TO_FIND;

	if (!threshold_us || period > DEFAULT_PERIOD_US)
		return DEFAULT_PERIOD_US;
	return MAX(period, MIN_PERIOD_US);
}

unsigned int latency_linger_ms(uint64_t period_us)
{
	return period_us / 1000 + TICKS_MS;
}

/* A run that passes for want of looking must say so. */
static void warn_if_blind(int dir, const char *tracer, uint64_t threshold_us, uint64_t period_us)
{
	uint64_t sure_us = PERIODS_TO_FIND * period_us;
	char *summary = file_read(dir, "latency/summary");

	if (threshold_us && threshold_us < sure_us && summary &&
	    find_line(summary, "method: sampled"))
		note("%s is sampled, and may miss a section of under %" PRIu64 " us", tracer,
		     sure_us);
	free(summary);
}

int latency_start(int dir, const char *tracer, uint64_t threshold_us, uint64_t period_us)
{
	int status = control_set(dir, "latency/period_us", "%" PRIu64, period_us);

	status = status ?: control_set(dir, "tracing_thresh", "%" PRIu64, threshold_us);
	status = status ?: control_set(dir, "current_tracer", "%s", tracer);
	if (!status)
		warn_if_blind(dir, tracer, threshold_us, period_us);
	return status;
}
