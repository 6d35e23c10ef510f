// SPDX-License-Identifier: GPL-2.0-only
/* An fprobe has its own ftrace_ops, and a pool of return hooks (until Linux 6.14). */
#include <linux/fprobe.h>

static_assert(sizeof_field(struct fprobe, nr_maxactive));
