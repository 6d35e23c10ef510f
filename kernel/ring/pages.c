// SPDX-License-Identifier: GPL-2.0-only
/*
 * Laying out a ring's pages. No writer or reader runs meanwhile.
 *
 * Going back from the current page, sequence numbers always fall by one. Pages
 * that hold nothing yet pose as empty pages of the past, so that neither the
 * writer nor the reader needs a case for them.
 */
#include <linux/sched.h>
#include <linux/string.h>

#include "ring.h"

/* Pages from @used on become the empty past of page 0. */
static void blank_pages(struct kt_ring *ring, u32 used)
{
	u32 sequence = kt_state_sequence(local_read(&ring->pages[0].state));
	u32 i;

	for (i = ring->nr_pages; i-- > used;) {
		local_set(&ring->pages[i].state, kt_empty_state(--sequence, KT_STATE_CLOSED));
		ring->pages[i].first = ring->pages[0].first;
	}
}

static void start_pages(struct kt_ring *ring)
{
	local_set(&ring->pages[0].state, kt_empty_state(0, KT_STATE_FRESH));
	ring->pages[0].first = 0;
	blank_pages(ring, 1);
	/* [install], for the reader of a ring that gets its pages when its CPU comes up. */
	smp_store_release(&ring->page, ring->pages);
}

/* Forget all records and counts. Cursors must return to KT_CURSOR_START. */
void kt_ring_reset(struct kt_ring *ring)
{
	ring->pid = KT_NO_PID;
	ring->rejected = KT_NO_PID;
	ring->gate.admitted = KT_NO_PID;
	ring->tail = 0;
	local_set(&ring->dropped, 0);
	local_set(&ring->lapped, 0);
	if (ring->pages)
		start_pages(ring);
}

/*
 * Move into other memory, or none. The newest records that fit come along, and
 * cursors stay valid: they count the rest as overrun.
 */
void kt_ring_move(struct kt_ring *ring, struct kt_page *pages, u32 nr_pages)
{
	struct kt_page *from = ring->page, *old = ring->pages;
	u32 i, nr_old = ring->nr_pages, kept = min(nr_old, nr_pages);

	ring->pages = pages;
	ring->nr_pages = nr_pages;
	if (!kept) {
		ring->page = NULL;
		if (pages)
			start_pages(ring);
		return;
	}

	for (i = kept; i-- > 0; from = (from == old ? old + nr_old : from) - 1) {
		memcpy(&pages[i], from, local_read(&from->state) & KT_STATE_OFFSET);
		cond_resched();
	}
	blank_pages(ring, kept);
	ring->page = &pages[kept - 1];
}
