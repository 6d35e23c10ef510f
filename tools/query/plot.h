/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_PLOT_H
#define KTRAIL_QUERY_PLOT_H

#include "lib/buf.h"

/* The pictures of the report. */

#define PLOT_POINTS 400
#define MAX_SERIES 8

/* Lines over the time of the trace. Start from { .start_ns, .end_ns, .unit }. */
struct plot {
	int64_t start_ns, end_ns;
	enum {
		PLOT_PERCENT,
		PLOT_BYTES
	} unit;
	size_t nr_series;
	struct series {
		char *name;
		double values[PLOT_POINTS];
		bool known[PLOT_POINTS];
	} series[MAX_SERIES];
};

/* The last series if it has this name, or else a new one. NULL if there is no room. */
struct series *plot_series(struct plot *plot, const char *name);
/* A level that holds for a while. Each point shows the highest that it covers. */
void plot_level(const struct plot *plot, struct series *series, int64_t ts, int64_t dur,
		double value);
/* A level that is added to others for a while. Each point shows the mean. */
void plot_span(const struct plot *plot, struct series *series, int64_t ts, int64_t dur,
	       double value);
/* Frees the series too. */
void plot_draw(struct buf *out, struct plot *plot);

/* Durations, by powers of two. */
struct histogram {
	uint64_t counts[64];
	uint64_t total;
};

void histogram_add(struct histogram *histogram, int64_t ns);
void histogram_draw(struct buf *out, const struct histogram *histogram);

/* Such as "1.5 ms". */
void add_duration(struct buf *out, double ns);

#endif /* KTRAIL_QUERY_PLOT_H */
