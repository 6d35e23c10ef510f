// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function profiler's files. tracefs puts them at the top, and scripts
 * look for them there before its plugin is loaded.
 */
#include "fs/fs.h"

static void load_profiler(const struct kt_node *node, const char *unused)
{
	kt_plugin_request("function");
}

/* Sets *@state too. */
static const struct kt_profiler *find_profiler(struct kt_instance *inst, void **state)
{
	int slot;

	for (slot = 0; slot < KT_MAX_PLUGINS; slot++) {
		if (!kt_plugins[slot] || !kt_plugins[slot]->profiler)
			continue;
		*state = kt_plugin_state(inst, slot);
		return *state ? kt_plugins[slot]->profiler : ERR_PTR(-ENOMEM);
	}
	return NULL;
}

static int enabled_show(const struct kt_node *node, struct seq_file *m)
{
	void *state;
	const struct kt_profiler *profiler = find_profiler(node->inst, &state);

	if (!IS_ERR(profiler))
		seq_printf(m, "%d\n", profiler && profiler->is_on(state));
	return PTR_ERR_OR_ZERO(profiler);
}

static int enabled_store(const struct kt_node *node, char *text)
{
	const struct kt_profiler *profiler;
	void *state;
	u64 on;
	int err = kt_parse_number(node->inst, text, 0, U64_MAX, &on);

	if (err)
		return err;
	profiler = find_profiler(node->inst, &state);
	if (!profiler)
		return on ? kt_refuse(node->inst, -EINVAL, KT_NOT_LOADED) : 0;
	return PTR_ERR_OR_ZERO(profiler) ?: profiler->set(node->inst, state, on);
}

static int stat_show(const struct kt_node *node, struct seq_file *m)
{
	void *state;
	const struct kt_profiler *profiler = find_profiler(node->inst, &state);

	if (!profiler)
		return kt_refuse(node->inst, -EINVAL, KT_NOT_LOADED);
	return PTR_ERR_OR_ZERO(profiler) ?: profiler->show(node->inst, state, node->index, m);
}

static const struct kt_entry stat_file = { .show = stat_show, .load = load_profiler };

static int next_stat(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	return kt_next_per_cpu(pos, out, "function", &stat_file);
}

const struct kt_entry kt_stat_files[] = {
	{
		.name = "function_profile_enabled",
		.help = "1 counts and times the calls of the filtered functions",
		.show = enabled_show,
		.store = enabled_store,
		.load = load_profiler,
	},
	{
		.name = "trace_stat",
		.help = "functionN has that profile for CPU N",
		.next = next_stat,
	},
	{},
};
