// SPDX-License-Identifier: GPL-2.0-only
/*
 * Filling a page in the format of the kernel's ring buffer.
 */
#include "export/export.h"
#include "ring/decode.h"

struct ftrace_page {
	u64 timestamp;
	u64 commit; /* the bytes of data, and the flags below */
	u32 data[];
};

#define MISSED_EVENTS BIT(31)
#define MISSED_STORED BIT(30) /* their count follows the data */

/* A record's first word has its length in words, or one of these, and then a time delta. */
#define TYPE_LONG 0 /* the length follows */
#define TYPE_LONGEST 28
#define TYPE_TIME_EXTEND 30 /* the delta's upper bits follow */
#define TYPE_BITS 5
#define DELTA_BITS 27

const char *const kt_header_page = "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
				   "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
				   "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
				   "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:0;\n";

const char *const kt_header_event = "# compressed entry header\n"
				    "\ttype_len    :    5 bits\n"
				    "\ttime_delta  :   27 bits\n"
				    "\tarray       :   32 bits\n"
				    "\n"
				    "\tpadding     : type == 29\n"
				    "\ttime_extend : type == 30\n"
				    "\ttime_stamp : type == 31\n"
				    "\tdata max type_len  == 28\n";

/* Returns the end of the record. */
static u32 *put_record(struct kt_text *text, const struct kt_record *record, u64 delta, u32 *word)
{
	size_t words;

	if (unlikely(delta >> DELTA_BITS)) {
		*word++ = delta << TYPE_BITS | TYPE_TIME_EXTEND;
		*word++ = delta >> DELTA_BITS;
		delta = 0;
	}

	words = DIV_ROUND_UP(kt_export_record(text, record, word + 1), sizeof(*word));
	if (likely(words <= TYPE_LONGEST)) {
		word[0] = delta << TYPE_BITS | words;
		return word + 1 + words;
	}
	memmove(word + 2, word + 1, words * sizeof(*word));
	word[0] = delta << TYPE_BITS | TYPE_LONG;
	word[1] = (words + 1) * sizeof(*word);
	return word + 2 + words;
}

/* Where a page stands, while it takes the usual records. */
struct run {
	struct kt_text *text;
	u32 *word;
	const u32 *last_start; /* the last place with room for any of them */
	u64 time;
};

/* Accept a call, or a short event that is already in the kernel's form, and that needs no call. */
static __always_inline bool put_usual(const struct kt_record *record, void *data)
{
	struct run *run = data;
	struct kt_common_fields *common = (void *)(run->word + 1);
	u64 delta = record->time - run->time;
	size_t words = sizeof(*common) / sizeof(u32);

	if (unlikely(run->word > run->last_start || delta >> DELTA_BITS))
		return false;

	if (record->type == KT_TYPE_CALL) {
		words += kt_export_call(record->data, common + 1, &common->type) / sizeof(u32);
	} else {
		const struct kt_layout *layout = *kt_recent_layout(run->text, record->type);

		if (unlikely(!layout || layout->type != record->type || layout->moves ||
			     record->size > KT_READ_AHEAD))
			return false;
		common->type = layout->id;
		words += DIV_ROUND_UP(record->size, sizeof(u32));
		__builtin_memcpy(common + 1, record->data, KT_READ_AHEAD / 2);
		if (record->size > KT_READ_AHEAD / 2)
			__builtin_memcpy((void *)(common + 1) + KT_READ_AHEAD / 2,
					 record->data + KT_READ_AHEAD / 2, KT_READ_AHEAD / 2);
	}
	kt_export_common(record, common);
	*run->word = delta << TYPE_BITS | words;
	run->word += 1 + words;
	run->time = record->time;
	return true;
}

static noinline u32 *put_run(struct kt_text *text, u32 *word, const u32 *end, u64 *time)
{
	const size_t longest = 1 + (KT_COMMON_SIZE + KT_READ_AHEAD) / sizeof(u32);
	struct run run = { text, word, end - longest, *time };

	kt_ring_take_run(&text->reader->rings[0], put_usual, &run);
	*time = run.time;
	return run.word;
}

/*
 * Consume records of @text's one CPU into a page, within a batch. @scratch has
 * KT_EXPORT_SCRATCH words. Returns whether there were any.
 *
 * A page can only tell of a loss before its first record, so each loss starts
 * a page. One that no record follows gets a record that says so.
 */
bool kt_export_page(struct kt_text *text, void *buffer, u32 *scratch)
{
	struct kt_ring_reader *ring = &text->reader->rings[0];
	const struct kt_record *record = kt_ring_peek(ring);
	struct ftrace_page *page = buffer;
	u32 *word = page->data, *end = buffer + KT_FTRACE_PAGE;
	u64 time, lost;

	if (!record)
		return false;
	time = record->time;
	lost = record->lost;
	page->timestamp = time;
	end -= lost ? sizeof(lost) / sizeof(*word) : 0;

	do {
		size_t words = put_record(text, record, record->time - time, scratch) - scratch;

		/* The first always fits the page, if perhaps not the count of losses too. */
		if (word + words > end && word != page->data)
			break;
		memcpy(word, scratch, words * sizeof(*word));
		time = record->time;
		kt_ring_consume(ring);
		word = put_run(text, word + words, end, &time);
		record = kt_ring_peek(ring);
	} while (record && !record->lost);

	page->commit = (word - page->data) * sizeof(*word) | (lost ? MISSED_EVENTS : 0);
	memset(word, 0, buffer + KT_FTRACE_PAGE - (void *)word);
	if (lost && word <= end) {
		memcpy(word, &lost, sizeof(lost));
		page->commit |= MISSED_STORED;
	}
	return true;
}
