/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_SEEN_H
#define KTRAIL_RECORD_SEEN_H

#include <string.h>

#include "lib/util.h"

/* The kernel's PID_MAX_LIMIT. */
#define SEEN_TASKS (1 << 22)
#define SEEN_WORD_BITS 64
#define SEEN_WORDS (SEEN_TASKS / SEEN_WORD_BITS)

/* The tasks that a trace mentions. Only the pages for PIDs that are in use are ever touched. */
struct seen {
	uint64_t known[SEEN_WORDS]; /* mentioned, whether described yet or not */
	uint64_t waiting[SEEN_WORDS]; /* still to be described */
	uint64_t born[SEEN_WORDS]; /* its events have every name that it has had */
	uint32_t end; /* no word from here on has a bit set */
};

/* Have it described afresh: it is new, or has a new name. */
static inline void seen_renew(struct seen *seen, uint32_t tid)
{
	uint32_t word = tid / SEEN_WORD_BITS % SEEN_WORDS;

	seen->known[word] |= 1ULL << tid % SEEN_WORD_BITS;
	seen->waiting[word] |= 1ULL << tid % SEEN_WORD_BITS;
	if (word >= seen->end)
		seen->end = word + 1;
}

static inline bool seen_has(const uint64_t *bits, uint32_t tid)
{
	return bits[tid / SEEN_WORD_BITS % SEEN_WORDS] >> tid % SEEN_WORD_BITS & 1;
}

static inline void seen_add(struct seen *seen, uint32_t tid)
{
	if (!seen_has(seen->known, tid))
		seen_renew(seen, tid);
}

/* A PID may be used again, so this too has it described afresh. */
static inline void seen_birth(struct seen *seen, uint32_t tid)
{
	seen->born[tid / SEEN_WORD_BITS % SEEN_WORDS] |= 1ULL << tid % SEEN_WORD_BITS;
	seen_renew(seen, tid);
}

static inline void seen_forget(struct seen *seen)
{
	memset(seen->born, 0, seen->end * sizeof(*seen->born));
	memset(seen->known, 0, seen->end * sizeof(*seen->known));
}

/* Take the first waiting task from *@tid on. False if there is none. */
static inline bool seen_take(struct seen *seen, uint32_t *tid)
{
	for (uint32_t word = *tid / SEEN_WORD_BITS; word < seen->end; word++) {
		if (!seen->waiting[word])
			continue;
		*tid = word * SEEN_WORD_BITS + __builtin_ctzll(seen->waiting[word]);
		seen->waiting[word] &= seen->waiting[word] - 1;
		return true;
	}
	return false;
}

#endif /* KTRAIL_RECORD_SEEN_H */
