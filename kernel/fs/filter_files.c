// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that choose which functions are traced.
 */
#include "fs/fs.h"

static int available_show(const struct kt_node *node, struct seq_file *m)
{
	struct kt_function_table *table = kt_table_get(node->inst);
	struct kt_function *function;

	if (IS_ERR(table))
		return PTR_ERR(table);
	kt_for_each_function(function, table) {
		kt_function_show(m, function);
		seq_putc(m, '\n');
		if (seq_has_overflowed(m))
			break;
	}
	kt_table_put(table);
	return 0;
}

/* A plugin's folder may hold such a file too. */
static enum kt_set_id set_of(const struct kt_node *node)
{
	const struct kt_knob *knob = node->object;

	return knob ? knob->set : node->entry->variant;
}

int kt_set_file_show(const struct kt_node *node, struct seq_file *m)
{
	static const char *const banners[KT_NR_SETS] = {
		[KT_SET_FILTER] = "#### all functions enabled ####\n",
		[KT_SET_NOTRACE] = "#### no functions disabled ####\n",
		[KT_SET_GRAPH] = "#### all functions enabled ####\n",
		[KT_SET_GRAPH_NOTRACE] = "#### no functions disabled ####\n",
	};
	enum kt_set_id id = set_of(node);

	if (!node->inst->sets[id].in_use && banners[id])
		seq_puts(m, banners[id]);
	return kt_set_show(node->inst, id, m);
}

static void *set_begin(const struct kt_node *node, bool truncate)
{
	/* A plugin hears of changes only once it has a state. */
	if (node->object && !kt_plugin_state(node->inst, node->index))
		return NULL;
	return kt_set_edit_begin(node->inst, set_of(node), truncate);
}

static int set_word(void *edit, char *word)
{
	return kt_set_edit_word(edit, word);
}

static int set_check(void *edit)
{
	return kt_set_edit_check(edit);
}

static int set_commit(void *edit)
{
	return kt_set_edit_commit(edit);
}

static void set_end(void *edit)
{
	kt_set_edit_end(edit);
}

/* Each commit may patch the kernel's text, and trace-cmd writes one function at a time. */
const struct kt_word_ops kt_set_file_ops = {
	.begin = set_begin,
	.word = set_word,
	.check = set_check,
	.commit = set_commit,
	.end = set_end,
};

const struct kt_entry kt_filter_files[] = {
	{
		.name = "available_filter_functions",
		.help = "the functions that can be traced",
		.show = available_show,
	},
	{
		.name = "set_ftrace_filter",
		.help = "trace only these functions",
		.variant = KT_SET_FILTER,
		.show = kt_set_file_show,
		.words = &kt_set_file_ops,
	},
	{
		.name = "set_ftrace_notrace",
		.help = "never trace these functions",
		.variant = KT_SET_NOTRACE,
		.show = kt_set_file_show,
		.words = &kt_set_file_ops,
	},
	{
		.name = "set_graph_function",
		.help = "function_graph records only these functions and what they call",
		.variant = KT_SET_GRAPH,
		.show = kt_set_file_show,
		.words = &kt_set_file_ops,
	},
	{
		.name = "set_graph_notrace",
		.help = "function_graph leaves out these functions and what they call",
		.variant = KT_SET_GRAPH_NOTRACE,
		.show = kt_set_file_show,
		.words = &kt_set_file_ops,
	},
	{},
};
