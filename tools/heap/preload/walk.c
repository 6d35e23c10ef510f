// SPDX-License-Identifier: GPL-2.0-only
/* Walking the thread's own stack. */
#include <unwind.h>

#include "preload.h"

_Atomic uint64_t unload_count;

struct slow_walk {
	uint64_t *places;
	uint32_t depth;
	uint64_t first;
	uint64_t epoch;
};

static _Unwind_Reason_Code take_frame(struct _Unwind_Context *context, void *data)
{
	uint64_t address = _Unwind_GetIP(context) & PLACE_ADDRESS;
	struct slow_walk *walk = data;

	if (address && (walk->depth || address == walk->first))
		walk->places[walk->depth++] = address | walk->epoch;
	return walk->depth < HEAP_MAX_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Masking an address also takes off its signature, on arm64. */
__attribute__((noinline)) uint32_t walk_stack(struct region *region, uint64_t *places,
					      uint32_t *slowly)
{
	struct slow_walk slow = {
		.places = places,
		.first = (uint64_t)__builtin_return_address(0) & PLACE_ADDRESS,
		.epoch = atomic_load_explicit(&unload_count, memory_order_relaxed)
			 << PLACE_ADDRESS_BITS,
	};
	char *sp = __builtin_dwarf_cfa(), *fp = *(char **)__builtin_frame_address(0);
	uint64_t place = slow.first | slow.epoch;
	union heap_step step;

	*slowly = false;
	for (uint32_t depth = 0; (step = heap_step_find(region, place)).base;) {
		places[depth++] = place;
		if (step.base == HEAP_STEP_END || depth == HEAP_MAX_DEPTH)
			return depth;
		sp = (step.base == HEAP_STEP_FP ? fp : sp) + step.cfa;
		place = (*(uint64_t *)(sp - step.return_address) & PLACE_ADDRESS) | slow.epoch;
		if (step.fp)
			fp = *(char **)(sp - step.fp);
	}

	*slowly = true;
	_Unwind_Backtrace(take_frame, &slow);
	return slow.depth;
}
