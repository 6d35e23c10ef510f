// SPDX-License-Identifier: GPL-2.0-only
/* An ftrace callback can read arguments without asking for all registers (Linux 6.2). */
#include <linux/ftrace.h>

static_assert(IS_ENABLED(CONFIG_DYNAMIC_FTRACE_WITH_ARGS));
static_assert(sizeof(ftrace_regs_get_argument((struct ftrace_regs *)NULL, 0)));
