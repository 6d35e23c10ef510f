// SPDX-License-Identifier: GPL-2.0-only
/* A latency tracer's results, as text and as JSON. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "diag.h"
#include "escape.h"
#include "file.h"
#include "latency_report.h"

#define BAR_WIDTH 40
#define FRAME_PREFIX " => "

/* The counts of latency/summary. Those with a meaning are printed when they are not zero. */
static const struct {
	const char *name;
	const char *meaning;
} counts[] = {
	{ "threshold_us", NULL },
	{ "cases", NULL },
	{ "over_threshold", NULL },
	{ "not_ranked", "cases of milder culprits were not ranked" },
	{ "not_timed", "wakeups were not timed: too many tasks were waiting" },
	{ "late_outside_kernel", "samples were late in idle or user space, and are not counted" },
	{ "late_from_stealing", "stalls were the hypervisor's, and are not counted" },
};

static int read_into(char **text, int dir, const char *path)
{
	*text = file_read(dir, path);
	return *text ? STATUS_OK : fail_errno(errno, "cannot read %s", path);
}

int latency_results_read(struct latency_results *results, int dir, bool whole)
{
	char *max;
	int status;

	*results = (struct latency_results){};
	status = read_into(&max, dir, "tracing_max_latency");
	if (status)
		return status;
	results->max_us = strtoull(max, NULL, 10);
	free(max);

	status = read_into(&results->summary, dir, "latency/summary");
	if (status || !whole)
		return status;
	return read_into(&results->histogram, dir, "latency/histogram") ?:
		       read_into(&results->culprits, dir, "latency/culprits");
}

void latency_results_free(struct latency_results *results)
{
	free(results->summary);
	free(results->histogram);
	free(results->culprits);
}

/* The value of the line "KEY: VALUE", which ends at a newline; empty if there is none. */
static const char *value_of(const char *text, const char *key)
{
	char *start = xasprintf("%s: ", key);
	const char *value = find_line(text, start);

	free(start);
	return value ?: "";
}

static uint64_t number_of(const char *text, const char *key)
{
	return strtoull(value_of(text, key), NULL, 10);
}

static size_t line_length(const char *text)
{
	return strcspn(text, "\n");
}

static const char *next_line(const char *text)
{
	text += line_length(text);
	return text + !!*text;
}

/* Culprits are paragraphs. Returns a copy of the next, or NULL. */
static char *next_culprit(const char **text)
{
	const char *start = *text, *end = strstr(start, "\n\n");

	if (!end)
		return NULL;
	*text = end + 2;
	return must_have(strndup(start, end + 1 - start));
}

/* A row of the histogram: where its bucket starts, then a count for each CPU. */
static uint64_t row_sum(const char *row, uint64_t *from_us)
{
	uint64_t sum = 0;
	char *end;

	*from_us = strtoull(row, &end, 10);
	while (*end == ' ')
		sum += strtoull(end + 1, &end, 10);
	return sum;
}

void latency_put_time(struct buf *out, uint64_t us)
{
	if (us < 1000)
		buf_printf(out, "%" PRIu64 " us", us);
	else
		buf_printf(out, "%.*f ms", us < 10000 ? 2 : 1, (double)us / 1000);
}

static void print_histogram(struct buf *out, const char *histogram)
{
	uint64_t from, most = 0;
	const char *row;

	for (row = next_line(histogram); *row; row = next_line(row)) {
		uint64_t sum = row_sum(row, &from);

		most = sum > most ? sum : most;
	}
	if (!most)
		return;

	buf_printf(out, "\n%22s %10s\n", "microseconds", "cases");
	for (row = next_line(histogram); *row; row = next_line(row)) {
		uint64_t sum = row_sum(row, &from);

		buf_printf(out, "%10" PRIu64 " - %9" PRIu64 " %10" PRIu64 "%s", from,
			   from ? 2 * from - 1 : 0, sum, sum ? " " : "");
		buf_pad(out, '#', (long)((sum * BAR_WIDTH + most - 1) / most));
		buf_putc(out, '\n');
	}
}

static void print_value(struct buf *out, const char *before, const char *text, const char *key)
{
	const char *value = value_of(text, key);

	if (!*value)
		return;
	buf_puts(out, before);
	escape_text(out, value, line_length(value));
}

