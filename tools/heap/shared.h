/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HEAP_SHARED_H
#define KTRAIL_HEAP_SHARED_H

#include "programs/region.h"

/*
 * What the preloaded library and the profiler share, in a region.
 *
 * The library walks its own stack, by steps that the profiler has worked out
 * from the unwind tables. At an address that has no step yet it uses libgcc's
 * slow unwinder, and the profiler then adds the steps of that whole stack.
 */

#define HEAP_SOURCE "ktrail.heap"
#define HEAP_SOCKET_VARIABLE "KTRAIL_HEAP_SOCKET"
#define HEAP_MAX_DEPTH 1024

/* A place is a return address and, above it, how often the process has called dlclose(). */
#define PLACE_ADDRESS_BITS 48
#define PLACE_ADDRESS ((1ULL << PLACE_ADDRESS_BITS) - 1)

struct heap_record {
	uint64_t time; /* CLOCK_BOOTTIME: after an allocation, and before a free */
	uint64_t address;
	uint64_t size; /* 0 for a free */
	uint32_t depth;
	uint32_t walked_slowly;
	uint64_t places[]; /* innermost first */
};

enum heap_step_base {
	HEAP_STEP_SP = 1,
	HEAP_STEP_FP,
	HEAP_STEP_END,
};

/* As struct unwind_step. */
union heap_step {
	uint64_t bits;
	struct {
		uint32_t cfa;
		uint16_t return_address;
		uint16_t fp : 14;
		uint16_t base : 2;
	};
};

/* A torn or an empty entry matches no place. */
struct heap_step_entry {
	_Atomic uint64_t place_xor_step;
	_Atomic uint64_t step;
};

#define HEAP_STEP_BITS 16
#define HEAP_STEP_WAYS 4

/* They lie where other programs have their names. */
static inline struct heap_step_entry *heap_step_set(struct region *region, uint64_t place)
{
	size_t set = place * 0x9e3779b97f4a7c15ULL >> (64 - HEAP_STEP_BITS);

	static_assert((HEAP_STEP_WAYS * sizeof(struct heap_step_entry) << HEAP_STEP_BITS) <=
			      sizeof(region->names),
		      "the steps fit");
	return (struct heap_step_entry *)region->names + set * HEAP_STEP_WAYS;
}

/* All zeroes if there is none. */
static inline union heap_step heap_step_find(struct region *region, uint64_t place)
{
	struct heap_step_entry *entry = heap_step_set(region, place);

	for (int way = 0; way < HEAP_STEP_WAYS; way++, entry++) {
		uint64_t step = atomic_load_explicit(&entry->step, memory_order_relaxed);

		if ((atomic_load_explicit(&entry->place_xor_step, memory_order_relaxed) ^ step) ==
		    place)
			return (union heap_step){ step };
	}
	return (union heap_step){};
}

#endif /* KTRAIL_HEAP_SHARED_H */
