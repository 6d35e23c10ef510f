/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the helpers that work the TRBE model share.
 */
#ifndef _TRBE_MODEL_HELPER_H
#define _TRBE_MODEL_HELPER_H

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <unistd.h>

#include "../modules/trbe/ete.h"
#include "../modules/trbe/ops.h"
#include "tap.h"

#define MODEL_PATH "/sys/kernel/debug/" MODEL_DIR

static struct model_op pending_ops[1024];
static size_t nr_pending_ops;

static inline int must_open(const char *path, int flags)
{
	int fd = open(path, flags);

	if (fd < 0)
		err(1, "%s", path);
	return fd;
}

static inline void flush_ops(void)
{
	ssize_t size = nr_pending_ops * sizeof(*pending_ops);
	static int fd;

	if (!size)
		return;
	fd = fd ?: must_open(MODEL_PATH "/run", O_WRONLY);
	if (write(fd, pending_ops, size) != size)
		err(1, "run");
	nr_pending_ops = 0;
}

static inline void send_op(struct model_op op)
{
	pending_ops[nr_pending_ops++] = op;
	if (nr_pending_ops == sizeof(pending_ops) / sizeof(*pending_ops))
		flush_ops();
}

static inline void move_to_cpu(int cpu)
{
	cpu_set_t set;

	flush_ops();
	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "CPU %d", cpu);
}

#endif /* _TRBE_MODEL_HELPER_H */
