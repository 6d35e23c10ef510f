// SPDX-License-Identifier: GPL-2.0-only
/*
 * Inodes and folders: from the tables to the VFS.
 *
 * Nothing is ever removed from the dcache by hand. A dentry whose instance or
 * plugin has gone fails revalidation, and its file refuses to open.
 */
#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/namei.h>
#include <linux/security.h>
#include <linux/slab.h>

#include "fs/fs.h"

/* A folder's positions: its fixed entries come before this one. */
#define FIRST_DYNAMIC 1024

static const struct inode_operations file_ops, folder_ops, instances_ops;
static const struct file_operations folder_fops;

bool kt_node_exists(const struct kt_node *node)
{
	return !READ_ONCE(node->inst->removed) &&
	       (!node->entry->exists || node->entry->exists(node));
}

static umode_t mode_of(const struct kt_dirent *dirent)
{
	const struct kt_entry *entry = dirent->node.entry;

	if (kt_is_folder(entry))
		return S_IFDIR | (dirent->mode ?: 0750);
	if (dirent->mode || entry->mode)
		return S_IFREG | (dirent->mode ?: entry->mode);
	return S_IFREG | (entry->store || entry->words || entry->truncate ? 0640 : 0440);
}

/* A path keeps its number, however often its inode is evicted. */
static u64 ino_of(const struct inode *dir, const char *name)
{
	return ((u64)hash_64(dir->i_ino, 31) << 32 | full_name_hash(NULL, name, strlen(name))) | 2;
}

struct inode *kt_inode_create(struct super_block *sb, const struct kt_dirent *dirent, u64 ino)
{
	struct kt_node *node = kmemdup(&dirent->node, sizeof(*node), GFP_KERNEL);
	struct inode *inode = node ? new_inode(sb) : NULL;

	if (!inode) {
		kfree(node);
		return NULL;
	}
	kref_get(&node->inst->ref);
	inode->i_private = node;
	inode->i_ino = ino;
	inode->i_mode = mode_of(dirent);
	simple_inode_init_ts(inode);
	kt_fs_own(inode);

	if (kt_is_folder(node->entry)) {
		inode->i_op = node->entry == kt_instances_folder ? &instances_ops : &folder_ops;
		inode->i_fop = &folder_fops;
	} else {
		inode->i_op = &file_ops;
		inode->i_fop = node->entry->fops ?: &kt_file_fops;
	}
	return inode;
}

void kt_inode_evict(struct inode *inode)
{
	truncate_inode_pages_final(&inode->i_data);
	clear_inode(inode);
	kt_instance_put(kt_node(inode)->inst);
	kfree(kt_node(inode));
}

static bool next_fixed(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	const struct kt_entry *const *table, *entry;
	unsigned long i = 0;

	for (table = dir->entry->children; table && *table; table++) {
		for (entry = *table; entry->name; entry++) {
			if (i++ < *pos || (entry->root_only && dir->inst != kt_root))
				continue;
			*pos = i;
			out->name = entry->name;
			out->node.entry = entry;
			return true;
		}
	}
	return false;
}

static bool is_fixed(const struct kt_node *dir, const char *name)
{
	struct kt_dirent dirent;
	unsigned long pos = 0;

	while (next_fixed(dir, &pos, &dirent)) {
		if (!strcmp(dirent.name, name))
			return true;
	}
	return false;
}

/* Returns whether the folder has an entry at or after *@pos, or an error. */
static int next_child(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	unsigned long dynamic = max_t(unsigned long, *pos, FIRST_DYNAMIC) - FIRST_DYNAMIC;
	int found;

	lockdep_assert_held(&kt_mutex);
	if (!kt_node_exists(dir))
		return -ENOENT;

	*out = (struct kt_dirent){ .name = out->buffer, .node = *dir };
	if (*pos < FIRST_DYNAMIC && next_fixed(dir, pos, out))
		return true;
	found = dir->entry->next ? dir->entry->next(dir, &dynamic, out) : false;
	*pos = FIRST_DYNAMIC + dynamic;
	return found;
}

static struct dentry *lookup(struct inode *dir, struct dentry *dentry, unsigned int flags)
{
	const char *name = dentry->d_name.name;
	const struct kt_node *node = kt_node(dir);
	struct inode *inode = NULL;
	struct kt_dirent dirent;
	unsigned long pos = 0;
	int found;

	if (dentry->d_name.len > NAME_MAX)
		return ERR_PTR(-ENAMETOOLONG);
	if (node->entry->load && !is_fixed(node, name))
		node->entry->load(node, name);

	mutex_lock(&kt_mutex);
	do {
		found = next_child(node, &pos, &dirent);
	} while (found > 0 && strcmp(dirent.name, name));

