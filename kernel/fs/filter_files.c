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

static int set_show(const struct kt_node *node, struct seq_file *m)
{
	enum kt_set_id id = node->entry->variant;

	if (!node->inst->sets[id].in_use)
		seq_puts(m, id == KT_SET_FILTER ? "#### all functions enabled ####\n" :
						  "#### no functions disabled ####\n");
	return kt_set_show(node->inst, id, m);
}

static void *set_begin(const struct kt_node *node, bool truncate)
{
	return kt_set_edit_begin(node->inst, node->entry->variant, truncate);
}

static int set_word(void *edit, char *word)
{
	return kt_set_edit_word(edit, word);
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
static const struct kt_word_ops set_ops = {
	.begin = set_begin,
	.word = set_word,
	.commit = set_commit,
	.end = set_end,
	.at_close = true,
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
		.show = set_show,
		.words = &set_ops,
	},
	{
		.name = "set_ftrace_notrace",
		.help = "never trace these functions",
		.variant = KT_SET_NOTRACE,
		.show = set_show,
		.words = &set_ops,
	},
	{},
};
