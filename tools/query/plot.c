// SPDX-License-Identifier: GPL-2.0-only
/* Plots and histograms, as SVG and HTML that need no script. */
#include <stdlib.h>

#include "flame/flame.h"
#include "plot.h"

#define WIDTH 1120
#define HEIGHT 230
#define LEFT 76
#define RIGHT 24
#define TOP 10
#define BOTTOM 26
#define MAX_TICKS 5
#define MAX_LEVEL 1e18

struct series *plot_series(struct plot *plot, const char *name)
{
	if (plot->nr_series && !strcmp(plot->series[plot->nr_series - 1].name, name))
		return &plot->series[plot->nr_series - 1];
	if (plot->nr_series == MAX_SERIES)
		return NULL;
	plot->series[plot->nr_series] = (struct series){ .name = xasprintf("%s", name) };
	return &plot->series[plot->nr_series++];
}

static double length_ns(const struct plot *plot)
{
	return plot->end_ns > plot->start_ns ? plot->end_ns - plot->start_ns : 1;
}

/* In points, from 0 to just short of their number. */
static double place_of(const struct plot *plot, double ts)
{
	double place = (ts - plot->start_ns) / length_ns(plot) * PLOT_POINTS;

	return place < 0 ? 0 : place < PLOT_POINTS ? place : PLOT_POINTS - 1e-9;
}

void plot_level(const struct plot *plot, struct series *series, int64_t ts, int64_t dur,
		double value)
{
	size_t last = place_of(plot, (double)ts + (dur > 0 ? dur : 0));

	for (size_t point = place_of(plot, ts); point <= last; point++) {
		if (value > series->values[point])
			series->values[point] = value < MAX_LEVEL ? value : MAX_LEVEL;
		series->known[point] = true;
	}
}

void plot_span(const struct plot *plot, struct series *series, int64_t ts, int64_t dur,
	       double value)
{
	double from = place_of(plot, ts), to = place_of(plot, (double)ts + dur);

	for (size_t point = from; point < to; point++) {
		series->values[point] +=
			value * ((to < point + 1 ? to : point + 1) - (from > point ? from : point));
		series->known[point] = true;
	}
}

void add_duration(struct buf *out, double ns)
{
	static const char *const units[] = { "ns", "µs", "ms", "s" };
	size_t unit = 0;

	for (; ns >= 1000 && unit + 1 < ARRAY_SIZE(units); unit++)
		ns /= 1000;
	buf_printf(out, "%.4g %s", ns, units[unit]);
}

/* The least of 1, 2, 5, 10, 20... that covers @range in so many @ticks. */
static double round_step(double range, int ticks)
{
	double step = 1;

	for (int i = 0; step * ticks < range; i++)
		step *= i % 3 == 1 ? 2.5 : 2;
	return step;
}

/* Draw the axis of values. Returns the value at its top. */
static double draw_levels(struct buf *out, const struct plot *plot)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	double most = plot->unit == PLOT_PERCENT ? 100 : 1, scale = 1, step;
	size_t unit = 0;
	int ticks = 1;

	for (size_t i = 0; plot->unit == PLOT_BYTES && i < plot->nr_series; i++) {
		for (size_t point = 0; point < PLOT_POINTS; point++) {
			if (plot->series[i].values[point] > most)
				most = plot->series[i].values[point];
		}
	}
	for (; most / scale >= 4096 && unit + 1 < ARRAY_SIZE(units); unit++)
		scale *= 1024;
	step = round_step(most / scale, MAX_TICKS);
	while (ticks * step * scale < most)
		ticks++;
	for (int i = 0; i <= ticks; i++) {
		int y = HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * i / ticks;

		buf_printf(out, "<line x1=\"%d\" x2=\"%d\" y1=\"%d\" y2=\"%d\"/>", LEFT,
			   WIDTH - RIGHT, y, y);
		buf_printf(out, "<text x=\"%d\" y=\"%d\" text-anchor=\"end\">%g %s</text>\n",
			   LEFT - 8, y + 4, i * step,
			   plot->unit == PLOT_PERCENT ? "%" : units[unit]);
	}
	return ticks * step * scale;
}

