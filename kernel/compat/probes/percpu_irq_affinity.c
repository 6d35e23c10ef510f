// SPDX-License-Identifier: GPL-2.0-only
/* A per-CPU interrupt has an affinity, in place of a partition (Linux 6.19). */
#include <linux/interrupt.h>

static_assert(sizeof(&request_percpu_irq_affinity));
