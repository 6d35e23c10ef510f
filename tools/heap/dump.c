// SPDX-License-Identifier: GPL-2.0-only
/* The ledger as Perfetto's heap profiles. */
#include <math.h>

#include "perfetto/frames.h"
#include "perfetto/heap.h"
#include "profiler.h"
#include "shared.h"

/* heapprofd's name for the malloc family. */
#define HEAP_NAME "libc.malloc"

/* Totals are rounded, and not their changes, so that the errors do not add up. */
static uint64_t growth(double from, double to)
{
	return MAX(llround(to) - llround(from), 0);
}

static void add_stack(struct pf_heap *heap, const struct heap_process *process, uint32_t number,
		      const struct heap_totals *from, const struct heap_totals *to)
{
	const struct pf_heap_change change = {
		.allocated = growth(from->allocated.bytes, to->allocated.bytes),
		.freed = growth(from->freed.bytes, to->freed.bytes),
		.allocations = growth(from->allocated.objects, to->allocated.objects),
		.frees = growth(from->freed.objects, to->freed.objects),
	};
	const struct frame *frames[HEAP_MAX_DEPTH] = { &(struct frame){} };
	struct pf_frame converted[HEAP_MAX_DEPTH];
	size_t count;

	if (!change.allocated && !change.freed)
		return;
	count = heap_stack_frames(process, number, frames) ?: 1;
	for (size_t i = 0; i < count; i++)
		converted[i] = pf_frame_of(frames[i]);
	pf_heap_add(heap, converted, count, &change);
}

void heap_dump(struct ledger *ledger, struct pf_sink *file, bool lasting)
{
	for (struct heap_process *process = ledger->processes; process; process = process->next) {
		struct pf_heap *heap = NULL;

		for (uint32_t i = 0; i < process->stacks.count; i++) {
			struct heap_stack *stack = dict_value(&process->stacks, i);
			const struct heap_totals *from = &stack->dumped;

			if (from->allocated.bytes == stack->now.allocated.bytes &&
			    from->freed.bytes == stack->now.freed.bytes)
				continue;
			heap = heap ?: pf_heap_begin(file, process->pid, HEAP_NAME);
			add_stack(heap, process, i, from, &stack->now);
			if (lasting)
				stack->dumped = stack->now;
		}
		if (heap)
			pf_heap_end(heap);
	}
}
