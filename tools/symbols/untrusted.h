/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_UNTRUSTED_H
#define KTRAIL_UNTRUSTED_H

#include <sys/stat.h>
#include <unistd.h>

#include "lib/util.h"

/*
 * Opening, as root, paths that any user controls. A file is first only found,
 * with O_PATH, so that opening a device or a FIFO has no effect and cannot
 * block. Each of these returns a descriptor, or -1.
 */

/* The root folder of process @pid, or ours if it is 0. */
int open_root(pid_t pid);
/* Find @path under @root, which neither ".." nor a symbolic link can leave. */
int find_in_root(int root, const char *path, int flags);
/* Open what was @found, if it is an ordinary file with contents, and close @found. */
int open_found(int found, struct stat *st);
/* A copy of @fd for the long term, which does not count against the limit on open files. */
int keep_descriptor(int fd);

/* Whether @path under @dir, or @dir itself if that is empty, is the file that we call @ours. */
bool is_our_file(int dir, const char *path, const char *ours);

static inline void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

#endif /* KTRAIL_UNTRUSTED_H */
