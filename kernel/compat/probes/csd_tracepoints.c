// SPDX-License-Identifier: GPL-2.0-only
/* Calls from other CPUs have tracepoints (Linux 6.5). */
#include <linux/smp.h>
#include <linux/mm_types.h>
#include <trace/events/csd.h>

static_assert(sizeof(&check_trace_callback_type_csd_function_entry));
