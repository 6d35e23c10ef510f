// SPDX-License-Identifier: GPL-2.0-only
/*
 * A module that comes and goes while it is traced.
 */
#include <linux/module.h>

static noinline void ktrail_visitor_greet(void)
{
	barrier();
}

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
