// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's reports of fork, exec, mmap and exit: a perf event on each CPU that counts nothing. */
#include <errno.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/sysmacros.h>

#include "changes.h"
#include "lib/perf_ring.h"
#include "untrusted.h"

/* About 400 short commands. It is within what any user may lock for each CPU. */
#define RING_SIZE (256 << 10)
#define HOTPLUG_CHECK_NS NSEC_PER_SEC

struct ring {
	struct perf_ring perf; /* closed while the CPU is offline */
	struct perf_counts counts; /* as last read */
};

struct sideband {
	pid_t pid; /* -1 for every task */
	clockid_t clock;
	int epoll;
	struct ring *rings;
	int nr_cpus;
	uint64_t checked_at;
	uint64_t lost;
	bool hotplugged;
	struct buf records;
};

/* Each ends with its time. */
struct record {
	struct perf_event_header header;
	union {
		struct {
			uint32_t pid, parent_pid, tid, parent_tid;
		} task;
		struct {
			uint32_t pid, tid;
			char name[];
		} comm;
		struct {
			uint32_t pid, tid;
			uint64_t start, len, offset;
			uint32_t major, minor;
			uint64_t inode, generation;
			uint32_t protection, flags;
			char name[];
		} map;
	};
};

/* Returns 0 or a positive errno. */
static int open_ring(struct sideband *sideband, int cpu)
{
	struct ring *ring = &sideband->rings[cpu];
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = PERF_SAMPLE_TIME,
		.inherit = sideband->pid > 0,
		.exclude_kernel = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = sideband->clock,
		/* At once, while the process and its container are still there. */
		.watermark = 1,
		.wakeup_watermark = 1,
	};

	ring->counts = (struct perf_counts){};
	return perf_ring_open(&ring->perf, &attr, sideband->pid, cpu, RING_SIZE, sideband->epoll);
}

static int open_rings(struct sideband *sideband, pid_t pid)
{
	sideband->pid = pid;
	for (int cpu = 0; cpu < sideband->nr_cpus; cpu++) {
		int err = open_ring(sideband, cpu);

		if (err && err != ENODEV)
			return err;
	}
	return 0;
}

struct sideband *sideband_open(pid_t pid, clockid_t clock)
{
	struct sideband *sideband = xzalloc(1, sizeof(*sideband));
	int err;

	sideband->clock = clock;
	sideband->checked_at = clock_ns(clock);
	sideband->epoll = epoll_create1(EPOLL_CLOEXEC);
	sideband->nr_cpus = sysconf(_SC_NPROCESSORS_CONF);
	sideband->rings = xzalloc(sideband->nr_cpus, sizeof(*sideband->rings));
	err = open_rings(sideband, -1);
	if (err == EACCES && pid)
		err = open_rings(sideband, pid);
	if (!err)
		return sideband;
	sideband_close(sideband);
	errno = err;
	return NULL;
}

void sideband_close(struct sideband *sideband)
{
	for (int cpu = 0; cpu < sideband->nr_cpus; cpu++)
		perf_ring_close(&sideband->rings[cpu].perf);
	close_if_open(sideband->epoll);
	buf_free(&sideband->records);
	free(sideband->rings);
	free(sideband);
}

int sideband_fd(const struct sideband *sideband)
{
	return sideband->epoll;
}

uint64_t sideband_lost(const struct sideband *sideband)
{
	return sideband->lost;
}

bool sideband_has_gaps(const struct sideband *sideband)
{
	return sideband->lost || sideband->hotplugged;
}

bool sideband_has_news(const struct sideband *sideband)
{
	for (int cpu = 0; cpu < sideband->nr_cpus; cpu++) {
		if (perf_ring_unread(&sideband->rings[cpu].perf))
			return true;
	}
	return sideband->records.len;
}

/* Count losses. False if the event's clock has stopped, as it does for good when its CPU goes. */
static bool check_ring(struct sideband *sideband, struct ring *ring)
{
	struct perf_counts now = perf_ring_counts(&ring->perf);

	if (now.time_enabled <= ring->counts.time_enabled)
		return false;
	sideband->lost += now.lost - ring->counts.lost;
	ring->counts = now;
	return true;
}

