// SPDX-License-Identifier: GPL-2.0-only
/* One page about a trace. Each part is a view and a way to draw it, and is left out if empty. */
#include <stdlib.h>

#include "documents.h"
#include "flame/flame.h"
#include "lib/output.h"
#include "plot.h"
#include "print.h"

#define MAX_FRAMES 1024

static const char report_style[] = {
#embed "report.css" suffix(, 0)
};

static const char report_views[] = {
#embed "report.sql" suffix(, 0)
};

struct report;

struct style {
	void (*add_row)(sqlite3_stmt *row, void *report);
	void (*draw)(struct report *report);
};

/* Rows that differ in their first column make separate pictures, which it names. */
struct part {
	const char *section;
	const char *view; /* of report.sql */
	const struct style *style;
	const struct measure *measure; /* of a flame graph */
};

struct report {
	const struct trace *trace;
	const struct part *part;
	struct buf body, contents;
	const char *section;
	char *title; /* of the picture in hand, if any */
	bool has_flames;

	struct plot plot;
	struct histogram histogram;
	struct stacks *stacks;
	struct buf table;
};

static const char *text_at(sqlite3_stmt *row, int column)
{
	return (const char *)sqlite3_column_text(row, column) ?: "";
}

static void add_text(struct buf *out, const char *text)
{
	escape_markup(out, text, strlen(text));
}

static void add_heading(struct report *report)
{
	buf_puts(&report->body, "<h3>");
	add_text(&report->body, report->title);
	buf_puts(&report->body, "</h3>\n");
}

/* Tables: any columns */

static const char *class_of(sqlite3_stmt *row, int column)
{
	int type = sqlite3_column_type(row, column);

	return type == SQLITE_INTEGER || type == SQLITE_FLOAT ? " class=\"number\"" : "";
}

static void table_add_row(sqlite3_stmt *row, void *data)
{
	struct buf *out = &((struct report *)data)->table;
	int count = columns_without_file(row);

	if (!out->len) {
		buf_puts(out, "<thead><tr>");
		for (int i = 1; i < count; i++)
			buf_printf(out, "<th%s>%s</th>", class_of(row, i),
				   sqlite3_column_name(row, i));
		buf_puts(out, "</tr></thead><tbody>\n");
	}
	buf_puts(out, "<tr>");
	for (int i = 1; i < count; i++) {
		buf_printf(out, "<td%s>", class_of(row, i));
		if (sqlite3_column_type(row, i) == SQLITE_FLOAT)
			buf_printf(out, "%.*f", strstr(sqlite3_column_name(row, i), "_ms") ? 3 : 1,
				   sqlite3_column_double(row, i));
		else
			add_text(out, text_at(row, i));
		buf_puts(out, "</td>");
	}
	buf_puts(out, "</tr>\n");
}

static void table_draw(struct report *report)
{
	add_heading(report);
	buf_printf(&report->body, "<div class=\"rows\"><table>%s</tbody></table></div>\n",
		   buf_str(&report->table));
	report->table.len = 0;
}

/* Plots: a series, a time, a value and a duration */

static void plot_add_row(sqlite3_stmt *row, struct plot *plot, typeof(plot_level) *add)
{
	struct series *series = plot_series(plot, text_at(row, 1));

	if (series)
		add(plot, series, sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 4),
		    sqlite3_column_double(row, 3));
}

static void load_add_row(sqlite3_stmt *row, void *data)
{
	struct report *report = data;

	report->plot.unit = PLOT_PERCENT;
	plot_add_row(row, &report->plot, plot_span);
}

static void level_add_row(sqlite3_stmt *row, void *data)
{
	struct report *report = data;

	report->plot.unit = PLOT_BYTES;
	plot_add_row(row, &report->plot, plot_level);
}

static void plot_finish(struct report *report)
{
	add_heading(report);
	plot_draw(&report->body, &report->plot);
}

/* Histograms: a duration */

static void histogram_add_row(sqlite3_stmt *row, void *data)
{
	histogram_add(&((struct report *)data)->histogram, sqlite3_column_int64(row, 1));
}

static void histogram_finish(struct report *report)
{
	add_heading(report);
	histogram_draw(&report->body, &report->histogram);
	report->histogram = (struct histogram){};
}

