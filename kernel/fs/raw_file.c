// SPDX-License-Identifier: GPL-2.0-only
/*
 * trace_pipe_raw: one CPU's records, consumed as pages of the kernel's format.
 */
#include <linux/fs.h>
#include <linux/pipe_fs_i.h>
#include <linux/poll.h>
#include <linux/slab.h>
#include <linux/splice.h>
#include <linux/uaccess.h>

#include "export/export.h"
#include "fs/fs.h"

/**
 * struct raw_file - an open file
 * @lock: one read at a time
 * @text: the records
 * @may_wait: cleared by an ioctl, to make a blocked reader return
 * @unread: the bytes at the end of @page that a short read left
 * @page: the last page made, until a pipe takes it
 * @scratch: for kt_export_page()
 */
struct raw_file {
	struct mutex lock; /* see above */
	struct kt_text *text;
	int may_wait;
	size_t unread;
	struct page *page;
	u32 scratch[KT_EXPORT_SCRATCH];
};

static int raw_open(struct inode *inode, struct file *file)
{
	const struct kt_node *node = kt_node(inode);
	struct raw_file *raw;
	int err = kt_node_pin(node);

	if (err)
		return err;
	raw = kvzalloc(sizeof(*raw), GFP_KERNEL);
	if (raw)
		raw->text = kt_text_create(node->inst, node->index, KT_READ_CONSUME);
	err = raw ? PTR_ERR_OR_ZERO(raw->text) : -ENOMEM;
	if (err) {
		kvfree(raw);
		kt_node_unpin(node);
		return err;
	}
	mutex_init(&raw->lock);
	raw->may_wait = true;
	file->private_data = raw;
	return stream_open(inode, file);
}

static int raw_release(struct inode *inode, struct file *file)
{
	struct raw_file *raw = file->private_data;

	if (raw->page)
		put_page(raw->page);
	kt_text_destroy(raw->text);
	kvfree(raw);
	kt_node_unpin(kt_node(inode));
	return 0;
}

/* Whether the ring has turned a page since the one being read, so that ours would be full. */
static bool has_full_page(struct kt_ring_reader *ring)
{
	u32 head;

	kt_ring_peek(ring);
	kt_ring_head(ring->ring, &head);
	return head != ring->cursor.sequence;
}

/* Make the next page, unless some of the last is unread. Returns whether there is one, or an error. */
static int next_page(struct raw_file *raw, bool only_full)
{
	int made;

	if (raw->unread)
		return true;
	raw->page = raw->page ?: alloc_page(GFP_KERNEL);
	if (!raw->page)
		return -ENOMEM;
	made = kt_text_begin(raw->text);
	if (!made && (!only_full || has_full_page(&raw->text->reader->rings[0])))
		made = kt_export_page(raw->text, page_address(raw->page), raw->scratch);
	kt_text_end(raw->text);
	raw->unread = made > 0 ? KT_FTRACE_PAGE : 0;
	return made;
}

static ssize_t copy_pages(struct raw_file *raw, void *to, size_t count)
{
	char __user *buffer = (char __force __user *)to;
	size_t done = 0;
	int status = 0;

	while (done < count && (status = next_page(raw, false)) > 0) {
		const void *end = page_address(raw->page) + KT_FTRACE_PAGE;
		size_t len = min(raw->unread, count - done);

		if (copy_to_user(buffer + done, end - raw->unread, len))
			return done ?: -EFAULT;
		raw->unread -= len;
		done += len;
		/* Readers take whatever one read gives for one page. */
		if (!raw->unread)
			break;
	}
	return done ?: status;
}

static ssize_t splice_pages(struct raw_file *raw, void *to, size_t count)
{
	struct pipe_inode_info *pipe = to;
	ssize_t done = 0, status = 0;

	while (count - done >= KT_FTRACE_PAGE && (status = next_page(raw, true)) > 0) {
		struct pipe_buffer buffer = { .page = raw->page,
					      .offset = KT_FTRACE_PAGE - raw->unread,
					      .len = raw->unread,
					      .ops = &nosteal_pipe_buf_ops };

		/* If the pipe is full, it drops this reference, and the page stays ours. */
		get_page(raw->page);
		status = add_to_pipe(pipe, &buffer);
		if (status < 0)
			break;
		done += status;
		put_page(raw->page);
		raw->page = NULL;
		raw->unread = 0;
	}
	return done ?: status;
}

/* Call @take until it has something, waiting meanwhile for the ring to be @percent full. */
static ssize_t take_or_wait(struct file *file, ssize_t (*take)(struct raw_file *, void *, size_t),
			    void *to, size_t count, unsigned int percent, bool nonblock)
{
	const struct kt_node *node = kt_node(file_inode(file));
	struct raw_file *raw = file->private_data;
	ssize_t result;

	do {
		if (mutex_lock_interruptible(&raw->lock))
			return -ERESTARTSYS;
		result = take(raw, to, count);
		mutex_unlock(&raw->lock);
		if (result)
			return result;
		if (nonblock || file->f_flags & O_NONBLOCK)
			return -EAGAIN;
		if (!xchg(&raw->may_wait, true))
			return 0;
		result = kt_wait(node->inst, node->index, percent, &raw->may_wait);
	} while (!result);
	return result;
}

static ssize_t raw_read(struct file *file, char __user *buffer, size_t count, loff_t *pos)
{
	return count ? take_or_wait(file, copy_pages, (void __force *)buffer, count, 0, false) : 0;
}

static ssize_t raw_splice(struct file *file, loff_t *pos, struct pipe_inode_info *pipe,
			  size_t count, unsigned int flags)
{
	u64 percent = READ_ONCE(kt_node(file_inode(file))->inst->sink.buffer_percent);

	if (count < KT_FTRACE_PAGE)
		return -EINVAL;
	return take_or_wait(file, splice_pages, pipe, count, max_t(u64, percent, 1),
			    flags & SPLICE_F_NONBLOCK);
}

static __poll_t raw_poll(struct file *file, poll_table *table)
{
	const struct kt_node *node = kt_node(file_inode(file));
	struct raw_file *raw = file->private_data;

	poll_wait(file, &node->inst->waiters, table);
	if (READ_ONCE(raw->unread) ||
	    kt_readable(node->inst, node->index, READ_ONCE(node->inst->sink.buffer_percent)))
		return EPOLLIN | EPOLLRDNORM;
	return 0;
}

/* trace-cmd ends a recording with ioctl(fd, 0), which makes a blocked reader return. */
static long raw_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	struct raw_file *raw = file->private_data;

	if (command)
		return -ENOTTY;
	WRITE_ONCE(raw->may_wait, false);
	wake_up_all(&kt_node(file_inode(file))->inst->waiters);
	return 0;
}

static const struct file_operations raw_fops = {
	.open = raw_open,
	.read = raw_read,
	.splice_read = raw_splice,
	.poll = raw_poll,
	.unlocked_ioctl = raw_ioctl,
	.release = raw_release,
};

const struct kt_entry kt_raw_files[] = {
	{ .name = "trace_pipe_raw", .fops = &raw_fops, .mode = 0440 },
	{},
};
