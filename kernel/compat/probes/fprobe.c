// SPDX-License-Identifier: GPL-2.0-only
/* fprobe is built, and its handlers get the return address and data for each call (Linux 6.5). */
#include <linux/fprobe.h>

static_assert(IS_ENABLED(CONFIG_FPROBE));

static void __used call(struct fprobe *probe)
{
	probe->exit_handler(probe, 0, 0, NULL, NULL);
}
