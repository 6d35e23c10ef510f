/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_LANE_H
#define KTRAIL_LANE_H

#include "region.h"

/*
 * The writing side of a region. A lane belongs to one thread, and no signal
 * handler may use it while it is in use. All zeroes is a lane with no chunk.
 * These functions are safe in signal handlers, and leave errno alone.
 */
struct lane {
	struct shared_chunk *chunk;
	uint32_t used;
	uint32_t room;
	/* For the label of the next chunk. */
	uint32_t abandoned;
	uint64_t abandoned_at;
};

/* Move to a new chunk. If there is none to be had, this counts a dropped record. */
bool lane_renew(struct lane *lane, struct region *region);
void lane_close(struct lane *lane);

/* Where to write a record of at most @size bytes, which is at most CHUNK_ROOM. NULL: drop it. */
static inline void *lane_reserve(struct lane *lane, struct region *region, uint32_t size)
{
	if (__builtin_expect(lane->room - lane->used < size, 0) && !lane_renew(lane, region))
		return NULL;
	return lane->chunk->data + lane->used;
}

/* @size is a multiple of eight. */
static inline void lane_commit(struct lane *lane, uint32_t size)
{
	lane->used += size;
	/* Pairs with the acquire in read_chunk(): the collector sees the whole record. */
	atomic_store_explicit(&lane->chunk->used, lane->used, memory_order_release);
}

#endif /* KTRAIL_LANE_H */