/* Flame graphs: a label for the root, a weight, and a stack in one of three forms */

struct walk {
	struct report *report;
	uint32_t names[MAX_FRAMES + 1]; /* filled from the end */
	size_t first;
};

static void walk_start(struct walk *walk, struct report *report)
{
	report->stacks = report->stacks ?: stacks_new(report->part->measure, 1);
	walk->report = report;
	walk->first = ARRAY_SIZE(walk->names);
}

/* Returns whether there is room for another, further out. */
static bool walk_add(struct walk *walk, const char *text, size_t len, enum name_kind kind)
{
	walk->names[--walk->first] = stacks_name(walk->report->stacks, len ? text : "[unknown]",
						 len ?: strlen("[unknown]"), kind);
	return walk->first > 1;
}

static bool walk_add_string(struct walk *walk, uint32_t string, enum name_kind kind)
{
	size_t len = 0;
	const char *text = string == NONE ? "" :
					    dict_key(&walk->report->trace->strings, string, &len);

	return walk_add(walk, text, len, kind);
}

static void walk_end(struct walk *walk, sqlite3_stmt *row)
{
	uint64_t weight = sqlite3_column_int64(row, 2);

	if (*text_at(row, 1))
		walk_add(walk, text_at(row, 1), strlen(text_at(row, 1)), NAME_LABEL);
	stacks_add(walk->report->stacks, walk->names + walk->first,
		   ARRAY_SIZE(walk->names) - walk->first, &weight);
}

static enum name_kind kind_of_mapping(const struct trace *trace, uint32_t mapping)
{
	size_t len;
	const char *name =
		dict_key(&trace->strings, trace->stack_profile_mapping.name[mapping], &len);

	/* The kernel and its modules have a name, but no path. */
	return len > 1 && name[1] != '[' && !memchr(name + 1, '/', len - 1) ? NAME_KERNEL :
									      NAME_PLAIN;
}

static void callsite_add_row(sqlite3_stmt *row, void *data)
{
	const struct trace *trace = ((struct report *)data)->trace;
	const struct callsite_table *sites = &trace->stack_profile_callsite;
	const struct frame_table *frames = &trace->stack_profile_frame;
	uint32_t site = sqlite3_column_type(row, 3) == SQLITE_NULL ? NONE :
								     sqlite3_column_int64(row, 3);
	struct walk walk;

	walk_start(&walk, data);
	while (site != NONE &&
	       walk_add_string(&walk, frames->name[sites->frame_id[site]],
			       kind_of_mapping(trace, frames->mapping[sites->frame_id[site]])))
		site = sites->parent_id[site];
	walk_end(&walk, row);
}

static void slice_add_row(sqlite3_stmt *row, void *data)
{
	const struct slice_table *slices = &((struct report *)data)->trace->slice;
	uint32_t id = sqlite3_column_int(row, 3);
	struct walk walk;

	walk_start(&walk, data);
	while (id != NONE && walk_add_string(&walk, slices->name[id], NAME_PLAIN))
		id = slices->parent_id[id];
	walk_end(&walk, row);
}

/* A frame a line, innermost first */
static void lines_add_row(sqlite3_stmt *row, void *data)
{
	const char *text = text_at(row, 3);
	struct walk walk;

	walk_start(&walk, data);
	while (*text && walk_add(&walk, text, strcspn(text, "+\n"), NAME_KERNEL)) {
		text += strcspn(text, "\n");
		text += strspn(text, "\n");
	}
	walk_end(&walk, row);
}

static void flame_finish(struct report *report)
{
	buf_puts(&report->body, "<p></p>\n");
	flame_embed(&report->body, &(struct flame){ report->stacks, .title = report->title });
	stacks_free(report->stacks);
	report->stacks = NULL;
	report->has_flames = true;
}

static const struct style table = { table_add_row, table_draw };
static const struct style loads = { load_add_row, plot_finish };
static const struct style levels = { level_add_row, plot_finish };
static const struct style histogram = { histogram_add_row, histogram_finish };
static const struct style callsites = { callsite_add_row, flame_finish };
static const struct style slices = { slice_add_row, flame_finish };
static const struct style lines = { lines_add_row, flame_finish };

static const struct measure samples = { "samples", "count" }, bytes = { "live", "bytes" };
static const struct measure nanoseconds = { "time", "nanoseconds" };

