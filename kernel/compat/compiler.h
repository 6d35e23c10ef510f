/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_COMPAT_COMPILER_H
#define _KT_COMPAT_COMPILER_H

#include <linux/compiler.h>

/* Linux 6.10: spare a large local the zeroing of CONFIG_INIT_STACK_ALL_ZERO. */
#ifndef __uninitialized
#if __has_attribute(__uninitialized__)
#define __uninitialized __attribute__((__uninitialized__))
#else
#define __uninitialized
#endif
#endif

#endif /* _KT_COMPAT_COMPILER_H */
