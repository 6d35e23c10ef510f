/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_FEED_H
#define KTRAIL_RECORD_FEED_H

#include "source.h"

#define FEED_PAGE_SIZE 4096
/* The ring of an instance that has a modest rate of records. */
#define FEED_RING (8 << 20)

/*
 * An instance's records, a CPU at a time, with their times on CLOCK_BOOTTIME.
 * A trace needs no order between CPUs, so this is far cheaper than lib/pages.h.
 */
struct feed;

/* The line through the last two readings of clock_snapshot. */
struct feed_clock {
	uint64_t local;
	uint64_t boot;
	int64_t drift; /* what boot gains in a nanosecond, times 2^32 */
};

/* A page of the kernel's format, under way. */
struct feed_page {
	unsigned int cpu;
	uint64_t lost; /* records, just before this page */
	const uint32_t *next;
	const uint32_t *end;
	uint64_t local;
	uint64_t last; /* the time of the CPU's last record */
	struct feed_clock clock;
};

struct feed_common {
	uint16_t id;
	uint8_t flags;
	uint8_t depth;
	int32_t pid;
};

struct feed_record {
	uint64_t time;
	const struct feed_common *common; /* the start of its data */
	size_t size;
};

/* It has @source read every @period_ms, or 0 for the default. Close it even after a failure. */
int feed_open(struct feed **feed, struct source *source, int dir, uint32_t period_ms);
void feed_close(struct feed *feed);
/* One more than the highest CPU. */
unsigned int feed_cpus(const struct feed *feed);

/* Give @take each page that was begun before the call. It must use the page up. */
int feed_read(struct feed *feed, void (*take)(struct feed_page *page, void *data), void *data);
/* Write an instant on a track of its own for each loss that has been read. Not within a packet. */
void feed_mark_losses(struct feed *feed);

/* The text of a marker or of a plugin's record, which may be changed. NULL for any other. */
char *feed_text(const struct feed_record *record);
/* Make the lines " => FRAME" in @text into "FRAME", in place. NULL if there are none. */
char *feed_stack(char *text);

/* The low bits of a record's first word: its length in words, or one of these. */
#define FEED_TYPE_BITS 5
#define FEED_TYPE_LONG 0
#define FEED_TYPE_TIME_EXTEND 30

/* Inline, and not libtraceevent's kbuffer, since it runs for every event. */
static inline bool feed_next(struct feed_page *page, struct feed_record *record)
{
	const uint32_t *word = page->next;
	uint32_t type;
	int64_t since;

	if (word >= page->end)
		return false;
	if (*word % (1 << FEED_TYPE_BITS) == FEED_TYPE_TIME_EXTEND) {
		page->local +=
			(*word >> FEED_TYPE_BITS) + ((uint64_t)word[1] << (32 - FEED_TYPE_BITS));
		word += 2;
	}
	type = *word % (1 << FEED_TYPE_BITS);
	page->local += *word++ >> FEED_TYPE_BITS;
	record->size = type == FEED_TYPE_LONG ? *word++ - sizeof(*word) : type * sizeof(*word);
	record->common = (const struct feed_common *)word;
	page->next = word + record->size / sizeof(*word);

	/* The line changes from one read to the next, but a CPU's records must stay in order. */
	since = page->local - page->clock.local;
	page->last = MAX(page->last, page->clock.boot + since + (since * page->clock.drift >> 32));
	record->time = page->last;
	return true;
}

#endif /* KTRAIL_RECORD_FEED_H */
