// SPDX-License-Identifier: GPL-2.0-only
/*
 * Mounting ktrailfs, and who owns its files.
 *
 * All mounts share one superblock. Instances do not depend on it: they carry
 * on while nothing is mounted.
 */
#include <linux/fs_context.h>
#include <linux/fs_parser.h>
#include <linux/kobject.h>
#include <linux/slab.h>
#include <linux/sysfs.h>

#include "fs/fs.h"

#define KTRAILFS_MAGIC 0x6b74726c
#define DEFAULT_MODE 0700

enum {
	OPT_UID,
	OPT_GID,
	OPT_MODE
};

struct mount_options {
	unsigned int given;
	kuid_t uid;
	kgid_t gid;
	umode_t mode;
};

static const struct fs_parameter_spec parameters[] = {
	fsparam_u32("uid", OPT_UID),
	fsparam_u32("gid", OPT_GID),
	fsparam_u32oct("mode", OPT_MODE),
	{},
};

/* Both under kt_mutex. A dentry is kept so that its chmod or chown is not evicted with it. */
static struct mount_options options;
static DEFINE_XARRAY(kept_dentries);

void kt_fs_own(struct inode *inode)
{
	lockdep_assert_held(&kt_mutex);
	inode->i_uid = options.uid;
	inode->i_gid = options.gid;
}

int kt_fs_keep(struct dentry *dentry)
{
	int err = 0;

	mutex_lock(&kt_mutex);
	if (kt_node_exists(kt_node(d_inode(dentry)))) {
		err = xa_insert(&kept_dentries, (unsigned long)dentry / sizeof(*dentry), dentry,
				GFP_KERNEL);
		if (!err)
			dget(dentry);
	}
	mutex_unlock(&kt_mutex);
	return err == -EBUSY ? 0 : err;
}

/* Let go of an instance's dentries, or of all for NULL. */
void kt_fs_forget(struct kt_instance *inst)
{
	struct dentry *dentry;
	unsigned long index;

	lockdep_assert_held(&kt_mutex);
	xa_for_each(&kept_dentries, index, dentry) {
		if (!inst || kt_node(d_inode(dentry))->inst == inst)
			dput(xa_erase(&kept_dentries, index));
	}
}

static int parse_param(struct fs_context *fc, struct fs_parameter *param)
{
	struct mount_options *parsed = fc->fs_private;
	struct fs_parse_result result;
	int option = fs_parse(fc, parameters, param, &result);

	if (option < 0)
		return option;
	if (option == OPT_UID)
		parsed->uid = make_kuid(current_user_ns(), result.uint_32);
	else if (option == OPT_GID)
		parsed->gid = make_kgid(current_user_ns(), result.uint_32);
	else
		parsed->mode = result.uint_32 & S_IALLUGO;
	parsed->given |= BIT(option);
	return uid_valid(parsed->uid) && gid_valid(parsed->gid) ? 0 : invalfc(fc, "Invalid owner");
}

/* As in tracefs: options that are given reset every file, and the others stay. */
static int apply_options(struct fs_context *fc)
{
	const struct mount_options *parsed = fc->fs_private;
	struct super_block *sb = fc->root->d_sb;
	struct inode *inode;

	mutex_lock(&kt_mutex);
	if (parsed->given & BIT(OPT_UID))
		options.uid = parsed->uid;
	if (parsed->given & BIT(OPT_GID))
		options.gid = parsed->gid;
	if (parsed->given & BIT(OPT_MODE)) {
		options.mode = parsed->mode;
		d_inode(sb->s_root)->i_mode = S_IFDIR | options.mode;
	}

	spin_lock(&sb->s_inode_list_lock);
	list_for_each_entry(inode, &sb->s_inodes, i_sb_list) {
		if (parsed->given & BIT(OPT_UID))
			inode->i_uid = options.uid;
		if (parsed->given & BIT(OPT_GID))
			inode->i_gid = options.gid;
	}
	spin_unlock(&sb->s_inode_list_lock);
	mutex_unlock(&kt_mutex);
	return 0;
}

static int show_options(struct seq_file *m, struct dentry *root)
{
	if (!uid_eq(options.uid, GLOBAL_ROOT_UID))
		seq_printf(m, ",uid=%u", from_kuid_munged(&init_user_ns, options.uid));
	if (!gid_eq(options.gid, GLOBAL_ROOT_GID))
		seq_printf(m, ",gid=%u", from_kgid_munged(&init_user_ns, options.gid));
	if (options.mode != DEFAULT_MODE)
		seq_printf(m, ",mode=%o", options.mode);
	return 0;
}

static const struct super_operations super_ops = {
	.statfs = simple_statfs,
	.evict_inode = kt_inode_evict,
	.show_options = show_options,
};

static int fill_super(struct super_block *sb, struct fs_context *fc)
{
	const struct kt_dirent root = {
		.mode = DEFAULT_MODE,
		.node = { .inst = kt_root, .entry = &kt_instance_folder, .index = KT_ALL_CPUS },
	};

	sb->s_blocksize = PAGE_SIZE;
	sb->s_blocksize_bits = PAGE_SHIFT;
	sb->s_maxbytes = MAX_LFS_FILESIZE;
	sb->s_magic = KTRAILFS_MAGIC;
	sb->s_op = &super_ops;
	sb->s_time_gran = 1;
	sb->s_iflags |= SB_I_NOEXEC | SB_I_NODEV;
	set_default_d_op(sb, &kt_dentry_ops);

	mutex_lock(&kt_mutex);
	options = (struct mount_options){ .mode = DEFAULT_MODE };
	sb->s_root = d_make_root(kt_inode_create(sb, &root, 1));
	mutex_unlock(&kt_mutex);
	return sb->s_root ? 0 : -ENOMEM;
}

static int get_tree(struct fs_context *fc)
{
	return get_tree_single(fc, fill_super) ?: apply_options(fc);
}

static void free_context(struct fs_context *fc)
{
	kfree(fc->fs_private);
}

static const struct fs_context_operations context_ops = {
	.parse_param = parse_param,
	.get_tree = get_tree,
	.reconfigure = apply_options,
	.free = free_context,
};

static int init_context(struct fs_context *fc)
{
	fc->fs_private = kzalloc(sizeof(struct mount_options), GFP_KERNEL);
	fc->ops = &context_ops;
	return fc->fs_private ? 0 : -ENOMEM;
}

static void kill_super(struct super_block *sb)
{
	mutex_lock(&kt_mutex);
	kt_fs_forget(NULL);
	mutex_unlock(&kt_mutex);
	kill_anon_super(sb);
}

static struct file_system_type ktrailfs_type = {
	.owner = THIS_MODULE,
	.name = "ktrailfs",
	.init_fs_context = init_context,
	.parameters = parameters,
	.kill_sb = kill_super,
};
MODULE_ALIAS_FS("ktrailfs");

int __init kt_fs_init(void)
{
	int err = sysfs_create_mount_point(kernel_kobj, "ktrail");

	if (err)
		return err;
	err = register_filesystem(&ktrailfs_type);
	if (err)
		sysfs_remove_mount_point(kernel_kobj, "ktrail");
	return err;
}

void kt_fs_exit(void)
{
	unregister_filesystem(&ktrailfs_type);
	sysfs_remove_mount_point(kernel_kobj, "ktrail");
}
