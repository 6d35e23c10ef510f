// SPDX-License-Identifier: GPL-2.0-only
/*
 * ktrail exec: run a program that was written for tracefs on ktrail.
 *
 * trace-cmd and ftracetest use the first tracefs in the mount table, and mount
 * one if there is none. So the program gets a mount namespace that has exactly
 * one tracefs, at the usual place, with ktrailfs on top of it.
 */
#include <errno.h>
#include <mntent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "commands.h"
#include "lib/child.h"
#include "lib/diag.h"
#include "lib/fs.h"

#define TRACEFS_PATH "/sys/kernel/tracing"
#define OLD_TRACEFS_PATH "/sys/kernel/debug/tracing"

static int find_tracefs_mounts(struct strlist *paths)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	const struct mntent *entry;

	if (!table)
		return fail_errno(errno, "cannot read the mount table");
	while ((entry = getmntent(table))) {
		if (!strcmp(entry->mnt_type, "tracefs"))
			strlist_add(paths, entry->mnt_dir);
	}
	endmntent(table);
	return STATUS_OK;
}

static int leave_one_tracefs(void)
{
	struct strlist paths = {};
	int status = find_tracefs_mounts(&paths);
	bool in_place = false;

	for (size_t i = paths.count; !status && i--;) {
		const char *path = paths.items[i];

		if (!strcmp(path, TRACEFS_PATH))
			in_place = true;
		else if (umount2(path, MNT_DETACH))
			status = fail_errno(errno, "cannot hide the tracefs at %s", path);
	}
	strlist_free(&paths);

	if (!status && !in_place && mount("tracefs", TRACEFS_PATH, "tracefs", 0, NULL))
		return fail_errno(errno, "cannot mount tracefs at " TRACEFS_PATH);
	return status;
}

static int cover(const char *path, bool optional)
{
	if (mount(FS_PATH, path, NULL, MS_BIND, NULL) && !(optional && errno == ENOENT))
		return fail_errno(errno, "cannot mount ktrail at %s", path);
	return STATUS_OK;
}

static int enter_namespace(void)
{
	int status;

	/* Mounts made outside still appear inside, but none of ours gets out. */
	if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL))
		return fail_errno(errno, "cannot create a mount namespace");

	status = leave_one_tracefs();
	status = status ?: cover(TRACEFS_PATH, false);
	/* debugfs would mount the real tracefs here for whoever looked. */
	return status ?: cover(OLD_TRACEFS_PATH, true);
}

static int exec_main(const struct args *args)
{
	struct child child = {};
	int root, status;

	status = child_find(&child, args->command);
	/* Tools look in available_tracers before they select a tracer. */
	status = status ?: fs_open_with_all_plugins(&root, W_OK);
	status = status ?: enter_namespace();
	status = status ?: child_exec(&child);
	free(child.path);
	return status;
}

const struct command exec_command = {
	.name = "exec",
	.synopsis = "-- CMD...",
	.summary = "Run a command that finds ktrail at " TRACEFS_PATH,
	.runs = COMMAND_REQUIRED,
	.main = exec_main,
};
