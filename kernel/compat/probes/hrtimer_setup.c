// SPDX-License-Identifier: GPL-2.0-only
/* hrtimer_setup() takes the place of hrtimer_init() (Linux 6.13). */
#include <linux/hrtimer.h>

static_assert(sizeof(&hrtimer_setup));
