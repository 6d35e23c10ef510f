/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_METRICS_H
#define KTRAIL_QUERY_METRICS_H

#include "print.h"

#define METRIC_NAMES "cpu, memory, sched_latency or slab"

/* The ready-made reports, each of which is some of the views of views.sql. */

/* Returns NULL, or else what is wrong with one of the names. */
const char *metrics_check(const struct strlist *names);
/* Print at most @top rows of each ranking. In JSON they are one object, with a member a view. */
int metrics_print(const struct strlist *names, struct results *results, struct database *db,
		  unsigned int top);

#endif /* KTRAIL_QUERY_METRICS_H */
