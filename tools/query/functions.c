// SPDX-License-Identifier: GPL-2.0-only
/* The functions that SQL gains. */
#include <stdlib.h>

#include "database.h"

void result_string(sqlite3_context *context, const struct trace *trace, uint32_t string)
{
	const char *text;
	size_t len;

	if (string == NONE)
		return;
	text = dict_key(&trace->strings, string, &len);
	sqlite3_result_text(context, text, len, SQLITE_STATIC);
}

static double as_real(int64_t bits)
{
	double real;

	memcpy(&real, &bits, sizeof(real));
	return real;
}

static char *display_number(enum arg_type type, int64_t value)
{
	switch (type) {
	case ARG_BOOL:
		return sqlite3_mprintf("%s", value ? "true" : "false");
	case ARG_POINTER:
		return sqlite3_mprintf("0x%llx", (long long)value);
	case ARG_REAL:
		return sqlite3_mprintf("%!.15g", as_real(value));
	default:
		return sqlite3_mprintf("%lld", (long long)value);
	}
}

void result_arg(sqlite3_context *context, const struct trace *trace, uint32_t row,
		enum arg_form form)
{
	static const char *const names[] = {
		[ARG_INT] = "int",   [ARG_UINT] = "uint", [ARG_POINTER] = "pointer",
		[ARG_BOOL] = "bool", [ARG_REAL] = "real", [ARG_STRING] = "string",
	};
	enum arg_type type = trace->args.type[row];
	enum arg_form own = type == ARG_STRING ? FORM_STRING :
			    type == ARG_REAL   ? FORM_REAL :
						 FORM_INT;
	int64_t value = trace->args.value[row];

	if (form == FORM_TYPE)
		sqlite3_result_text(context, names[type], -1, SQLITE_STATIC);
	else if (form == FORM_DISPLAY && own != FORM_STRING)
		sqlite3_result_text(context, display_number(type, value), -1, sqlite3_free);
	else if (form != own && form != FORM_OWN && form != FORM_DISPLAY)
		sqlite3_result_null(context);
	else if (own == FORM_STRING)
		result_string(context, trace, value);
	else if (own == FORM_REAL)
		sqlite3_result_double(context, as_real(value));
	else
		sqlite3_result_int64(context, value);
}

/* NONE unless @value is one of @count ids. */
static uint32_t id_below(sqlite3_value *value, uint32_t count)
{
	uint64_t id = sqlite3_value_int64(value);

	return sqlite3_value_type(value) == SQLITE_INTEGER && id < count ? id : NONE;
}

static void extract_arg(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	const struct trace *trace = sqlite3_user_data(context);
	uint32_t set = id_below(argv[0], trace->nr_arg_sets), key;
	const unsigned char *name = sqlite3_value_text(argv[1]);

	if (set == NONE || !name)
		return;
	key = dict_find(&trace->strings, name, sqlite3_value_bytes(argv[1]));
	for (uint32_t row = arg_set_begin(trace, set); row < trace->arg_set_ends[set]; row++) {
		if (trace->args.key[row] == key)
			result_arg(context, trace, row, FORM_OWN);
	}
}

/* Frames from the outermost in, with ";" between them. */
static void callstack(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	const struct trace *trace = sqlite3_user_data(context);
	const struct callsite_table *sites = &trace->stack_profile_callsite;
	uint32_t site = id_below(argv[0], sites->table.count), depth, *frames;
	sqlite3_str *text;

	if (site == NONE)
		return;
	depth = sites->depth[site] + 1;
	frames = xzalloc(depth, sizeof(*frames));
	for (; site != NONE; site = sites->parent_id[site])
		frames[sites->depth[site]] = sites->frame_id[site];
	text = sqlite3_str_new(NULL);
	for (uint32_t i = 0; i < depth; i++) {
		uint32_t string = trace->stack_profile_frame.name[frames[i]];
		size_t len = 0;
		const char *name = string == NONE ? "" : dict_key(&trace->strings, string, &len);

		sqlite3_str_appendchar(text, i > 0, ';');
		if (len)
			sqlite3_str_append(text, name, len);
		else
			sqlite3_str_appendall(text, "[unknown]");
	}
	free(frames);
	if (sqlite3_str_errcode(text))
		sqlite3_result_error_toobig(context);
	else
		sqlite3_result_text(context, sqlite3_str_value(text), -1, SQLITE_TRANSIENT);
	sqlite3_free(sqlite3_str_finish(text));
}

/* The first time in any file, or the last. */
static int64_t bound(sqlite3_context *context, bool last)
{
	const struct trace *trace = sqlite3_user_data(context);
	const struct file_table *files = &trace->trace_file;
	int64_t best = NO_TIME;

	for (uint32_t i = 0; i < files->table.count; i++) {
		int64_t ts = last ? files->end_ts[i] : files->start_ts[i];

		if (ts != NO_TIME && (best == NO_TIME || (ts > best) == last))
			best = ts;
	}
	return best == NO_TIME ? 0 : best;
}

/* As in Perfetto, a trace of one moment lasts a nanosecond. */
static int64_t end_bound(sqlite3_context *context)
{
	int64_t end = bound(context, true);

	return end + (end && end < INT64_MAX && end == bound(context, false));
}

static void trace_start(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	sqlite3_result_int64(context, bound(context, false));
}

static void trace_end(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	sqlite3_result_int64(context, end_bound(context));
}

static void trace_dur(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	sqlite3_result_int64(context, end_bound(context) - bound(context, false));
}

struct percentile {
	double *values;
	size_t count;
	double percent;
};

static void percentile_step(sqlite3_context *context, int argc, sqlite3_value **argv)
{
	struct percentile *state = must_have(sqlite3_aggregate_context(context, sizeof(*state)));
	double percent = sqlite3_value_double(argv[1]);

	if (!(percent >= 0 && percent <= 100)) {
		sqlite3_result_error(context, "a percentile must be from 0 to 100", -1);
		return;
	}
	state->percent = percent;
	if (sqlite3_value_type(argv[0]) != SQLITE_NULL)
		*APPEND(state->values, state->count) = sqlite3_value_double(argv[0]);
}

static int compare_reals(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

/* Interpolates between the two nearest values. */
static void percentile_final(sqlite3_context *context)
{
	struct percentile *state = sqlite3_aggregate_context(context, 0);
	double place, value;
	size_t below;

	if (!state || !state->count)
		return;
	qsort(state->values, state->count, sizeof(*state->values), compare_reals);
	place = state->percent * (state->count - 1) / 100;
	below = place;
	value = state->values[below];
	if (below + 1 < state->count)
		value += (place - below) * (state->values[below + 1] - value);
	sqlite3_result_double(context, value);
	free(state->values);
}

int functions_register(struct database *db)
{
	static const struct {
		const char *name;
		int arguments;
		void (*call)(sqlite3_context *context, int argc, sqlite3_value **argv);
	} scalars[] = {
		{ "extract_arg", 2, extract_arg }, { "callstack", 1, callstack },
		{ "trace_start", 0, trace_start }, { "trace_end", 0, trace_end },
		{ "trace_dur", 0, trace_dur },
	};
	int flags = SQLITE_UTF8 | SQLITE_DETERMINISTIC;
	int err = sqlite3_create_function(db->sql, "percentile", 2, flags, NULL, NULL,
					  percentile_step, percentile_final);

	for (size_t i = 0; i < ARRAY_SIZE(scalars) && !err; i++)
		err = sqlite3_create_function(db->sql, scalars[i].name, scalars[i].arguments, flags,
					      db->trace, scalars[i].call, NULL, NULL);
	return err;
}
