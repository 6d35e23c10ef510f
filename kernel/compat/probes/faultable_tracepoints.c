// SPDX-License-Identifier: GPL-2.0-only
/* The probes of system call tracepoints may fault (Linux 6.13). */
#include <linux/tracepoint.h>

static_assert(sizeof(&tracepoint_is_faultable));
