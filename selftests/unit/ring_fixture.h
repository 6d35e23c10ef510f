/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A ring in user space, and records that can be checked on their own.
 */
#ifndef _RING_FIXTURE_H
#define _RING_FIXTURE_H

#include "ring/ring.h"
#include "tap.h"

#define TYPE_TEST KT_TYPE_PLUGIN
#define SAME_UNITS BIT_ULL(32)

static struct irq_work waker;

static inline void ring_resize(struct kt_ring *ring, u32 nr_pages)
{
	struct kt_page *old = ring->pages;
	struct kt_page *pages = nr_pages ? aligned_alloc(64, nr_pages * sizeof(*pages)) : NULL;

	kt_ring_move(ring, pages, nr_pages);
	free(old);
}

static inline void ring_init(struct kt_ring *ring, u32 nr_pages, bool overwrite)
{
	*ring = (struct kt_ring){ .overwrite = overwrite, .waker = &waker };
	kt_ring_reset(ring);
	ring_resize(ring, nr_pages);
}

/* As a hook does it: inline if possible. A @size of zero asks for a call record. */
static __always_inline struct kt_slot ring_reserve(struct kt_ring *ring, u32 pid, u32 context,
						   u32 size)
{
	bool usual = !(context & KT_CONTEXT_WIDE);
	struct kt_slot slot;

	if (size) {
		if (usual && kt_ring_try(ring, pid, context, TYPE_TEST, size, &slot))
			return slot;
		return kt_ring_reserve(ring, pid, context, TYPE_TEST, size);
	}
	if (usual && kt_ring_try_call(ring, pid, context, &slot))
		return slot;
	slot = kt_ring_reserve(ring, pid, context, KT_TYPE_CALL, sizeof(struct kt_call));
	if (slot.data)
		WRITE_ONCE(ring->gate.admitted, pid);
	return slot;
}

/* Payloads have at least four bytes: @id, then bytes that follow from it. */
static inline void fill_payload(void *data, u32 size, u32 id)
{
	memcpy(data, &id, sizeof(id));
	memset((u8 *)data + sizeof(id), id * 7 + 1, (size ?: sizeof(struct kt_call)) - sizeof(id));
}

static inline u32 check_payload(const struct kt_record *record)
{
	const u8 *bytes = record->data;
	u32 id;

	CHECK(record->size >= sizeof(id));
	memcpy(&id, bytes, sizeof(id));
	for (u32 i = sizeof(id); i < record->size; i++)
		CHECK(bytes[i] == (u8)(id * 7 + 1));
	return id;
}

static inline bool ring_write(struct kt_ring *ring, u32 pid, u32 size, u32 id)
{
	struct kt_slot slot = ring_reserve(ring, pid, KT_HEAD_IRQS_ON, size);

	if (slot.data) {
		fill_payload(slot.data, size, id);
		kt_ring_commit(slot);
	}
	return slot.data;
}

static inline u64 stats_total(const struct kt_ring_stats *stats)
{
	return stats->read + stats->entries + stats->overrun + stats->dropped + stats->lapped;
}

#endif /* _RING_FIXTURE_H */
