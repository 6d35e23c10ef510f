// SPDX-License-Identifier: GPL-2.0-only
/*
 * Files in which ktrail describes itself and what it has seen.
 */
#include <ktrail/version.h>

#include "events/events.h"
#include "fs/fs.h"
#include "stack/stack.h"

static void show_help(struct seq_file *m, const char *folder, const char *name, const char *help)
{
	seq_setwidth(m, 30);
	seq_printf(m, "  %s%s%s", folder, *folder ? "/" : "", name);
	seq_pad(m, ' ');
	seq_printf(m, " %s\n", help);
}

static int readme_show(const struct kt_node *node, struct seq_file *m)
{
	const struct kt_entry *const *table, *entry;
	const struct kt_knob *knob;
	int i;

	seq_puts(m, "ktrail " KTRAIL_VERSION ": tracing with the files of tracefs\n\n"
		    "  echo 'vfs_*' > set_ftrace_filter\n"
		    "  echo function > current_tracer\n"
		    "  cat trace\n\n"
		    "A write that is refused changes nothing, and error_log says why.\n\n"
		    "Files:\n");
	for (table = kt_instance_folder.children; *table; table++) {
		for (entry = *table; entry->name; entry++)
			show_help(m, "", entry->name, entry->help);
	}
	for (i = 0; i < KT_MAX_PLUGINS; i++) {
		for (knob = kt_plugins[i] ? kt_plugins[i]->knobs : NULL; knob && knob->name; knob++)
			show_help(m, kt_plugins[i]->name, knob->name, knob->help);
	}

	seq_puts(m, "\nOptions:\n");
	for (i = 0; i < KT_NR_OPTIONS; i++)
		show_help(m, "", kt_options[i].name, kt_options[i].help);

	/* ftracetest looks for the first line. */
	seq_puts(m, "\nA list of functions accepts: a name, or a glob-matching-pattern\n"
		    "  !GLOB            removes\n"
		    "  GLOB:mod:MODULE  only in that module, which need not be loaded yet\n"
		    "  NUMBER           that line of available_filter_functions\n"
		    "\nTriggers are GLOB:COMMAND[:COUNT] in set_ftrace_filter, and\n"
		    "COMMAND[:COUNT] [if FILTER] in an event's trigger file. The commands are\n ");
	kt_trigger_show_actions(m);
	seq_puts(m, "\nof which enable_event and disable_event take :SYSTEM:EVENT.\n");
	return 0;
}

static void load_shipped_plugins(const struct kt_node *node, const char *unused)
{
	const char *const *name;

	for (name = kt_shipped_tracers; *name; name++)
		kt_plugin_request(*name);
}

static void show_feature(struct seq_file *m, const char *name, const char *reason,
			 const char *remark)
{
	if (reason)
		seq_printf(m, "%s: off: %s\n", name, reason);
	else if (remark)
		seq_printf(m, "%s: ok (%s)\n", name, remark);
	else
		seq_printf(m, "%s: ok\n", name);
}

/* Report an attempt by the reason that it gave the instance. */
static void show_attempt(struct kt_instance *inst, struct seq_file *m, const char *name, int err)
{
	if (err)
		kt_refuse(inst, err, "the kernel refused with %pe", ERR_PTR(err));
	show_feature(m, name, err ? inst->refusal.reason : NULL, NULL);
	inst->refusal = (struct kt_refusal){};
}

static int features_show(const struct kt_node *node, struct seq_file *m)
{
	struct kt_function_table *table = kt_table_get(node->inst);
	const struct kt_tracer *tracer;
	const char *const *name;
	int slot;

	show_attempt(node->inst, m, "function_filter", PTR_ERR_OR_ZERO(table));
	kt_table_put(table);
	show_attempt(node->inst, m, "events", kt_catalog_refresh(node->inst, true));
	show_feature(m, "generic_events",
		     IS_ENABLED(CONFIG_PERF_EVENTS) ? NULL : "this kernel lacks CONFIG_PERF_EVENTS",
		     NULL);
	show_feature(m, "stacktrace", NULL,
		     IS_ENABLED(CONFIG_UNWINDER_ORC) ? "remembered ORC frames" : "frame pointers");

	for (slot = 1; slot < KT_MAX_PLUGINS; slot++) {
		for (tracer = kt_plugins[slot] ? kt_plugins[slot]->tracers : NULL;
		     tracer && tracer->name; tracer++)
			show_feature(m, tracer->name,
				     tracer->unavailable ? tracer->unavailable() : NULL,
				     tracer->remark);
	}
	for (name = kt_shipped_tracers; *name; name++) {
		if (!kt_tracer_find(*name, &slot))
			show_feature(m, *name, KT_NOT_LOADED, NULL);
	}
	return 0;
}

static int error_log_show(const struct kt_node *node, struct seq_file *m)
{
	kt_errors_show(node->inst, m);
	return 0;
}

static int error_log_truncate(const struct kt_node *node)
{
	kt_errors_clear(node->inst);
	return 0;
}

static int stack_table_show(const struct kt_node *node, struct seq_file *m)
{
	kt_stack_table_show(m);
	return 0;
}

enum {
	SHOW_NAMES,
	SHOW_TGIDS
};

static int tasks_show(const struct kt_node *node, struct seq_file *m)
{
	char line[4 * TASK_COMM_LEN];
	unsigned int position = 0;
	struct kt_task task;

	while (kt_task_next(&position, &task)) {
		struct kt_printer p = { .pos = line, .end = line + sizeof(line) };

		if (node->entry->variant == SHOW_TGIDS)
			kt_put_number(&p, task.tgid, 0, ' ');
		else
			kt_put_traced(&p, task.name, strlen(task.name));
		seq_printf(m, "%d %.*s\n", task.pid, (int)(p.pos - line), line);
	}
	return 0;
}

const struct kt_entry kt_about_files[] = {
	{
		.name = "README",
		.help = "this text",
		.show = readme_show,
	},
	{
		.name = "features",
		.help = "what works on this kernel, and why the rest does not",
		.show = features_show,
		.load = load_shipped_plugins,
	},
	{
		.name = "error_log",
		.help = "why the last few writes were refused; truncate to clear",
		.show = error_log_show,
		.truncate = error_log_truncate,
	},
	{
		.name = "stack_table",
		.help = "how full the shared table of stacks is",
		.show = stack_table_show,
	},
	{
		.name = "saved_cmdlines",
		.help = "the names of traced tasks",
		.variant = SHOW_NAMES,
		.show = tasks_show,
	},
	{
		.name = "saved_tgids",
		.help = "the thread groups of traced tasks",
		.variant = SHOW_TGIDS,
		.show = tasks_show,
	},
	{},
};
