// SPDX-License-Identifier: GPL-2.0-only
/* ktrail slab, and ktrail slab trace: a record for each allocation and free. */
#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/output.h"
#include "lib/slab.h"
#include "lib/text.h"

static bool with_stacks;
static uint64_t object_bytes;

static const struct opt trace_options[] = {
	{ 'g', "stack", NULL, opt_flag, &with_stacks, "add the kernel stack to each record" },
	{ 'x', "contents", "SIZE", opt_amount, &object_bytes,
	  "show SIZE bytes of each freed object" },
	{},
};

static int trace_setup(int dir, const struct args *args)
{
	int status =
		control_set(dir, "slab/object_bytes", "%llu", (unsigned long long)object_bytes);

	if (!status && with_stacks)
		status = control_set(dir, "options/stacktrace", "1");
	slab_await_hashing();
	return status ?: slab_start(dir, "slab");
}

/* Pass on what the ring's own count of losses does not cover. */
static int trace_conclude(int dir, const struct args *args)
{
	struct strlist lines = {};
	int status = control_get_list(dir, "slab/stats", "\n", &lines);

	for (size_t i = 0; i < lines.count; i++) {
		const char *line = lines.items[i];

		if (skip_prefix(line, "not seen: ") || find_number(line, "missed calls: ") ||
		    find_number(line, "unfollowed: "))
			note("%s", line);
	}
	strlist_free(&lines);
	return status;
}

static const struct run_ops trace_ops = {
	.plugin = SLAB_PLUGIN,
	.feature = "slab",
	.pid_filter = &event_pid_filter,
	.setup = trace_setup,
	.open_reader = text_reader_open,
	.conclude = trace_conclude,
};

static int trace_main(const struct args *args)
{
	return run_trace(&trace_ops, args);
}

const struct command slab_trace_command = {
	.name = "slab trace",
	.synopsis = "[-c CACHE] [-g] [OPTION...] [-- CMD...]",
	.summary = "Show each allocation and free",
	.options = { trace_options, slab_options, run_options, output_options },
	.runs = COMMAND_OPTIONAL,
	.main = trace_main,
};

static const struct command *const verbs[] = {
	&slab_trace_command, &slab_top_command, &slab_leaks_command, &slab_history_command, NULL,
};

const struct command slab_command = {
	.name = "slab",
	.synopsis = "trace|top|leaks|history [OPTION...]",
	.summary = "Watch the slab allocator, and find leaks",
	.verbs = verbs,
};
