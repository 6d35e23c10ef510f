/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_CONTROL_H
#define KTRAIL_CONTROL_H

#include "util.h"

/* The control files of the instance whose folder is @dir. */

/* Replace a file's value. A refusal is reported with the kernel's reason. */
__printf(3, 4) int control_set(int dir, const char *file, const char *fmt, ...);
/* Replace a file's list, unless @list is empty. */
int control_set_list(int dir, const char *file, const struct strlist *list);
/* Add to a file's list, unless @list is empty. */
int control_add_list(int dir, const char *file, const struct strlist *list);

/* Like control_set(), but returns NULL, or else the report for the caller to free. */
char *control_try_set(int dir, const char *file, const char *value);
/* The same, adding to a list. *@err is 0 or a negative errno. */
char *control_try_add(int dir, const char *file, const char *value, int *err);

/* Add the parts of a file that lie between @separators to @list. */
int control_get_list(int dir, const char *file, const char *separators, struct strlist *list);

/* The sum of per_cpu/cpuN/stats over the CPUs. */
struct ring_stats {
	uint64_t entries;
	uint64_t read;
	uint64_t overrun; /* overwritten before they were read */
	uint64_t dropped; /* never stored */
};

/* Returns 0 or a negative errno. */
int control_stats(int dir, struct ring_stats *stats);

#endif /* KTRAIL_CONTROL_H */
