/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_LATENCY_REPORT_H
#define KTRAIL_LATENCY_REPORT_H

#include "json.h"

/* The text of an instance's files in latency/. */
struct latency_results {
	char *summary;
	char *histogram;
	char *culprits;
	uint64_t max_us;
};

/* Without @whole, only the summary and the maximum. Free the results even after a failure. */
int latency_results_read(struct latency_results *results, int dir, bool whole);
void latency_results_free(struct latency_results *results);

/* "950 us", "12.3 ms" */
void latency_put_time(struct buf *out, uint64_t us);

void latency_print(struct buf *out, const char *tracer, const struct latency_results *results);
void latency_to_json(struct json *json, const char *tracer, const struct latency_results *results);

#endif /* KTRAIL_LATENCY_REPORT_H */
