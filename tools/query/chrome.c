// SPDX-License-Identifier: GPL-2.0-only
/* Chrome's trace event format. Each column of a query becomes a member of an event. */
#include <stdio.h>

#include "documents.h"
#include "lib/output.h"
#include "print.h"

#define FLUSH_SIZE 65536

/*
 * The format has only processes and threads. The CPUs, and each track that is not a thread's
 * own, get numbers that the kernel never gives out.
 */
#define CPUS "5000000"
#define SYSTEM "5000001"
#define FIRST_LANE "6000000"

static const char lanes[] =
	"CREATE TEMP TABLE lane (id INTEGER PRIMARY KEY, pid, tid, name);"
	"INSERT INTO lane SELECT k.id, coalesce(p.pid, t.tid, " SYSTEM "),"
	"  iif(t.tid AND k.name IS NULL AND k.id = (SELECT min(id) FROM all_tracks "
	"    WHERE utid = k.utid AND name IS NULL), t.tid, " FIRST_LANE " + k.id), k.name "
	"FROM all_tracks k LEFT JOIN thread t USING (utid) "
	"LEFT JOIN process p ON p.upid = coalesce(k.upid, t.upid)";

/* "ts" and "dur" are in ns here. "args" is a set, and "args.X" one argument. */
static const char *const queries[] = {
	"SELECT 'M' ph, 'process_name' name, pid, name \"args.name\" FROM process "
	"WHERE name IS NOT NULL UNION ALL "
	"VALUES ('M', 'process_name', " CPUS ", 'CPUs'), ('M', 'process_name', " SYSTEM
	", 'System')",

	"SELECT 'M' ph, 'thread_name' name, coalesce(p.pid, tid) pid, tid, t.name \"args.name\" "
	"FROM thread t LEFT JOIN process p USING (upid) WHERE tid AND t.name IS NOT NULL UNION ALL "
	"SELECT 'M', 'thread_name', pid, tid, name FROM lane WHERE tid >= " FIRST_LANE
	"  AND name IS NOT NULL AND EXISTS (SELECT 1 FROM slice WHERE track_id = lane.id) UNION ALL "
	"SELECT 'M', 'thread_name', " CPUS ", " CPUS " + 2 + cpu, 'CPU ' || cpu FROM sched_slice "
	"GROUP BY cpu",

	"SELECT CASE WHEN dur < 0 THEN 'B' WHEN dur THEN 'X' ELSE 'i' END ph, "
	"  coalesce(s.name, '') name, category cat, pid, tid, ts, iif(dur > 0, dur, NULL) dur, "
	"  arg_set_id args FROM slice s CROSS JOIN lane ON lane.id = track_id",

	"SELECT 'X' ph, coalesce(t.name, '') name, 'sched' cat, " CPUS " pid, " CPUS
	" + 2 + cpu tid, "
	"  ts, dur, t.tid \"args.tid\" "
	"FROM _running CROSS JOIN thread t USING (utid) WHERE NOT is_idle",

	"SELECT 'C' ph, coalesce(k.name, 'counter') || coalesce(' on CPU ' || cpu, '') || "
	"  coalesce(' of ' || (SELECT tid FROM thread WHERE utid = k.utid), '') name, pid, ts, "
	"  value \"args.value\" "
	"FROM counter CROSS JOIN all_tracks k ON k.id = track_id CROSS JOIN lane ON lane.id = k.id "
	"WHERE abs(value) < 1e999",

	"SELECT ph, 'flow' name, 'flow' cat, f.id, iif(ph = 'f', 'e', NULL) bp, pid, tid, ts "
	"FROM flow f CROSS JOIN (SELECT 's' ph UNION ALL SELECT 'f') "
	"CROSS JOIN slice s ON s.id = iif(ph = 's', slice_out, slice_in) "
	"CROSS JOIN lane ON lane.id = track_id",

	"SELECT 'i' ph, 'sample' name, 'perf_sample' cat, coalesce(p.pid, tid) pid, tid, ts, "
	"  cpu \"args.cpu\", callstack(callsite_id) \"args.stack\" "
	"FROM perf_sample CROSS JOIN thread USING (utid) LEFT JOIN process p USING (upid)",

	/* The others are slices or counters already. */
	"SELECT 'i' ph, e.name, 'ftrace' cat, " CPUS " pid, " CPUS " + 2 + cpu tid, ts, "
	"  arg_set_id args FROM ftrace_event e WHERE e.name NOT IN ('sched_switch', "
	"  'funcgraph_entry', 'funcgraph_exit', 'irq_handler_entry', 'irq_handler_exit', "
	"  'softirq_entry', 'softirq_exit', 'cpu_frequency', 'cpu_idle')",
};

struct export
{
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

static void add_set(struct export *export, int64_t set)
{
	json_begin(&export->json, "args", '{');
	sqlite3_bind_int64(export->set, 1, set);
	while (sqlite3_step(export->set) == SQLITE_ROW) {
		const char *key = (const char *)sqlite3_column_text(export->set, 0);

		json_column(&export->json, skip_prefix(key, "debug.") ?: key, export->set, 1);
	}
	sqlite3_reset(export->set);
	json_end(&export->json, '}');
}

static void add_event(sqlite3_stmt *row, void *data)
{
	struct export *export = data;
	struct json *json = &export->json;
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
			add_set(export, sqlite3_column_int64(row, i));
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
	const char *set = "SELECT key, coalesce(int_value, real_value, string_value) FROM args "
			  "WHERE arg_set_id = ?";
	struct export export = { .json.buf = output_buf() };
	int status;

	database_build(db, LAYER_SCHED | LAYER_EVENTS);
	if (sqlite3_exec(db->sql, lanes, NULL, NULL, NULL))
		return database_fail(db);
	status = database_prepare(db, &set, &export.set);
	json_begin(&export.json, NULL, '{');
	json_string(&export.json, "displayTimeUnit", "ns");
	json_begin(&export.json, "traceEvents", '[');
	for (size_t i = 0; i < ARRAY_SIZE(queries) && !status && output_flush(); i++)
		status = database_each(db, queries[i], add_event, &export);
	json_end(&export.json, ']');
	json_end(&export.json, '}');
	sqlite3_finalize(export.set);
	return status;
}
