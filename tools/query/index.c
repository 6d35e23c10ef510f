// SPDX-License-Identifier: GPL-2.0-only
/* Sorting and searching the rows of a table. */
#include <stdlib.h>

#include "index.h"

#define SIGN_BIT (1ULL << 63)
#define MIN_DIGIT_BITS 4
#define MAX_DIGIT_BITS 16

struct index {
	struct index *next;
	const struct column *columns[MAX_INDEX_COLUMNS];
	struct selection all;
	uint32_t *owned;
};

struct keys {
	enum column_type type;
	const void *data;
	const uint32_t *ranks;
	const struct table *table;
};

bool column_has_keys(const struct column *column)
{
	return column->type != COLUMN_REAL && column->type != COLUMN_NULL &&
	       column->type != COLUMN_ARG;
}

uint64_t number_key(const struct column *column, int64_t value)
{
	if (column->type == COLUMN_I64 || column->type == COLUMN_I32)
		return value ^ SIGN_BIT;
	return value < 0 ? 0 : (uint64_t)value + 1;
}

static struct keys keys_of(const struct table *table, const struct column *column,
			   const uint32_t *ranks)
{
	const void *data = column_width(column) ? column_data(table, column) : NULL;

	return (struct keys){ column->type, data, ranks, table };
}

static inline uint64_t key_at(const struct keys *keys, const uint32_t *rows, uint32_t position)
{
	uint32_t row = rows ? rows[position] : position, value;

	/* NOLINTBEGIN(clang-analyzer-core.NullDereference): a column with a width has data */
	switch (keys->type) {
	case COLUMN_I64:
		return ((const uint64_t *)keys->data)[row] ^ SIGN_BIT;
	case COLUMN_TIME:
		return ((const uint64_t *)keys->data)[row] + 1;
	case COLUMN_I32:
		return (int64_t)((const int32_t *)keys->data)[row] ^ SIGN_BIT;
	case COLUMN_U16:
		return (uint16_t)(((const uint16_t *)keys->data)[row] + 1);
	case COLUMN_U32:
		return ((const uint32_t *)keys->data)[row] + 1;
	case COLUMN_TEXT:
		value = ((const uint32_t *)keys->data)[row];
		return (keys->ranks && value != NONE ? keys->ranks[value] : value) + 1;
	case COLUMN_FILE:
		return table_file_of(keys->table, row) + 1;
	default:
		return row + 1;
	}
	/* NOLINTEND(clang-analyzer-core.NullDereference) */
}

static unsigned int bits_in(uint64_t value)
{
	return value ? 64 - __builtin_clzll(value) : 0;
}

/* One pass of a radix sort, on @bits bits from @shift of each key's excess over @least. */
static uint32_t *distribute(struct selection from, struct keys keys, uint64_t least,
			    unsigned int shift, unsigned int bits)
{
	uint32_t *to = resize_large(NULL, from.end - from.begin, sizeof(*to));
	uint32_t *starts = xzalloc(1U << bits, sizeof(*starts));
	uint32_t mask = (1U << bits) - 1;

	for (uint32_t i = from.begin; i < from.end; i++)
		starts[(key_at(&keys, from.rows, i) - least) >> shift & mask]++;
	for (uint32_t digit = 0, sum = 0; digit <= mask; digit++) {
		sum += starts[digit];
		starts[digit] = sum - starts[digit];
	}
	for (uint32_t i = from.begin; i < from.end; i++) {
		uint32_t digit = (key_at(&keys, from.rows, i) - least) >> shift & mask;

		to[starts[digit]++] = from.rows ? from.rows[i] : i;
	}
	free(starts);
	return to;
}

void selection_sort(struct selection *selection, uint32_t **owned, const struct table *table,
		    const struct column *column, const uint32_t *ranks)
{
	uint32_t count = selection->end - selection->begin;
	struct keys keys = keys_of(table, column, ranks);
	uint64_t least = UINT64_MAX, most = 0;
	unsigned int bits, digit, passes;
	bool sorted = true;

	for (uint32_t i = selection->begin; i < selection->end; i++) {
		uint64_t key = key_at(&keys, selection->rows, i);

		sorted &= key >= most;
		least = key < least ? key : least;
		most = key > most ? key : most;
	}
	if (sorted)
		return;

	/* No more buckets than rows, and the bits shared evenly between the passes. */
	digit = bits_in(count) < MAX_DIGIT_BITS ? bits_in(count) : MAX_DIGIT_BITS;
	digit = digit > MIN_DIGIT_BITS ? digit : MIN_DIGIT_BITS;
	bits = bits_in(most - least);
	passes = (bits + digit - 1) / digit;
	for (unsigned int shift = 0; shift < bits; shift += digit) {
		uint32_t *rows;

		digit = (bits + passes - 1) / passes;
		rows = distribute(*selection, keys, least, shift, digit);
		free(*owned);
		*owned = rows;
		*selection = (struct selection){ rows, 0, count };
	}
}

static const struct index *get_index(struct table *table, const struct bounds *bounds, size_t count)
{
	struct index wanted = { .next = table->indexes, .all.end = table->count };

	for (size_t i = 0; i < count; i++)
		wanted.columns[i] = bounds[i].column;
	for (const struct index *index = table->indexes; index; index = index->next) {
		if (!memcmp(index->columns, wanted.columns, sizeof(wanted.columns)))
			return index;
	}
	while (count--)
		selection_sort(&wanted.all, &wanted.owned, table, wanted.columns[count], NULL);
	table->indexes = xzalloc(1, sizeof(wanted));
	*table->indexes = wanted;
	return table->indexes;
}

bool column_is_sorted(struct table *table, const struct column *column)
{
	if (column->type == COLUMN_ROW || column->type == COLUMN_FILE)
		return true;
	/* Only for times is it likely enough to be worth an index. */
	return !strcmp(column->name, "ts") &&
	       !get_index(table, &(struct bounds){ .column = column }, 1)->all.rows;
}

/* The first position whose key is above @key. */
static uint32_t first_above(struct selection within, const struct keys *keys, uint64_t key)
{
	if (keys->type == COLUMN_ROW && !within.rows)
		return key < within.begin ? within.begin : key > within.end ? within.end : key;
	while (within.begin < within.end) {
		uint32_t middle = within.begin + (within.end - within.begin) / 2;

		if (key_at(keys, within.rows, middle) > key)
			within.end = middle;
		else
			within.begin = middle + 1;
	}
	return within.begin;
}

struct selection index_find(struct table *table, const struct bounds *bounds, size_t count)
{
	struct selection found = { .end = table->count };

	if (count && bounds[0].column->type != COLUMN_ROW)
		found = get_index(table, bounds, count)->all;
	for (size_t i = 0; i < count; i++) {
		struct keys keys = keys_of(table, bounds[i].column, NULL);

		if (bounds[i].low)
			found.begin = first_above(found, &keys, bounds[i].low - 1);
		found.end = first_above(found, &keys, bounds[i].high);
	}
	return found;
}

void indexes_drop(struct table *table)
{
	while (table->indexes) {
		struct index *index = table->indexes;

		table->indexes = index->next;
		free(index->owned);
		free(index);
	}
}
