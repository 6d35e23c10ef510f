// SPDX-License-Identifier: GPL-2.0-only
/* d_revalidate is given the parent and the name (Linux 6.14). */
#include <linux/dcache.h>

extern struct dentry_operations ops;

static_assert(sizeof(ops.d_revalidate(NULL, NULL, NULL, 0)));
