/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_DATABASE_H
#define KTRAIL_QUERY_DATABASE_H

#include <signal.h>
#include <sqlite3.h>

#include "lib/options.h"
#include "trace.h"

/* SQLite, with a trace's tables in it. */
struct database {
	sqlite3 *sql;
	struct trace *trace;
	unsigned int wanted; /* the layers that prepared statements use */
	uint32_t *ranks; /* each string's place in SQL's order; made at first need */
};

/* --max-size */
extern const struct opt database_options[];

/* Read the files, "-" being standard input. Returns NULL after saying why. */
struct database *database_open(char *const *paths, size_t count);
void database_close(struct database *db);

/*
 * Prepare the first statement of *@sql, which is moved past it, and build the tables
 * that it uses. *@statement is NULL if there is none. Building disturbs running
 * statements: to nest them, call database_build() for all of their layers first.
 */
int database_prepare(struct database *db, const char **sql, sqlite3_stmt **statement);
void database_build(struct database *db, unsigned int layers);
/* Say why the last call of SQLite failed. */
int database_fail(struct database *db);

/* Free a statement, and fail if it did. */
int database_finish(struct database *db, sqlite3_stmt *statement);
/* Call @fn for each row of each statement. */
int database_each(struct database *db, const char *sql, void (*fn)(sqlite3_stmt *row, void *data),
		  void *data);

/* Set this to make the running statement fail. */
extern volatile sig_atomic_t database_interrupted;

/* vtab.c and functions.c. These return SQLite's codes. */
int vtabs_register(struct database *db);
int functions_register(struct database *db);
void result_arg(sqlite3_context *context, const struct trace *trace, uint32_t row,
		enum arg_form form);
void result_string(sqlite3_context *context, const struct trace *trace, uint32_t string);

#endif /* KTRAIL_QUERY_DATABASE_H */
