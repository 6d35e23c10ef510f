/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SPACES_H
#define KTRAIL_SPACES_H

#include <sys/types.h>
#include <time.h>

#include "frame.h"

/*
 * What each process had mapped, and when. It answers for processes that have
 * since called exec or dlclose, or exited, and for those in containers. A
 * process is named by its thread group's id. Not thread-safe.
 */
struct spaces;

/* As a time: the last that is known of the process. */
#define SPACES_LATEST UINT64_MAX

/*
 * Start to follow process @pid and its descendants, or every process if @pid
 * is 0. Do so before sampling starts. Times are nanoseconds of @clock:
 * CLOCK_MONOTONIC, CLOCK_MONOTONIC_RAW or CLOCK_BOOTTIME. If the kernel will
 * not report changes, this says so, and /proc alone is used.
 */
struct spaces *spaces_open(pid_t pid, clockid_t clock);
void spaces_close(struct spaces *spaces);

/*
 * Call spaces_update() when this is readable, or else every 100 ms or so, so
 * that files are caught before they go. A lookup updates by itself if it must.
 */
int spaces_fd(const struct spaces *spaces);
void spaces_update(struct spaces *spaces);
/* How many changes the kernel dropped. Show it, unless it is 0. */
uint64_t spaces_lost(const struct spaces *spaces);
/* No lookup will be for a time before @time. In a long run, this frees what has exited. */
void spaces_forget(struct spaces *spaces, uint64_t time);
/* Have updates call @replaced for a process that has mapped other code where it had some. */
void spaces_watch(struct spaces *spaces, void (*replaced)(pid_t pid, void *data), void *data);

/* @address may have FRAME_RETURN set; frame->address does not. */
void spaces_frame(struct spaces *spaces, pid_t pid, uint64_t time, uint64_t address,
		  struct frame *frame);
/* The name that thread @tid had, or NULL. */
const char *spaces_comm(struct spaces *spaces, pid_t tid, uint64_t time);
/* The process of thread @tid, or @tid if that is not known. */
pid_t spaces_process(const struct spaces *spaces, pid_t tid);

struct past_mapping {
	const struct mapping *mapping;
	struct object *object; /* NULL if there is no file, or it was not found */
	uint64_t exec_time; /* when the process was forked, or last called exec */
	uint64_t since;
};

/* Call @fn with all that process @pid has had mapped, for lookups to be made elsewhere. */
void spaces_each_mapping(struct spaces *spaces, pid_t pid,
			 void (*fn)(void *context, const struct past_mapping *past), void *context);

#endif /* KTRAIL_SPACES_H */
