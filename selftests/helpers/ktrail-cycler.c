// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-cycler MODULE MOUNT-POINT COUNT
 *
 * Load the core, mount it, write a marker and read it back, unmount and unload,
 * COUNT times. On a debug kernel, a shell would spend most of its time forking.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/syscall.h>
#include <unistd.h>

static int must(long result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

static void put(int dir, const char *file, const char *text)
{
	int fd = must(openat(dir, file, O_WRONLY), file);

	must(write(fd, text, strlen(text)), file);
	must(close(fd), file);
}

static void use(const char *mount_point, long cycle)
{
	int fd, dir = must(open(mount_point, O_RDONLY), mount_point);
	char marker[32], trace[4096] = "";

	snprintf(marker, sizeof(marker), "cycle %ld\n", cycle);
	put(dir, "buffer_size_kb", "8");
	put(dir, "trace_marker", marker);
	fd = must(openat(dir, "trace", O_RDONLY), "trace");
	must(read(fd, trace, sizeof(trace) - 1), "trace");
	if (!strstr(trace, marker))
		errx(1, "the marker of cycle %ld is not in: %s", cycle, trace);
	close(fd);
	close(dir);
}

int main(int argc, char **argv)
{
	int module;

	if (argc != 4)
		errx(2, "usage: ktrail-cycler MODULE MOUNT-POINT COUNT");
	module = must(open(argv[1], O_RDONLY), argv[1]);

	for (long cycle = strtol(argv[3], NULL, 10); cycle > 0; cycle--) {
		must(syscall(SYS_finit_module, module, "", 0), "loading");
		must(mount("ktrailfs", argv[2], "ktrailfs", 0, NULL), "mounting");
		use(argv[2], cycle);
		must(umount(argv[2]), "unmounting");
		must(syscall(SYS_delete_module, "ktrail", O_NONBLOCK), "unloading");
	}
	return 0;
}
