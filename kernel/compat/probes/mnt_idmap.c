// SPDX-License-Identifier: GPL-2.0-only
/* Inode operations take a struct mnt_idmap (Linux 6.3). */
#include <linux/fs.h>

static_assert(__same_type(setattr_prepare,
			  int(struct mnt_idmap *, struct dentry *, struct iattr *)));
