// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-failer write PATH TEXT | read PATH | mkdir PATH | mount PATH | insmod PATH
 *
 * Do something again and again, failing the first allocation that the kernel
 * makes for it, then the second, and so on, until it needs no more than that.
 * A write that fails must leave the file as it was.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Beyond this many, allocations are the pages of one large object: skip more and more of them. */
#define EVERY_ONE_UP_TO 150

static const char *path, *text;
static char scratch[1 << 20];

static bool do_write(void)
{
	int fd = open(path, O_WRONLY | O_TRUNC);
	bool done = fd >= 0 && write(fd, text, strlen(text)) >= 0;

	return fd >= 0 && !close(fd) && done;
}

static bool read_into(char *buffer, size_t size)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK);
	ssize_t len = fd < 0 ? -1 : read(fd, buffer, size - 1);
	bool done = len >= 0 || errno == EAGAIN;

	buffer[len < 0 ? 0 : len] = '\0';
	if (fd >= 0)
		close(fd);
	return done;
}

static bool do_read(void)
{
	return read_into(scratch, sizeof(scratch));
}

static bool do_mkdir(void)
{
	return !mkdir(path, 0700);
}

static bool undo_mkdir(void)
{
	return !rmdir(path);
}

static bool do_mount(void)
{
	return !mount("ktrailfs", path, "ktrailfs", 0, "gid=0");
}

static bool undo_mount(void)
{
	return !umount(path);
}

static bool do_insmod(void)
{
	static int fd = -1;

	if (fd < 0)
		fd = open(path, O_RDONLY);
	return !syscall(SYS_finit_module, fd, "", 0);
}

static bool undo_insmod(void)
{
	return !syscall(SYS_delete_module, "ktrail", 0);
}

static char before[4096];

/* The kernel got over a failure by itself. Go back, if the file can say how, to try the next. */
static bool undo_write(void)
{
	const char *wanted = text;

	text = strstr(before, "no pid") || before[0] == '#' ? "" : before;
	if (!strchr(before, '(') && !strchr(wanted, ':'))
		do_write();
	text = wanted;
	return read_into(before, sizeof(before));
}

static const struct operation {
	const char *name;
	bool (*attempt)(void);
	bool (*undo)(void);
} operations[] = {
	{ "write", do_write, undo_write },    { "read", do_read, do_read },
	{ "mkdir", do_mkdir, undo_mkdir },    { "mount", do_mount, undo_mount },
	{ "insmod", do_insmod, undo_insmod }, { NULL, NULL, NULL },
};

/* Returns whether it succeeded, and says whether the @nth allocation was reached. */
static bool attempt_failing(const struct operation *operation, int nth, bool *reached)
{
	static int control = -1;
	char number[16] = "";
	bool done;

	if (control < 0)
		control = open("/proc/thread-self/fail-nth", O_RDWR);
	if (control < 0 || dprintf(control, "%d", nth) < 0)
		err(1, "fail-nth");
	done = operation->attempt();
	if (pread(control, number, sizeof(number) - 1, 0) < 0 || write(control, "0", 1) < 0)
		err(1, "fail-nth");
	*reached = strtol(number, NULL, 10) == 0;
	return done;
}

int main(int argc, char **argv)
{
	const struct operation *operation = operations;
	int nth, failures = 0;
	bool done, reached;

	while (argc > 2 && operation->name && strcmp(operation->name, argv[1]) != 0)
		operation++;
	if (argc < 3 || !operation->name)
		errx(2, "usage: ktrail-failer OPERATION PATH [TEXT]");
	path = argv[2];
	text = argc > 3 ? argv[3] : NULL;
	memset(scratch, 0, sizeof(scratch));
	if (text && !read_into(before, sizeof(before)))
		err(1, "%s", path);

	for (nth = 1;; nth += nth < EVERY_ONE_UP_TO ? 1 : nth / 8) {
		done = attempt_failing(operation, nth, &reached);
		if (!reached)
			break;
		failures += !done;
		if (done && !operation->undo())
			err(1, "undoing %s", path);
		if (!done && text && (!do_read() || strcmp(before, scratch) != 0))
			errx(1, "allocation %d failed, and %s changed to: %s", nth, path, scratch);
	}

	if (!done && errno != EEXIST)
		err(1, "%s, with no allocation failed", path);
	printf("%s %s: %d of %d attempts failed\n", argv[1], path, failures, nth);
	return !failures;
}
