// SPDX-License-Identifier: GPL-2.0-only
/* Choosing the tasks to trace, and noticing when they have gone. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "control.h"
#include "diag.h"
#include "file.h"
#include "parse.h"
#include "tasks.h"

#define MAX_THREAD_SCANS 100

const struct pid_filter function_pid_filter = {
	.only = "set_ftrace_pid",
	.except = "set_ftrace_notrace_pid",
	.follow_forks = "options/function-fork",
};

const struct pid_filter event_pid_filter = {
	.only = "set_event_pid",
	.except = "set_event_notrace_pid",
	.follow_forks = "options/event-fork",
};

int tasks_trace_family(int dir, const struct pid_filter *filter, pid_t pid)
{
	return control_set(dir, filter->follow_forks, "1") ?:
		       control_set(dir, filter->only, "%d", pid);
}

int tasks_trace_others(int dir, const struct pid_filter *filter)
{
	return control_set(dir, filter->except, "%d", getpid());
}

/* Add the live threads of @pid that the filter lacks, and count them. */
static int add_missing_threads(int dir, const struct pid_filter *filter, pid_t pid, size_t *added)
{
	struct strlist threads = {}, listed = {}, missing = {};
	char *folder = xasprintf("/proc/%d/task", pid);
	int status;

	/* In this order, a thread that the kernel has added by itself is never taken for missing. */
	file_list(AT_FDCWD, folder, &threads);
	status = control_get_list(dir, filter->only, "\n ", &listed);
	strlist_sort(&listed);

	for (size_t i = 0; i < threads.count; i++) {
		const char *tid = threads.items[i];

		if (!strlist_sorted_has(&listed, tid) &&
		    (!tgkill(pid, atoi(tid), 0) || errno != ESRCH))
			strlist_add(&missing, tid);
	}
	*added = missing.count;
	status = status ?: control_add_list(dir, filter->only, &missing);

	strlist_free(&missing);
	strlist_free(&listed);
	strlist_free(&threads);
	free(folder);
	return status;
}

/*
 * The kernel adds the new threads of the tasks in the filter. One that is not
 * there yet may start another meanwhile, so look until none is missing.
 */
int tasks_trace_process(int dir, const struct pid_filter *filter, pid_t pid)
{
	size_t added = 1, total = 0;
	int status;

	status = control_set(dir, "options/follow-threads", "1");
	for (int scan = 0; !status && added && scan < MAX_THREAD_SCANS; scan++) {
		status = add_missing_threads(dir, filter, pid, &added);
		total += added;
	}
	/* Going on with an empty filter would trace every task. */
	if (!status && !total)
		return fail(STATUS_FAILED, "process %d has ended", pid);
	return status;
}

int tasks_trace_threads(int dir, const struct pid_filter *filter, const struct strlist *tids)
{
	return control_set(dir, "options/follow-threads", "0") ?:
		       control_set_list(dir, filter->only, tids);
}

/* 0 if there is no such thread. */
static pid_t process_of(pid_t tid)
{
	char *path = xasprintf("/proc/%d/status", tid);
	char *text = file_read(AT_FDCWD, path);
	pid_t process = text ? find_number(text, "Tgid:") : 0;

	free(text);
	free(path);
	return process;
}

static int cannot_watch(pid_t pid, int err)
{
	pid_t process = process_of(pid);

	if (process && process != pid)
		return fail(STATUS_FAILED, "%d is a thread; its process is %d", pid, process);
	return fail_errno(err, "cannot trace process %d", pid);
}

static bool runs_program(const char *pid, const struct strlist *globs)
{
	char *path = xasprintf("/proc/%s/cmdline", pid), *program = file_read(AT_FDCWD, path);
	bool found = false;

	for (size_t i = 0; program && *program && i < globs->count; i++) {
		const char *glob = globs->items[i];

		found |= !fnmatch(glob, *glob == '/' ? program : basename(program), 0);
	}
	free(program);
	free(path);
	return found;
}

int tasks_visit_running(const struct strlist *globs, int (*visit)(pid_t pid, void *data),
			void *data)
{
	struct strlist names = {};
	int status = STATUS_OK;

	if (globs->count)
		file_list(AT_FDCWD, "/proc", &names);
	for (size_t i = 0; !status && i < names.count; i++) {
		pid_t pid = (pid_t)strtol(names.items[i], NULL, 10);

		if (pid && pid != getpid() && runs_program(names.items[i], globs))
			status = visit(pid, data);
	}
	strlist_free(&names);
	return status;
}

int watch_add(struct watch *watch, pid_t pid)
{
	int fd = syscall(SYS_pidfd_open, pid, 0);

	if (fd < 0)
		return cannot_watch(pid, errno);
	watch->fds = xrealloc(watch->fds, watch->count + 1, sizeof(*watch->fds));
	watch->fds[watch->count++] = (struct pollfd){ .fd = fd, .events = POLLIN };
	return STATUS_OK;
}

int watch_add_thread(struct watch *watch, const char *tid)
{
	uint64_t number;
	pid_t process = parse_number(tid, INT32_MAX, &number) ? 0 : process_of(number);

	return process ? watch_add(watch, process) : fail(STATUS_FAILED, "no such thread: %s", tid);
}

bool watch_sleep(struct watch *watch, int ms)
{
	if (poll(watch->fds, watch->count, ms) <= 0)
		return false;
	for (size_t i = watch->count; i--;) {
		if (watch->fds[i].revents) {
			close(watch->fds[i].fd);
			watch->fds[i] = watch->fds[--watch->count];
		}
	}
	return !watch->count;
}

void watch_free(struct watch *watch)
{
	while (watch->count)
		close(watch->fds[--watch->count].fd);
	free(watch->fds);
	watch->fds = NULL;
}
