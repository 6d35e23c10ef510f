/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KTRAIL_TEST_ACTION_H
#define _KTRAIL_TEST_ACTION_H

#include <linux/kstrtox.h>
#include <linux/module.h>

/* Writing a number to the module parameter @name calls int @function(unsigned long) with it. */
#define DEFINE_ACTION(name, function)                                             \
	static int name##_set(const char *text, const struct kernel_param *param) \
	{                                                                         \
		unsigned long number;                                             \
                                                                                  \
		return kstrtoul(text, 0, &number) ?: function(number);            \
	}                                                                         \
	static const struct kernel_param_ops name##_ops = { .set = name##_set };  \
	module_param_cb(name, &name##_ops, NULL, 0200)

#endif /* _KTRAIL_TEST_ACTION_H */
