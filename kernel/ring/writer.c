// SPDX-License-Identifier: GPL-2.0-only
/*
 * The writer's slow path: prefixes, anchors, page turns, drops and wake-ups.
 *
 * Any line here can be interrupted by another writer of the same ring, which
 * runs to completion first. Hence the rule for &kt_ring.last, .anchored and
 * .pid: each is stored after the reservation that makes it true. A writer that
 * comes in between sees an older value, and at worst adds a needless prefix.
 */
#include <linux/irq_work.h>
#include <linux/sched/clock.h>

#include "ring.h"

/* Two counter reads this close had no interrupt between them. */
#define TIGHT_TICKS 1024
#define TIGHT_TRIES 3

/*
 * Claim the page after @page and make it current. Each step is idempotent, so
 * a nested writer simply does all that remain. The caller has pinned @page:
 * nested writers cannot come round to reuse the next one while we set it up.
 *
 * Returns NULL, or the counter of the reason that there is no room.
 */
static local_t *open_next_page(struct kt_ring *ring, struct kt_page *page, unsigned long state)
{
	struct kt_page *next = page + 1 < ring->pages + ring->nr_pages ? page + 1 : ring->pages;
	u32 sequence = kt_state_sequence(state) + 1;
	unsigned long old = local_read(&next->state);

	if (kt_state_sequence(old) != sequence) {
		/* [reuse] pairs with [release] in load_page(): the consumer has its copy. */
		u32 tail = smp_load_acquire(&ring->tail);

		if (!READ_ONCE(ring->overwrite) && sequence - tail >= ring->nr_pages)
			return &ring->dropped;
		if (old & KT_STATE_PENDING)
			return &ring->lapped;
		kt_local_swap(&next->state, &old, kt_empty_state(sequence, KT_STATE_FRESH));
	}

	/* [claim] pairs with [recheck]: a reader that copied new bytes sees the new sequence. */
	smp_wmb();
	WRITE_ONCE(next->first, page->first + kt_state_records(state));
	/* [install] pairs with [head] in kt_ring_head(): the current page's index is valid. */
	smp_wmb();
	cmpxchg_local(&ring->page, page, next);

	if (READ_ONCE(ring->watermark_set) && (s32)(sequence - READ_ONCE(ring->watermark)) >= 0) {
		WRITE_ONCE(ring->watermark_set, false);
		irq_work_queue(ring->waker);
	}
	return NULL;
}

/* Returns whether to try again. If not, the record has been counted as lost. */
static noinline bool turn_page(struct kt_ring *ring, struct kt_page *page, unsigned long state)
{
	local_t *loss = NULL;

	if (!kt_local_swap(&page->state, &state, (state | KT_STATE_CLOSED) + KT_STATE_ONE_PENDING))
		return true;
	if (READ_ONCE(ring->page) == page)
		loss = open_next_page(ring, page, state);
	local_sub(KT_STATE_ONE_PENDING, &page->state);

	if (loss)
		local_inc(loss);
	return !loss;
}

/* An interrupt between the two clocks would shift a whole page of records. */
static void pair_clocks(struct kt_anchor *anchor)
{
	u64 best = U64_MAX;
	int tries;

	for (tries = 0; tries < TIGHT_TRIES && best > TIGHT_TICKS; tries++) {
		u64 before = kt_cycles();
		u64 time = sched_clock();
		u64 spread = kt_cycles() - before;

		if (spread <= best) {
			best = spread;
			anchor->ticks = before + spread / 2;
			anchor->time = time;
		}
	}
}

static noinline void put_anchor(struct kt_ring *ring, struct kt_anchor *anchor, u64 now)
{
	anchor->head = 0;
	anchor->label = kt_label(KT_TYPE_ANCHOR, 0);
	anchor->dropped = kt_ring_dropped(ring);
	anchor->ticks = now;
	anchor->time = now;
	if (!ring->clock)
		pair_clocks(anchor);
	WRITE_ONCE(ring->anchored, now);
}

static __always_inline void put_prefix(u32 *word, u32 pid, u32 context, u64 now)
{
	u32 wide = context & KT_CONTEXT_WIDE ? context << KT_PREFIX_CONTEXT_BIT : 0;

	word[0] = pid;
	word[1] = wide | (now >> KT_PREFIX_TIME_SHIFT & KT_PREFIX_TIME) | KT_PREFIX_MARK;
}

