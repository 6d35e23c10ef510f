/* SPDX-License-Identifier: GPL-2.0-only */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM ktrail_visitor

#if !defined(_KTRAIL_VISITOR_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _KTRAIL_VISITOR_TRACE_H

#include <linux/tracepoint.h>

/* clang-format off */
TRACE_EVENT(visit,
	    TP_PROTO(int number),
	    TP_ARGS(number),
	    TP_STRUCT__entry(__field(int, number) __array(char, parity, 8)),
	    TP_fast_assign(__entry->number = number;
			   strscpy(__entry->parity, number & 1 ? "odd" : "even", 8);),
	    TP_printk("#%d is %s", __entry->number, __entry->parity));
/* clang-format on */

#endif

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE visitor_trace
#include <trace/define_trace.h>
