/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SLAB_REPORT_H
#define KTRAIL_SLAB_REPORT_H

#include "util.h"

/* The files of slab/ that the slab_live tracer fills. */
enum slab_file {
	SLAB_LIVE,
	SLAB_USAGE,
	SLAB_LIFETIMES,
};

/* A line of figures. Those that its file lacks are zero, and the strings empty. */
struct slab_row {
	uint64_t objects;
	uint64_t bytes;
	uint64_t oldest_ms;
	uint64_t untracked; /* how many of the objects may have been freed */
	uint64_t allocations;
	uint64_t allocated;
	uint64_t wasted;
	uint64_t from_ns;
	uint64_t to_ns;
	const char *cache;
	const char *site; /* function+0x1/0x2 */
	const char *module; /* empty for the kernel itself */
	struct strlist stack;
};

/* All zeroes is the empty report. */
struct slab_report {
	char *text;
	struct slab_row *rows;
	size_t count;
	struct strlist caveats; /* why it is not exact */
};

/* Takes over @text, even when it returns false because that is malformed. */
bool slab_report_parse(struct slab_report *report, enum slab_file file, char *text);
void slab_report_free(struct slab_report *report);

#endif /* KTRAIL_SLAB_REPORT_H */
