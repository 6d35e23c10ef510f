/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HEAP_BACKLOG_H
#define KTRAIL_HEAP_BACKLOG_H

#include "bpf.h"
#include "lib/perf_ring.h"

struct report_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t time;
	uint32_t raw_size;
	struct call_report report;
	uint32_t padding;
} __attribute__((packed, aligned(8)));

/* In a backlog, a record is a sample if it is longer than a report. */
struct sample_record {
	struct report_record common;
	uint64_t abi;
	uint64_t registers[4];
	uint64_t stack_size;
	char stack[]; /* in a ring, how much of it is filled follows */
};

/* @ready is the epoll descriptor that @rings wake. Both must outlast the backlog. */
struct backlog *backlog_open(struct perf_ring *rings, size_t nr_rings, int ready);
/* Readable when records wait. */
int backlog_fd(const struct backlog *backlog);
/* Replace @records with all that has been written so far, each ring's in order. */
void backlog_take(struct backlog *backlog, struct buf *records);
void backlog_close(struct backlog *backlog);

#endif /* KTRAIL_HEAP_BACKLOG_H */
