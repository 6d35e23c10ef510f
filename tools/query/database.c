// SPDX-License-Identifier: GPL-2.0-only
/* Opening traces for SQL, and building the tables that a statement needs. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "database.h"
#include "input.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/output.h"
#include "progress.h"
#include "stats.h"

#define STEPS_BETWEEN_LOOKS 200000

static const char query_views[] = {
#embed "views.sql" suffix(, 0)
};

volatile sig_atomic_t database_interrupted;
static uint64_t max_size;

const struct opt database_options[] = {
	{ 0, "max-size", "SIZE", opt_size, &max_size, "let a compressed trace unpack to SIZE" },
	{},
};

static int read_path(struct trace *trace, const char *path)
{
	bool standard = !strcmp(path, "-");
	struct source source = { standard ? "standard input" : path, .max_size = max_size };
	int status = output_spare(path);

	if (status)
		return status;
	source.fd = standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	if (source.fd < 0)
		return fail_errno(errno, "cannot open %s", path);
	status = trace_read(trace, &source);
	if (!standard)
		close(source.fd);
	return status;
}

static int look_up(void *unused)
{
	progress_show("Querying", 0, 0);
	return database_interrupted;
}

struct database *database_open(char *const *paths, size_t count)
{
	struct database *db = xzalloc(1, sizeof(*db));
	int status = STATUS_OK;

	db->trace = trace_new();
	for (size_t i = 0; i < count && !status; i++)
		status = read_path(db->trace, paths[i]);

	/* There is one thread, and locking would take a third of a query's time. */
	sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, false);
	if (!status &&
	    (sqlite3_open(":memory:", &db->sql) || vtabs_register(db) || functions_register(db) ||
	     sqlite3_exec(db->sql, query_views, NULL, NULL, NULL)))
		status = database_fail(db);
	if (status) {
		database_close(db);
		return NULL;
	}
	sqlite3_progress_handler(db->sql, STEPS_BETWEEN_LOOKS, look_up, NULL);
	return db;
}

void database_close(struct database *db)
{
	sqlite3_close(db->sql);
	trace_free(db->trace);
	free(db->ranks);
	free(db);
}

void database_build(struct database *db, unsigned int layers)
{
	bool first = !db->trace->layers;

	if (!((layers | LAYER_BASE) & ~db->trace->layers))
		return;
	trace_build(db->trace, layers);
	free(db->ranks);
	db->ranks = NULL;
	if (first)
		stats_warn(db->trace);
}

/* SQLite's messages can quote the trace. */
int database_fail(struct database *db)
{
	const char *message = sqlite3_errmsg(db->sql);
	struct buf text = {};

	progress_end();
	escape_text(&text, message, strlen(message));
	note("%s", buf_str(&text));
	buf_free(&text);
	return STATUS_FAILED;
}

/* Show the line of @sql that SQLite objects to, with a mark under the place. */
static void point_at_error(struct database *db, const char *sql)
{
	int offset = sqlite3_error_offset(db->sql);
	struct buf text = {};
	const char *line;
	long column;

	if (offset < 0 || (size_t)offset > strlen(sql))
		return;
	for (line = sql + offset; line > sql && line[-1] != '\n'; line--)
		;
	buf_puts(&text, "  ");
	for (const char *c = line; *c && *c != '\r' && *c != '\n'; c++)
		buf_putc(&text, *c == '\t' ? ' ' : *c);
	column = 2 + sql + offset - line;
	buf_putc(&text, '\n');
	buf_pad(&text, ' ', column);
	dprintf(STDERR_FILENO, "%s^\n", buf_str(&text));
	buf_free(&text);
}

int database_prepare(struct database *db, const char **sql, sqlite3_stmt **statement)
{
	*statement = NULL;
	while (**sql && !*statement) {
		const char *start = *sql;

		db->wanted = 0;
		if (sqlite3_prepare_v2(db->sql, start, -1, statement, sql)) {
			database_fail(db);
			point_at_error(db, start);
			return STATUS_FAILED;
		}
	}
	if (*statement)
		database_build(db, db->wanted);
	return STATUS_OK;
}

int database_finish(struct database *db, sqlite3_stmt *statement)
{
	int status = sqlite3_finalize(statement) ? database_fail(db) : STATUS_OK;

	progress_end();
	return status;
}

int database_each(struct database *db, const char *sql, void (*fn)(sqlite3_stmt *row, void *data),
		  void *data)
{
	sqlite3_stmt *statement;
	int status = STATUS_OK;

	while (*sql && !status) {
		status = database_prepare(db, &sql, &statement);
		while (statement && sqlite3_step(statement) == SQLITE_ROW)
			fn(statement, data);
		status = status ?: database_finish(db, statement);
	}
	return status;
}
