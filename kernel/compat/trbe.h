/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A per-CPU interrupt that only some CPUs have, and KVM's interest in the trace buffer.
 */
#ifndef _KT_COMPAT_TRBE_H
#define _KT_COMPAT_TRBE_H

#include <linux/interrupt.h>
#include <linux/irq.h>
#include <linux/platform_device.h>

#include "compat/probed.gen.h"

#ifdef KT_HAVE_KVM_TRBE
#include <linux/kvm_host.h>
#endif

/* Request the device's first interrupt, and return it. @cpus, those that it reaches, must last. */
static inline int kt_request_ppi(struct platform_device *pdev, irq_handler_t handler,
				 const char *name, void __percpu *data, struct cpumask *cpus)
{
#ifdef KT_HAVE_PERCPU_IRQ_AFFINITY
	const struct cpumask *affinity;
	int irq = platform_get_irq_affinity(pdev, 0, &affinity);

	if (irq < 0)
		return irq;
	cpumask_copy(cpus, affinity);
	return request_percpu_irq_affinity(irq, handler, name, cpus, data) ?: irq;
#else
	int irq = platform_get_irq(pdev, 0);
	int err = irq < 0 ? irq : irq_get_percpu_devid_partition(irq, cpus);

	if (err)
		return err;
	return request_percpu_irq(irq, handler, name, data) ?: irq;
#endif
}

/* Before Linux 6.14, KVM reads TRBLIMITR for itself as it enters a guest. */
static inline void kt_kvm_set_trbe(bool enabled)
{
#ifdef KT_HAVE_KVM_TRBE
	if (enabled) {
		kvm_tracing_set_el1_configuration(0);
		kvm_enable_trbe();
	} else {
		kvm_disable_trbe();
	}
#endif
}

#endif /* _KT_COMPAT_TRBE_H */
