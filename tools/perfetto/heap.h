/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PERFETTO_HEAP_H
#define KTRAIL_PERFETTO_HEAP_H

#include "writer.h"

/*
 * One dump of a heap, timed now. It holds what has changed since the last dump
 * in the same file, so @sink must lose none of them.
 */
struct pf_heap;

struct pf_heap_change {
	uint64_t allocated;
	uint64_t freed;
	uint64_t allocations;
	uint64_t frees;
};

struct pf_heap *pf_heap_begin(struct pf_sink *sink, int pid, const char *name);
/* A stack may come more than once. */
void pf_heap_add(struct pf_heap *heap, const struct pf_frame *frames, size_t count,
		 const struct pf_heap_change *change);
void pf_heap_end(struct pf_heap *heap);

#endif /* KTRAIL_PERFETTO_HEAP_H */
