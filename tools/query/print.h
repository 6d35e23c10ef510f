/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_PRINT_H
#define KTRAIL_QUERY_PRINT_H

#include "database.h"
#include "lib/json.h"

enum result_format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON,
};

/* Where results go, one after another. Start from { .format = F }. */
struct results {
	enum result_format format;
	struct json json;
	const char *title; /* of the next, which is then left out if it has no rows */
	bool without_file; /* leave out a last column called file_id */
	bool printed, had_rows;
};

/* Run each statement of @sql, and print what it gives. */
int results_print(struct results *results, struct database *db, const char *sql);

/* A value of the row in hand. */
void json_column(struct json *json, const char *key, sqlite3_stmt *row, int column);
/* The number of the statement's columns, less a last one called file_id. */
int columns_without_file(sqlite3_stmt *statement);

#endif /* KTRAIL_QUERY_PRINT_H */
