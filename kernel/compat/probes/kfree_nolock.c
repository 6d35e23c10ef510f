// SPDX-License-Identifier: GPL-2.0-only
/* The slab allocator has calls for any context (Linux 6.18). */
#include <linux/slab.h>

static_assert(sizeof(&kfree_nolock));
