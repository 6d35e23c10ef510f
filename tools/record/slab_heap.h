/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_SLAB_HEAP_H
#define KTRAIL_RECORD_SLAB_HEAP_H

#include "lib/dict.h"
#include "lib/slab_report.h"
#include "perfetto/writer.h"

struct slab_amount {
	uint64_t objects;
	uint64_t bytes;
};

/*
 * Write a dump of how @live, from slab/live, differs from @before, which is
 * empty at first. Returns what to give as @before for the file's next dump.
 */
struct dict slab_heap_dump(struct pf_sink *file, const struct slab_report *live,
			   const struct dict *before);

#endif /* KTRAIL_RECORD_SLAB_HEAP_H */
