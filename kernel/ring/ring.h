/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The ring's out-of-line half. <ktrail/ring.h> explains the protocol.
 *
 * This folder depends on little of the kernel, and the unit tests compile it
 * unchanged in user space.
 */
#ifndef _KT_RING_H
#define _KT_RING_H

#include <linux/stddef.h>
#include <ktrail/ring.h>

#define KT_PAGE_START offsetof(struct kt_page, data)
#define KT_MIN_PAGES 2
#define KT_READ_AHEAD 64

/*
 * A prefix stands before a record whose task, time or context the head word
 * cannot convey. Its first word is the PID, which never has KT_HEAD_CALL set.
 * Its second has a bit that no label has.
 */
#define KT_PREFIX_MARK BIT(0)
#define KT_PREFIX_TIME GENMASK(15, 1) /* the 15 bits above KT_HEAD_TIME */
#define KT_PREFIX_TIME_SHIFT 19
#define KT_PREFIX_TIME_BITS 35
#define KT_PREFIX_CONTEXT_BIT 16 /* flags and depth if the context is wide, else zero */
#define KT_PREFIX_SIZE (2 * sizeof(u32))

/* An anchor starts each page, and follows the last by at most this many ticks. */
#define KT_ANCHOR_REACH BIT_ULL(32)

struct kt_anchor {
	u32 head;
	u32 label;
	u64 ticks; /* the ring's clock */
	u64 time; /* the same moment as readers should see it */
	u64 dropped; /* the total so far, so that readers can place the gaps */
} __kt_payload;

static inline u32 kt_state_sequence(unsigned long state)
{
	return state >> KT_STATE_SEQUENCE_BIT;
}

static inline u32 kt_state_records(unsigned long state)
{
	return (state & KT_STATE_RECORDS) / KT_STATE_ONE_RECORD;
}

static inline unsigned long kt_empty_state(u32 sequence, unsigned long flag)
{
	return (unsigned long)sequence << KT_STATE_SEQUENCE_BIT | flag | KT_PAGE_START;
}

static inline u64 kt_ring_dropped(struct kt_ring *ring)
{
	return local_read(&ring->dropped) + local_read(&ring->lapped);
}

/* writer.c */
struct kt_slot kt_ring_reserve(struct kt_ring *ring, u32 pid, u32 context, u16 type, u32 size);

/* pages.c: the caller keeps writers and readers out. */
void kt_ring_reset(struct kt_ring *ring);
void kt_ring_move(struct kt_ring *ring, struct kt_page *pages, u32 nr_pages);

/**
 * struct kt_cursor - a position in a ring, and the decoder's state there
 * @sequence: the page
 * @offset: the next byte in it
 * @index: records written to the ring before this position
 * @overrun: how many of those were overwritten before the cursor reached them
 * @dropped: how many of the ring's dropped records it has passed
 * @lost: overrun and dropped records that no decoded record has carried yet
 * @ticks: the last record's clock reading
 * @time: the last record's time
 * @anchor_ticks: the last anchor's clock reading
 * @anchor_time: the last anchor's time
 * @pid: the last task
 */
struct kt_cursor {
	u32 sequence;
	u32 offset;
	u64 index;
	u64 overrun;
	u64 dropped;
	u64 lost;
	u64 ticks;
	u64 time;
	u64 anchor_ticks;
	u64 anchor_time;
	u32 pid;
};

#define KT_CURSOR_START ((struct kt_cursor){ .offset = KT_PAGE_START })

/**
 * struct kt_ring_reader - one pass over one ring
 * @ring: what it reads
 * @cursor: where it is
 * @record: what kt_ring_peek() returned
 * @limit: the index at which to stop
 * @scale: time units in a tick, in 32.32 fixed point
 * @end: @copy is valid from the cursor's offset up to here
 * @next: the offset after @record, or zero if none has been peeked at
 * @consumer: it frees the pages that it has read, and reports trailing drops
 * @copy: a private copy of the cursor's page
 * @slack: lets a short payload be copied as %KT_READ_AHEAD bytes, whatever its size
 */
struct kt_ring_reader {
	struct kt_ring *ring;
	struct kt_cursor cursor;
	struct kt_record record;
	u64 limit;
	u64 scale;
	u32 end;
	u32 next;
	bool consumer;
	struct kt_page copy;
	u8 slack[KT_READ_AHEAD];
};

/* At any moment, written = read + entries + overrun + dropped + lapped. */
struct kt_ring_stats {
	u64 read;
	u64 entries;
	u64 overrun;
	u64 dropped;
	u64 lapped;
	u64 bytes;
};

/* reader.c: the caller keeps pages.c out, and allows one consumer at a time. */
void kt_ring_reader_init(struct kt_ring_reader *reader, struct kt_ring *ring,
			 const struct kt_cursor *from, u64 scale, bool consumer);
const struct kt_record *kt_ring_peek_slow(struct kt_ring_reader *reader);
u64 kt_ring_head(struct kt_ring *ring, u32 *sequence);
void kt_ring_stats(struct kt_ring *ring, const struct kt_cursor *tail, struct kt_ring_stats *stats);

/* decode.c */
void kt_decode_context(u32 context, struct kt_record *record);
u32 kt_decode(struct kt_cursor *cursor, const struct kt_page *page, u32 end, u64 scale,
	      struct kt_record *record);

static __always_inline bool kt_ring_decode(struct kt_ring_reader *reader)
{
	reader->next = kt_decode(&reader->cursor, &reader->copy, reader->end, reader->scale,
				 &reader->record);
	/* Only now: the record may have come with an anchor that tells of drops. */
	reader->record.lost = reader->cursor.lost;
	return reader->next;
}

/* The next record, or NULL. It stays the next until kt_ring_consume(). */
static __always_inline const struct kt_record *kt_ring_peek(struct kt_ring_reader *reader)
{
	if (reader->next || likely(reader->cursor.index < reader->limit && kt_ring_decode(reader)))
		return &reader->record;
	return kt_ring_peek_slow(reader);
}

static __always_inline void kt_ring_consume(struct kt_ring_reader *reader)
{
	reader->cursor.index += reader->record.type != KT_TYPE_LOST;
	reader->cursor.offset = reader->next;
	reader->cursor.lost = 0;
	reader->next = 0;
}

#endif /* _KT_RING_H */
