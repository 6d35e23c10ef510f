// SPDX-License-Identifier: GPL-2.0-only
/* A superblock's dentry operations are set by a call (Linux 6.17). */
#include <linux/dcache.h>

static_assert(sizeof(&set_default_d_op));
