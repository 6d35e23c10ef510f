// SPDX-License-Identifier: GPL-2.0-only
/* Tasklets have tracepoints (Linux 6.4, and some stable updates). */
#include <linux/interrupt.h>
#include <trace/events/irq.h>

static_assert(sizeof(&check_trace_callback_type_tasklet_entry));
