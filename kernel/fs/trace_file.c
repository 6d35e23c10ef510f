// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that print records: trace, trace_pipe and snapshot, of an instance
 * or of one CPU. A row's variant is its &enum kt_read_mode.
 */
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "fs/fs.h"
#include "text/text.h"

#define BATCH (64 * 1024)

/**
 * struct trace_file - a file that is open for reading
 * @lock: one read at a time
 * @text: makes the lines
 * @paused: it has paused the instance
 * @start: the file position of @window
 * @len: the bytes in @window
 * @pipe_pos: how much of a pipe has been read
 * @window: the last batch of lines
 */
struct trace_file {
	struct mutex lock; /* see above */
	struct kt_text *text;
	bool paused;
	loff_t start;
	size_t len;
	loff_t pipe_pos;
	char window[BATCH + KT_TEXT_MAX];
};

static void change_pauses(struct kt_instance *inst, int change)
{
	mutex_lock(&kt_mutex);
	inst->pauses += change;
	kt_buffers_configure(inst);
	mutex_unlock(&kt_mutex);
}

static int open_for_reading(const struct kt_node *node, struct file *file)
{
	struct kt_text *text = kt_text_create(node->inst, node->index, node->entry->variant);
	struct trace_file *open;

	if (IS_ERR(text))
		return PTR_ERR(text);
	open = kvmalloc(sizeof(*open), GFP_KERNEL);
	if (!open) {
		kt_text_destroy(text);
		return -ENOMEM;
	}

	memset(open, 0, offsetof(struct trace_file, window));
	mutex_init(&open->lock);
	open->text = text;
	open->paused = node->entry->variant == KT_READ_LIVE &&
		       kt_option(&node->inst->sink, KT_OPT_PAUSE_ON_TRACE);
	if (open->paused)
		change_pauses(node->inst, 1);
	file->private_data = open;
	return 0;
}

static int trace_open(struct inode *inode, struct file *file)
{
	const struct kt_node *node = kt_node(inode);
	int err = kt_node_pin(node);

	if (err)
		return err;

	if (node->entry->variant == KT_READ_CONSUME)
		stream_open(inode, file);
	if (node->entry->variant == KT_READ_LIVE && file->f_mode & FMODE_WRITE &&
	    file->f_flags & O_TRUNC) {
		mutex_lock(&kt_mutex);
		kt_buffer_clear(node->inst, kt_live(node->inst), node->index);
		mutex_unlock(&kt_mutex);
	}

	err = file->f_mode & FMODE_READ ? open_for_reading(node, file) : 0;
	if (err)
		kt_node_unpin(node);
	return err;
}

static int trace_release(struct inode *inode, struct file *file)
{
	struct trace_file *open = file->private_data;

	if (open) {
		if (open->paused)
			change_pauses(kt_node(inode)->inst, -1);
		kt_text_destroy(open->text);
		kvfree(open);
	}
	kt_node_unpin(kt_node(inode));
	return 0;
}

/* Copy from position *@pos, printing batches of @wanted bytes until one holds it. */
static ssize_t read_window(struct trace_file *open, loff_t *pos, size_t wanted, struct iov_iter *to)
{
	size_t offset, copied;
	ssize_t len;

	if (*pos < open->start) {
		kt_text_rewind(open->text);
		open->start = 0;
		open->len = 0;
	}
	while (*pos >= open->start + (loff_t)open->len) {
		if (fatal_signal_pending(current))
			return -EINTR;
		len = kt_text_fill(open->text, open->window, wanted);
		if (len <= 0)
			return len;
		open->start += open->len;
		open->len = len;
		cond_resched();
	}

	offset = *pos - open->start;
	copied = copy_to_iter(open->window + offset, open->len - offset, to);
	*pos += copied;
	return copied ?: -EFAULT;
}