/* Returns whether the record goes in, whatever may have shut the gate. */
static bool pass_gate(struct kt_ring *ring, u32 size)
{
	/* [unhold] pairs with the release in set_hold(): the pages are set up. */
	u8 held = smp_load_acquire(&ring->gate.held);

	if (READ_ONCE(ring->gate.off) || held & (KT_HOLD_MASKED | KT_HOLD_PAUSED))
		return false;

	if (held & KT_HOLD_NO_PAGES || size > KT_RECORD_MAX) {
		local_inc(&ring->dropped);
		return false;
	}
	return true;
}

/*
 * The steps of any reservation. If @simple, the gate is open and this gives up
 * rather than call anything: each context switch comes this way, for its prefix.
 */
static __always_inline struct kt_slot reserve(struct kt_ring *ring, u32 pid, u32 context, u16 type,
					      u32 size, const bool simple)
{
	const bool call = type == KT_TYPE_CALL;
	const u32 body = (call ? sizeof(u32) : 2 * sizeof(u32)) + ALIGN(size, 4);
	struct kt_page *page;
	unsigned long state;
	bool anchor, prefix;
	u32 *word;
	/*
	 * A clock that takes a call is read only once. What it calls may be traced,
	 * and would make every attempt fail. The decoder keeps such times in order.
	 */
	u64 now = !simple && ring->clock ? ring->clock() : 0;

	if (ring->pid != pid)
		WRITE_ONCE(ring->gate.admitted, KT_NO_PID);

	for (;;) {
		u32 bytes = body;

		page = READ_ONCE(ring->page);
		state = local_read(&page->state);
		if (simple || !ring->clock)
			now = kt_cycles();

		anchor = state & KT_STATE_FRESH || now - ring->anchored >= KT_ANCHOR_REACH;
		if (simple && anchor)
			return (struct kt_slot){};
		prefix = anchor || ring->pid != pid || context & KT_CONTEXT_WIDE ||
			 now - ring->last >= KT_TIME_REACH;
		bytes += (anchor ? sizeof(struct kt_anchor) : 0) + (prefix ? KT_PREFIX_SIZE : 0);

		if (unlikely((state & (KT_STATE_CLOSED | KT_STATE_OFFSET)) + bytes >
			     KT_PAGE_SIZE)) {
			if (simple || !turn_page(ring, page, state))
				return (struct kt_slot){};
		} else if (likely(kt_local_swap(&page->state, &state,
						(state & ~KT_STATE_FRESH) + bytes +
							KT_STATE_ONE_RECORD +
							KT_STATE_ONE_PENDING))) {
			break;
		}
	}

	word = (void *)page + (state & KT_STATE_OFFSET);
	if (unlikely(anchor)) {
		put_anchor(ring, (struct kt_anchor *)word, now);
		word += sizeof(struct kt_anchor) / sizeof(*word);
	}
	if (prefix) {
		put_prefix(word, pid, context, now);
		word += KT_PREFIX_SIZE / sizeof(*word);
	}
	*word++ = (context & ~KT_HEAD_TIME) | (call ? KT_HEAD_CALL : 0) | (now & KT_HEAD_TIME);
	if (!call)
		*word++ = kt_label(type, size);
	WRITE_ONCE(ring->last, now);
	WRITE_ONCE(ring->pid, pid);
	return (struct kt_slot){ .data = word, .page = page };
}

static noinline struct kt_slot reserve_fully(struct kt_ring *ring, u32 pid, u32 context, u16 type,
					     u32 size)
{
	struct kt_slot slot = {};

	if (pass_gate(ring, size))
		slot = reserve(ring, pid, context, type, size, false);

	/* The reader that this wakes will wait for the commit. */
	if (slot.data && READ_ONCE(ring->gate.wake)) {
		WRITE_ONCE(ring->gate.wake, 0);
		irq_work_queue(ring->waker);
	}
	return slot;
}

/**
 * kt_ring_reserve() - reserve a record, whatever that takes
 * @ring: this CPU's ring; preemption is off
 * @pid: the running task
 * @context: KT_HEAD_* bits, or a wide context
 * @type: the record's type
 * @size: bytes of payload
 *
 * Return: a slot for kt_ring_commit(), or an empty one.
 */
struct kt_slot kt_ring_reserve(struct kt_ring *ring, u32 pid, u32 context, u16 type, u32 size)
{
	struct kt_slot slot = {};

	if (likely(!READ_ONCE(ring->gate.shut) && size <= KT_RECORD_MAX && type != KT_TYPE_CALL))
		slot = reserve(ring, pid, context, type, size, true);
	return likely(slot.data) ? slot : reserve_fully(ring, pid, context, type, size);
}
