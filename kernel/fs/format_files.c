// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that tell a reader of trace_pipe_raw how to decode it.
 */
#include <linux/slab.h>

#include "export/export.h"
#include "fs/fs.h"

enum {
	PAGE_HEADER,
	EVENT_HEADER
};

static int header_show(const struct kt_node *node, struct seq_file *m)
{
	seq_puts(m, node->entry->variant == PAGE_HEADER ? kt_header_page : kt_header_event);
	return 0;
}

static int format_show(const struct kt_node *node, struct seq_file *m)
{
	kt_ftrace_format_show(node->object, m);
	return 0;
}

static int id_show(const struct kt_node *node, struct seq_file *m)
{
	const struct kt_ftrace_format *format = node->object;

	seq_printf(m, "%d\n", format->id);
	return 0;
}

static const struct kt_entry format_files[] = {
	{ .name = "format", .show = format_show },
	{ .name = "id", .show = id_show },
	{},
};

static const struct kt_entry format_folder = { .children = KT_TABLES(format_files) };

static int next_format(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	const struct kt_ftrace_format *format = kt_ftrace_formats;

	while (format->name && format - kt_ftrace_formats < *pos)
		format++;
	++*pos;
	out->name = format->name;
	out->node.entry = &format_folder;
	out->node.object = (void *)format;
	return !!format->name;
}

const struct kt_entry kt_ftrace_event_files[] = {
	{ .name = "header_page", .variant = PAGE_HEADER, .show = header_show },
	{ .name = "header_event", .variant = EVENT_HEADER, .show = header_show },
	{ .name = "ftrace", .next = next_format },
	{},
};

static int printk_formats_show(const struct kt_node *node, struct seq_file *m)
{
	char *text = kt_read_kernel_file("tracefs", "printk_formats");

	if (IS_ERR(text))
		return PTR_ERR(text);
	seq_puts(m, text);
	kvfree(text);
	return 0;
}

const struct kt_entry kt_format_files[] = {
	{
		.name = "printk_formats",
		.help = "the constant strings that events point to",
		.show = printk_formats_show,
	},
	{},
};
