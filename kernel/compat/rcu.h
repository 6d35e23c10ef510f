/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What it takes to wait for a hook, and how tracepoints call one.
 */
#ifndef _KT_COMPAT_RCU_H
#define _KT_COMPAT_RCU_H

#include <linux/rcupdate.h>
#include <linux/version.h>

#include "compat/probed.gen.h"

/* Exported by every kernel, and declared in no header that modules get. */
#ifdef CONFIG_TINY_RCU
#define rcu_expedite_gp() ((void)0)
#define rcu_unexpedite_gp() ((void)0)
#else
void rcu_expedite_gp(void);
void rcu_unexpedite_gp(void);
#endif

/* How many times a tracepoint disables preemption around its probes. */
#ifdef KT_HAVE_PREEMPTIBLE_TRACEPOINTS
#define KT_TRACEPOINT_HELD 0
#else
#define KT_TRACEPOINT_HELD 1
#endif

/* Whether the system call tracepoints never do. */
#ifdef KT_HAVE_FAULTABLE_TRACEPOINTS
#define KT_FAULTABLE_SYSCALL_TRACEPOINTS 1
#else
#define KT_FAULTABLE_SYSCALL_TRACEPOINTS 0
#endif

/*
 * Before Linux 6.3, the idle loop calls traceable functions while RCU is not
 * watching, so a grace period does not wait for their hooks. No header shows it.
 */
static inline void kt_synchronize_unwatched(void)
{
#if defined(CONFIG_TASKS_RUDE_RCU) && \
	(LINUX_VERSION_CODE < KERNEL_VERSION(6, 3, 0) || !defined(CONFIG_ARCH_WANTS_NO_INSTR))
	synchronize_rcu_tasks_rude();
#endif
}

#endif /* _KT_COMPAT_RCU_H */
