/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PERF_RING_H
#define KTRAIL_PERF_RING_H

#include <linux/perf_event.h>
#include <sys/types.h>

#include "buf.h"

/* A perf event and its buffer. All zeroes is a closed one, on which each function does nothing. */
struct perf_ring {
	int fd;
	struct perf_event_mmap_page *page;
	size_t size;
};

struct perf_counts {
	uint64_t count;
	uint64_t time_enabled;
	uint64_t lost;
};

/* Returns a descriptor, or -1 with errno set. */
int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu);

/* @size is a power of two. It wakes the epoll descriptor @ready. Returns 0 or a positive errno. */
int perf_ring_open(struct perf_ring *ring, struct perf_event_attr *attr, pid_t pid, int cpu,
		   size_t size, int ready);
void perf_ring_close(struct perf_ring *ring);
/* Call it before reading, so that @ready waits for the next wake-up. */
void perf_rings_acknowledge(int ready);

size_t perf_ring_unread(const struct perf_ring *ring);
/* For a ring that has unread records: copy bytes from @offset into them, or have done with some. */
void perf_ring_peek(const struct perf_ring *ring, size_t offset, void *to, size_t len);
void perf_ring_skip(struct perf_ring *ring, size_t len);
/* Move the records to the end of @records. Returns their size. */
size_t perf_ring_take(struct perf_ring *ring, struct buf *records);
/* Zeroes if they cannot be read. */
struct perf_counts perf_ring_counts(const struct perf_ring *ring);

#endif /* KTRAIL_PERF_RING_H */
