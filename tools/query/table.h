/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_TABLE_H
#define KTRAIL_QUERY_TABLE_H

#include "store.h"

/*
 * A table keeps each column in an array of its own. A new row has all bits set,
 * which is NULL in the types that can be, and -1 in the others.
 */

#define NONE16 UINT16_MAX
#define NO_TIME ((int64_t)-1)

enum column_type {
	COLUMN_I64, /* int64_t */
	COLUMN_TIME, /* int64_t, or NO_TIME */
	COLUMN_I32, /* int32_t */
	COLUMN_U32, /* uint32_t, or NONE */
	COLUMN_U16, /* uint16_t, or NONE16 */
	COLUMN_TEXT, /* uint32_t: a string of the trace's pool, or NONE */
	COLUMN_REAL, /* double */
	/* These have no array. */
	COLUMN_ROW, /* the row's number */
	COLUMN_FILE, /* the number of the file that the row came from */
	COLUMN_NULL, /* Perfetto has the column, but nothing here fills it */
	COLUMN_ARG, /* one of the forms of an argument's value */
};

struct column {
	const char *name; /* NULL if SQL is not to see it */
	enum column_type type;
	size_t offset; /* of the array's pointer, from the struct table; or an enum arg_form */
	bool alias; /* the array is an earlier column's */
};

/* The large tables are built only for a statement that uses them. */
enum layer {
	LAYER_BASE = 1 << 0,
	LAYER_SCHED = 1 << 1,
	LAYER_STATES = 1 << 2,
	LAYER_EVENTS = 1 << 3,
};

struct table_type {
	const char *name;
	size_t offset; /* in struct trace */
	enum layer layer;
	uint32_t typical_rows; /* for planning a query before the table is built */
	const struct column *columns;
	size_t nr_columns;
};

struct table {
	const struct table_type *type;
	uint32_t count;
	uint32_t ready; /* rows that have been filled with ones */
	size_t capacity;
	uint32_t *file_ends; /* the count after each file */
	size_t nr_files;
	struct index *indexes;
};

static inline void *column_data(const struct table *table, const struct column *column)
{
	return *(void *const *)((const char *)table + column->offset);
}

/* The size of an element of the column's array, or 0. */
size_t column_width(const struct column *column);

/* Make room for @rows more, so that adding them moves nothing. */
void table_reserve(struct table *table, size_t rows);
void table_extend(struct table *table);

/* Returns the new row's number. The arrays may move. */
static inline uint32_t table_add(struct table *table)
{
	if (table->count == table->ready)
		table_extend(table);
	return table->count++;
}

void table_end_file(struct table *table);
uint32_t table_file_of(const struct table *table, uint32_t row);
/* Remove every row, and free the memory. */
void table_clear(struct table *table);

#endif /* KTRAIL_QUERY_TABLE_H */
