// SPDX-License-Identifier: GPL-2.0-only
/*
 * trace_marker.
 */
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/compiler.h"
#include "export/export.h"
#include "fs/fs.h"

static int marker_open(struct inode *inode, struct file *file)
{
	const struct kt_node *node = kt_node(inode);
	int err = kt_node_pin(node);

	if (err)
		return err;
	mutex_lock(&kt_mutex);
	err = kt_file_result(file, "",
			     file->f_mode & FMODE_WRITE ? kt_buffers_expand(node->inst) : 0);
	mutex_unlock(&kt_mutex);
	if (err)
		kt_node_unpin(node);
	return err ?: stream_open(inode, file);
}

static int marker_release(struct inode *inode, struct file *file)
{
	kt_node_unpin(kt_node(inode));
	return 0;
}

static bool record_marker(struct kt_sink *sink, const char *text, size_t len)
{
	struct kt_instance *inst;
	unsigned long index;
	bool taken;

	preempt_disable_notrace();
	/* With no tracer running, nothing else would notice that the task was renamed. */
	kt_task_save(current);
	taken = kt_write(sink, 1, KT_TYPE_MARKER, text, len);
	if (sink->instance == kt_root) {
		xa_for_each_marked(&kt_instances, index, inst, KT_COPIES_MARKERS)
			taken |= kt_write(&inst->sink, 1, KT_TYPE_MARKER, text, len);
	}
	preempt_enable_notrace();
	return taken;
}

/* As in tracefs, a write of more than fits a page is short, and its writer sends the rest. */
static ssize_t marker_write(struct file *file, const char __user *buffer, size_t count, loff_t *pos)
{
	struct kt_sink *sink = &kt_node(file_inode(file))->inst->sink;
	size_t len = min_t(size_t, count, KT_PRINT_MAX);
	char small[128] __uninitialized;
	ssize_t result = len;
	char *text;

	if (!kt_option(sink, KT_OPT_MARKERS))
		return -EINVAL;
	if (!len)
		return 0;

	/* A copy can fault, and a reservation cannot be taken back. */
	text = len <= sizeof(small) ? small : kmalloc(len, GFP_KERNEL);
	if (!text)
		return -ENOMEM;
	if (copy_from_user(text, buffer, len))
		result = -EFAULT;
	else if (!record_marker(sink, text, len))
		result = -EBADF;
	if (text != small)
		kfree(text);
	return result;
}

static const struct file_operations marker_fops = {
	.open = marker_open,
	.write = marker_write,
	.release = marker_release,
};

const struct kt_entry kt_marker_files[] = {
	{
		.name = "trace_marker",
		.help = "what is written here becomes a record",
		.fops = &marker_fops,
		.mode = 0220,
	},
	{},
};