static void print_culprit(struct buf *out, unsigned int rank, const char *culprit)
{
	uint64_t cases = number_of(culprit, "cases"), error = number_of(culprit, "error_us");

	buf_printf(out, "\n%3u. ", rank);
	latency_put_time(out, number_of(culprit, "max_us"));
	if (error) {
		buf_puts(out, " +- ");
		latency_put_time(out, error);
	}
	print_value(out, " on CPU ", culprit, "cpu");
	print_value(out, ": ", culprit, "task");
	print_value(out, ", in the place of ", culprit, "waiter");
	print_value(out, ", context ", culprit, "context");
	if (cases > 1) {
		buf_printf(out, "; %" PRIu64 " cases took ", cases);
		latency_put_time(out, number_of(culprit, "total_us"));
	}
	buf_putc(out, '\n');

	for (const char *frame = culprit; (frame = find_line(frame, FRAME_PREFIX));) {
		buf_puts(out, "       ");
		escape_text(out, frame, line_length(frame));
		buf_putc(out, '\n');
	}
}

void latency_print(struct buf *out, const char *tracer, const struct latency_results *results)
{
	uint64_t threshold = number_of(results->summary, "threshold_us");
	const char *rest = results->culprits;
	unsigned int rank = 0;
	char *culprit;

	buf_printf(out, "== %s: %" PRIu64 " measured", tracer,
		   number_of(results->summary, "cases"));
	if (threshold) {
		buf_printf(out, ", %" PRIu64 " of ", number_of(results->summary, "over_threshold"));
		latency_put_time(out, threshold);
		buf_puts(out, " or more");
	}
	if (results->max_us) {
		buf_puts(out, ", the longest ");
		latency_put_time(out, results->max_us);
	}
	print_value(out, "\nmethod: ", results->summary, "method");
	buf_putc(out, '\n');
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		uint64_t count = number_of(results->summary, counts[i].name);

		if (count && counts[i].meaning)
			buf_printf(out, "%" PRIu64 " %s\n", count, counts[i].meaning);
	}

	print_histogram(out, results->histogram);
	while ((culprit = next_culprit(&rest))) {
		print_culprit(out, ++rank, culprit);
		free(culprit);
	}
}

static void value_to_json(struct json *json, const char *text, const char *key)
{
	const char *value = value_of(text, key);

	if (*value)
		json_text(json, key, value, line_length(value));
}

/* The kernel writes NAME-PID. */
static void task_to_json(struct json *json, const char *culprit, const char *key)
{
	const char *task = value_of(culprit, key);
	const char *dash = memrchr(task, '-', line_length(task));

	if (!dash)
		return;
	json_begin(json, key, '{');
	json_text(json, "comm", task, dash - task);
	json_unsigned(json, "pid", strtoull(dash + 1, NULL, 10));
	json_end(json, '}');
}

static void culprit_to_json(struct json *json, const char *culprit)
{
	static const char *const numbers[] = { "max_us", "error_us", "cases", "total_us", "cpu" };

	json_begin(json, NULL, '{');
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		json_unsigned(json, numbers[i], number_of(culprit, numbers[i]));
	task_to_json(json, culprit, "task");
	task_to_json(json, culprit, "waiter");
	value_to_json(json, culprit, "context");
	json_begin(json, "stack", '[');
	for (const char *frame = culprit; (frame = find_line(frame, FRAME_PREFIX));)
		json_text(json, NULL, frame, line_length(frame));
	json_end(json, ']');
	json_end(json, '}');
}

static void histogram_to_json(struct json *json, const char *histogram)
{
	json_begin(json, "cpus", '[');
	for (const char *name = histogram; (name = strstr(name, "cpu"));) {
		name += strlen("cpu");
		json_unsigned(json, NULL, strtoull(name, NULL, 10));
	}
	json_end(json, ']');

	json_begin(json, "histogram", '[');
	for (const char *row = next_line(histogram); *row; row = next_line(row)) {
		char *end;

		json_begin(json, NULL, '{');
		json_unsigned(json, "from_us", strtoull(row, &end, 10));
		json_begin(json, "cases", '[');
		while (*end == ' ')
			json_unsigned(json, NULL, strtoull(end + 1, &end, 10));
		json_end(json, ']');
		json_end(json, '}');
	}
	json_end(json, ']');
}

void latency_to_json(struct json *json, const char *tracer, const struct latency_results *results)
{
	const char *rest = results->culprits;
	char *culprit;

	json_begin(json, NULL, '{');
	json_string(json, "tracer", tracer);
	value_to_json(json, results->summary, "method");
	json_unsigned(json, "max_us", results->max_us);
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++)
		json_unsigned(json, counts[i].name, number_of(results->summary, counts[i].name));
	histogram_to_json(json, results->histogram);

	json_begin(json, "culprits", '[');
	while ((culprit = next_culprit(&rest))) {
		culprit_to_json(json, culprit);
		free(culprit);
	}
	json_end(json, ']');
	json_end(json, '}');
}
