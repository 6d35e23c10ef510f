/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TASKS_H
#define KTRAIL_TASKS_H

#include <sys/types.h>

#include "util.h"

/* The files that limit one kind of tracing to some tasks. */
struct pid_filter {
	const char *only;
	const char *except;
	const char *follow_forks;
};

extern const struct pid_filter function_pid_filter, event_pid_filter;

/* Trace @pid and all that it goes on to create. */
int tasks_trace_family(int dir, const struct pid_filter *filter, pid_t pid);
/* Trace the present and future threads of @pid, but not its child processes. */
int tasks_trace_process(int dir, const struct pid_filter *filter, pid_t pid);
/* Trace just these threads. */
int tasks_trace_threads(int dir, const struct pid_filter *filter, const struct strlist *tids);
/* Trace all but this process, whose reading would otherwise feed the trace. */
int tasks_trace_others(int dir, const struct pid_filter *filter);

/*
 * Call @visit, until it fails, for each process whose argv[0] matches one of
 * @globs. As in Perfetto, that is all of it if the glob starts with "/", or else its last part.
 */
int tasks_visit_running(const struct strlist *globs, int (*visit)(pid_t pid, void *data),
			void *data);

/* Processes whose end is awaited. All zeroes is none. */
struct watch {
	struct pollfd *fds;
	size_t count;
};

int watch_add(struct watch *watch, pid_t pid);
/* Await the process of the thread that the user named. */
int watch_add_thread(struct watch *watch, const char *tid);
/* Sleep for @ms, or until a signal. True, at once, when the last process has ended. */
bool watch_sleep(struct watch *watch, int ms);
void watch_free(struct watch *watch);

#endif /* KTRAIL_TASKS_H */