static const struct part parts[] = {
	{ "Losses", "losses", &table, NULL },
	{ "CPU", "busy", &loads, NULL },
	{ "CPU", "busy_polled", &loads, NULL },
	{ "CPU", "cpus", &table, NULL },
	{ "CPU", "busiest_processes", &table, NULL },
	{ "CPU", "busiest_threads", &table, NULL },
	{ "Memory", "system_levels", &levels, NULL },
	{ "Memory", "process_levels", &levels, NULL },
	{ "Memory", "largest_processes", &table, NULL },
	{ "Slab", "slab_levels", &levels, NULL },
	{ "Slab", "largest_caches", &table, NULL },
	{ "Slab", "largest_callers", &table, NULL },
	{ "Latency", "waits", &histogram, NULL },
	{ "Latency", "longest_waits", &table, NULL },
	{ "Latency", "stalls", &histogram, NULL },
	{ "Latency", "culprits", &table, NULL },
	{ "Flame graphs", "sample_stacks", &callsites, &samples },
	{ "Flame graphs", "heap_stacks", &callsites, &bytes },
	{ "Flame graphs", "slice_stacks", &slices, &nanoseconds },
	{ "Flame graphs", "stall_stacks", &lines, &nanoseconds },
};

static void finish_picture(struct report *report)
{
	const char *section = report->part->section;

	if (!report->title)
		return;
	if (!report->section || strcmp(section, report->section)) {
		size_t id = report->part - parts;

		buf_printf(&report->body, "<h2 id=\"part%zu\">%s</h2>\n", id, section);
		buf_printf(&report->contents, "<a href=\"#part%zu\">%s</a>", id, section);
		report->section = section;
	}
	report->part->style->draw(report);
	free(report->title);
	report->title = NULL;
}

static void add_row(sqlite3_stmt *row, void *data)
{
	struct report *report = data;
	const char *title = text_at(row, 0);

	if (!report->title || strcmp(title, report->title)) {
		finish_picture(report);
		report->title = xasprintf("%s", title);
	}
	report->part->style->add_row(row, report);
}

static void write_page(struct buf *out, struct report *report)
{
	const struct trace *trace = report->trace;
	size_t len;
	const char *name = dict_key(&trace->strings, trace->trace_file.name[0], &len);

	buf_puts(out, "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n");
	buf_puts(out, "<meta name=\"viewport\" content=\"width=device-width\">\n");
	buf_puts(out,
		 "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; ");
	buf_puts(out, "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n<title>");
	escape_markup(out, name, len);
	buf_printf(out, "</title>\n<style>\n%s</style></head><body>\n<h1>", report_style);
	escape_markup(out, name, len);
	buf_puts(out, "</h1>\n<p class=\"about\">");
	add_duration(out, report->plot.end_ns - report->plot.start_ns);
	buf_printf(out, ", %u processes, %u threads. Made by ktrail " KTRAIL_VERSION ".</p>\n",
		   trace->process.table.count - 1, trace->thread.table.count - 1);
	buf_printf(out, "<nav>%s</nav>\n", buf_str(&report->contents));
	buf_puts(out, report->section ? buf_str(&report->body) :
					"<p>The trace has nothing that this page shows.</p>\n");
	if (report->has_flames)
		flame_embed_assets(out);
	buf_puts(out, "</body></html>\n");
}

int report_write(struct database *db)
{
	struct report *report = xzalloc(1, sizeof(*report));
	int status;

	database_build(db, LAYER_SCHED | LAYER_STATES);
	status = database_each(db, report_views, add_row, report);
	report->trace = db->trace;
	report->plot.start_ns = db->trace->trace_file.start_ts[0];
	report->plot.end_ns = db->trace->trace_file.end_ts[0];
	for (size_t i = 0; i < ARRAY_SIZE(parts) && !status; i++) {
		char *sql = xasprintf("SELECT * FROM %s", parts[i].view);

		report->part = &parts[i];
		status = database_each(db, sql, add_row, report);
		finish_picture(report);
		free(sql);
	}
	if (!status)
		write_page(output_buf(), report);
	buf_free(&report->body);
	buf_free(&report->contents);
	buf_free(&report->table);
	free(report);
	return status;
}
