// SPDX-License-Identifier: GPL-2.0-only
/* The ready-made reports. */
#include <stdlib.h>

#include "lib/diag.h"
#include "lib/output.h"
#include "metrics.h"

#define MAX_VIEWS 3

static const struct metric {
	const char *name;
	const char *needs;
	const char *summary; /* a view that is never cut short */
	const char *rankings[MAX_VIEWS];
} metrics[] = {
	{ "cpu", "sched_switch events", "cpu_by_cpu", { "cpu_by_process", "cpu_by_thread" } },
	{ "memory", "counters of memory", "memory_of_system", { "memory_by_process" } },
	{ "sched_latency",
	  "sched_switch and sched_waking events",
	  "sched_latency_overall",
	  { "sched_latency_by_thread" } },
	{ "slab", "figures of the slab allocator", NULL, { "slab_by_cache", "slab_by_caller" } },
};

static const struct metric *metric_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++) {
		if (!strcmp(name, metrics[i].name))
			return &metrics[i];
	}
	return NULL;
}

static int print_view(struct results *results, struct database *db, const char *view, long rows)
{
	char *sql = xasprintf("SELECT * FROM %s LIMIT %ld", view, rows);
	int status;

	results->title = view;
	results->without_file = db->trace->nr_files == 1;
	status = results_print(results, db, sql);
	results->title = NULL;
	results->without_file = false;
	free(sql);
	return status;
}

static int metric_print(const struct metric *metric, struct results *results, struct database *db,
			unsigned int top)
{
	int status;

	results->had_rows = false;
	status = metric->summary ? print_view(results, db, metric->summary, -1) : STATUS_OK;
	for (size_t i = 0; metric->rankings[i] && !status; i++)
		status = print_view(results, db, metric->rankings[i], top);
	if (!status && !results->had_rows)
		note("%s: the trace has no %s", metric->name, metric->needs);
	return status;
}

const char *metrics_check(const struct strlist *names)
{
	for (size_t i = 0; i < names->count; i++) {
		if (!metric_find(names->items[i]))
			return "expected " METRIC_NAMES;
	}
	return NULL;
}

int metrics_print(const struct strlist *names, struct results *results, struct database *db,
		  unsigned int top)
{
	const char *problem = metrics_check(names);
	int status = STATUS_OK;

	if (problem)
		return fail(STATUS_FAILED, "no such metric: %s", problem);
	results->json.buf = output_buf();
	if (results->format == FORMAT_JSON)
		json_begin(&results->json, NULL, '{');
	for (size_t i = 0; i < names->count && !status; i++)
		status = metric_print(metric_find(names->items[i]), results, db, top);
	if (results->format == FORMAT_JSON)
		json_end(&results->json, '}');
	output_flush();
	return status;
}