static void drain_ring(struct sideband *sideband, struct ring *ring)
{
	/* The kernel's own notice of a loss waits for the next record, which may never come. */
	if (perf_ring_take(&ring->perf, &sideband->records) > RING_SIZE / 2)
		check_ring(sideband, ring);
}

static void follow_hotplug(struct sideband *sideband)
{
	for (int cpu = 0; cpu < sideband->nr_cpus; cpu++) {
		struct ring *ring = &sideband->rings[cpu];

		if (ring->perf.page && !check_ring(sideband, ring)) {
			drain_ring(sideband, ring);
			perf_ring_close(&ring->perf);
		}
		if (!ring->perf.page && !open_ring(sideband, cpu))
			sideband->hotplugged = true;
	}
}

static uint64_t time_of(const struct record *record)
{
	return ((const uint64_t *)((const char *)record + record->header.size))[-1];
}

static int compare_records(const void *left, const void *right)
{
	const struct record *const *a = left, *const *b = right;

	return COMPARE(time_of(*a), time_of(*b)) ?: COMPARE(*a, *b);
}

static bool decode(const struct record *record, struct change *change)
{
	*change = (struct change){ .time = time_of(record) };
	switch (record->header.type) {
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
		change->kind = record->header.type == PERF_RECORD_FORK ? CHANGE_FORK : CHANGE_EXIT;
		change->pid = record->task.pid;
		change->tid = record->task.tid;
		change->parent_pid = record->task.parent_pid;
		change->parent_tid = record->task.parent_tid;
		break;
	case PERF_RECORD_COMM:
		change->kind = record->header.misc & PERF_RECORD_MISC_COMM_EXEC ? CHANGE_EXEC :
										  CHANGE_COMM;
		change->pid = record->comm.pid;
		change->tid = record->comm.tid;
		change->name = record->comm.name;
		break;
	case PERF_RECORD_MMAP2:
		change->kind = CHANGE_MAP;
		change->pid = record->map.pid;
		change->tid = record->map.tid;
		change->name = record->map.name;
		change->start = record->map.start;
		change->end = record->map.start + record->map.len;
		change->offset = record->map.offset;
		change->device = makedev(record->map.major, record->map.minor);
		change->inode = record->map.inode;
		break;
	}
	/* A task outside our PID namespace has no number. */
	return change->pid > 0;
}

/*
 * The rings are not read at one instant, so a record from after @now might be
 * here without the one that led to it. Such records wait for the next call.
 */
static void report_records(struct sideband *sideband, uint64_t now, change_fn *report,
			   void *context)
{
	struct buf all = sideband->records, order = {};
	const struct record *record, **records;
	struct change change;
	size_t count;

	sideband->records = (struct buf){};
	for (size_t at = 0; at < all.len; at += record->header.size) {
		record = (const struct record *)(all.data + at);
		if (time_of(record) > now)
			buf_add(&sideband->records, record, record->header.size);
		else
			buf_add(&order, &record, sizeof(record));
	}
	records = (const struct record **)order.data;
	count = order.len / sizeof(*records);
	if (count)
		qsort(records, count, sizeof(*records), compare_records);
	for (size_t i = 0; i < count; i++) {
		if (decode(records[i], &change))
			report(context, &change);
	}
	buf_free(&order);
	buf_free(&all);
}

void sideband_read(struct sideband *sideband, uint64_t now, change_fn *report, void *context)
{
	perf_rings_acknowledge(sideband->epoll);
	for (int cpu = 0; cpu < sideband->nr_cpus; cpu++)
		drain_ring(sideband, &sideband->rings[cpu]);
	if (sideband->pid < 0 && now - sideband->checked_at >= HOTPLUG_CHECK_NS) {
		sideband->checked_at = now;
		follow_hotplug(sideband);
	}
	report_records(sideband, now, report, context);
}
