// SPDX-License-Identifier: GPL-2.0-only
/*
 * The real system registers, and the real interrupt. No test can run most of
 * this file, so it holds as little as possible.
 */
#include <linux/cpu_pm.h>
#include <linux/irq.h>
#include <linux/of.h>
#include <asm/cpufeature.h>
#include <asm/mmu.h>
#include <asm/virt.h>

#include "compat/trbe.h"
#include "hw.h"

static int irq;
static struct cpumask irq_cpus;

/* A system register's number is part of the instruction. */
#define CASE_READ(name, ...)                                \
	case REG_##name: {                                  \
		return read_sysreg_s(sys_reg(__VA_ARGS__)); \
	}
#define CASE_WRITE(name, ...)                                \
	case REG_##name: {                                   \
		write_sysreg_s(value, sys_reg(__VA_ARGS__)); \
		break;                                       \
	}

static u64 native_read(enum trbe_reg reg)
{
	switch (reg) {
	default:
		return 0;
		TRBE_REGISTERS(CASE_READ)
	}
}

static void native_write(enum trbe_reg reg, u64 value)
{
	switch (reg) {
	default:
		break;
		TRBE_REGISTERS(CASE_WRITE)
	}
}

static void native_barrier(enum trbe_barrier barrier)
{
	if (barrier == TRBE_ISB)
		isb();
	else if (barrier == TRBE_TSB)
		tsb_csync();
	else
		dsb(nsh);
}

static unsigned int native_errata(void)
{
#define ERRATUM(cap, bit) (this_cpu_has_cap(ARM64_WORKAROUND_##cap) ? (bit) : 0)

	return ERRATUM(TRBE_OVERWRITE_FILL_MODE, TRBE_OVERWRITES_BASE) |
	       ERRATUM(TRBE_WRITE_OUT_OF_RANGE, TRBE_WRITES_PAST_LIMIT) |
	       ERRATUM(2064142, TRBE_DRAIN_AFTER_DISABLE) |
	       ERRATUM(2038923, TRBE_SYNC_AFTER_ENABLE) | ERRATUM(1902691, TRBE_CORRUPTS);
}

static unsigned int native_traits(void)
{
	return (arm64_kernel_unmapped_at_el0() ? TRBE_KPTI : 0) |
	       (is_kernel_in_hyp_mode() ? TRBE_VHE : 0) |
	       (driver_find("arm_trbe", &platform_bus_type) ? TRBE_DRIVER_LOADED : 0) |
	       (driver_find("coresight-etm4x", &platform_bus_type) ? TRBE_UNIT_DRIVER_LOADED : 0);
}

/* The device tree's node, or the device that the kernel makes from ACPI's tables. */
static int is_trbe(struct device *dev, const void *unused)
{
	return of_device_is_compatible(dev->of_node, "arm,trace-buffer-extension") ||
	       !strcmp(to_platform_device(dev)->name, "arm,trbe");
}

static int native_attach(irq_handler_t handler, void __percpu *data, struct notifier_block *idle)
{
	struct device *dev = bus_find_device(&platform_bus_type, NULL, NULL, is_trbe);
	int err;

	if (!dev)
		return -ENXIO;
	irq = kt_request_ppi(to_platform_device(dev), handler, "ktrail_trbe", data, &irq_cpus);
	put_device(dev);
	if (irq < 0)
		return irq;

	err = cpu_pm_register_notifier(idle);
	if (err)
		free_percpu_irq(irq, data);
	return err;
}

static void native_detach(void __percpu *data, struct notifier_block *idle)
{
	cpu_pm_unregister_notifier(idle);
	/* That does not wait for the CPUs that are still in the notifier. */
	synchronize_rcu();
	free_percpu_irq(irq, data);
}

static bool native_has_irq(void)
{
	return cpumask_test_cpu(smp_processor_id(), &irq_cpus);
}

static void native_unmask(bool on)
{
	if (on)
		enable_percpu_irq(irq, IRQ_TYPE_NONE);
	else
		disable_percpu_irq(irq);
}

const struct trbe_hw trbe_native = {
	.driver = "coresight_trbe",
	.handler = "arm_trbe_irq_handler",
	.traits = native_traits,
	.attach = native_attach,
	.detach = native_detach,
	.errata = native_errata,
	.has_irq = native_has_irq,
	.unmask = native_unmask,
	.read = native_read,
	.write = native_write,
	.fence = native_barrier,
	.tell_kvm = kt_kvm_set_trbe,
};
