/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HEAP_SUMMARY_H
#define KTRAIL_HEAP_SUMMARY_H

#include "flame/stacks.h"
#include "ledger.h"

/* The measures of a summary, in pprof's order. */
enum {
	HEAP_TOTAL_OBJECTS,
	HEAP_TOTAL_BYTES,
	HEAP_LIVE_OBJECTS,
	HEAP_LIVE_BYTES,
};

/* The ledger by function names. A stack starts with its program's name. */
struct stacks *heap_summarize(const struct ledger *ledger);

/* The totals, and the @rows stacks with most of @measure. */
void heap_print_text(struct buf *out, const struct ledger *ledger, const struct stacks *stacks,
		     size_t measure, size_t rows);
void heap_print_json(struct buf *out, const struct ledger *ledger, const struct stacks *stacks,
		     size_t measure, size_t rows);

#endif /* KTRAIL_HEAP_SUMMARY_H */
