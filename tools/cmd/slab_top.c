// SPDX-License-Identifier: GPL-2.0-only
/* ktrail slab top: who allocates, who holds memory, and whose share grows. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/json.h"
#include "lib/output.h"
#include "lib/run.h"
#include "lib/slab.h"

/* Rates are over this many intervals, so that a steady leak stands out from churn. */
#define WINDOW 10
#define DEFAULT_ROWS 20
#define BAR_WIDTH 40

enum view {
	BY_CALLER,
	BY_CACHE,
	BY_MODULE
};
enum order {
	BY_GROWTH,
	BY_RATE,
	BY_LIVE,
	BY_WASTE
};

static const char *const views[] = { "caller", "cache", "module", NULL };
static const char *const orders[] = { "growth", "rate", "live", "waste", NULL };

static unsigned int view, order, max_rows = DEFAULT_ROWS;
static uint64_t interval_ns = NSEC_PER_SEC;
static bool with_lifetimes;

static bool choose(const char *const *words, const char *arg, unsigned int *choice)
{
	for (*choice = 0; words[*choice]; ++*choice) {
		if (!strcmp(words[*choice], arg))
			return true;
	}
	return false;
}

static const char *opt_view(const char *arg, void *dest)
{
	return choose(views, arg, dest) ? NULL : "expected caller, cache or module";
}

static const char *opt_order(const char *arg, void *dest)
{
	return choose(orders, arg, dest) ? NULL : "expected growth, rate, live or waste";
}

static const struct opt top_options[] = {
	{ 0, "by", "VIEW", opt_view, &view, "a row for each caller, cache or module" },
	{ 's', "sort", "ORDER", opt_order, &order,
	  "put first the most growth, rate, live or waste" },
	{ 'n', "rows", "N", opt_count, &max_rows, "show N rows (20)" },
	{ 'i', "interval", "TIME", opt_seconds, &interval_ns, "refresh this often (1s)" },
	{ 0, "lifetimes", NULL, opt_flag, &with_lifetimes,
	  "add a histogram of objects' lifetimes" },
	{},
};

/* slab/usage at one time, with a row for each name of the view, in the order of names. */
struct sample {
	struct slab_report usage;
	uint64_t time;
};

struct top {
	struct reader reader;
	int dir;
	struct sample samples[WINDOW + 1]; /* newest first */
	size_t nr_samples;
};

/* A row, and how it changes in a second. */
struct line {
	const struct slab_row *row;
	int64_t rate;
	int64_t growth_objects;
	int64_t growth_bytes;
};

static int by_name(const void *left, const void *right)
{
	const struct slab_row *a = left, *b = right;

	return strcmp(a->cache, b->cache)	?:
		       strcmp(a->site, b->site) ?:
						  strcmp(a->module, b->module);
}

static void group(struct slab_report *usage)
{
	struct slab_row *rows = usage->rows, *sum = rows;

	if (!usage->count)
		return;
	for (struct slab_row *row = rows; row < rows + usage->count; row++) {
		row->cache = view == BY_MODULE ? "" : row->cache;
		row->site = view == BY_CALLER ? row->site : "";
		row->module = view == BY_CACHE ? "" : row->module;
		strlist_free(&row->stack);
	}
	qsort(rows, usage->count, sizeof(*rows), by_name);
	for (struct slab_row *row = rows + 1; row < rows + usage->count; row++) {
		if (by_name(sum, row)) {
			*++sum = *row;
			continue;
		}
		sum->objects += row->objects;
		sum->bytes += row->bytes;
		sum->allocations += row->allocations;
		sum->allocated += row->allocated;
		sum->wasted += row->wasted;
	}
	usage->count = sum + 1 - rows;
}

static int take_sample(struct top *top)
{
	int status;

	slab_report_free(&top->samples[WINDOW].usage);
	memmove(top->samples + 1, top->samples, WINDOW * sizeof(*top->samples));
	top->nr_samples += top->nr_samples <= WINDOW;
	top->samples[0].time = slab_now();
	status = slab_read(top->dir, SLAB_USAGE, &top->samples[0].usage);
	if (!status)
		group(&top->samples[0].usage);
	return status;
}

