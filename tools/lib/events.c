// SPDX-License-Identifier: GPL-2.0-only
/* The names of trace events. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "events.h"

static bool part_matches(const char *glob, const char *name)
{
	return !*glob || !fnmatch(glob, name, 0);
}

bool event_matches(const char *glob, const char *event)
{
	char *rest = strdupa(glob), *name = strdupa(event);
	const char *first = strsep(&rest, ":/");
	const char *system = strsep(&name, ":");

	if (!name)
		return false;
	if (rest)
		return part_matches(first, system) && part_matches(rest, name);
	return part_matches(first, system) || part_matches(first, name);
}

char *event_path(const char *event, const char *file)
{
	char *path = xasprintf("events/%s/%s", event, file);
	char *colon = strchr(path, ':');

	if (colon)
		*colon = '/';
	return path;
}
