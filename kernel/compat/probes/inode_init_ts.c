// SPDX-License-Identifier: GPL-2.0-only
/* Inode times are set by a call (Linux 6.7). */
#include <linux/fs.h>

static_assert(sizeof(&simple_inode_init_ts));