static void draw_times(struct buf *out, const struct plot *plot)
{
	double length = length_ns(plot), step = round_step(length, 2 * MAX_TICKS);

	for (int i = 0; i * step <= length; i++) {
		buf_printf(out, "<text x=\"%.0f\" y=\"%d\" text-anchor=\"middle\">",
			   LEFT + (WIDTH - LEFT - RIGHT) * i * step / length, HEIGHT - 6);
		add_duration(out, i * step);
		buf_puts(out, "</text>\n");
	}
}

static void draw_series(struct buf *out, const struct series *series, size_t index, double top)
{
	bool first = true;

	buf_printf(out, "<path class=\"s%zu\" d=\"", index);
	for (size_t point = 0; point < PLOT_POINTS; point++) {
		double value = series->values[point] < top ? series->values[point] : top;

		if (!series->known[point])
			continue;
		/* A line of no length shows a lone point. */
		buf_printf(out, first ? "M%.1f %.1fh0" : "L%.1f %.1f",
			   LEFT + (WIDTH - LEFT - RIGHT) * (point + 0.5) / PLOT_POINTS,
			   HEIGHT - BOTTOM - (HEIGHT - BOTTOM - TOP) * value / top);
		first = false;
	}
	buf_puts(out, "\"/>\n");
}

void plot_draw(struct buf *out, struct plot *plot)
{
	double top;

	buf_printf(out, "<svg class=\"plot\" role=\"img\" viewBox=\"0 0 %d %d\">\n", WIDTH, HEIGHT);
	top = draw_levels(out, plot);
	draw_times(out, plot);
	for (size_t i = plot->nr_series; i--;)
		draw_series(out, &plot->series[i], i, top);
	buf_puts(out, "</svg>\n<div class=\"legend\">");
	for (size_t i = 0; i < plot->nr_series; i++) {
		buf_printf(out, "<span><i class=\"s%zu\"></i>", i);
		escape_markup(out, plot->series[i].name, strlen(plot->series[i].name));
		buf_puts(out, "</span>");
		free(plot->series[i].name);
	}
	buf_puts(out, "</div>\n");
	plot->nr_series = 0;
}

/* The first bucket is below 1 us, and each of the others ends where twice the last does. */
void histogram_add(struct histogram *histogram, int64_t ns)
{
	histogram->counts[ns < 1000 ? 0 : 64 - __builtin_clzll(ns / 1000)]++;
	histogram->total++;
}

void histogram_draw(struct buf *out, const struct histogram *histogram)
{
	size_t first = ARRAY_SIZE(histogram->counts), last = 0;
	uint64_t most = 1;

	for (size_t i = 0; i < ARRAY_SIZE(histogram->counts); i++) {
		if (!histogram->counts[i])
			continue;
		first = i < first ? i : first;
		last = i;
		most = histogram->counts[i] > most ? histogram->counts[i] : most;
	}
	buf_puts(out, "<div class=\"rows\"><table><thead><tr><th class=\"number\">from</th>");
	buf_puts(out, "<th class=\"number\">below</th><th class=\"number\">count</th>");
	buf_puts(out, "<th class=\"bars\"></th></tr></thead><tbody>\n");
	for (size_t i = first; i <= last; i++) {
		buf_puts(out, "<tr><td class=\"number\">");
		add_duration(out, i ? 500.0 * (1ULL << i) : 0);
		buf_puts(out, "</td><td class=\"number\">");
		add_duration(out, 1000.0 * (1ULL << i));
		buf_puts(out, "</td><td class=\"number\">");
		buf_dec(out, histogram->counts[i], 0, 0);
		buf_puts(out, "</td><td>");
		if (histogram->counts[i])
			buf_printf(out, "<div class=\"bar\" style=\"width:%.1f%%\"></div>",
				   100.0 * histogram->counts[i] / most);
		buf_puts(out, "</td></tr>\n");
	}
	buf_puts(out, "</tbody></table></div>\n");
}
