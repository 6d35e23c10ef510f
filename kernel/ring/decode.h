/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From the bytes of a page to records. Most readers call kt_ring_peek(), and
 * need none of this.
 */
#ifndef _KT_DECODE_H
#define _KT_DECODE_H

#include <linux/bitops.h>
#include <linux/math64.h>

#include "ring.h"

/* A record's flags, by the top byte of its head word. */
#define KT_FLAGS_BYTE_BIT 24
extern const u8 kt_head_flags[256];

/* @wide is the low half of a wide context, or zero. */
static __always_inline void kt_decode_flags(u32 head, u16 wide, struct kt_record *record)
{
	if (unlikely(wide)) {
		record->flags = wide >> 8;
		record->depth = wide;
		return;
	}
	record->flags = kt_head_flags[head >> KT_FLAGS_BYTE_BIT];
	record->depth = (head & KT_HEAD_DEPTH) >> KT_HEAD_DEPTH_BIT |
			(head & KT_HEAD_PINNED ? 0x10 : 0);
}

static __always_inline void kt_decode_anchor(struct kt_cursor *cursor,
					     const struct kt_anchor *anchor)
{
	cursor->anchor_ticks = anchor->ticks;
	cursor->anchor_time = anchor->time;
	if (anchor->dropped > cursor->dropped) {
		cursor->lost += anchor->dropped - cursor->dropped;
		cursor->dropped = anchor->dropped;
	}
}

/* Anchors are not exact, so two pages could overlap a little. Time never goes back. */
static __always_inline u64 kt_decode_time(struct kt_cursor *cursor, u64 scale)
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
 * kt_decode_inline() - decode the record at a cursor
 * @cursor: takes the record's task and time, but does not move. Decoding the
 *	same record again gives the same result.
 * @page: a copy of the cursor's page
 * @end: the end of its records
 * @scale: time units in a tick, in 32.32 fixed point
 * @record: the result, but for its CPU and losses
 * @anchors: if false, an anchor counts as no record
 *
 * Return: the offset of the next record, or zero if the bytes hold none.
 */
static __always_inline u32 kt_decode_inline(struct kt_cursor *cursor, const struct kt_page *page,
					    u32 end, u64 scale, struct kt_record *record,
					    const bool anchors)
{
	const u32 *word = (const void *)page + cursor->offset;
	const u32 *limit = (const void *)page + end;
	u32 head, prefix = 0;

	if (unlikely(limit - word < 2))
		return 0;

	if (unlikely(!word[0] && word[1] == kt_label(KT_TYPE_ANCHOR, 0))) {
		if (!anchors ||
		    (size_t)(limit - word) < sizeof(struct kt_anchor) / sizeof(*word) + 2)
			return 0;
		kt_decode_anchor(cursor, (const struct kt_anchor *)word);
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

	kt_decode_flags(head, prefix >> KT_PREFIX_CONTEXT_BIT, record);
	record->time = kt_decode_time(cursor, scale);
	record->pid = cursor->pid;
	record->data = word;
	return (const void *)word - (const void *)page + ALIGN(record->size, 4);
}

/*
 * Consume records for as long as @take accepts them, with the decoder's state in
 * registers. It stops at an anchor, which may tell of a loss, and at the end of
 * the reader's copy. A record must have just been consumed.
 */
static __always_inline void kt_ring_take_run(struct kt_ring_reader *reader,
					     bool (*take)(const struct kt_record *, void *),
					     void *data)
{
	struct kt_cursor cursor = reader->cursor;
	const u64 limit = reader->limit, scale = reader->scale;
	const u32 end = reader->end;
	struct kt_record record;

	while (cursor.index < limit) {
		u32 next = kt_decode_inline(&cursor, &reader->copy, end, scale, &record, false);

		if (unlikely(!next || !take(&record, data)))
			break;
		cursor.offset = next;
		cursor.index++;
	}
	reader->cursor = cursor;
}

#endif /* _KT_DECODE_H */
