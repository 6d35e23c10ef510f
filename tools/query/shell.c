// SPDX-License-Identifier: GPL-2.0-only
/* Statements a line at a time, and the commands that start with a dot. */
#include <editline/readline.h>
#include <locale.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lib/diag.h"
#include "lib/output.h"
#include "metrics.h"
#include "shell.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACE " \t\r\n"

struct shell {
	struct database *db;
	struct results *results;
	unsigned int top;
	struct buf pending; /* a statement that has not ended yet */
	bool timed, done;
};

static int run_tables(struct shell *shell, const char *word)
{
	struct buf sql = {};
	int status;

	buf_puts(&sql, "SELECT name FROM sqlite_master WHERE name NOT GLOB '_*'");
	for (const struct table_type *type = table_types; type->name; type++)
		buf_printf(&sql, " UNION SELECT '%s'", type->name);
	status = results_print(shell->results, shell->db, buf_str(&sql));
	buf_free(&sql);
	return status;
}

static int run_columns(struct shell *shell, const char *table)
{
	char *sql =
		must_have(sqlite3_mprintf("SELECT name, type FROM pragma_table_info(%Q)", table));
	int status;

	shell->results->had_rows = false;
	status = results_print(shell->results, shell->db, sql);
	sqlite3_free(sql);
	if (!status && !shell->results->had_rows)
		return fail(STATUS_FAILED, "no such table: %s", table);
	return status;
}

static int run_metric(struct shell *shell, const char *name)
{
	return metrics_print(&(struct strlist){ (char **)&name, 1 }, shell->results, shell->db,
			     shell->top);
}

static int run_mode(struct shell *shell, const char *name)
{
	static const char *const names[] = {
		[FORMAT_TABLE] = "table",
		[FORMAT_CSV] = "csv",
		[FORMAT_JSON] = "json",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (!strcmp(name, names[i])) {
			shell->results->format = i;
			return STATUS_OK;
		}
	}
	return fail(STATUS_FAILED, "no such mode: expected table, csv or json");
}

static int run_timer(struct shell *shell, const char *word)
{
	shell->timed = strcmp(word, "off");
	return STATUS_OK;
}

static int run_quit(struct shell *shell, const char *word)
{
	shell->done = true;
	return STATUS_OK;
}

static int run_help(struct shell *shell, const char *word);

static const struct {
	const char *name, *operand, *help;
	int (*run)(struct shell *shell, const char *operand);
} commands[] = {
	{ ".tables", "", "list the tables and views", run_tables },
	{ ".schema", "TABLE", "list the columns of one", run_columns },
	{ ".metric", "METRIC", METRIC_NAMES, run_metric },
	{ ".mode", "MODE", "table, csv or json", run_mode },
	{ ".timer", "on|off", "say how long each statement takes", run_timer },
	{ ".help", "", "show this text", run_help },
	{ ".quit", "", "leave, as Ctrl-D does", run_quit },
};

static int run_help(struct shell *shell, const char *word)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		buf_printf(output_buf(), "%-8s%-8s%s\n", commands[i].name, commands[i].operand,
			   commands[i].help);
	buf_puts(output_buf(), "Anything else is SQL, which ends at a semicolon.\n");
	output_flush();
	return STATUS_OK;
}

static int run_command(struct shell *shell, char *line)
{
	char *rest, *name = strtok_r(line, SPACE ";", &rest);
	const char *operand = strtok_r(NULL, SPACE ";", &rest);

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (strcmp(name, commands[i].name))
			continue;
		if (!operand != !*commands[i].operand)
			return fail(STATUS_FAILED, "usage: %s %s", name, commands[i].operand);
		return commands[i].run(shell, operand);
	}
	return fail(STATUS_FAILED, "no such command: %s; .help lists them", name);
}

static int run_pending(struct shell *shell)
{
	struct timespec start, end;
	int status;

	clock_gettime(CLOCK_MONOTONIC, &start);
	status = results_print(shell->results, shell->db, buf_str(&shell->pending));
	clock_gettime(CLOCK_MONOTONIC, &end);
	if (shell->timed && shell->pending.len)
		note("%.3f s", end.tv_sec - start.tv_sec + (end.tv_nsec - start.tv_nsec) / 1e9);
	shell->pending.len = 0;
	return status;
}

static int take_line(struct shell *shell, char *line)
{
	char *start = line + strspn(line, SPACE);

	if (!shell->pending.len && (!*start || skip_prefix(start, "--")))
		return STATUS_OK;
	if (!shell->pending.len && *start == '.')
		return run_command(shell, start);
	buf_printf(&shell->pending, "%s\n", line);
	return strchr(line, ';') && sqlite3_complete(buf_str(&shell->pending)) ?
		       run_pending(shell) :
		       STATUS_OK;
}

int shell_run_script(struct database *db, struct results *results, unsigned int top, char *script)
{
	struct shell shell = { db, results, .top = top };
	const char *line_end = strchr(script, '\n') ? "\n" : "\r";
	int status = STATUS_OK;

	script += skip_prefix(script, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	while (script && !status && !shell.done)
		status = take_line(&shell, strsep(&script, line_end));
	status = status ?: run_pending(&shell);
	buf_free(&shell.pending);
	return status;
}

static void interrupt(int sig)
{
	database_interrupted = true;
}

int shell_run(struct database *db, struct results *results, unsigned int top)
{
	struct shell shell = { db, results, .top = top };

	database_build(db, LAYER_BASE);
	setlocale(LC_CTYPE, "");
	rl_inhibit_completion = true;
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = interrupt }, NULL);
	note("SQL ends at a semicolon; .help lists the commands");
	while (!shell.done) {
		char *line;

		database_interrupted = false;
		line = readline(shell.pending.len ? "   ...> " : "ktrail> ");
		if (!line) {
			/* Ctrl-C drops the statement, and Ctrl-D leaves. */
			shell.done = !database_interrupted;
			shell.pending.len = 0;
			dprintf(STDERR_FILENO, "\n");
			continue;
		}
		if (*line)
			add_history(line);
		database_interrupted = results->printed = false;
		take_line(&shell, line);
		free(line);
	}
	buf_free(&shell.pending);
	return STATUS_OK;
}
