// SPDX-License-Identifier: GPL-2.0-only
/* ktrail query: SQL on traces. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/file.h"
#include "lib/output.h"
#include "query/metrics.h"
#include "query/shell.h"

#define STATUS_ASSERTION 4

static const char *script_path;
static struct strlist metrics, assertions;
static unsigned int top = 20;
static bool csv;

static const char *opt_append(const char *arg, void *list)
{
	strlist_add(list, arg);
	return *arg ? NULL : "it is empty";
}

static const char *opt_metric(const char *arg, void *list)
{
	return opt_list(arg, list) ?: metrics_check(list);
}

static const struct opt query_options[] = {
	{ 'q', "query-file", "FILE", opt_string, &script_path, "run the SQL in FILE" },
	{ 'm', "metric", "METRIC", opt_metric, &metrics, "report on " METRIC_NAMES },
	{ 0, "top", "N", opt_count, &top, "show N rows of a metric's rankings, not 20" },
	{ 0, "assert", "SQL", opt_append, &assertions, "exit with 4 unless SQL gives true" },
	{ 0, "csv", NULL, opt_flag, &csv, "write CSV" },
	{},
};

/* Returns NULL if the first column of every row is true, and otherwise what is wrong. */
static char *judge(sqlite3_stmt *statement)
{
	struct buf text = {};
	size_t rows = 0;

	while (sqlite3_step(statement) == SQLITE_ROW) {
		int type = sqlite3_column_type(statement, 0);

		rows++;
		if ((type == SQLITE_INTEGER || type == SQLITE_FLOAT) &&
		    sqlite3_column_double(statement, 0))
			continue;
		buf_printf(&text, "row %zu is", rows);
		for (int i = 0; i < sqlite3_column_count(statement); i++) {
			const char *value = (const char *)sqlite3_column_text(statement, i) ?:
											      "NULL";

			buf_puts(&text, i ? ", " : " ");
			escape_text(&text, value, strlen(value));
		}
		return buf_str(&text);
	}
	return rows ? NULL : xasprintf("it gives no row");
}

/* Every statement that has a result is judged. */
static int check(struct database *db, const char *assertion)
{
	const char *sql = assertion;
	sqlite3_stmt *statement;
	char *problem = NULL;
	bool judged = false;
	int status;

	while (!(status = database_prepare(db, &sql, &statement)) && statement) {
		if (sqlite3_column_count(statement)) {
			problem = judge(statement);
			judged = true;
		} else {
			sqlite3_step(statement);
		}
		status = database_finish(db, statement);
		if (status || problem)
			break;
	}
	if (!status && (problem || !judged))
		status = fail(STATUS_ASSERTION, "assertion failed: %s: %s", assertion,
			      problem ?: "it asks nothing");
	free(problem);
	return status;
}

static int check_all(struct database *db)
{
	int verdict = STATUS_OK;

	for (size_t i = 0; i < assertions.count; i++) {
		int status = check(db, assertions.items[i]);

		if (status && status != STATUS_ASSERTION)
			return status;
		verdict = verdict ?: status;
	}
	return verdict;
}

static int run(struct database *db, char *script, bool interactive)
{
	struct results results = { .format = output_is_json() ? FORMAT_JSON :
					     csv	      ? FORMAT_CSV :
								FORMAT_TABLE };
	int status = output_open();

	if (!status && interactive)
		return shell_run(db, &results, top);
	if (!status && script)
		status = shell_run_script(db, &results, top, script);
	if (!status && metrics.count)
		status = metrics_print(&metrics, &results, db, top);
	return status ?: check_all(db);
}

/* A mistyped name of a file is not to be taken for SQL. */
static bool is_sql(const char *operand)
{
	return (strpbrk(operand, " \t\n(") || !strcmp(operand, ".tables")) && access(operand, F_OK);
}

static int query_main(const struct args *args)
{
	const char *last = args->operands[args->nr_operands - 1], *path = script_path;
	size_t nr_files = args->nr_operands - (args->nr_operands > 1 && is_sql(last));
	char *script = nr_files < args->nr_operands ? xasprintf("%s", last) : NULL;
	bool asked = script || path || metrics.count || assertions.count;
	bool reads_input = !asked || (path && !strcmp(path, "-"));
	bool interactive = !asked && isatty(STDIN_FILENO);
	struct database *db;
	int status = STATUS_OK;

	if (csv && output_is_json())
		status = fail(STATUS_USAGE, "--csv and --json contradict each other");
	if (script && path)
		status = fail(STATUS_USAGE, "give SQL or --query-file, not both");
	for (size_t i = 0; i < nr_files && !status; i++) {
		if (reads_input && !strcmp(args->operands[i], "-"))
			status = fail(STATUS_USAGE, "standard input cannot be both trace and SQL");
	}
	if (!status && !interactive && (path || reads_input)) {
		script = file_read(AT_FDCWD, reads_input ? "/dev/stdin" : path);
		status = script ? output_spare(path ?: "") :
				  fail_errno(errno, "cannot read %s", path ?: "standard input");
	}
	db = status ? NULL : database_open(args->operands, nr_files);
	if (db) {
		status = run(db, script, interactive);
		database_close(db);
	}
	free(script);
	return db ? status : status ?: STATUS_FAILED;
}

const struct command query_command = {
	.name = "query",
	.synopsis = "TRACE... [SQL | -q FILE] [--metric METRIC] [--assert SQL] [OPTION...]",
	.summary = "Ask about Perfetto traces in SQL",
	.options = { query_options, json_options, output_options, database_options },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.main = query_main,
};
