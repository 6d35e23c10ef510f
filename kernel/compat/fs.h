/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The newest VFS interfaces, on older kernels. Each probe names the release
 * that makes its shim needless.
 */
#ifndef _KT_COMPAT_FS_H
#define _KT_COMPAT_FS_H

#include <linux/fs.h>

#include "compat/probed.gen.h"

#ifndef KT_HAVE_MNT_IDMAP
#define mnt_idmap user_namespace
#endif

#ifdef KT_HAVE_MKDIR_DENTRY
#define kt_mkdir_t struct dentry *
#define kt_mkdir_result(error) ERR_PTR(error)
#else
#define kt_mkdir_t int
#define kt_mkdir_result(error) (error)
#endif

#ifdef KT_HAVE_REVALIDATE_NAME
#define KT_REVALIDATE_PARAMS(d) \
	struct inode *dir, const struct qstr *name, struct dentry *d, unsigned int flags
#else
#define KT_REVALIDATE_PARAMS(d) struct dentry *d, unsigned int flags
#endif

#ifndef KT_HAVE_SET_DEFAULT_D_OP
static inline void set_default_d_op(struct super_block *sb, const struct dentry_operations *ops)
{
	sb->s_d_op = ops;
}
#endif

#ifndef KT_HAVE_INODE_INIT_TS
static inline void simple_inode_init_ts(struct inode *inode)
{
	inode->i_ctime = current_time(inode);
	inode->i_mtime = inode->i_ctime;
	inode->i_atime = inode->i_ctime;
}
#endif

#ifndef KT_HAVE_COPY_SPLICE_READ
#define copy_splice_read generic_file_splice_read
#endif

#endif /* _KT_COMPAT_FS_H */
