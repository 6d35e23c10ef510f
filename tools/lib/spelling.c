// SPDX-License-Identifier: GPL-2.0-only
/* Finding the name that is nearest to a misspelt one. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "spelling.h"

#define MAX_COMPARED 128

static size_t edit_distance(const char *a, const char *b)
{
	size_t rows = strnlen(a, MAX_COMPARED), columns = strnlen(b, MAX_COMPARED);
	size_t row[MAX_COMPARED + 1];

	for (size_t j = 0; j <= columns; j++)
		row[j] = j;
	for (size_t i = 0; i < rows; i++) {
		size_t diagonal = row[0]++;

		for (size_t j = 1; j <= columns; j++) {
			bool differs = tolower((uint8_t)a[i]) != tolower((uint8_t)b[j - 1]);
			size_t best = MIN(diagonal + differs, MIN(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[columns];
}

void spelling_offer(struct spelling *spelling, const char *candidate)
{
	size_t distance = edit_distance(spelling->word, candidate);

	if (!spelling->nearest || distance < spelling->distance) {
		spelling->nearest = candidate;
		spelling->distance = distance;
	}
}
