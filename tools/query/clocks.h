/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_CLOCKS_H
#define KTRAIL_QUERY_CLOCKS_H

#include "perfetto/trace.pb-c.h"
#include "store.h"

/* What the snapshots so far say about the clocks of a trace. */
struct clocks {
	struct dict known; /* of struct clock */
	uint32_t primary;
	bool used; /* the primary clock may no longer change */
};

struct clock;

void clocks_init(struct clocks *clocks);
void clocks_free(struct clocks *clocks);
void clocks_add_snapshot(struct clocks *clocks, uint32_t sequence,
			 const Pf__ClockSnapshot *snapshot);

/* NULL if no snapshot links it to the trace's. It is good until the next snapshot. */
struct clock *clock_find(const struct clocks *clocks, uint32_t sequence, uint32_t id);
/* A reading as a time of the trace. It is negative if there is none, or no @clock. */
int64_t clock_convert(struct clock *clock, uint64_t reading);

#endif /* KTRAIL_QUERY_CLOCKS_H */
