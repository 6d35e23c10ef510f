/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_INSTANCE_H
#define KTRAIL_INSTANCE_H

#include <sys/types.h>

#include "util.h"

/* An instance that belongs to this process, and does not outlive it. */
struct instance {
	int root;
	char *path; /* from the root: instances/ktrail.PID, then ktrail.PID.2 and so on */
	int dir;
	int tracing_on; /* held open, so that the kernel refuses to remove the instance */
	pid_t guard;
	int guard_pipe;
};

int instance_create(struct instance *instance, int root);
/* Every other file of the instance must have been closed. */
int instance_destroy(struct instance *instance);

/* Switch recording on or off. */
int instance_record(const struct instance *instance, bool on);

/* Remove the instances of runs that were killed. */
void instance_reap_stale(int root);

#endif /* KTRAIL_INSTANCE_H */
