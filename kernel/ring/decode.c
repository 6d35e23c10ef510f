// SPDX-License-Identifier: GPL-2.0-only
/*
 * From the bytes of a page to records.
 */
#include <linux/bitops.h>
#include <linux/math64.h>

#include "ring.h"

#define HEAD_FLAGS(head)                                                  \
	(((head)&KT_HEAD_IRQS_ON ? 0 : KT_FLAG_IRQS_OFF) |                \
	 ((head)&KT_HEAD_NEED_RESCHED ? KT_FLAG_NEED_RESCHED : 0) |       \
	 ((head)&KT_HEAD_PREEMPT_RESCHED ? KT_FLAG_PREEMPT_RESCHED : 0) | \
	 ((head)&KT_HEAD_HARDIRQ ? KT_FLAG_HARDIRQ : 0) |                 \
	 ((head)&KT_HEAD_SOFTIRQ ? KT_FLAG_SOFTIRQ : 0) |                 \
	 ((head)&KT_HEAD_BH_OFF ? KT_FLAG_BH_OFF : 0))
#define FLAGS_1(n) HEAD_FLAGS((unsigned long)(n) << 24)
#define FLAGS_4(n) FLAGS_1(n), FLAGS_1((n) + 1), FLAGS_1((n) + 2), FLAGS_1((n) + 3)
#define FLAGS_16(n) FLAGS_4(n), FLAGS_4((n) + 4), FLAGS_4((n) + 8), FLAGS_4((n) + 12)
#define FLAGS_64(n) FLAGS_16(n), FLAGS_16((n) + 16), FLAGS_16((n) + 32), FLAGS_16((n) + 48)

/* A record's flags, by the top byte of its head word. */
static const u8 head_flags[256] = { FLAGS_64(0), FLAGS_64(64), FLAGS_64(128), FLAGS_64(192) };

/* @wide is the low half of a wide context, or zero. */
static __always_inline void decode_context(u32 head, u16 wide, struct kt_record *record)
{
	if (unlikely(wide)) {
		record->flags = wide >> 8;
		record->depth = wide;
		return;
	}
	record->flags = head_flags[head >> 24];
	record->depth = (head & KT_HEAD_DEPTH) >> KT_HEAD_DEPTH_BIT |
			(head & KT_HEAD_PINNED ? 0x10 : 0);
}

void kt_decode_context(u32 context, struct kt_record *record)
{
	decode_context(context, context, record);
}

static void decode_anchor(struct kt_cursor *cursor, const struct kt_anchor *anchor)
{
	cursor->anchor_ticks = anchor->ticks;
	cursor->anchor_time = anchor->time;
	if (anchor->dropped > cursor->dropped) {
		cursor->lost += anchor->dropped - cursor->dropped;
		cursor->dropped = anchor->dropped;
	}
}

/* Anchors are not exact, so two pages could overlap a little. Time never goes back. */
static u64 decode_time(struct kt_cursor *cursor, u64 scale)
{
	s64 ticks = cursor->ticks - cursor->anchor_ticks;
	u64 time = cursor->anchor_time;

	if (likely(ticks >= 0))
		time += mul_u64_u64_shr(ticks, scale, 32);
	else
		time -= min_t(u64, time, mul_u64_u64_shr(-ticks, scale, 32));
	cursor->time = max(cursor->time, time);
	return cursor->time;
}

/**
 * kt_decode() - decode the record at a cursor
 * @cursor: takes the record's task and time, but does not move. Decoding the
 *	same record again gives the same result.
 * @page: a copy of the cursor's page
 * @end: the end of its records
 * @scale: time units in a tick, in 32.32 fixed point
 * @record: the result, but for its CPU and losses
 *
 * Return: the offset of the next record, or zero if the bytes hold none.
 */
u32 kt_decode(struct kt_cursor *cursor, const struct kt_page *page, u32 end, u64 scale,
	      struct kt_record *record)
{
	const u32 *word = (const void *)page + cursor->offset;
	const u32 *limit = (const void *)page + end;
	u32 head, prefix = 0;

	if (unlikely(limit - word < 2))
		return 0;

	if (unlikely(!word[0] && word[1] == kt_label(KT_TYPE_ANCHOR, 0))) {
		if ((size_t)(limit - word) < sizeof(struct kt_anchor) / sizeof(*word) + 2)
			return 0;
		decode_anchor(cursor, (const struct kt_anchor *)word);
		word += sizeof(struct kt_anchor) / sizeof(*word);
	}

	if (!(word[0] & KT_HEAD_CALL) && word[1] & KT_PREFIX_MARK) {
		u64 low;

		if (limit - word < 4)
			return 0;
		cursor->pid = word[0];
		prefix = word[1];
		word += 2;
		low = (u64)(prefix & KT_PREFIX_TIME) << KT_PREFIX_TIME_SHIFT |
		      (*word & KT_HEAD_TIME);
		cursor->ticks = cursor->anchor_ticks +
				sign_extend64(low - cursor->anchor_ticks, KT_PREFIX_TIME_BITS - 1);
	} else {
		u64 earliest = cursor->ticks - KT_TIME_SLACK;

		cursor->ticks = earliest + ((*word - earliest) & KT_HEAD_TIME);
	}

	head = *word++;
	if (head & KT_HEAD_CALL) {
		record->type = KT_TYPE_CALL;
		record->size = sizeof(struct kt_call);
	} else {
		record->type = *word >> 16;
		record->size = (u16)*word >> 1;
		word++;
	}
	if (unlikely(record->size > (limit - word) * sizeof(*word)))
		return 0;

	decode_context(head, prefix >> KT_PREFIX_CONTEXT_BIT, record);
	record->time = decode_time(cursor, scale);
	record->pid = cursor->pid;
	record->data = word;
	return (const void *)word - (const void *)page + ALIGN(record->size, 4);
}
