// SPDX-License-Identifier: GPL-2.0-only
/* Results as a table, as CSV and as JSON. Text from a trace is only ever text. */
#include <math.h>
#include <stdlib.h>

#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/output.h"
#include "print.h"
#include "progress.h"

#define FLUSH_SIZE 65536
/* The widths of a table's columns are those of so many rows. */
#define ROWS_TO_MEASURE 1000
#define MAX_PADDED_WIDTH 100

struct layout {
	long width;
	bool has_text;
};

struct printing {
	struct results *results;
	sqlite3_stmt *statement;
	int nr_columns;
	struct buf *out;
	struct buf cell;
	struct strlist held; /* the cells of the rows that are being measured */
	struct layout *layout;
	bool measured;
};

static void add_hex(struct buf *out, sqlite3_stmt *row, int column)
{
	const uint8_t *bytes = sqlite3_column_blob(row, column);

	for (int i = 0; i < sqlite3_column_bytes(row, column); i++)
		buf_hex(out, bytes[i], 2, '0');
}

/* Add a value other than NULL. */
static void add_value(struct buf *out, sqlite3_stmt *row, int column,
		      void (*escape)(struct buf *buf, const char *text, size_t len))
{
	int type = sqlite3_column_type(row, column);

	if (type == SQLITE_INTEGER) {
		buf_signed(out, sqlite3_column_int64(row, column));
	} else if (type == SQLITE_BLOB) {
		add_hex(out, row, column);
	} else {
		const char *text = (const char *)sqlite3_column_text(row, column);

		escape(out, text, sqlite3_column_bytes(row, column));
	}
}

void json_column(struct json *json, const char *key, sqlite3_stmt *row, int column)
{
	struct buf text = {};
	const char *string;

	switch (sqlite3_column_type(row, column)) {
	case SQLITE_INTEGER:
		json_signed(json, key, sqlite3_column_int64(row, column));
		break;
	case SQLITE_FLOAT:
		/* The fewest digits that give the same number back. */
		for (int digits = 15; digits <= 17; digits++) {
			text.len = 0;
			buf_printf(&text, "%.*g", digits, sqlite3_column_double(row, column));
			if (strtod(buf_str(&text), NULL) == sqlite3_column_double(row, column))
				break;
		}
		json_number(json, key,
			    isfinite(sqlite3_column_double(row, column)) ? buf_str(&text) : "null");
		break;
	case SQLITE_TEXT:
		string = (const char *)sqlite3_column_text(row, column);
		json_text(json, key, string, sqlite3_column_bytes(row, column));
		break;
	case SQLITE_BLOB:
		add_hex(&text, row, column);
		json_string(json, key, buf_str(&text));
		break;
	default:
		json_string(json, key, NULL);
	}
	buf_free(&text);
}

static void json_row(struct printing *printing)
{
	struct json *json = &printing->results->json;

	json_begin(json, NULL, '{');
	for (int i = 0; i < printing->nr_columns; i++)
		json_column(json, sqlite3_column_name(printing->statement, i), printing->statement,
			    i);
	json_end(json, '}');
}

/* A spreadsheet takes "=cmd|..." for a formula, even in quotes. "-bash" can do no harm. */
static bool is_formula(const char *text)
{
	text += strspn(text, " \t\n");
	return *text && strchr("=+-@", *text) && strpbrk(text, "(|!");
}

static void csv_quote(struct buf *out, struct buf *cell)
{
	buf_puts(out, is_formula(buf_str(cell)) ? "\"'" : "\"");
	for (size_t i = 0; i < cell->len; i++) {
		if (cell->data[i] == '"')
			buf_putc(out, '"');
		buf_putc(out, cell->data[i]);
	}
	buf_putc(out, '"');
	cell->len = 0;
}

static void csv_row(struct printing *printing)
{
	for (int i = 0; i < printing->nr_columns; i++) {
		int type = sqlite3_column_type(printing->statement, i);

		if (type == SQLITE_TEXT || type == SQLITE_BLOB) {
			add_value(&printing->cell, printing->statement, i, escape_lines);
			csv_quote(printing->out, &printing->cell);
		} else if (type != SQLITE_NULL) {
			add_value(printing->out, printing->statement, i, escape_lines);
		}
		buf_putc(printing->out, i + 1 < printing->nr_columns ? ',' : '\n');
	}
}

