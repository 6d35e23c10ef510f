// SPDX-License-Identifier: GPL-2.0-only
/*
 * Heap dumps.
 *
 * The format has totals, from which a reader subtracts the sequence's previous
 * ones. Readers differ on whether those survive the end of a chunk. So each
 * packet gets a new sequence, on which a change is its own total.
 */
#include <stdlib.h>

#include "heap.h"
#include "perfetto/trace.pb-c.h"

#define PACKET_STACKS 1024

struct pf_heap {
	struct pf_sink *sink;
	struct pf_writer *writer;
	Pf__HeapDump dump;
	Pf__HeapSample samples[PACKET_STACKS]; /* by callstack ID, less one */
	struct Pf__HeapSample *list[PACKET_STACKS];
};

struct pf_heap *pf_heap_begin(struct pf_sink *sink, int pid, const char *name)
{
	struct pf_heap *heap = xzalloc(1, sizeof(*heap));

	heap->sink = sink;
	heap->writer = pf_writer_new(sink);
	pf__heap_dump__init(&heap->dump);
	PF_SET(&heap->dump, pid, pid);
	PF_SET(&heap->dump, timestamp, pf_clocks(heap->writer));
	heap->dump.heap_name = (char *)name;
	heap->dump.samples = heap->list;
	return heap;
}

static void write_packet(struct pf_heap *heap)
{
	Pf__ProfilePacket packet = PF__PROFILE_PACKET__INIT;
	Pf__HeapDump *dump = &heap->dump;

	packet.process_dumps = &dump;
	packet.n_process_dumps = 1;
	PF_SET(&packet, index, 0);
	if (dump->n_samples)
		pf_message(heap->writer, pf_now(), PF_PACKET_PROFILE, &packet.base);
	dump->n_samples = 0;
	pf_writer_free(heap->writer);
}

void pf_heap_add(struct pf_heap *heap, const struct pf_frame *frames, size_t count,
		 const struct pf_heap_change *change)
{
	uint64_t id = pf_callstack(heap->writer, frames, count);
	Pf__HeapSample *sample = &heap->samples[id - 1];

	if (id > heap->dump.n_samples) {
		heap->list[heap->dump.n_samples++] = sample;
		pf__heap_sample__init(sample);
		PF_SET(sample, callstack_id, id);
	}
	PF_SET(sample, self_allocated, sample->self_allocated + change->allocated);
	PF_SET(sample, self_freed, sample->self_freed + change->freed);
	PF_SET(sample, alloc_count, sample->alloc_count + change->allocations);
	PF_SET(sample, free_count, sample->free_count + change->frees);

	if (heap->dump.n_samples == PACKET_STACKS) {
		write_packet(heap);
		heap->writer = pf_writer_new(heap->sink);
	}
}

void pf_heap_end(struct pf_heap *heap)
{
	write_packet(heap);
	free(heap);
}
