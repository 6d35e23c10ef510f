// SPDX-License-Identifier: GPL-2.0-only
/* ktrail list: what can be traced. */
#include <fnmatch.h>
#include <unistd.h>

#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/events.h"
#include "lib/fs.h"
#include "lib/json.h"
#include "lib/output.h"

static bool name_matches(const char *glob, const char *name)
{
	return !fnmatch(glob, name, 0);
}

/* A module's function is listed as "NAME [MODULE]". */
static bool function_matches(const char *glob, const char *line)
{
	struct buf name = {};
	bool match;

	buf_add(&name, line, strcspn(line, " "));
	match = name_matches(glob, buf_str(&name));
	buf_free(&name);
	return match;
}

static const struct topic {
	const char *name;
	const char *file;
	const char *separators;
	bool (*matches)(const char *glob, const char *item);
} topics[] = {
	{ "tracers", "available_tracers", "\n ", name_matches },
	{ "functions", "available_filter_functions", "\n", function_matches },
	{ "events", "available_events", "\n", event_matches },
};

static void print_items(const struct strlist *items)
{
	struct json json = { .buf = output_buf() };

	if (output_is_json()) {
		json_strings(&json, NULL, items);
		return;
	}
	for (size_t i = 0; i < items->count; i++) {
		escape_text(output_buf(), items->items[i], strlen(items->items[i]));
		buf_putc(output_buf(), '\n');
	}
}

static int list_topic(const struct topic *topic, const char *glob)
{
	struct strlist all = {}, chosen = {};
	int root, status;

	status = fs_open_with_all_plugins(&root, R_OK);
	status = status ?: control_get_list(root, topic->file, topic->separators, &all);
	if (status)
		return status;

	for (size_t i = 0; i < all.count; i++) {
		if (!glob || topic->matches(glob, all.items[i]))
			strlist_add(&chosen, all.items[i]);
	}
	print_items(&chosen);
	if (glob && !chosen.count)
		status = fail(STATUS_FAILED, "none of the %s matches '%s'", topic->name, glob);
	strlist_free(&chosen);
	strlist_free(&all);
	return status;
}

static int list_main(const struct args *args)
{
	const char *name = args->nr_operands ? args->operands[0] : topics[0].name;

	for (size_t i = 0; i < ARRAY_SIZE(topics); i++) {
		if (!strcmp(name, topics[i].name))
			return list_topic(&topics[i],
					  args->nr_operands > 1 ? args->operands[1] : NULL);
	}
	return fail(STATUS_USAGE, "cannot list '%s': expected tracers, functions or events", name);
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[tracers|functions|events [GLOB]] [--json]",
	.summary = "List the tracers, functions or events on offer",
	.options = { json_options },
	.max_operands = 2,
	.main = list_main,
};
