// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reading the kernel's own lists.
 *
 * No exported function enumerates traceable functions or trace events, but
 * tracefs prints both. We read it through a private mount, so it need not be
 * mounted anywhere. kernel_read() refuses these files, which have no
 * read_iter; they are seq_files, and seq_read_iter() takes a kernel buffer.
 */
#include <linux/cred.h>
#include <linux/file.h>
#include <linux/fs.h>
#include <linux/fs_context.h>
#include <linux/mount.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/uio.h>

#include "core/core.h"

static void share_superblock(struct super_block *sb, void *data)
{
	struct fs_context *fc = data;

	if (!fc->root && atomic_inc_not_zero(&sb->s_active))
		fc->root = dget(sb->s_root);
}

static struct vfsmount *mount_privately(const char *fs_name)
{
	struct file_system_type *type = get_fs_type(fs_name);
	struct vfsmount *mount;
	struct fs_context *fc;

	if (!type)
		return ERR_PTR(-ENODEV);
	fc = fs_context_for_mount(type, 0);
	module_put(type->owner);
	if (IS_ERR(fc))
		return ERR_CAST(fc);

	/* Mounting tracefs anew would reset the options that the administrator gave it. */
	if (!strcmp(fs_name, "tracefs"))
		iterate_supers_type(fc->fs_type, share_superblock, fc);
	mount = fc->root ? vfs_create_mount(fc) : fc_mount(fc);
	put_fs_context(fc);
	return mount;
}

static char *read_whole(struct file *file)
{
	size_t size = 0, used = 0;
	char *text = NULL;
	struct kiocb kiocb;
	ssize_t got;

	init_sync_kiocb(&kiocb, file);
	do {
		struct iov_iter iter;
		struct kvec kvec;

		if (used + 1 >= size) {
			char *old = text;

			size = size ? 4 * size : PAGE_SIZE;
			text = kvmalloc(size, GFP_KERNEL);
			if (text && old)
				memcpy(text, old, used);
			kvfree(old);
			if (!text)
				return ERR_PTR(-ENOMEM);
		}

		kvec = (struct kvec){ text + used, size - used - 1 };
		iov_iter_kvec(&iter, READ, &kvec, 1, kvec.iov_len);
		got = seq_read_iter(&kiocb, &iter);
		if (got < 0) {
			kvfree(text);
			return ERR_PTR(got);
		}
		used += got;
		cond_resched();
	} while (got);

	text[used] = '\0';
	return text;
}

/*
 * Take the kernel's credentials: ktrailfs has checked the user's, and its group
 * may have no right to tracefs or perf. Returns those to go back to, or NULL.
 */
const struct cred *kt_act_as_kernel(void)
{
	struct cred *kernel = prepare_kernel_cred(&init_task);

	return kernel ? override_creds(kernel) : NULL;
}

void kt_act_as(const struct cred *user)
{
	const struct cred *kernel = current_cred();

	revert_creds(user);
	put_cred(kernel);
}

static struct file *open_privately(const char *fs_name, const char *path)
{
	const struct cred *user = kt_act_as_kernel();
	struct vfsmount *mount = user ? mount_privately(fs_name) : ERR_PTR(-ENOMEM);
	struct file *file = ERR_CAST(mount);

	if (!IS_ERR(mount)) {
		file = file_open_root_mnt(mount, path, O_RDONLY, 0);
		mntput(mount);
	}
	if (user)
		kt_act_as(user);
	return file;
}

/* If that cannot be told, it is taken to exist. */
bool kt_kernel_file_exists(const char *fs_name, const char *path)
{
	struct file *file = open_privately(fs_name, path);

	if (!IS_ERR(file))
		fput(file);
	return PTR_ERR(file) != -ENOENT;
}

/* The text of a seq_file, for kvfree(). */
char *kt_read_kernel_file(const char *fs_name, const char *path)
{
	struct file *file = open_privately(fs_name, path);
	char *text;

	if (IS_ERR(file))
		return ERR_CAST(file);

	text = read_whole(file);
	fput(file);
	return text;
}
