/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The write side of the per-CPU ring. It is public only so that hooks can
 * inline it: plugins call <ktrail/write.h>, and the format is never stored.
 *
 * A ring is a circle of pages. All that writers contend for is one word in
 * the current page, and only writers that nest on one CPU contend for it, so
 * no instruction locks the bus. A writer reads the word, reads the clock, and
 * swaps in a word that claims its bytes and counts it as pending. Had an
 * interrupt written in between, the swap fails: records are therefore in time
 * order. Having filled its bytes, the writer takes itself off the count.
 *
 * Readers never write to a page. They copy it while nothing is pending, then
 * check that its sequence number has not moved.
 */
#ifndef _KTRAIL_RING_H
#define _KTRAIL_RING_H

#include <linux/bits.h>
#include <linux/compiler.h>
#include <linux/kernel.h>
#include <ktrail/arch.h>
#include <ktrail/record.h>

struct irq_work;

/* 65 cache lines: the largest record, and all that may have to precede it. */
#define KT_PAGE_SIZE 4160

/* The fields of &kt_page.state. Both flags make the offset look too large. */
#define KT_STATE_OFFSET GENMASK_ULL(12, 0) /* of the first free byte */
#define KT_STATE_FRESH BIT_ULL(14) /* has no anchor yet */
#define KT_STATE_CLOSED BIT_ULL(15)
#define KT_STATE_RECORDS GENMASK_ULL(27, 16)
#define KT_STATE_ONE_RECORD BIT_ULL(16)
#define KT_STATE_PENDING GENMASK_ULL(31, 28)
#define KT_STATE_ONE_PENDING BIT_ULL(28)
#define KT_STATE_SEQUENCE_BIT 32

struct kt_page {
	local_t state;
	u64 first; /* records written to the ring before this page */
	u8 data[KT_PAGE_SIZE - 16];
};

/*
 * A record starts with a head word: the low bits of the clock, and the usual
 * cases of its context. The fields lie where one multiplication moves them
 * from the preempt count; see kt_context_pack().
 */
#define KT_HEAD_TIME GENMASK(19, 0)
#define KT_HEAD_DEPTH_BIT 20
#define KT_HEAD_DEPTH GENMASK(22, 20)
#define KT_HEAD_CALL BIT(23) /* a struct kt_call follows, with no label */
#define KT_HEAD_HARDIRQ_BIT 24
#define KT_HEAD_HARDIRQ BIT(24)
#define KT_HEAD_IRQS_ON BIT(25)
#define KT_HEAD_NEED_RESCHED BIT(26)
#define KT_HEAD_PINNED BIT(27) /* migrate-disable depth is one */
#define KT_HEAD_SOFTIRQ BIT(28)
#define KT_HEAD_BH_OFF GENMASK(30, 29)
#define KT_HEAD_PREEMPT_RESCHED BIT(31)

/*
 * A context too rare for a head word is this bit, flags << 8, and depth. Should
 * those two both be zero the head word's bits apply, so they must say the same.
 */
#define KT_CONTEXT_WIDE BIT(16)

/* How far back, and how far on, the time bits of a head word can reach. */
#define KT_TIME_SLACK BIT(16)
#define KT_TIME_REACH (BIT(20) - KT_TIME_SLACK)

/* Any other record has a label word next, and then its payload. */
static __always_inline u32 kt_label(u16 type, u32 size)
{
	return (u32)type << 16 | size << 1;
}

#define KT_NO_PID U32_MAX

/* Why a ring is held. These bits change only under the core's mutex. */
enum kt_hold {
	KT_HOLD_MASKED = 0x01, /* not in tracing_cpumask */
	KT_HOLD_PAUSED = 0x02, /* being cleared, or read under pause-on-trace */
	KT_HOLD_NO_PAGES = 0x04, /* records are counted as dropped */
	KT_HOLD_SLOW_CLOCK = 0x08, /* records are taken, but not inline */
};

/*
 * One comparison of the whole gate with a PID admits a call to the inline
 * path. Its bytes have different owners, and are stored one at a time.
 */
union kt_gate {
	u64 word;
	struct {
		u32 admitted; /* the last task recorded, if the tracer vouched for it */
		union {
			u32 shut;
			struct {
				u8 off; /* tracing_on is 0 */
				u8 held; /* enum kt_hold */
				u8 wake; /* a reader waits for the next record */
			};
		};
	};
};

struct kt_ring {
	/* What the inline path touches. */
	union kt_gate gate;
	struct kt_page *page;
	u64 last; /* no later than the newest record's time */
	u32 pid; /* the last task recorded */
	u32 rejected; /* a task whose calls are not wanted, on any CPU */

	u64 anchored; /* no later than the newest anchor's time */
	u64 (*clock)(void); /* NULL for kt_cycles() */
	struct kt_page *pages;
	u32 nr_pages;
	u32 tail; /* the oldest page that has not been consumed */
	bool overwrite;
	bool watermark_set;
	u32 watermark; /* wake readers on reaching this page */
	struct irq_work *waker;

	local_t dropped; /* no room in discard mode, no pages, or too large */
	local_t lapped; /* the next page held an interrupted writer's record */
};

/* A reservation: fill @data, then commit. There is none if @data is NULL. */
struct kt_slot {
	void *data;
	struct kt_page *page;
};

/*
 * Claim @bytes and write the head word, if that needs nothing but the usual
 * steps. Preemption is off, and the caller has checked the gate.
 */
static __always_inline bool kt_ring_claim(struct kt_ring *ring, u32 head, u32 bytes,
					  struct kt_slot *slot)
{
	struct kt_page *page = READ_ONCE(ring->page);
	unsigned long state = local_read(&page->state);
	u32 *word;
	u64 now;

	if (unlikely((u16)state > KT_PAGE_SIZE - bytes))
		return false;
	now = kt_cycles();
	if (unlikely(now - ring->last >= KT_TIME_REACH))
		return false;
	if (unlikely(!kt_local_swap(&page->state, &state,
				    state + bytes + KT_STATE_ONE_RECORD + KT_STATE_ONE_PENDING)))
		return false;

	ring->last = now;
	word = (void *)page + (u16)state;
	*word = head | (now & KT_HEAD_TIME);
	slot->data = word + 1;
	slot->page = page;
	return true;
}

static __always_inline bool kt_ring_try_call(struct kt_ring *ring, u64 pid, u32 head,
					     struct kt_slot *slot)
{
	/* A plain load can be folded into the comparison. */
	return likely(data_race(ring->gate.word) == pid) &&
	       kt_ring_claim(ring, head | KT_HEAD_CALL, sizeof(u32) + sizeof(struct kt_call), slot);
}

static __always_inline bool kt_ring_try(struct kt_ring *ring, u32 pid, u32 head, u16 type, u32 size,
					struct kt_slot *slot)
{
	u32 *label;

	if (unlikely(READ_ONCE(ring->gate.shut) || ring->pid != pid || size > KT_RECORD_MAX) ||
	    !kt_ring_claim(ring, head, 2 * sizeof(u32) + ALIGN(size, 4), slot))
		return false;
	label = slot->data;
	*label = kt_label(type, size);
	slot->data = label + 1;
	return true;
}

static __always_inline void kt_ring_commit(struct kt_slot slot)
{
	/*
	 * [publish] pairs with [observe] in settled_state(). A reader that sees
	 * nothing pending also sees the payload, not what the page held before.
	 */
	smp_wmb();
	local_sub(KT_STATE_ONE_PENDING, &slot.page->state);
}

#endif /* _KTRAIL_RING_H */
