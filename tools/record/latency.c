// SPDX-License-Identifier: GPL-2.0-only
/* ktrail.latency: a slice for each stall. Each tracer runs in an instance of its own. */
#include <stdlib.h>

#include "feed.h"
#include "lanes.h"
#include "lib/diag.h"
#include "lib/latency.h"
#include "lib/run.h"
#include "session.h"

#define RING (1 << 20)

struct tracer {
	struct latency *latency;
	const char *name;
	struct feed *feed;
	struct lanes *cpus;
};

struct latency {
	struct source source;
	const Pf__LatencyConfig *config;
	struct tracer tracers[MAX_SOURCE_INSTANCES];
	size_t nr_tracers;
};

struct task {
	const char *comm;
	int tid;
};

struct stall {
	uint64_t length_us;
	uint64_t error_us;
	uint64_t age_us; /* how long before its record it ended */
	struct task culprit;
	struct task waiter;
	const char *function;
	const char *context;
};

/* End *@text at @separator, move it past that, and return what came before. */
static char *cut(char **text, const char *separator)
{
	char *head = *text, *at = head ? strstr(head, separator) : NULL;

	*text = at ? at + strlen(separator) : NULL;
	if (at)
		*at = '\0';
	return head;
}

/* "COMM-TID" */
static struct task parse_task(char *text)
{
	char *dash = text ? strrchr(text, '-') : NULL;

	if (!dash)
		return (struct task){};
	*dash = '\0';
	return (struct task){ text, (int)strtol(dash + 1, NULL, 10) };
}

static uint64_t take_number(char **text, const char *before, const char *after)
{
	const char *digits = skip_prefix(*text, before);
	uint64_t value = digits ? strtoull(digits, text, 10) : 0;

	*text = (char *)skip_prefix(*text, after) ?: *text;
	return value;
}

/*
 * "latency: 5005 us +-251 (8000 us ago) in FUNCTION, task context, COMM-TID"
 * "latency: 2003 us for COMM-TID, behind COMM-TID"
 */
static bool parse_stall(char *line, struct stall *stall)
{
	char *rest;

	if (!skip_prefix(line, "latency: "))
		return false;
	stall->length_us = take_number(&line, "latency: ", " us");
	stall->error_us = take_number(&line, " +-", "");
	stall->age_us = take_number(&line, " (", " us ago)");
	rest = (char *)skip_prefix(line, " for ");
	if (rest) {
		stall->waiter = parse_task(cut(&rest, ", behind "));
	} else {
		rest = (char *)skip_prefix(line, " in ");
		stall->function = cut(&rest, ", ");
		stall->context = cut(&rest, " context, ");
	}
	stall->culprit = parse_task(rest);
	return true;
}

static void write_stall(struct tracer *tracer, unsigned int cpu, uint64_t time,
			const struct stall *stall, const char *stack)
{
	const struct pf_arg args[] = {
		PF_ARG_NUMBER("cpu", cpu),
		PF_ARG_NUMBER("error_ns", stall->error_us * NSEC_PER_USEC),
		PF_ARG_NUMBER("tid", stall->culprit.tid),
		PF_ARG_TEXT("comm", stall->culprit.comm),
		PF_ARG_TEXT("function", stall->function),
		PF_ARG_TEXT("context", stall->context),
		PF_ARG_TEXT("stack", stack),
		PF_ARG_TEXT("waiter_comm", stall->waiter.comm),
		PF_ARG_NUMBER("waiter_tid", stall->waiter.tid),
	};
	const struct pf_event event = { .category = PF_CATEGORY_LATENCY,
					.name = tracer->name,
					.args = args,
					.nr_args = ARRAY_SIZE(args) - !stall->waiter.tid };
	struct source *source = &tracer->latency->source;
	uint64_t end = time - stall->age_us * NSEC_PER_USEC;
	struct lanes *lanes = &tracer->cpus[cpu];

	lanes->name = lanes->name ?: xasprintf("%s on CPU %u", tracer->name, cpu);
	lanes_add(lanes, source->writer, end - stall->length_us * NSEC_PER_USEC, end, &event);
	session_trigger(source->session, tracer->latency->config->trigger, source->type->name);
}

static void take_page(struct feed_page *page, void *tracer)
{
	struct feed_record record;

	while (feed_next(page, &record)) {
		char *text = feed_text(&record), *line = strsep(&text, "\n");
		struct stall stall = {};

		if (line && parse_stall(line, &stall))
			write_stall(tracer, page->cpu, record.time, &stall, feed_stack(text));
	}
}

static int open_tracer(struct latency *latency, const char *name, uint64_t period_us)
{
	struct tracer *tracer = &latency->tracers[latency->nr_tracers];
	struct source *source = &latency->source;
	int dir, status = source_instance(source, LATENCY_PLUGIN, run_ring_size(RING), &dir);

	if (status)
		return status;
	latency->nr_tracers++;
	*tracer = (struct tracer){ .latency = latency, .name = name };
	status = source_choose_tasks(source, dir, &function_pid_filter);
	status = status ?: latency_start(dir, name, latency->config->threshold_us, period_us);
	status = status ?: feed_open(&tracer->feed, source, dir, 0);
	if (!status)
		tracer->cpus = xzalloc(feed_cpus(tracer->feed), sizeof(*tracer->cpus));
	return status;
}

static int latency_open(struct source *source)
{
	static const Pf__LatencyConfig defaults = PF__LATENCY_CONFIG__INIT;
	const Pf__LatencyConfig *config = source->config->latency_config ?: &defaults;
	uint64_t period_us = config->period_us ?: latency_period_us(config->threshold_us);
	struct latency *latency = (struct latency *)source;
	const char *chosen[NR_LATENCY_TRACERS];
	size_t count = 0;
	int status = latency_choose(config->tracers, config->n_tracers, chosen, &count);

	latency->config = config;
	source->linger_ms = latency_linger_ms(period_us);
	for (size_t i = 0; !status && i < count; i++)
		status = open_tracer(latency, chosen[i], period_us);
	return status;
}

static int latency_read(struct source *source, bool last)
{
	struct latency *latency = (struct latency *)source;
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < latency->nr_tracers; i++) {
		status = feed_read(latency->tracers[i].feed, take_page, &latency->tracers[i]);
		feed_mark_losses(latency->tracers[i].feed);
	}
	return status;
}

static void latency_close(struct source *source)
{
	struct latency *latency = (struct latency *)source;

	for (size_t i = 0; i < latency->nr_tracers; i++) {
		struct tracer *tracer = &latency->tracers[i];

		for (unsigned int cpu = 0; tracer->cpus && cpu < feed_cpus(tracer->feed); cpu++)
			lanes_free(&tracer->cpus[cpu]);
		free(tracer->cpus);
		feed_close(tracer->feed);
	}
}

const struct source_type latency_source = {
	.name = "ktrail.latency",
	.size = sizeof(struct latency),
	.open = latency_open,
	.read = latency_read,
	.close = latency_close,
};
