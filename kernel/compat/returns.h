/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The kernel's ways of hooking a function's return: fprobe on a pool of
 * rethooks, fprobe on the graph tracer's shadow stack, and kretprobes.
 */
#ifndef _KT_COMPAT_RETURNS_H
#define _KT_COMPAT_RETURNS_H

#include <linux/kprobes.h>
#include <linux/ptrace.h>
#include <linux/version.h>

#include "compat/probed.gen.h"

/* KT_ENTRY_HELD and KT_RETURN_HELD: how often the kernel disables preemption around a handler. */

#ifndef KT_HAVE_FPROBE

#define KT_USE_FPROBE 0
#define KT_ENTRY_HELD 1
#define KT_RETURN_HELD 1

#ifndef CONFIG_KPROBES
static inline struct kretprobe *get_kretprobe(struct kretprobe_instance *instance)
{
	return NULL;
}
#endif

#else

#include <linux/fprobe.h>

#define KT_USE_FPROBE 1

#ifdef KT_HAVE_FPROBE_POOL

#define KT_ENTRY_HELD 1
#define KT_RETURN_HELD 2
#define KT_FPROBE_TAKES_ALL 1
#define kt_fprobe_regs pt_regs
#define kt_fprobe_value(regs) regs_return_value(regs)

static inline void kt_fprobe_set_pool(struct fprobe *probe, int calls)
{
	probe->nr_maxactive = calls;
}

/* Widen a registered probe to every function, with no list for ftrace to search. */
static inline int kt_fprobe_take_all(struct fprobe *probe)
{
	return ftrace_set_filter(&probe->ops, NULL, 0, 1);
}

#else

/* No header shows this. Too low a figure only adds one to the preempt-depth column. */
#define KT_ENTRY_HELD (LINUX_VERSION_CODE >= KERNEL_VERSION(7, 3, 0) ? 2 : 1)
#define KT_RETURN_HELD 1
#define KT_FPROBE_TAKES_ALL 0
#define kt_fprobe_regs ftrace_regs
#define kt_fprobe_value(regs) ftrace_regs_get_return_value(regs)

static inline void kt_fprobe_set_pool(struct fprobe *probe, int calls)
{
}

static inline int kt_fprobe_take_all(struct fprobe *probe)
{
	return -EOPNOTSUPP;
}

#endif /* KT_HAVE_FPROBE_POOL */
#endif /* KT_HAVE_FPROBE */

/*
 * With PROVE_RCU, a rethook's trampoline calls these outside any guard against
 * recursion. Were their own returns hooked, it would overflow the stack.
 */
static __always_inline bool kt_is_called_on_return(unsigned long ip)
{
#if defined(CONFIG_PROVE_RCU) && defined(CONFIG_RETHOOK)
	const unsigned long reach = 16; /* from a function's start to its hook */

	return ip - (unsigned long)rcu_read_lock_any_held < reach ||
	       ip - (unsigned long)rcu_read_lock_held < reach ||
	       ip - (unsigned long)rcu_lockdep_current_cpu_online < reach;
#else
	return false;
#endif
}

/* Calls that found the task's shadow stack full. fprobe does not hear of them. */
#if defined(KT_HAVE_FPROBE) && !defined(KT_HAVE_FPROBE_POOL)
#define KT_HAS_SHADOW_STACK true
#define kt_shadow_overruns() ((u32)atomic_read(&current->trace_overrun))
#else
#define KT_HAS_SHADOW_STACK false
#define kt_shadow_overruns() 0U
#endif

#endif /* _KT_COMPAT_RETURNS_H */
