/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The tracepoints of interrupts and preemption, which vary with the version,
 * the architecture and the configuration; and whether a counter can raise an NMI.
 */
#ifndef _KT_COMPAT_IRQ_H
#define _KT_COMPAT_IRQ_H

#include <linux/cpufreq.h>
#include <linux/interrupt.h>
#include <trace/events/irq.h>
#include <trace/events/preemptirq.h>
#include <trace/events/timer.h>

#include "compat/probed.gen.h"

/* KT_PROBE() then builds for these two tracepoints, and gives a NULL function. */
#define KT_ABSENT(first, second)                      \
	void check_trace_callback_type_##first(void); \
	void check_trace_callback_type_##second(void)

#if defined(CONFIG_PREEMPTIRQ_TRACEPOINTS) && defined(CONFIG_TRACE_IRQFLAGS)
#define KT_IRQ_TRACEPOINTS 1
#else
#define KT_IRQ_TRACEPOINTS 0
KT_ABSENT(irq_disable, irq_enable);
#endif

#if defined(CONFIG_PREEMPTIRQ_TRACEPOINTS) && defined(CONFIG_TRACE_PREEMPT_TOGGLE)
#define KT_PREEMPT_TRACEPOINTS 1
#else
#define KT_PREEMPT_TRACEPOINTS 0
KT_ABSENT(preempt_disable, preempt_enable);
#endif

#ifndef KT_HAVE_TASKLET_TRACEPOINTS
KT_ABSENT(tasklet_entry, tasklet_exit);
#endif

#if defined(CONFIG_SMP) && defined(KT_HAVE_CSD_TRACEPOINTS)
#include <trace/events/csd.h>
#else
KT_ABSENT(csd_function_entry, csd_function_exit);
#endif

#ifdef CONFIG_X86_LOCAL_APIC
#include <asm/trace/irq_vectors.h>
#else
KT_ABSENT(irq_work_entry, irq_work_exit);
KT_ABSENT(call_function_entry, call_function_exit);
KT_ABSENT(call_function_single_entry, call_function_single_exit);
#endif

/* The type of hrtimer_expire_entry's second argument. */
#ifdef KT_HAVE_HRTIMER_EXPIRY_BY_VALUE
#define KT_EXPIRY_TIME ktime_t
#else
#define KT_EXPIRY_TIME ktime_t *
#endif

/* The rate of the CPU's cycle counter, or zero if its overflow cannot be an NMI. */
static inline unsigned int kt_nmi_counter_khz(unsigned int cpu)
{
#if defined(CONFIG_X86)
	return cpu_khz;
#elif defined(CONFIG_ARM64_PSEUDO_NMI)
	return system_uses_irq_prio_masking() ? cpufreq_quick_get_max(cpu) ?: 2000000 : 0;
#else
	return 0;
#endif
}

#endif /* _KT_COMPAT_IRQ_H */
