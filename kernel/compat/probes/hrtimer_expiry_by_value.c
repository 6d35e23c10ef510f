// SPDX-License-Identifier: GPL-2.0-only
/* The hrtimer_expire_entry tracepoint passes the time, and not its address. */
#include <trace/events/timer.h>

static_assert(__same_type(check_trace_callback_type_hrtimer_expire_entry,
			  void(void (*)(void *, struct hrtimer *, ktime_t))));