static int64_t per_second(uint64_t now, uint64_t then, uint64_t ns)
{
	double rate = (double)(int64_t)(now - then) * NSEC_PER_SEC / (double)(ns ?: 1);

	return (int64_t)(rate + (rate < 0 ? -0.5 : 0.5));
}

static int64_t rank(const struct line *line)
{
	switch (order) {
	case BY_GROWTH:
		return line->growth_bytes;
	case BY_RATE:
		return line->rate;
	case BY_LIVE:
		return (int64_t)line->row->bytes;
	default:
		return (int64_t)line->row->wasted;
	}
}

static int by_rank(const void *left, const void *right)
{
	const struct line *a = left, *b = right;

	if (rank(a) != rank(b))
		return rank(a) < rank(b) ? 1 : -1;
	if (a->rate != b->rate)
		return a->rate < b->rate ? 1 : -1;
	return by_name(a->row, b->row);
}

static struct line *make_lines(const struct sample *now, const struct sample *then)
{
	static const struct slab_row nothing;
	struct line *lines = xzalloc(now->usage.count + 1, sizeof(*lines));
	uint64_t ns = now->time - then->time;

	for (size_t i = 0; i < now->usage.count; i++) {
		const struct slab_row *row = &now->usage.rows[i], *old = NULL;

		if (then->usage.count)
			old = bsearch(row, then->usage.rows, then->usage.count, sizeof(*row),
				      by_name);
		old = old ?: &nothing;
		lines[i] = (struct line){
			.row = row,
			.rate = per_second(row->allocations, old->allocations, ns),
			.growth_objects = per_second(row->objects, old->objects, ns),
			.growth_bytes = per_second(row->bytes, old->bytes, ns),
		};
	}
	qsort(lines, now->usage.count, sizeof(*lines), by_rank);
	return lines;
}

static void json_line(struct json *json, const struct line *line)
{
	const struct slab_row *row = line->row;

	json_begin(json, NULL, '{');
	if (view != BY_MODULE)
		json_string(json, "cache", row->cache);
	if (view == BY_CALLER)
		json_string(json, "call_site", row->site);
	if (view != BY_CACHE)
		json_string(json, "module", *row->module ? row->module : NULL);
	json_signed(json, "allocations_per_s", line->rate);
	json_unsigned(json, "objects", row->objects);
	json_unsigned(json, "bytes", row->bytes);
	json_signed(json, "growth_objects_per_s", line->growth_objects);
	json_signed(json, "growth_bytes_per_s", line->growth_bytes);
	json_unsigned(json, "allocations", row->allocations);
	json_unsigned(json, "allocated_bytes", row->allocated);
	json_unsigned(json, "wasted_bytes", row->wasted);
	json_end(json, '}');
}

static void print_json(const struct slab_report *usage, const struct line *lines,
		       const struct slab_report *lifetimes)
{
	struct json json = { .buf = output_buf() };

	json_begin(&json, NULL, '{');
	json_strings(&json, "caveats", &usage->caveats);
	json_begin(&json, "rows", '[');
	for (size_t i = 0; i < usage->count && i < max_rows; i++)
		json_line(&json, &lines[i]);
	json_end(&json, ']');
	if (with_lifetimes) {
		json_begin(&json, "lifetimes", '[');
		for (size_t i = 0; i < lifetimes->count; i++) {
			json_begin(&json, NULL, '{');
			json_unsigned(&json, "from_ns", lifetimes->rows[i].from_ns);
			json_unsigned(&json, "to_ns", lifetimes->rows[i].to_ns);
			json_unsigned(&json, "objects", lifetimes->rows[i].objects);
			json_end(&json, '}');
		}
		json_end(&json, ']');
	}
	json_end(&json, '}');
}

static void describe_line(struct buf *text, const struct line *line)
{
	const struct slab_row *row = line->row;

	buf_printf(text,
		   "%9" PRId64 " %9" PRIu64 " %11" PRIu64 " %+8" PRId64 " %+10" PRId64 " %11" PRIu64
		   " ",
		   line->rate, row->objects, row->bytes, line->growth_objects, line->growth_bytes,
		   row->wasted);
	if (view == BY_CALLER)
		buf_printf(text, " %-18s %s", row->cache, row->site);
	else
		buf_printf(text, " %s",
			   view == BY_CACHE ? row->cache :
			   *row->module	    ? row->module :
					      "vmlinux");
	if (view == BY_CALLER && *row->module)
		buf_printf(text, " [%s]", row->module);
	buf_putc(text, '\n');
}

