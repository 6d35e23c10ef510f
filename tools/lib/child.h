/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_CHILD_H
#define KTRAIL_CHILD_H

#include <sys/types.h>

#include "instance.h"

/* The command that follows "--". All zeroes is no command. */
struct child {
	char **argv;
	char *path;
	pid_t pid;
	int gate; /* a pipe that the child reads, and closes with its exec */
	bool released;
};

/* Look for the command, so that a mistyped one fails before any other work. */
int child_find(struct child *child, char **argv);
/* Replace this process with the command. Returns only on failure. */
int child_exec(const struct child *child);

/* Fork. The child waits until child_release(). @instance may be NULL. */
int child_fork(struct child *child, const struct instance *instance);
/* Let the child switch recording on, as its last act before the exec. */
int child_release(struct child *child);
/* Wait until it has, so that it cannot undo a switching off. */
void child_await_exec(const struct child *child);
/* Send @sig, unless it is 0, and wait. Returns the status that a shell would give. */
int child_finish(struct child *child, int sig);
/* The same when tracing is over. The command's status is ours, unless it was our idea to end it. */
int child_conclude(struct child *child, bool ended);

#endif /* KTRAIL_CHILD_H */