static ssize_t read_locked(struct trace_file *open, loff_t *pos, size_t wanted, struct iov_iter *to)
{
	ssize_t result;

	if (mutex_lock_interruptible(&open->lock))
		return -ERESTARTSYS;
	result = read_window(open, pos, wanted, to);
	mutex_unlock(&open->lock);
	return result;
}

static ssize_t trace_read(struct kiocb *iocb, struct iov_iter *to)
{
	return iov_iter_count(to) ?
		       read_locked(iocb->ki_filp->private_data, &iocb->ki_pos, BATCH, to) :
		       0;
}

/* It consumes only the lines that this read has room for, and at most one more. */
static ssize_t pipe_read(struct kiocb *iocb, struct iov_iter *to)
{
	const struct kt_node *node = kt_node(file_inode(iocb->ki_filp));
	struct trace_file *open = iocb->ki_filp->private_data;
	size_t wanted = min_t(size_t, iov_iter_count(to), BATCH);
	ssize_t result = 0;

	while (wanted && !result) {
		/* Sampled first: records from before tracing went off must not be left behind. */
		bool ending = open->pipe_pos && !kt_is_tracing(node->inst);

		result = read_locked(open, &open->pipe_pos, wanted, to);
		if (result || ending)
			break;
		if (iocb->ki_filp->f_flags & O_NONBLOCK)
			return -EAGAIN;
		result = kt_wait(node->inst, node->index, 0,
				 open->pipe_pos ? &node->inst->on : NULL);
	}
	return result;
}

static __poll_t pipe_poll(struct file *file, poll_table *table)
{
	const struct kt_node *node = kt_node(file_inode(file));
	struct trace_file *open = file->private_data;

	if (!open)
		return EPOLLERR;
	poll_wait(file, &node->inst->waiters, table);
	if (open->pipe_pos < open->start + (loff_t)open->len ||
	    kt_readable(node->inst, node->index, 0))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

static int snapshot_store(const struct kt_node *node, char *text)
{
	struct kt_instance *inst = node->inst;
	u64 command;
	int err = kt_parse_number(inst, text, 0, U64_MAX, &command);

	if (err)
		return err;
	if (command > 1) {
		kt_buffer_clear(inst, kt_spare(inst), node->index);
		return 0;
	}
	if (node->index != KT_ALL_CPUS)
		return kt_refuse(inst, -EINVAL, "one CPU's snapshot can only be cleared");
	if (!command)
		return kt_snapshot_free(inst);

	err = kt_snapshot_alloc(inst);
	if (!err)
		kt_snapshot(inst);
	return err;
}

/* What is written to trace is ignored: only O_TRUNC clears it. */
static ssize_t trace_write(struct file *file, const char __user *buffer, size_t count, loff_t *pos)
{
	if (kt_node(file_inode(file))->entry->variant == KT_READ_SNAPSHOT && count)
		return kt_file_store(file, buffer, count, pos, snapshot_store);
	return count;
}

static const struct file_operations trace_fops = {
	.open = trace_open,
	.read_iter = trace_read,
	.splice_read = copy_splice_read,
	.write = trace_write,
	.llseek = no_seek_end_llseek,
	.release = trace_release,
};

static const struct file_operations pipe_fops = {
	.open = trace_open,
	.read_iter = pipe_read,
	.splice_read = copy_splice_read,
	.poll = pipe_poll,
	.release = trace_release,
};

const struct kt_entry kt_trace_files[] = {
	{
		.name = "trace",
		.help = "the records so far; truncate to clear",
		.variant = KT_READ_LIVE,
		.fops = &trace_fops,
		.mode = 0640,
	},
	{
		.name = "trace_pipe",
		.help = "waits for records, and consumes them",
		.variant = KT_READ_CONSUME,
		.fops = &pipe_fops,
		.mode = 0440,
	},
	{
		.name = "snapshot",
		.help = "a second buffer: 1 swaps it with the live one, 2 clears it, 0 frees it",
		.variant = KT_READ_SNAPSHOT,
		.fops = &trace_fops,
		.mode = 0640,
	},
	{},
};
