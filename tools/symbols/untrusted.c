// SPDX-License-Identifier: GPL-2.0-only
/* Opening other users' files safely. */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <linux/openat2.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/vfs.h>

#include "untrusted.h"

#define RACE_RETRIES 8

int open_root(pid_t pid)
{
	char path[32] = "/";

	if (pid)
		snprintf(path, sizeof(path), "/proc/%d/root", pid);
	return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

int find_in_root(int root, const char *path, int flags)
{
	struct open_how how = {
		.flags = O_PATH | O_CLOEXEC | flags,
		.resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS,
	};
	int fd, tries = 0;

	/* Any rename or mount on the machine makes a walk through ".." fail. */
	do
		fd = syscall(SYS_openat2, root, path, &how, sizeof(how));
	while (fd < 0 && errno == EAGAIN && ++tries < RACE_RETRIES);
	return fd;
}

/* Reading the kernel's own files can block, or act on a device. The rest of them have no size. */
static bool is_ordinary(int fd, struct stat *st)
{
	struct statfs fs;

	return !fstat(fd, st) && S_ISREG(st->st_mode) && st->st_size && !fstatfs(fd, &fs) &&
	       fs.f_type != PROC_SUPER_MAGIC && fs.f_type != SYSFS_MAGIC &&
	       fs.f_type != DEBUGFS_MAGIC;
}

int open_found(int found, struct stat *st)
{
	char path[32];
	int fd = -1;

	if (found < 0)
		return -1;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", found);
	errno = ENOEXEC;
	/* Without O_NONBLOCK, the owner could hold us up with a lease. */
	if (is_ordinary(found, st))
		fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	close(found);
	return fd;
}

/* The limit is raised only for a moment, so that a command that we run does not inherit that. */
int keep_descriptor(int fd)
{
	struct rlimit limit;
	int copy = -1;

	if (!getrlimit(RLIMIT_NOFILE, &limit) && limit.rlim_cur < limit.rlim_max &&
	    limit.rlim_cur <= UINT16_MAX &&
	    !setrlimit(RLIMIT_NOFILE, &(struct rlimit){ limit.rlim_max, limit.rlim_max })) {
		copy = fcntl(fd, F_DUPFD_CLOEXEC, (int)limit.rlim_cur);
		setrlimit(RLIMIT_NOFILE, &limit);
	}
	if (copy >= 0)
		return copy;

	/* Leave half for the rest of the program. */
	copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (copy < 0 || (rlim_t)copy < limit.rlim_cur / 2)
		return copy;
	close(copy);
	return -1;
}

bool is_our_file(int dir, const char *path, const char *ours)
{
	struct stat a, b;

	return !fstatat(dir, path, &a, AT_EMPTY_PATH) && !stat(ours, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}
