/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a sample reads of a task and its registers, which varies with the
 * version and the architecture.
 */
#ifndef _KT_COMPAT_SAMPLE_H
#define _KT_COMPAT_SAMPLE_H

#include <linux/cgroup.h>
#include <linux/ptrace.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>
#include <linux/version.h>

#ifdef CONFIG_X86_64

#define kt_regs_irqs_disabled(regs) regs_irqs_disabled(regs)
#define kt_regs_are_native(regs) user_64bit_mode(regs)
#define kt_regs_fp(regs) ((regs)->bp)
#define kt_regs_link(regs) ((void)(regs), 0UL)
#define kt_user_code_address(address) (address)
#define kt_thread_pointer(task) ((task)->thread.fsbase)

#else

#define kt_regs_irqs_disabled(regs) (!interrupts_enabled(regs))
#define kt_regs_are_native(regs) (!compat_user_mode(regs))
#define kt_regs_fp(pt) ((pt)->regs[29])
#define kt_regs_link(pt) ((pt)->regs[30])
/* Without the signature that pointer authentication adds. */
#define kt_user_code_address(address) ((address) & (TASK_SIZE_64 - 1))
#define kt_thread_pointer(task) ((task)->thread.uw.tp_value)

#endif

#ifndef CONFIG_CGROUPS
static inline struct cgroup *cgroup_get_from_path(const char *path)
{
	return ERR_PTR(-ENOENT);
}

static inline void cgroup_put(struct cgroup *cgroup)
{
}

static inline int cgroup_path(struct cgroup *cgroup, char *path, size_t size)
{
	return -ENOENT;
}
#endif

/* Linux 6.7 exports this, which no compile probe can tell. */
static inline unsigned int kt_stack_of_task(struct task_struct *task, unsigned long *entries,
					    unsigned int room)
{
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 7, 0) && defined(CONFIG_STACKTRACE)
	return stack_trace_save_tsk(task, entries, room, 0);
#else
	return 0;
#endif
}

/* The struct cfs_rq that leads to the task's run queue, whatever its class. NULL if none does. */
static inline const void *kt_task_cfs_rq(const struct task_struct *task)
{
#ifdef CONFIG_FAIR_GROUP_SCHED
	return READ_ONCE(task->se.cfs_rq);
#else
	return NULL;
#endif
}

static inline bool kt_task_on_cpu(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return READ_ONCE(task->on_cpu);
#else
	return task == current;
#endif
}

#endif /* _KT_COMPAT_SAMPLE_H */
