// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that choose the tracer and its options.
 */
#include <linux/slab.h>

#include "fs/fs.h"

static int available_show(const struct kt_node *node, struct seq_file *m)
{
	const struct kt_tracer *tracer;
	const char *const *name;
	int slot;

	for (name = kt_shipped_tracers; *name; name++) {
		if (!kt_tracer_find(*name, &slot))
			seq_printf(m, "%s ", *name);
	}
	for (slot = KT_MAX_PLUGINS; slot-- > 0;) {
		for (tracer = kt_plugins[slot] ? kt_plugins[slot]->tracers : NULL;
		     tracer && tracer->name; tracer++) {
			if (!tracer->unavailable || !tracer->unavailable())
				seq_printf(m, "%s%c", tracer->name, slot ? ' ' : '\n');
		}
	}
	return 0;
}

static int current_show(const struct kt_node *node, struct seq_file *m)
{
	seq_printf(m, "%s\n", node->inst->tracer->name);
	return 0;
}

static void current_load(const struct kt_node *node, const char *name)
{
	if (name)
		kt_plugin_request(name);
}

static int current_store(const struct kt_node *node, char *text)
{
	return kt_tracer_select(node->inst, text);
}

static u64 with_option(u64 options, int option, bool on)
{
	return on ? options | BIT_ULL(option) : options & ~BIT_ULL(option);
}

static int options_show(const struct kt_node *node, struct seq_file *m)
{
	int i;

	for (i = 0; i < KT_NR_OPTIONS; i++)
		seq_printf(m, "%s%s\n", kt_option(&node->inst->sink, i) ? "" : "no",
			   kt_options[i].name);
	return 0;
}

static int options_store(const struct kt_node *node, char *text)
{
	u64 options = node->inst->sink.options;
	char *start = text, *word;
	int i;

	while ((word = strsep(&text, " \t\r\n,"))) {
		size_t negated = str_has_prefix(word, "no");

		if (!*word)
			continue;
		for (i = 0; i < KT_NR_OPTIONS && strcmp(kt_options[i].name, word + negated);)
			i++;
		if (i == KT_NR_OPTIONS) {
			node->inst->refusal.column = word - start;
			return kt_refuse(node->inst, -EINVAL, "no such option: see trace_options");
		}
		options = with_option(options, i, !negated);
	}
	return kt_options_set(node->inst, options);
}

static int option_show(const struct kt_node *node, struct seq_file *m)
{
	seq_printf(m, "%d\n", kt_option(&node->inst->sink, node->index));
	return 0;
}

static int option_store(const struct kt_node *node, char *text)
{
	u64 on;

	return kt_parse_number(node->inst, text, 0, 1, &on) ?:
							      kt_options_set(node->inst,
									     with_option(node->inst->sink.options, node->index, on));
}

static const struct kt_entry option_file = { .show = option_show, .store = option_store };

static int next_option(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	if (*pos >= KT_NR_OPTIONS)
		return false;
	out->name = kt_options[*pos].name;
	out->node.entry = &option_file;
	out->node.index = (*pos)++;
	return true;
}

const struct kt_entry kt_tracer_files[] = {
	{
		.name = "available_tracers",
		.help = "what current_tracer accepts",
		.show = available_show,
	},
	{
		.name = "current_tracer",
		.help = "the tracer; changing it clears the buffer",
		.show = current_show,
		.store = current_store,
		.load = current_load,
	},
	{
		.name = "trace_options",
		.help = "write NAME to set an option, and noNAME to clear it",
		.show = options_show,
		.store = options_store,
	},
	{
		.name = "options",
		.help = "a file for each option, holding 0 or 1",
		.next = next_option,
	},
	{},
};
