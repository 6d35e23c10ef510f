// SPDX-License-Identifier: GPL-2.0-only
/*
 * Merging the rings of a buffer in time order.
 */
#include <linux/slab.h>

#include "core/reader.h"

/* Copy where the ring's consumer stands. */
void kt_get_tail(struct kt_instance *inst, struct kt_cpu_buffer *cpu_buffer, struct kt_cursor *tail)
{
	spin_lock(&inst->tail_lock);
	*tail = cpu_buffer->tail;
	spin_unlock(&inst->tail_lock);
}

void kt_buffer_stats(struct kt_instance *inst, struct kt_buffer *buffer, int which,
		     struct kt_ring_stats *total)
{
	struct kt_ring_stats stats;
	struct kt_cursor tail;
	int cpu;

	*total = (struct kt_ring_stats){};
	for_each_cpu(cpu, kt_cpus(which)) {
		kt_get_tail(inst, kt_cpu_buffer(buffer, cpu), &tail);
		kt_ring_stats(kt_buffer_ring(buffer, cpu), &tail, &stats);
		total->read += stats.read;
		total->entries += stats.entries;
		total->overrun += stats.overrun;
		total->dropped += stats.dropped;
		total->lapped += stats.lapped;
		total->bytes += stats.bytes;
	}
}

/* A CPU has one consumer at a time. */
static bool claim_cpus(struct kt_instance *inst, int which)
{
	bool available;

	spin_lock(&inst->tail_lock);
	available = !cpumask_intersects(inst->consumed, kt_cpus(which));
	if (available)
		cpumask_or(inst->consumed, inst->consumed, kt_cpus(which));
	spin_unlock(&inst->tail_lock);
	return available;
}

struct kt_reader *kt_reader_create(struct kt_instance *inst, int which, enum kt_read_mode mode)
{
	unsigned int nr_rings = cpumask_weight(kt_cpus(which)), i = 0;
	struct kt_reader *reader;
	size_t size = struct_size(reader, rings, nr_rings);
	int cpu;

	reader = kvzalloc(size + nr_rings * sizeof(void *), GFP_KERNEL);
	if (!reader)
		return ERR_PTR(-ENOMEM);
	if (mode == KT_READ_CONSUME && !claim_cpus(inst, which)) {
		kvfree(reader);
		return ERR_PTR(-EBUSY);
	}

	reader->inst = inst;
	reader->mode = mode;
	reader->which = which;
	reader->nr_rings = nr_rings;
	reader->heap = (void *)reader + size;
	for_each_cpu(cpu, kt_cpus(which))
		reader->rings[i++].record.cpu = cpu;
	return reader;
}

void kt_reader_destroy(struct kt_reader *reader)
{
	struct kt_instance *inst = reader->inst;

	if (reader->mode == KT_READ_CONSUME) {
		spin_lock(&inst->tail_lock);
		cpumask_andnot(inst->consumed, inst->consumed, kt_cpus(reader->which));
		spin_unlock(&inst->tail_lock);
	}
	kvfree(reader);
}

/* The next batch starts over, from what the buffer then holds. */
void kt_reader_rewind(struct kt_reader *reader)
{
	reader->buffer = NULL;
}

static bool earlier(const struct kt_ring_reader *a, const struct kt_ring_reader *b)
{
	return a->record.time < b->record.time || (a->record.time == b->record.time && a < b);
}

/* <linux/min_heap.h> has had three incompatible forms in the kernels that we support. */
static void sift_down(struct kt_reader *reader, unsigned int parent)
{
	struct kt_ring_reader **heap = reader->heap;
	unsigned int child;

	for (; (child = 2 * parent + 1) < reader->nr_heap; parent = child) {
		if (child + 1 < reader->nr_heap && earlier(heap[child + 1], heap[child]))
			child++;
		if (!earlier(heap[child], heap[parent]))
			break;
		swap(heap[child], heap[parent]);
	}
}

static void start_ring(struct kt_reader *reader, struct kt_ring_reader *ring)
{
	struct kt_cpu_buffer *cpu_buffer = kt_cpu_buffer(reader->buffer, ring->record.cpu);
	bool consumer = reader->mode == KT_READ_CONSUME;
	struct kt_cursor tail;
	u32 sequence;

	kt_get_tail(reader->inst, cpu_buffer, &tail);
	kt_ring_reader_init(ring, &cpu_buffer->ring, &tail, kt_clock_scale(reader->inst->clock),
			    consumer);
	ring->limit = kt_ring_head(ring->ring, &sequence);

	/* What was lost before the start is in the header's counts, and is no gap in the text. */
	if (!consumer && kt_ring_peek(ring) && ring->record.type != KT_TYPE_LOST)
		ring->record.lost = 0;
}

void kt_reader_begin(struct kt_reader *reader)
{
	struct kt_instance *inst = reader->inst;
	struct kt_buffer *buffer = reader->buffer;
	bool consumer = reader->mode == KT_READ_CONSUME;
	bool start;
	unsigned int i;
	u32 sequence;

	down_read(&inst->buffer_sem);
	reader->nr_heap = 0;
	reader->taken = false;

	if (consumer || !buffer)
		buffer = reader->mode == KT_READ_SNAPSHOT ? kt_spare(inst) : kt_live(inst);
	start = !reader->buffer || buffer != reader->buffer ||
		buffer->generation != reader->generation;
	/* The records that this reader set out to show are gone. */
	if (start && reader->buffer && !consumer)
		return;
	reader->buffer = buffer;
	reader->generation = buffer->generation;

	for (i = 0; i < reader->nr_rings; i++) {
		struct kt_ring_reader *ring = &reader->rings[i];

		/* Stopping each ring at its present end keeps the merge in order. */
		if (start)
			start_ring(reader, ring);
		else if (consumer)
			ring->limit = kt_ring_head(ring->ring, &sequence);
		if (kt_ring_peek(ring))
			reader->heap[reader->nr_heap++] = ring;
	}
	for (i = reader->nr_heap / 2; i-- > 0;)
		sift_down(reader, i);
}

/* The earliest record, or NULL. */
const struct kt_record *kt_reader_peek(struct kt_reader *reader)
{
	if (reader->taken) {
		reader->taken = false;
		if (!kt_ring_peek(reader->heap[0]))
			reader->heap[0] = reader->heap[--reader->nr_heap];
		sift_down(reader, 0);
	}
	return reader->nr_heap ? &reader->heap[0]->record : NULL;
}

/* The record stays valid until the next peek at its ring. */
void kt_reader_consume(struct kt_reader *reader)
{
	kt_ring_consume(reader->heap[0]);
	reader->taken = true;
}

void kt_reader_end(struct kt_reader *reader)
{
	struct kt_instance *inst = reader->inst;
	unsigned int i;

	if (reader->mode == KT_READ_CONSUME) {
		spin_lock(&inst->tail_lock);
		for (i = 0; i < reader->nr_rings; i++) {
			struct kt_ring_reader *ring = &reader->rings[i];

			kt_cpu_buffer(reader->buffer, ring->record.cpu)->tail = ring->cursor;
		}
		spin_unlock(&inst->tail_lock);
	}
	up_read(&inst->buffer_sem);
}
