// SPDX-License-Identifier: GPL-2.0-only
/*
 * Emptying the uprobes' buffers from a thread of its own.
 *
 * perf gives each sample room for the largest stack, so a buffer holds only a few
 * hundred: fewer than can come while the unwinder loads one library. Here a sample
 * takes only the room that it fills.
 */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "backlog.h"
#include "lib/diag.h"

/* Past this, records stay in the rings, which count what they then lose. */
#define MAX_BACKLOG (512 << 20)

struct backlog {
	struct perf_ring *rings;
	size_t nr_rings;
	int ready;
	int waiting; /* an eventfd */
	pthread_t thread;
	pthread_mutex_t lock; /* for the rings and the records */
	struct buf records;
};

static void move_sample(struct perf_ring *ring, struct buf *records)
{
	struct sample_record sample;
	uint64_t filled = 0;

	perf_ring_peek(ring, 0, &sample, sizeof(sample));
	if (sample.abi && sample.stack_size)
		perf_ring_peek(ring, sizeof(sample) + sample.stack_size, &filled, sizeof(filled));
	sample.stack_size = filled & -sizeof(filled);
	sample.common.header.size = sizeof(sample) + sample.stack_size;
	buf_add(records, &sample, sizeof(sample));
	perf_ring_peek(ring, sizeof(sample), buf_reserve(records, filled), filled);
	records->len += sample.stack_size;
}

static void empty_ring(struct perf_ring *ring, struct buf *records)
{
	struct report_record record;

	for (size_t left = perf_ring_unread(ring); left; left -= record.header.size) {
		perf_ring_peek(ring, 0, &record, sizeof(record));
		if (record.header.type == PERF_RECORD_SAMPLE && record.header.size > sizeof(record))
			move_sample(ring, records);
		else if (record.header.type == PERF_RECORD_SAMPLE)
			buf_add(records, &record, sizeof(record));
		perf_ring_skip(ring, record.header.size);
	}
}

static void empty_rings(struct backlog *backlog)
{
	for (size_t i = 0; i < backlog->nr_rings; i++)
		empty_ring(&backlog->rings[i], &backlog->records);
}

static void *keep_rings_empty(void *data)
{
	struct backlog *backlog = data;
	struct epoll_event event;

	while (epoll_wait(backlog->ready, &event, 1, -1) >= 0 || errno == EINTR) {
		pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
		pthread_mutex_lock(&backlog->lock);
		if (backlog->records.len < MAX_BACKLOG)
			empty_rings(backlog);
		pthread_mutex_unlock(&backlog->lock);
		eventfd_write(backlog->waiting, 1);
		pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
	}
	return NULL;
}

struct backlog *backlog_open(struct perf_ring *rings, size_t nr_rings, int ready)
{
	struct backlog *backlog = xzalloc(1, sizeof(*backlog));
	pthread_attr_t attributes;
	sigset_t all;
	int err;

	*backlog = (struct backlog){ rings, nr_rings, ready, .lock = PTHREAD_MUTEX_INITIALIZER,
				     .waiting = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) };
	sigfillset(&all);
	pthread_attr_init(&attributes);
	pthread_attr_setsigmask_np(&attributes, &all);
	err = backlog->waiting < 0 ? errno : 0;
	err = err ?: pthread_create(&backlog->thread, &attributes, keep_rings_empty, backlog);
	pthread_attr_destroy(&attributes);
	if (!err)
		return backlog;
	fail_errno(err, "cannot start a thread");
	close(backlog->waiting);
	free(backlog);
	return NULL;
}

int backlog_fd(const struct backlog *backlog)
{
	return backlog->waiting;
}

void backlog_take(struct backlog *backlog, struct buf *records)
{
	struct buf spare = *records;
	eventfd_t wakes;

	eventfd_read(backlog->waiting, &wakes);
	spare.len = 0;
	pthread_mutex_lock(&backlog->lock);
	empty_rings(backlog);
	*records = backlog->records;
	backlog->records = spare;
	pthread_mutex_unlock(&backlog->lock);
}

void backlog_close(struct backlog *backlog)
{
	if (!backlog)
		return;
	pthread_cancel(backlog->thread);
	pthread_join(backlog->thread, NULL);
	close(backlog->waiting);
	buf_free(&backlog->records);
	free(backlog);
}
