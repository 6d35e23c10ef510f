// SPDX-License-Identifier: GPL-2.0-only
/*
 * The file operations that serve every row with show, store or words.
 */
#include <linux/security.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "fs/fs.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Keep the node's instance and module while a file is open. */
int kt_node_pin(const struct kt_node *node)
{
	int err = security_locked_down(LOCKDOWN_TRACEFS);

	if (err)
		return err;

	mutex_lock(&kt_mutex);
	if (!kt_node_exists(node) ||
	    (node->entry->owner && !try_module_get(node->entry->owner(node))))
		err = -ENODEV;
	else
		node->inst->open_files++;
	mutex_unlock(&kt_mutex);
	return err;
}

void kt_node_unpin(const struct kt_node *node)
{
	mutex_lock(&kt_mutex);
	node->inst->open_files--;
	if (node->entry->owner)
		module_put(node->entry->owner(node));
	mutex_unlock(&kt_mutex);
}

/* Log the outcome of something written to a file. Returns @error. */
int kt_file_result(struct file *file, const char *command, int error)
{
	kt_error_log(kt_node(file_inode(file))->inst, file->f_path.dentry->d_name.name, command,
		     error);
	return error;
}

int kt_parse_number(struct kt_instance *inst, const char *text, u64 min, u64 max, u64 *value)
{
	if (kstrtou64(text, 10, value))
		return kt_refuse(inst, -EINVAL, "expected a whole number");
	if (*value < min || *value > max)
		return kt_refuse(inst, -EINVAL, "expected a number from %llu to %llu", min, max);
	return 0;
}

/*
 * A write as a string, for kvfree(), with a byte order mark turned into
 * spaces. NULs may end it, as C programs send them. Within it they make it
 * something other than text, and the result is -EILSEQ.
 */
char *kt_copy_text(const char __user *buffer, size_t count)
{
	char *text = kvmalloc(count + 1, GFP_KERNEL);
	size_t len;

	if (!text)
		return ERR_PTR(-ENOMEM);
	if (copy_from_user(text, buffer, count)) {
		kvfree(text);
		return ERR_PTR(-EFAULT);
	}
	text[count] = '\0';

	len = strlen(text);
	if (memchr_inv(text + len, 0, count - len)) {
		kvfree(text);
		return ERR_PTR(-EILSEQ);
	}
	memset(text, ' ', str_has_prefix(text, BYTE_ORDER_MARK));
	return text;
}

/* Log why kt_copy_text() failed, or was not tried for -E2BIG. Returns the error to give. */
int kt_refuse_text(struct file *file, int error, size_t limit)
{
	struct kt_instance *inst = kt_node(file_inode(file))->inst;

	if (error == -EILSEQ)
		error = kt_refuse(inst, -EINVAL, "the text has NUL bytes: is it UTF-16?");
	else if (error == -E2BIG)
		error = kt_refuse(inst, -EINVAL, "a write may have at most %zu bytes", limit);
	return kt_file_result(file, "", error);
}

/*
 * Hand one write to @store, and log a refusal. A shell writes each line by
 * itself, so blank lines after the value, which moved *@pos, are not another.
 */
ssize_t kt_file_store(struct file *file, const char __user *buffer, size_t count, loff_t *pos,
		      int (*store)(const struct kt_node *node, char *text))
{
	const struct kt_node *node = kt_node(file_inode(file));
	char *text = count > KT_MAX_STORE ? ERR_PTR(-E2BIG) : kt_copy_text(buffer, count);
	char *value = IS_ERR(text) ? NULL : strim(text);
	char *command = kstrdup(value, GFP_KERNEL);
	int err = 0;

	if (command && node->entry->load)
		node->entry->load(node, command);

	mutex_lock(&kt_mutex);
	if (!value)
		err = kt_refuse_text(file, PTR_ERR(text), KT_MAX_STORE);
	else if (*value || !*pos)
		err = kt_file_result(file, command ?: "", command ? store(node, value) : -ENOMEM);
	mutex_unlock(&kt_mutex);

	kfree(command);
	if (value)
		kvfree(text);
	*pos += err ? 0 : count;
	return err ?: count;
}

static struct kt_file *kt_file(struct file *file)
{
	return ((struct seq_file *)file->private_data)->private;
}

static int show(struct seq_file *m, void *unused)
{
	const struct kt_node *node = ((struct kt_file *)m->private)->node;
	int err;

	if (!node->entry->show)
		return -EINVAL;
	mutex_lock(&kt_mutex);
	err = kt_file_result((struct file *)m->file, "", node->entry->show(node, m));
	mutex_unlock(&kt_mutex);
	return err;
}

static int prepare_writing(struct file *file, struct kt_file *open)
{
	const struct kt_entry *entry = open->node->entry;
	int err = 0;

	if (entry->words) {
		open->words = kt_words_open(file);
		return open->words ? 0 : -ENOMEM;
	}
	if (entry->truncate && file->f_flags & O_TRUNC) {
		mutex_lock(&kt_mutex);
		err = kt_file_result(file, "", entry->truncate(open->node));
		mutex_unlock(&kt_mutex);
	}
	return err;
}

static int file_open(struct inode *inode, struct file *file)
{
	static struct lock_class_key lock_class;
	const struct kt_node *node = kt_node(inode);
	struct kt_file *open;
	int err = kt_node_pin(node);

	if (err)
		return err;
	if (node->entry->load && file->f_mode & FMODE_READ)
		node->entry->load(node, NULL);

	open = kzalloc(sizeof(*open), GFP_KERNEL);
	err = open ? single_open(file, show, open) : -ENOMEM;
	if (err)
		goto err_free;
	open->node = node;
	/* We read tracefs's seq_files under kt_mutex, and so under this one's lock. */
	lockdep_set_class(&((struct seq_file *)file->private_data)->lock, &lock_class);

	err = file->f_mode & FMODE_WRITE ? prepare_writing(file, open) : 0;
	if (!err)
		return 0;

	single_release(inode, file);
err_free:
	kfree(open);
	kt_node_unpin(node);
	return err;
}

static ssize_t file_write(struct file *file, const char __user *buffer, size_t count, loff_t *pos)
{
	struct kt_file *open = kt_file(file);
	const struct kt_entry *entry = open->node->entry;

	if (open->words)
		return kt_words_write(open->words, buffer, count);
	if (entry->store)
		return count ? kt_file_store(file, buffer, count, &open->written, entry->store) : 0;
	return entry->truncate ? count : -EINVAL;
}

static int file_flush(struct file *file, fl_owner_t owner)
{
	return kt_file(file)->words ? kt_words_flush(kt_file(file)->words) : 0;
}

static int file_release(struct inode *inode, struct file *file)
{
	struct kt_file *open = kt_file(file);

	if (open->words)
		kt_words_release(open->words);
	kt_node_unpin(open->node);
	kfree(open);
	return single_release(inode, file);
}

const struct file_operations kt_file_fops = {
	.open = file_open,
	.read_iter = seq_read_iter,
	.splice_read = copy_splice_read,
	.write = file_write,
	.llseek = seq_lseek,
	.flush = file_flush,
	.release = file_release,
};
