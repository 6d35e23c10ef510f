/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HEAP_PROFILER_H
#define KTRAIL_HEAP_PROFILER_H

#include "perfetto/writer.h"
#include "preloaded.h"
#include "probed.h"

/* The heap profiler, for "ktrail heap" and for a recording. */

#define HEAP_DEFAULT_INTERVAL 4096
#define HEAP_MAX_INTERVAL (1 << 30)
/* Programs walk their stacks slowly until their samples have been read. */
#define HEAP_READ_PERIOD_MS 10

struct heap_profiler {
	struct ledger ledger;
	struct preloaded *preloaded;
	struct probed *probed;
	int fd; /* read when this is readable, and every HEAP_READ_PERIOD_MS */
};

/*
 * @command is the PID of a command that was forked after preloaded_prepare(),
 * and has yet to run; or 0. Follow it with heap_close(), even if it fails.
 */
int heap_open(struct heap_profiler *profiler, uint64_t interval, pid_t command);
/* Profile a running process too. */
int heap_attach(struct heap_profiler *profiler, pid_t pid);
/* Bring the ledger up to date. With @last, it stops profiling. */
void heap_read(struct heap_profiler *profiler, bool last);
/* It says what was lost, if anything. */
void heap_close(struct heap_profiler *profiler);

/* dump.c: write what has changed since the last dump that was @lasting, and not for a clone. */
void heap_dump(struct ledger *ledger, struct pf_sink *file, bool lasting);

#endif /* KTRAIL_HEAP_PROFILER_H */
