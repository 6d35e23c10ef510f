// SPDX-License-Identifier: GPL-2.0-only
/*
 * A module that comes and goes while it is traced, and has an event of its own.
 */
#include <linux/sched.h>

#include "action.h"

#define CREATE_TRACE_POINTS
#include "visitor_trace.h"

static noinline void ktrail_visitor_greet(void)
{
	barrier();
}

/* Fire the event with the numbers from 1 to @count. */
static noinline int ktrail_visitor_visit(unsigned long count)
{
	unsigned long number;

	for (number = 1; number <= count; number++) {
		trace_visit(number);
		cond_resched();
	}
	return 0;
}
DEFINE_ACTION(visit, ktrail_visitor_visit);

static int __init ktrail_visitor_init(void)
{
	ktrail_visitor_greet();
	return 0;
}

static void __exit ktrail_visitor_exit(void)
{
}

module_init(ktrail_visitor_init);
module_exit(ktrail_visitor_exit);

MODULE_DESCRIPTION("ktrail: a module for the selftests to load and unload");
MODULE_LICENSE("GPL");
