// SPDX-License-Identifier: GPL-2.0-only
/* Tables of columns. */
#include <stdlib.h>

#include "index.h"

#define ROWS_AT_ONCE 1024

size_t column_width(const struct column *column)
{
	switch (column->type) {
	case COLUMN_I64:
	case COLUMN_TIME:
	case COLUMN_REAL:
		return 8;
	case COLUMN_I32:
	case COLUMN_U32:
	case COLUMN_TEXT:
		return 4;
	case COLUMN_U16:
		return 2;
	default:
		return 0;
	}
}

/* Where the table points at the array of its @i-th column, if that has one of its own. */
static void **own_array(struct table *table, size_t i)
{
	const struct column *column = &table->type->columns[i];

	if (column->alias || !column_width(column))
		return NULL;
	return (void **)((char *)table + column->offset);
}

void table_reserve(struct table *table, size_t rows)
{
	size_t wanted = table->count + rows + ROWS_AT_ONCE;

	if (wanted <= table->capacity)
		return;
	table->capacity = wanted;
	for (size_t i = 0; i < table->type->nr_columns; i++) {
		void **array = own_array(table, i);

		if (array)
			*array = resize_large(*array, wanted,
					      column_width(&table->type->columns[i]));
	}
}

void table_extend(struct table *table)
{
	if (table->ready >= NONE - ROWS_AT_ONCE)
		must_have(NULL);
	if (table->ready + ROWS_AT_ONCE > table->capacity)
		table_reserve(table, table->count);
	for (size_t i = 0; i < table->type->nr_columns; i++) {
		size_t width = column_width(&table->type->columns[i]);
		void **array = own_array(table, i);

		if (array)
			memset((char *)*array + table->ready * width, 0xff, ROWS_AT_ONCE * width);
	}
	table->ready += ROWS_AT_ONCE;
}

void table_end_file(struct table *table)
{
	*APPEND(table->file_ends, table->nr_files) = table->count;
}

uint32_t table_file_of(const struct table *table, uint32_t row)
{
	uint32_t file = 0;

	while (row >= table->file_ends[file])
		file++;
	return file;
}

void table_clear(struct table *table)
{
	for (size_t i = 0; i < table->type->nr_columns; i++) {
		void **array = own_array(table, i);

		if (array) {
			free(*array);
			*array = NULL;
		}
	}
	indexes_drop(table);
	free(table->file_ends);
	*table = (struct table){ .type = table->type };
}
