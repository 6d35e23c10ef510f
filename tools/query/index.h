/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_INDEX_H
#define KTRAIL_QUERY_INDEX_H

#include "table.h"

#define MAX_INDEX_COLUMNS 4

/* Rows are sorted and found by key: a number that is 0 for NULL and orders as the values do. */
bool column_has_keys(const struct column *column);
/* The key that @value would have in a column of numbers, held to the range of keys. */
uint64_t number_key(const struct column *column, int64_t value);

/* Positions begin to end of a list of rows. Without a list, each position is the row itself. */
struct selection {
	const uint32_t *rows;
	uint32_t begin, end;
};

/* The keys from low to high, both included. Text has the key of its string's number plus 1. */
struct bounds {
	const struct column *column;
	uint64_t low, high;
};

/*
 * The rows within all the @bounds, of which only the last may span several keys.
 * They are in order of that column, and then of row. The index is made at first use.
 */
struct selection index_find(struct table *table, const struct bounds *bounds, size_t count);
/* Whether the rows are in order of the column as they stand. */
bool column_is_sorted(struct table *table, const struct column *column);
void indexes_drop(struct table *table);

/*
 * Sort by one column, keeping the order of ties. @ranks orders text, or is NULL if
 * it need only be grouped. A new list replaces *@owned, which the caller frees.
 */
void selection_sort(struct selection *selection, uint32_t **owned, const struct table *table,
		    const struct column *column, const uint32_t *ranks);

#endif /* KTRAIL_QUERY_INDEX_H */
