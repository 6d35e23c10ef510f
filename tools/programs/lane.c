// SPDX-License-Identifier: MIT
/* Claiming chunks, and waiting for one. */
#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "lane.h"

#define ROOM_PAUSE_NS 200000
/* A collector that frees nothing for five seconds is stopped, or stuck. */
#define ROOM_PAUSES (5 * NSEC_PER_SEC / ROOM_PAUSE_NS)

/* Returns its index, or -1. */
static int claim_chunk(struct region *region)
{
	for (size_t word = 0; word < ARRAY_SIZE(region->claimed); word++) {
		uint64_t claimed = atomic_load(&region->claimed[word]);

		while (~claimed) {
			int bit = __builtin_ctzll(~claimed);

			claimed = atomic_fetch_or(&region->claimed[word], 1ULL << bit);
			if (!(claimed >> bit & 1))
				return (int)word * REGION_WORD_BITS + bit;
		}
	}
	return -1;
}

/* After one wait in vain, no thread waits again until the collector has shown signs of life. */
static int await_chunk(struct region *region)
{
	const struct timespec pause = { .tv_nsec = ROOM_PAUSE_NS };
	uint32_t seen = atomic_load(&region->freed);

	for (uint64_t pauses = 0;; pauses++) {
		uint32_t freed = atomic_load(&region->freed);
		int index = claim_chunk(region);

		if (index >= 0 || region->drops || atomic_load(&region->abandoned) ||
		    atomic_load(&region->stuck_at) == freed + 1)
			return index;
		if (freed != seen) {
			seen = freed;
			pauses = 0;
		} else if (pauses == ROOM_PAUSES) {
			atomic_store(&region->stuck_at, freed + 1);
		}
		/* Unlike nanosleep(), this is no point at which a thread can be cancelled. */
		syscall(SYS_nanosleep, &pause, NULL);
	}
}

void lane_close(struct lane *lane)
{
	if (lane->chunk)
		atomic_store_explicit(&lane->chunk->used, lane->used | CHUNK_CLOSED,
				      memory_order_release);
	lane->chunk = NULL;
	lane->used = 0;
	lane->room = 0;
}

bool lane_renew(struct lane *lane, struct region *region)
{
	struct shared_chunk *chunk;
	int saved = errno, index;

	lane_close(lane);
	index = await_chunk(region);
	errno = saved;
	if (index < 0) {
		atomic_fetch_add_explicit(&region->dropped, 1, memory_order_relaxed);
		return false;
	}

	chunk = &region->chunks[index];
	/* Reading what its last writer left shows a race detector that the thread has finished. */
	atomic_exchange(&chunk->used, 0);
	/* Take its lines from the collector's cache in one go, and not with a miss for each. */
	memset(chunk->data, 0, CHUNK_ROOM);
	chunk->label = (struct chunk_label){ .tid = gettid(),
					     .abandoned = lane->abandoned,
					     .abandoned_at = lane->abandoned_at };
	prctl(PR_GET_NAME, chunk->label.thread);
	/* Pairs with the load in list_chunks(): the collector sees the label. */
	atomic_store(&chunk->ticket, atomic_fetch_add(&region->tickets, 1) + 1);
	*lane = (struct lane){ .chunk = chunk, .room = CHUNK_ROOM };
	return true;
}
