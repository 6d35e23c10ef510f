// SPDX-License-Identifier: MIT
/* Which categories a recording wants. The test runs in signal handlers, where fnmatch() may not. */
#include <string.h>

#include "records.h"

#define LIST_SEPARATORS ", \t\r\n"

#define for_each_rule(rule, region) \
	for (const char *rule = (region)->categories; *rule; rule += strlen(rule) + 1)

bool categories_add(struct region *region, char sign, const char *glob, size_t len)
{
	char *end = region->categories;

	while (*end)
		end += strlen(end) + 1;
	if (end - region->categories + len + sizeof("+\0") > sizeof(region->categories))
		return false;
	*end = sign;
	memcpy(end + 1, glob, len);
	return true;
}

bool categories_parse(struct region *region, const char *list)
{
	bool names_any = false;

	for (size_t len; *(list += strspn(list, LIST_SEPARATORS)); list += len) {
		bool off = *list == '-';

		len = strcspn(list, LIST_SEPARATORS);
		names_any |= !off;
		if (!categories_add(region, off ? '-' : '+', list + off, len - off))
			return false;
	}
	return !names_any || categories_add(region, '-', "*", 1);
}

static bool glob_matches(const char *glob, const char *name)
{
	const char *after_star = NULL, *retry = NULL;

	while (*name) {
		if (*glob == '*') {
			after_star = ++glob;
			retry = name;
		} else if (*glob == '?' || *glob == *name) {
			glob++;
			name++;
		} else if (after_star) {
			glob = after_star;
			name = ++retry;
		} else {
			return false;
		}
	}
	return !glob[strspn(glob, "*")];
}

bool categories_have(const struct region *region, const char *category)
{
	enum {
		BY_DEFAULT,
		OFF_BY_GLOB,
		ON_BY_GLOB,
		OFF_BY_NAME,
		ON_BY_NAME
	} verdict = BY_DEFAULT;

	for_each_rule(rule, region) {
		unsigned int own =
			(strpbrk(rule, "*?") ? OFF_BY_GLOB : OFF_BY_NAME) + (*rule == '+');

		if (own > verdict && glob_matches(rule + 1, category))
			verdict = own;
	}
	return verdict != OFF_BY_GLOB && verdict != OFF_BY_NAME;
}
