// SPDX-License-Identifier: GPL-2.0-only
/* Tracepoints call their probes under SRCU, with preemption on (Linux 7.0). */
#include <linux/tracepoint.h>

static_assert(sizeof(&call_tracepoint_unregister_atomic));
