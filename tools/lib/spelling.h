/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SPELLING_H
#define KTRAIL_SPELLING_H

#include "util.h"

/* The search for what @word was meant to be. Start from { .word = WORD }. */
struct spelling {
	const char *word;
	const char *nearest; /* NULL until one has been offered */
	size_t distance; /* the edits between the two, ignoring case */
};

/* @candidate must last as long as @spelling. */
void spelling_offer(struct spelling *spelling, const char *candidate);

#endif /* KTRAIL_SPELLING_H */