static long width_of(const char *text)
{
	long width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

static void table_put(struct printing *printing, int column, const char *text)
{
	const struct layout *layout = &printing->layout[column];
	bool last = column + 1 == printing->nr_columns;
	long room = layout->width - width_of(text);

	buf_pad(printing->out, ' ', layout->has_text ? 0 : room);
	buf_puts(printing->out, text);
	buf_pad(printing->out, ' ', layout->has_text && !last ? room : 0);
	buf_puts(printing->out, last ? "\n" : "  ");
}

/* Print the heading, a rule and the rows that were held back. */
static void table_release(struct printing *printing)
{
	size_t columns = printing->nr_columns;

	for (size_t i = 0; i < printing->held.count; i++) {
		table_put(printing, i % columns, printing->held.items[i]);
		for (size_t j = 0; i + 1 == columns && j < columns; j++) {
			buf_pad(printing->out, '-', printing->layout[j].width);
			buf_puts(printing->out, j + 1 < columns ? "  " : "\n");
		}
	}
	strlist_free(&printing->held);
	printing->measured = true;
}

static void table_cell(struct printing *printing, int column)
{
	struct layout *layout = &printing->layout[column];
	const char *text = buf_str(&printing->cell);
	long width = width_of(text);

	if (printing->measured) {
		table_put(printing, column, text);
	} else {
		width = width < MAX_PADDED_WIDTH ? width : MAX_PADDED_WIDTH;
		layout->width = width > layout->width ? width : layout->width;
		strlist_add(&printing->held, text);
	}
	printing->cell.len = 0;
}

static void table_row(struct printing *printing)
{
	for (int i = 0; i < printing->nr_columns; i++) {
		int type = sqlite3_column_type(printing->statement, i);

		if (type == SQLITE_NULL)
			buf_puts(&printing->cell, "NULL");
		else
			add_value(&printing->cell, printing->statement, i, escape_text);
		printing->layout[i].has_text |= type == SQLITE_TEXT && !printing->measured;
		table_cell(printing, i);
	}
	if (printing->held.count > (size_t)ROWS_TO_MEASURE * printing->nr_columns)
		table_release(printing);
}

static void begin(struct printing *printing)
{
	struct results *results = printing->results;

	if (results->format == FORMAT_JSON) {
		results->json.buf = printing->out;
		json_begin(&results->json, results->title, '[');
		return;
	}
	if (results->printed)
		buf_putc(printing->out, '\n');
	if (results->title && results->format == FORMAT_TABLE)
		buf_printf(printing->out, "%s\n", results->title);
	for (int i = 0; i < printing->nr_columns; i++) {
		const char *name = sqlite3_column_name(printing->statement, i);

		escape_text(&printing->cell, name, strlen(name));
		if (results->format == FORMAT_TABLE) {
			table_cell(printing, i);
			continue;
		}
		csv_quote(printing->out, &printing->cell);
		buf_putc(printing->out, i + 1 < printing->nr_columns ? ',' : '\n');
	}
}

static bool flush(void)
{
	progress_end();
	return output_flush();
}

typedef void (*row_fn)(struct printing *printing);

/* Returns false if the output has ended. */
static bool print_rows(struct printing *printing)
{
	static const row_fn add_row[] = {
		[FORMAT_TABLE] = table_row,
		[FORMAT_CSV] = csv_row,
		[FORMAT_JSON] = json_row,
	};
	struct results *results = printing->results;
	int step = sqlite3_step(printing->statement);

	if (!printing->nr_columns || (step != SQLITE_ROW && step != SQLITE_DONE) ||
	    (step == SQLITE_DONE && results->title && results->format != FORMAT_JSON))
		return true;
	begin(printing);
	results->printed = true;
	results->had_rows |= step == SQLITE_ROW;
	for (; step == SQLITE_ROW; step = sqlite3_step(printing->statement)) {
		add_row[results->format](printing);
		if (printing->out->len > FLUSH_SIZE && !flush())
			return false;
	}
	if (results->format == FORMAT_JSON)
		json_end(&results->json, ']');
	table_release(printing);
	return flush();
}

int columns_without_file(sqlite3_stmt *statement)
{
	int count = sqlite3_column_count(statement);

	return count - (count > 1 && !strcmp(sqlite3_column_name(statement, count - 1), "file_id"));
}

int results_print(struct results *results, struct database *db, const char *sql)
{
	int status = STATUS_OK;

	for (bool wanted = true; wanted && !status;) {
		struct printing printing = { results, .out = output_buf() };

		status = database_prepare(db, &sql, &printing.statement);
		if (!printing.statement)
			break;
		printing.nr_columns = results->without_file ?
					      columns_without_file(printing.statement) :
					      sqlite3_column_count(printing.statement);
		printing.layout = xzalloc(printing.nr_columns, sizeof(*printing.layout));
		wanted = print_rows(&printing);
		free(printing.layout);
		strlist_free(&printing.held);
		buf_free(&printing.cell);
		status = database_finish(db, printing.statement);
	}
	return status;
}
