// SPDX-License-Identifier: GPL-2.0-only
/* kvfree_call_rcu() takes an offset disguised as a callback, not the object (until Linux 6.3). */
#include <linux/rcupdate.h>

static_assert(__same_type(kvfree_call_rcu, void(struct rcu_head *, rcu_callback_t)));
