// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugins' folders. A node's index is the plugin's slot, and its object the knob.
 */
#include "fs/fs.h"

static bool plugin_exists(const struct kt_node *node)
{
	return READ_ONCE(kt_plugin_serials[node->index]) == node->serial;
}

static struct module *plugin_owner(const struct kt_node *node)
{
	return kt_plugins[node->index]->owner;
}

static int knob_show(const struct kt_node *node, struct seq_file *m)
{
	void *state = kt_plugin_state(node->inst, node->index);
	const struct kt_knob *knob = node->object;

	if (!state)
		return -ENOMEM;
	if (knob->show)
		return knob->show(node->inst, state, m);
	seq_printf(m, "%llu\n", *kt_knob_value(knob, state));
	return 0;
}

static int store_number(const struct kt_node *node, u64 *field, const char *text)
{
	const struct kt_knob *knob = node->object;
	u64 value, old = *field;
	int err = kt_parse_number(node->inst, text, knob->min, knob->max, &value);

	if (err)
		return err;
	WRITE_ONCE(*field, value);
	if (node->inst->plugin == node->index)
		err = kt_tracer_update(node->inst, KT_CHANGE_KNOBS);
	if (err)
		WRITE_ONCE(*field, old);
	return err;
}

static int knob_store(const struct kt_node *node, char *text)
{
	void *state = kt_plugin_state(node->inst, node->index);
	const struct kt_knob *knob = node->object;

	if (!state)
		return -ENOMEM;
	if (kt_knob_is_number(knob))
		return store_number(node, kt_knob_value(knob, state), text);
	if (!knob->store)
		return kt_refuse(node->inst, -EINVAL, "this file can only be read");
	return knob->store(node->inst, state, text);
}

static const struct kt_entry knob_file = {
	.show = knob_show,
	.store = knob_store,
	.exists = plugin_exists,
	.owner = plugin_owner,
};

static const struct kt_entry set_file = {
	.show = kt_set_file_show,
	.words = &kt_set_file_ops,
	.exists = plugin_exists,
	.owner = plugin_owner,
};

static int knob_stream_open(struct inode *inode, struct file *file)
{
	const struct kt_node *node = kt_node(inode);
	int err = kt_node_pin(node);

	if (err)
		return err;
	mutex_lock(&kt_mutex);
	file->private_data = kt_plugin_state(node->inst, node->index);
	mutex_unlock(&kt_mutex);
	if (file->private_data)
		return stream_open(inode, file);
	kt_node_unpin(node);
	return -ENOMEM;
}

static ssize_t knob_stream_read(struct file *file, char __user *buffer, size_t count, loff_t *pos)
{
	const struct kt_node *node = kt_node(file_inode(file));
	const struct kt_knob *knob = node->object;

	return knob->read(file->private_data, node->cpu, buffer, count, file->f_flags & O_NONBLOCK);
}

static int knob_stream_release(struct inode *inode, struct file *file)
{
	kt_node_unpin(kt_node(inode));
	return 0;
}

static const struct file_operations stream_fops = {
	.open = knob_stream_open,
	.read = knob_stream_read,
	.release = knob_stream_release,
};

static const struct kt_entry stream_file = {
	.fops = &stream_fops,
	.mode = 0440,
	.exists = plugin_exists,
	.owner = plugin_owner,
};

static int next_stream(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	int found = kt_next_per_cpu(pos, out, "cpu", &stream_file);

	out->node.cpu = out->node.index;
	out->node.index = dir->index;
	return found;
}

static const struct kt_entry stream_folder = { .next = next_stream, .exists = plugin_exists };

static int next_knob(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	const struct kt_knob *knob = kt_plugins[dir->index]->knobs;
	unsigned long i;

	for (i = 0; i < *pos && knob->name; i++)
		knob++;
	if (!knob->name)
		return false;
	++*pos;
	out->name = knob->name;
	out->mode = knob->show && !knob->store ? 0440 : 0;
	out->node.entry = knob->read ? &stream_folder : knob->set ? &set_file : &knob_file;
	out->node.object = (void *)knob;
	return true;
}

static const struct kt_entry plugin_folder = { .next = next_knob, .exists = plugin_exists };

int kt_next_plugin_folder(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	while (*pos < KT_MAX_PLUGINS) {
		int slot = (*pos)++;

		if (!kt_plugins[slot] || !kt_plugins[slot]->knobs)
			continue;
		out->name = kt_plugins[slot]->name;
		out->node.entry = &plugin_folder;
		out->node.index = slot;
		out->node.serial = kt_plugin_serials[slot];
		return true;
	}
	return false;
}

/* Knobs are set before their tracer is selected, so looking for them loads the plugin too. */
void kt_load_plugin_folder(const struct kt_node *dir, const char *name)
{
	if (name && match_string(kt_shipped_folders, -1, name) >= 0)
		kt_plugin_request(name);
}
