// SPDX-License-Identifier: GPL-2.0-only
/* ktrail status: the modules, and what each instance is doing. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/file.h"
#include "lib/fs.h"
#include "lib/host.h"
#include "lib/instance.h"
#include "lib/json.h"
#include "lib/modules.h"
#include "lib/output.h"

#define NAME_WIDTH 20

struct state {
	char *tracer;
	bool on;
	size_t nr_events;
	uint64_t buffer_kb;
	struct ring_stats stats;
};

static uint64_t read_number(int dir, const char *file)
{
	char *text = file_read(dir, file);
	uint64_t number = text ? strtoull(text, NULL, 10) : 0;

	free(text);
	return number;
}

/* False if the instance has just been removed. */
static bool read_state(int root, const char *path, struct state *state)
{
	int dir = openat(root, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct strlist events = {};
	bool complete;

	*state = (struct state){};
	if (dir < 0)
		return false;
	state->on = read_number(dir, "tracing_on");
	state->buffer_kb = read_number(dir, "buffer_total_size_kb");
	file_read_list(dir, "set_event", "\n", &events);
	state->nr_events = events.count;
	strlist_free(&events);
	state->tracer = file_read(dir, "current_tracer");
	complete = state->tracer && !control_stats(dir, &state->stats);
	close(dir);

	if (complete)
		*strchrnul(state->tracer, '\n') = '\0';
	return complete;
}

static void print_row(struct buf *out, const char *name, const struct state *state)
{
	long column = out->len + NAME_WIDTH;

	escape_text(out, name, strlen(name));
	buf_pad(out, ' ', column - (long)out->len);
	buf_printf(out, " %-14s %-3s %6zu %10" PRIu64 " %10" PRIu64 " %10" PRIu64 "\n",
		   state->tracer, state->on ? "yes" : "no", state->nr_events, state->buffer_kb,
		   state->stats.entries, state->stats.overrun + state->stats.dropped);
}

static void print_object(struct json *json, const char *name, const struct state *state)
{
	json_begin(json, NULL, '{');
	json_string(json, "name", name);
	json_string(json, "tracer", state->tracer);
	json_bool(json, "on", state->on);
	json_unsigned(json, "events", state->nr_events);
	json_unsigned(json, "buffer_kb", state->buffer_kb);
	json_unsigned(json, "entries", state->stats.entries);
	json_unsigned(json, "lost", state->stats.overrun + state->stats.dropped);
	json_end(json, '}');
}

/* @name is NULL for the top-level instance. */
static void print_instance(struct json *json, int root, const char *name)
{
	char *path = xasprintf("./%s%s", name ? "instances/" : "", name ?: "");
	struct state state;

	if (read_state(root, path, &state)) {
		if (output_is_json())
			print_object(json, name, &state);
		else
			print_row(json->buf, name ?: "(top)", &state);
	}
	free(state.tracer);
	free(path);
}

static void print_heading(struct json *json)
{
	struct strlist modules = {};

	strlist_add(&modules, CORE_MODULE);
	for (const char *const *plugin = plugin_modules; *plugin; plugin++) {
		if (module_is_loaded(*plugin))
			strlist_add(&modules, *plugin);
	}

	if (output_is_json()) {
		json_begin(json, NULL, '{');
		json_string(json, "version", KTRAIL_VERSION);
		json_string(json, "kernel", host_release());
		json_string(json, "mount", FS_PATH);
		json_strings(json, "modules", &modules);
		json_begin(json, "instances", '[');
	} else {
		char *names = strlist_join(&modules, " ");

		buf_printf(json->buf, "ktrail %s on Linux %s\nmounted at: %s\nmodules: %s\n\n",
			   KTRAIL_VERSION, host_release(), FS_PATH, names);
		buf_printf(json->buf, "%-*s %-14s %-3s %6s %10s %10s %10s\n", NAME_WIDTH,
			   "INSTANCE", "TRACER", "ON", "EVENTS", "BUFFER_KB", "ENTRIES", "LOST");
		free(names);
	}
	strlist_free(&modules);
}

static int status_main(const struct args *args)
{
	struct json json = { .buf = output_buf() };
	struct strlist names = {};
	int root, status, err;

	status = fs_open(&root, R_OK, NULL);
	if (status)
		return status;
	instance_reap_stale(root);
	err = file_list(root, "instances", &names);
	if (err)
		return fail_errno(err, "cannot list the instances");

	print_heading(&json);
	print_instance(&json, root, NULL);
	for (size_t i = 0; i < names.count; i++)
		print_instance(&json, root, names.items[i]);
	if (output_is_json()) {
		json_end(&json, ']');
		json_end(&json, '}');
	}
	strlist_free(&names);
	return STATUS_OK;
}

const struct command status_command = {
	.name = "status",
	.synopsis = "[--json]",
	.summary = "Show the modules, and what each instance is doing",
	.options = { json_options },
	.main = status_main,
};
