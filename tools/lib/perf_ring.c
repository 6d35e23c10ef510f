// SPDX-License-Identifier: GPL-2.0-only
/* Opening perf events, and emptying their buffers. */
#include <errno.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "perf_ring.h"
#include "symbols/untrusted.h"

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	attr->size = sizeof(*attr);
	return (int)syscall(SYS_perf_event_open, attr, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

int perf_ring_open(struct perf_ring *ring, struct perf_event_attr *attr, pid_t pid, int cpu,
		   size_t size, int ready)
{
	void *page;
	int fd;

	attr->read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_LOST;
	fd = perf_open(attr, pid, cpu);
	if (fd < 0)
		return errno;
	*ring = (struct perf_ring){ .fd = keep_descriptor(fd), .size = size };
	close(fd);
	page = mmap(NULL, getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);
	if (page == MAP_FAILED) {
		close_if_open(ring->fd);
		return ring->fd < 0 ? EMFILE : ENOMEM;
	}
	ring->page = page;
	/* Edge-triggered, because the event of a task that has exited is always ready. */
	epoll_ctl(ready, EPOLL_CTL_ADD, ring->fd,
		  &(struct epoll_event){ .events = EPOLLIN | EPOLLET });
	return 0;
}

void perf_ring_close(struct perf_ring *ring)
{
	if (!ring->page)
		return;
	munmap(ring->page, getpagesize() + ring->size);
	close(ring->fd);
	ring->page = NULL;
}

void perf_rings_acknowledge(int ready)
{
	struct epoll_event events[64];

	while (epoll_wait(ready, events, ARRAY_SIZE(events), 0) == ARRAY_SIZE(events))
		;
}

size_t perf_ring_unread(const struct perf_ring *ring)
{
	if (!ring->page)
		return 0;
	return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE) - ring->page->data_tail;
}

void perf_ring_peek(const struct perf_ring *ring, size_t offset, void *to, size_t len)
{
	const char *data = (const char *)ring->page + getpagesize();
	size_t at = (ring->page->data_tail + offset) % ring->size;
	size_t first = MIN(len, ring->size - at);

	memcpy(to, data + at, first);
	memcpy((char *)to + first, data, len - first);
}

void perf_ring_skip(struct perf_ring *ring, size_t len)
{
	__atomic_store_n(&ring->page->data_tail, ring->page->data_tail + len, __ATOMIC_RELEASE);
}

size_t perf_ring_take(struct perf_ring *ring, struct buf *records)
{
	size_t len = perf_ring_unread(ring);

	if (!len)
		return 0;
	perf_ring_peek(ring, 0, buf_reserve(records, len), len);
	records->len += len;
	perf_ring_skip(ring, len);
	return len;
}

struct perf_counts perf_ring_counts(const struct perf_ring *ring)
{
	struct perf_counts counts;

	if (!ring->page || read(ring->fd, &counts, sizeof(counts)) != sizeof(counts))
		return (struct perf_counts){};
	return counts;
}
