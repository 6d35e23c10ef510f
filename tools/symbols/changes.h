/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_CHANGES_H
#define KTRAIL_CHANGES_H

#include <sys/types.h>
#include <time.h>

#include "lib/util.h"

/* Something that happened to a task, or that /proc says of it. */
struct change {
	enum {
		CHANGE_FORK,
		CHANGE_EXEC,
		CHANGE_COMM,
		CHANGE_MAP,
		CHANGE_EXIT
	} kind;
	uint64_t time;
	pid_t pid;
	pid_t tid;
	const char *name; /* of the task, or of the mapped file */
	/* A fork's parent */
	pid_t parent_pid;
	pid_t parent_tid;
	/* A new executable mapping */
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	uint64_t device;
	uint64_t inode;
};

typedef void change_fn(void *context, const struct change *change);

/* proc.c: report the threads' names and the mappings that process @pid has, as if at @time. */
void proc_scan(pid_t pid, uint64_t time, change_fn *report, void *context);

/* sideband.c: the kernel's reports. */
struct sideband;

/* For every task if we may, or else for @pid and its descendants. NULL with errno set if neither. */
struct sideband *sideband_open(pid_t pid, clockid_t clock);
void sideband_close(struct sideband *sideband);
int sideband_fd(const struct sideband *sideband);
bool sideband_has_news(const struct sideband *sideband);
/* Report in order all that happened up to @now, which has been read from the clock. */
void sideband_read(struct sideband *sideband, uint64_t now, change_fn *report, void *context);
uint64_t sideband_lost(const struct sideband *sideband);
/* Whether changes may have been missed, which includes those on a CPU that had just come up. */
bool sideband_has_gaps(const struct sideband *sideband);

#endif /* KTRAIL_CHANGES_H */
