// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading a ring while it is written, from any CPU, in process context.
 *
 * Writers count nothing when they overwrite. Each page knows how many records
 * came before it, so a cursor that finds itself overtaken knows what it missed.
 */
#include <linux/bug.h>
#include <linux/sched.h>
#include <linux/string.h>

#include "ring.h"

/* A page's state at a moment when no writer was filling it. Writers never sleep. */
static unsigned long settled_state(struct kt_page *page)
{
	unsigned long state;

	while ((state = local_read(&page->state)) & KT_STATE_PENDING) {
		cpu_relax();
		cond_resched();
	}
	/* [observe] pairs with [publish] in kt_ring_commit(). */
	smp_rmb();
	return state;
}

/* Whether what was just read from @page belongs to this use of it. */
static bool still_holds(struct kt_page *page, u32 sequence)
{
	/* [recheck] pairs with [claim] in open_next_page(). */
	smp_rmb();
	return kt_state_sequence(local_read(&page->state)) == sequence;
}

/* The current page, if the ring has any, with a state that it had while current. */
static struct kt_page *head_page(struct kt_ring *ring, unsigned long *state)
{
	struct kt_page *page;

	do {
		/* [head] pairs with [install] in open_next_page(). */
		page = smp_load_acquire(&ring->page);
		if (!page)
			return NULL;
		*state = local_read(&page->state);
		/* The page may have been claimed for its next use, and not yet installed. */
		smp_rmb();
	} while (smp_load_acquire(&ring->page) != page); /* [head] again */
	return page;
}

static struct kt_page *page_behind(struct kt_ring *ring, struct kt_page *head, u32 distance)
{
	u32 index = head - ring->pages;

	return ring->pages + (index >= distance ? 0 : ring->nr_pages) + index - distance;
}

/* Returns how many records the ring has taken, and gives its current page. */
u64 kt_ring_head(struct kt_ring *ring, u32 *sequence)
{
	struct kt_page *page;
	unsigned long state;
	u64 first;

	do {
		page = head_page(ring, &state);
		*sequence = page ? kt_state_sequence(state) : 0;
		if (!page)
			return 0;
		first = READ_ONCE(page->first);
	} while (!still_holds(page, *sequence));
	return first + kt_state_records(state);
}

static void enter_page(struct kt_cursor *cursor, u32 sequence)
{
	cursor->sequence = sequence;
	cursor->offset = KT_PAGE_START;
}

/* Copy the bytes at the cursor, moving it past what is gone. False if there are none yet. */
static bool load_page(struct kt_ring_reader *reader)
{
	struct kt_cursor *cursor = &reader->cursor;
	struct kt_ring *ring = reader->ring;

	for (;;) {
		unsigned long state;
		struct kt_page *page = head_page(ring, &state);
		u32 distance, end;
		u64 first;

		if (!page)
			return false;
		distance = kt_state_sequence(state) - cursor->sequence;
		if (distance >= ring->nr_pages) {
			distance = ring->nr_pages - 1;
			enter_page(cursor, kt_state_sequence(state) - distance);
		}
		if (reader->consumer) {
			/* [release] pairs with [reuse] in open_next_page(). */
			smp_store_release(&ring->tail, cursor->sequence);
		}

		page = page_behind(ring, page, distance);
		state = settled_state(page);
		end = state & KT_STATE_OFFSET;
		first = READ_ONCE(page->first);
		if (end > cursor->offset)
			memcpy((void *)&reader->copy + cursor->offset,
			       (void *)page + cursor->offset, end - cursor->offset);

		if (kt_state_sequence(state) == cursor->sequence &&
		    still_holds(page, cursor->sequence)) {
			if (first > cursor->index) {
				cursor->overrun += first - cursor->index;
				cursor->lost += first - cursor->index;
				cursor->index = first;
			}
			reader->end = end;
			if (end > cursor->offset)
				return true;
			if (!distance)
				return false;
		}
		enter_page(cursor, cursor->sequence + 1);
		reader->end = 0;
	}
}

void kt_ring_reader_init(struct kt_ring_reader *reader, struct kt_ring *ring,
			 const struct kt_cursor *from, u64 scale, bool consumer)
{
	reader->ring = ring;
	reader->cursor = *from;
	reader->limit = U64_MAX;
	reader->scale = scale;
	reader->end = 0;
	reader->next = 0;
	reader->consumer = consumer;
}

/* Losses that no later record will carry, since none has been written. */
static noinline const struct kt_record *peek_trailing_loss(struct kt_ring_reader *reader)
{
	struct kt_cursor *cursor = &reader->cursor;
	u64 dropped = kt_ring_dropped(reader->ring);
	u32 sequence;

	if (reader->consumer && dropped > cursor->dropped &&
	    kt_ring_head(reader->ring, &sequence) == cursor->index) {
		cursor->lost += dropped - cursor->dropped;
		cursor->dropped = dropped;
	}
	if (!cursor->lost)
		return NULL;

	reader->record = (struct kt_record){
		.time = cursor->time,
		.lost = cursor->lost,
		.cpu = reader->record.cpu,
		.type = KT_TYPE_LOST,
	};
	reader->next = cursor->offset;
	return &reader->record;
}

/* kt_ring_peek(), when the next record is not simply the next of the copy. */
const struct kt_record *kt_ring_peek_slow(struct kt_ring_reader *reader)
{
	struct kt_cursor *cursor = &reader->cursor;

	while (cursor->index < reader->limit) {
		if (cursor->offset >= reader->end) {
			if (!load_page(reader))
				break;
			continue;
		}
		if (kt_ring_decode(reader))
			return &reader->record;
		/* A plugin wrote outside its slot. The next page counts what this skips. */
		WARN_ON_ONCE(true);
		cursor->offset = reader->end;
	}
	return peek_trailing_loss(reader);
}

/* Count a ring's records by their fate. @tail is where its consumer stands. */
void kt_ring_stats(struct kt_ring *ring, const struct kt_cursor *tail, struct kt_ring_stats *stats)
{
	u64 oldest = tail->index;
	unsigned long state;
	struct kt_page *head = head_page(ring, &state);
	u32 behind, sequence;

	stats->bytes = 0;
	for (behind = 0; head && behind < ring->nr_pages; behind++) {
		struct kt_page *page = page_behind(ring, head, behind);
		u32 end = local_read(&page->state) & KT_STATE_OFFSET;
		u64 first = READ_ONCE(page->first);
		bool is_tail;

		sequence = kt_state_sequence(state) - behind;
		if (!still_holds(page, sequence))
			break;
		is_tail = sequence == tail->sequence;
		oldest = max(first, tail->index);
		stats->bytes += end - min_t(u32, end, is_tail ? tail->offset : KT_PAGE_START);
		if (is_tail)
			break;
	}

	stats->read = tail->index - tail->overrun;
	stats->overrun = tail->overrun + oldest - tail->index;
	stats->entries = kt_ring_head(ring, &sequence) - oldest;
	stats->dropped = local_read(&ring->dropped);
	stats->lapped = local_read(&ring->lapped);
}
