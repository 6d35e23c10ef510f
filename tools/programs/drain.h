/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_DRAIN_H
#define KTRAIL_DRAIN_H

#include "region.h"

/* The reading side of a region. */
struct drain {
	struct region *region;
	uint64_t dropped; /* as the program last told it */
	uint16_t read[REGION_CHUNKS]; /* bytes taken from each */
};

/* A private copy of records that one thread wrote in a row. */
struct batch {
	struct chunk_label label; /* its thread's name has a NUL, and abandoned slices come once */
	size_t len;
	alignas(8) char data[CHUNK_ROOM];
};

typedef void batch_fn(void *context, const struct batch *batch);

/* Make a region. Returns its descriptor, whose size no one can change, or -1 with errno set. */
int drain_open(struct drain *drain);
/* Give the region's memory back. Its writers may go on, to no effect. The caller unmaps it. */
void drain_abandon(struct drain *drain);

/*
 * Hand over what has been written, each thread's in its order, from at most
 * @limit chunks. Returns whether the limit kept any back.
 */
bool drain_read(struct drain *drain, size_t limit, batch_fn *take, void *context);
/* How many more records the program says that it has dropped, since the last call. */
uint64_t drain_new_drops(struct drain *drain);

#endif /* KTRAIL_DRAIN_H */
