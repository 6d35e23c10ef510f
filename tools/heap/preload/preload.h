/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PRELOAD_H
#define KTRAIL_PRELOAD_H

#include "heap/shared.h"

/* libktrail-heap.so, which "ktrail heap" preloads. Nothing in it allocates, or keeps a descriptor. */

#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

/* sample.c */
/* The bytes that this thread may allocate before its next sample. */
extern THREAD_LOCAL size_t bytes_to_sample;
/* Whether an allocation that has used those up is a sample. A thread's first may not be. */
bool is_sample(size_t size);
void record_allocation(void *address, size_t size);
void record_free(void *address);

/* walk.c */
extern _Atomic uint64_t unload_count;
/* The places of the caller's callers. Returns how many. */
uint32_t walk_stack(struct region *region, uint64_t *places, uint32_t *slowly);

/*
 * marks.c: a bit for each eight bytes of memory, set where a sampled object
 * starts. The bits of objects that are close together share a cache line.
 */
#define MARK_GRAIN_BITS 3
#define MARK_LEAF_BITS 30
extern _Atomic uint8_t *_Atomic mark_leaves[1 << (PLACE_ADDRESS_BITS - MARK_LEAF_BITS)];

static inline _Atomic uint8_t *_Atomic *mark_leaf(const void *address)
{
	return &mark_leaves[((uintptr_t)address & PLACE_ADDRESS) >> MARK_LEAF_BITS];
}

static inline size_t mark_index(const void *address)
{
	return ((uintptr_t)address & ((1 << MARK_LEAF_BITS) - 1)) >> MARK_GRAIN_BITS;
}

static inline bool is_marked(const void *address)
{
	_Atomic uint8_t *leaf = atomic_load_explicit(mark_leaf(address), memory_order_relaxed);
	size_t index = mark_index(address);

	return leaf &&
	       atomic_load_explicit(&leaf[index / 8], memory_order_relaxed) >> index % 8 & 1;
}

bool mark(const void *address);
void unmark(const void *address);

#endif /* KTRAIL_PRELOAD_H */