	if (found > 0)
		inode = kt_inode_create(dir->i_sb, &dirent, ino_of(dir, name)) ?: ERR_PTR(-ENOMEM);
	else if (found < 0)
		inode = ERR_PTR(found);
	mutex_unlock(&kt_mutex);
	return d_splice_alias(inode, dentry);
}

static int open_folder(struct inode *inode, struct file *file)
{
	if (kt_node(inode)->entry->load)
		kt_node(inode)->entry->load(kt_node(inode), NULL);
	return 0;
}

static int iterate(struct file *file, struct dir_context *ctx)
{
	struct inode *dir = file_inode(file);
	char name[NAME_MAX + 1];
	struct kt_dirent dirent;

	if (!dir_emit_dots(file, ctx))
		return 0;

	for (;;) {
		unsigned long pos = ctx->pos - 2;
		int found;

		mutex_lock(&kt_mutex);
		found = next_child(kt_node(dir), &pos, &dirent);
		if (found > 0)
			strscpy(name, dirent.name, sizeof(name));
		mutex_unlock(&kt_mutex);

		if (found <= 0)
			return found;
		if (!dir_emit(ctx, name, strlen(name), ino_of(dir, name),
			      kt_is_folder(dirent.node.entry) ? DT_DIR : DT_REG))
			return 0;
		ctx->pos = pos + 2;
	}
}

static int setattr(struct mnt_idmap *idmap, struct dentry *dentry, struct iattr *attr)
{
	int err = setattr_prepare(idmap, dentry, attr);

	if (!err && attr->ia_valid & (ATTR_MODE | ATTR_UID | ATTR_GID))
		err = kt_fs_keep(dentry);
	/* O_TRUNC comes here too. The size stays zero, and the file's open acts on it. */
	if (!err)
		setattr_copy(idmap, d_inode(dentry), attr);
	return err;
}

static kt_mkdir_t make_instance(struct mnt_idmap *idmap, struct inode *dir, struct dentry *dentry,
				umode_t mode)
{
	struct kt_dirent dirent = { .node = { .entry = &kt_instance_folder,
					      .index = KT_ALL_CPUS } };
	const char *name = dentry->d_name.name;
	struct inode *inode;
	int err = security_locked_down(LOCKDOWN_TRACEFS);

	if (err)
		return kt_mkdir_result(err);

	mutex_lock(&kt_mutex);
	dirent.node.inst = kt_instance_create(name);
	err = PTR_ERR_OR_ZERO(dirent.node.inst);
	if (!err) {
		inode = kt_inode_create(dir->i_sb, &dirent, ino_of(dir, name));
		if (inode) {
			d_instantiate(dentry, inode);
		} else {
			kt_instance_remove(dirent.node.inst);
			err = -ENOMEM;
		}
	}
	kt_error_log(kt_root, "instances", name, err);
	mutex_unlock(&kt_mutex);
	return kt_mkdir_result(err);
}

static int remove_instance(struct inode *dir, struct dentry *dentry)
{
	struct kt_instance *inst = kt_node(d_inode(dentry))->inst;
	int err = 0;

	mutex_lock(&kt_mutex);
	if (inst->open_files) {
		err = kt_refuse(kt_root, -EBUSY, "the instance has an open file");
	} else if (inst->holders) {
		err = kt_refuse(kt_root, -EBUSY, "another instance is set to stop or snapshot it");
	} else {
		kt_fs_forget(inst);
		kt_instance_remove(inst);
		clear_nlink(d_inode(dentry));
	}
	kt_error_log(kt_root, "instances", dentry->d_name.name, err);
	mutex_unlock(&kt_mutex);
	return err;
}

static int revalidate(KT_REVALIDATE_PARAMS(dentry))
{
	if (flags & LOOKUP_RCU)
		return -ECHILD;
	return d_really_is_positive(dentry) && kt_node_exists(kt_node(d_inode(dentry)));
}

static int is_useless(const struct dentry *dentry)
{
	return d_really_is_negative(dentry);
}

const struct dentry_operations kt_dentry_ops = {
	.d_revalidate = revalidate,
	.d_delete = is_useless,
};

static const struct inode_operations file_ops = {
	.setattr = setattr,
};

static const struct inode_operations folder_ops = {
	.lookup = lookup,
	.setattr = setattr,
};

static const struct inode_operations instances_ops = {
	.lookup = lookup,
	.setattr = setattr,
	.mkdir = make_instance,
	.rmdir = remove_instance,
};

static const struct file_operations folder_fops = {
	.open = open_folder,
	.iterate_shared = iterate,
	.read = generic_read_dir,
	.llseek = generic_file_llseek,
};
