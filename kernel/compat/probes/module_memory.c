// SPDX-License-Identifier: GPL-2.0-only
/* A module's text is an allocation of its own (Linux 6.4). */
#include <linux/module.h>

static_assert(sizeof(struct module_memory));