static void describe_lifetimes(struct buf *text, const struct slab_report *lifetimes)
{
	static const char *const units[] = { "us", "ms", "s" };
	uint64_t most = 1;

	for (size_t i = 0; i < lifetimes->count; i++)
		most = lifetimes->rows[i].objects > most ? lifetimes->rows[i].objects : most;

	buf_printf(text, "\n%12s %12s\n", "FREED WITHIN", "OBJECTS");
	for (size_t i = 0; i < lifetimes->count; i++) {
		const struct slab_row *row = &lifetimes->rows[i];
		double age = (double)row->to_ns / NSEC_PER_USEC;
		size_t unit = 0;

		for (; age >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
			age /= 1000;
		buf_printf(text, "%9.1f %-2s %12" PRIu64 " ", age, units[unit], row->objects);
		buf_pad(text, '#', (long)((row->objects * BAR_WIDTH + most - 1) / most));
		buf_putc(text, '\n');
	}
}

static void print_text(const struct slab_report *usage, const struct line *lines,
		       const struct slab_report *lifetimes)
{
	static const char *const headings[] = { "CACHE              CALLER", "CACHE", "MODULE" };
	struct buf text = {};

	buf_printf(&text, "%9s %9s %11s %8s %10s %11s  %s\n", "ALLOCS/s", "LIVE", "LIVE BYTES",
		   "GROWTH/s", "BYTES/s", "WASTED", headings[view]);
	for (size_t i = 0; i < usage->count && i < max_rows; i++)
		describe_line(&text, &lines[i]);
	if (with_lifetimes)
		describe_lifetimes(&text, lifetimes);
	for (size_t i = 0; i < usage->caveats.count; i++)
		buf_printf(&text, "note: %s\n", usage->caveats.items[i]);

	if (output_is_terminal())
		buf_puts(output_buf(), "\033[H\033[J");
	else
		buf_putc(&text, '\n');
	escape_lines(output_buf(), text.data, text.len);
	buf_free(&text);
}

static int show_frame(struct top *top)
{
	struct slab_report lifetimes = {};
	int status = take_sample(top);

	if (!status && with_lifetimes)
		status = slab_read(top->dir, SLAB_LIFETIMES, &lifetimes);
	if (!status) {
		struct line *lines = make_lines(top->samples, &top->samples[top->nr_samples - 1]);

		(output_is_json() ? print_json : print_text)(&top->samples[0].usage, lines,
							     &lifetimes);
		free(lines);
	}
	slab_report_free(&lifetimes);
	return status;
}

static enum progress top_read(struct reader *reader, bool last)
{
	struct top *top = (struct top *)reader;

	if (!last && slab_now() - top->samples[0].time < interval_ns)
		return READ_IDLE;
	return show_frame(top) ? READ_FAILED : READ_IDLE;
}

static void top_close(struct reader *reader)
{
	struct top *top = (struct top *)reader;

	for (size_t i = 0; i < top->nr_samples; i++)
		slab_report_free(&top->samples[i].usage);
	free(top);
}

static struct reader *top_open(int root, int dir)
{
	struct top *top = xzalloc(1, sizeof(*top));

	top->reader = (struct reader){ .read = top_read, .close = top_close };
	top->dir = dir;
	top->samples[0].time = slab_now();
	top->nr_samples = 1;
	return &top->reader;
}

static const struct run_ops top_ops = {
	.plugin = SLAB_PLUGIN,
	.feature = "slab_live",
	.pid_filter = &event_pid_filter,
	.ringless = true,
	.setup = slab_setup_live,
	.open_reader = top_open,
};

static int top_main(const struct args *args)
{
	return run_trace(&top_ops, args);
}

const struct command slab_top_command = {
	.name = "slab top",
	.synopsis = "[--by VIEW] [--sort ORDER] [OPTION...] [-- CMD...]",
	.summary = "Show rate, live bytes and growth, as they change",
	.options = { top_options, slab_options, run_options, output_options, json_options },
	.runs = COMMAND_OPTIONAL,
	.main = top_main,
};
