/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_LANES_H
#define KTRAIL_RECORD_LANES_H

#include "perfetto/writer.h"

/* Tracks of one name, for slices that overlap without nesting. Start from { .name = NAME }. */
struct lanes {
	char *name; /* it owns this */
	struct lane *lanes;
	size_t count;
};

/* Write a slice on the first track that is free by @begin. */
void lanes_add(struct lanes *lanes, struct pf_writer *writer, uint64_t begin, uint64_t end,
	       const struct pf_event *event);
void lanes_free(struct lanes *lanes);

#endif /* KTRAIL_RECORD_LANES_H */
