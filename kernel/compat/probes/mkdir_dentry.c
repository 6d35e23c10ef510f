// SPDX-License-Identifier: GPL-2.0-only
/* mkdir returns a dentry (Linux 6.15). */
#include <linux/fs.h>

extern struct inode_operations ops;

static_assert(__same_type(ops.mkdir(NULL, NULL, NULL, 0), struct dentry *));
