// SPDX-License-Identifier: GPL-2.0-only
/* Chrome's trace event format. export.sql chooses the events. */
#include <stdio.h>

#include "documents.h"
#include "lib/output.h"
#include "print.h"

#define FLUSH_SIZE 65536

static const char export_script[] = {
#embed "export.sql" suffix(, 0)
};

struct converter {
	struct json json;
	sqlite3_stmt *set;
};

/* Microseconds, to the nanosecond, which a double could not always hold. */
static void add_time(struct json *json, const char *key, int64_t ns)
{
	char text[32];

	snprintf(text, sizeof(text), "%lld.%03d", (long long)(ns / 1000), (int)(ns % 1000));
	json_number(json, key, text);
}

static void add_set(struct converter *converter, int64_t set)
{
	json_begin(&converter->json, "args", '{');
	sqlite3_bind_int64(converter->set, 1, set);
	while (sqlite3_step(converter->set) == SQLITE_ROW) {
		const char *key = (const char *)sqlite3_column_text(converter->set, 0);

		json_column(&converter->json, skip_prefix(key, "debug.") ?: key, converter->set, 1);
	}
	sqlite3_reset(converter->set);
	json_end(&converter->json, '}');
}

static void add_event(sqlite3_stmt *row, void *data)
{
	struct converter *converter = data;
	struct json *json = &converter->json;
	bool in_args = false;

	json_begin(json, NULL, '{');
	for (int i = 0; i < sqlite3_column_count(row); i++) {
		const char *key = sqlite3_column_name(row, i), *arg = skip_prefix(key, "args.");

		if (sqlite3_column_type(row, i) == SQLITE_NULL)
			continue;
		if (arg && !in_args)
			json_begin(json, "args", '{');
		in_args = arg;
		if (!strcmp(key, "ts") || !strcmp(key, "dur"))
			add_time(json, key, sqlite3_column_int64(row, i));
		else if (!strcmp(key, "args"))
			add_set(converter, sqlite3_column_int64(row, i));
		else
			json_column(json, arg ?: key, row, i);
	}
	if (in_args)
		json_end(json, '}');
	json_end(json, '}');
	buf_putc(json->buf, '\n');
	if (json->buf->len > FLUSH_SIZE)
		output_flush();
}

int chrome_write(struct database *db)
{
	const char *set =
		"SELECT key, coalesce(int_value, real_value, string_value) FROM args WHERE arg_set_id = ?";
	struct converter converter = { .json.buf = output_buf() };
	int status;

	database_build(db, LAYER_SCHED | LAYER_EVENTS);
	status = database_prepare(db, &set, &converter.set);
	json_begin(&converter.json, NULL, '{');
	json_string(&converter.json, "displayTimeUnit", "ns");
	json_begin(&converter.json, "traceEvents", '[');
	status = status ?: database_each(db, export_script, add_event, &converter);
	json_end(&converter.json, ']');
	json_end(&converter.json, '}');
	sqlite3_finalize(converter.set);
	return status;
}
