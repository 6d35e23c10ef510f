// SPDX-License-Identifier: GPL-2.0-only
/* What /proc says of a process that is already running. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "changes.h"
#include "lib/file.h"

/* "START-END r-xp OFFSET MAJOR:MINOR INODE PATH" */
static bool parse_mapping(const char *line, struct change *change)
{
	const char *permissions = strchr(line, ' ');
	unsigned int major, minor;
	int len = 0;

	if (!permissions || strnlen(permissions, 4) < 4 || permissions[3] != 'x')
		return false;
	if (sscanf(line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %x:%x %" SCNu64 " %n",
		   &change->start, &change->end, &change->offset, &major, &minor, &change->inode,
		   &len) != 6)
		return false;
	change->device = makedev(major, minor);
	change->name = line + len;
	return true;
}

static char *read_of_thread(int dir, pid_t tid, const char *name)
{
	char path[32];

	snprintf(path, sizeof(path), "%d/%s", tid, name);
	return file_read(dir, path);
}

/* False if there are none, as when the thread has exited before the rest. */
static bool scan_mappings(int dir, struct change change, change_fn *report, void *context)
{
	char *text = read_of_thread(dir, change.tid, "maps");
	bool any = text && *text;

	change.kind = CHANGE_MAP;
	for (char *rest = text; rest;) {
		if (parse_mapping(strsep(&rest, "\n"), &change))
			report(context, &change);
	}
	free(text);
	return any;
}

void proc_scan(pid_t pid, uint64_t time, change_fn *report, void *context)
{
	struct change change = { .kind = CHANGE_COMM, .time = time, .pid = pid };
	char *path = xasprintf("/proc/%d/task", pid);
	int dir = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct strlist tids = {};
	bool mapped = false;

	free(path);
	if (dir < 0)
		return;
	file_list(dir, ".", &tids);
	for (size_t i = 0; i < tids.count; i++) {
		char *comm;

		change.tid = atoi(tids.items[i]);
		change.name = comm = read_of_thread(dir, change.tid, "comm");
		if (comm && *comm) {
			comm[strlen(comm) - 1] = '\0';
			report(context, &change);
		}
		free(comm);
		mapped = mapped || scan_mappings(dir, change, report, context);
	}
	strlist_free(&tids);
	close(dir);
}
