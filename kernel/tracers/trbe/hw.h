/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * All that the TRBE tracers ask of a machine. native.c is the real one, and the
 * selftests have a model. Neither decides anything: the logic is all above this line.
 */
#ifndef _KT_TRBE_HW_H
#define _KT_TRBE_HW_H

#include <linux/interrupt.h>
#include <linux/notifier.h>

#include "regs.h"

enum trbe_barrier {
	TRBE_ISB,
	TRBE_TSB, /* TSB CSYNC, twice where errata 2054223 and 2067961 need that */
	TRBE_DSB, /* DSB NSH */
};

enum trbe_trait {
	TRBE_KPTI = BIT(0), /* the kernel is unmapped at EL0 */
	TRBE_VHE = BIT(1), /* the kernel runs at EL2 */
	TRBE_DRIVER_LOADED = BIT(2), /* the kernel's own TRBE driver */
	TRBE_UNIT_DRIVER_LOADED = BIT(3), /* and its driver of the trace unit */
};

enum trbe_erratum {
	TRBE_OVERWRITES_BASE = BIT(0), /* 2119858, 2139208: on filling */
	TRBE_WRITES_PAST_LIMIT = BIT(1), /* 2253138, 2224489: instead of wrapping */
	TRBE_DRAIN_AFTER_DISABLE = BIT(2), /* 2064142 */
	TRBE_SYNC_AFTER_ENABLE = BIT(3), /* 2038923 */
	TRBE_CORRUPTS = BIT(4), /* 1902691 */
};

/**
 * struct trbe_hw - a back end
 * @owner: its module
 * @driver: the module that holds the kernel's own driver
 * @handler: the name of that driver's interrupt handler
 * @traits: &enum trbe_trait bits
 * @attach: take the interrupt, and ask to hear of deep idle
 * @detach: undo that
 * @errata: &enum trbe_erratum bits
 * @has_irq: whether the attached interrupt reaches this CPU
 * @unmask: enable or disable it
 * @read: a register
 * @write: a register, without a barrier
 * @fence: execute a barrier
 * @tell_kvm: whether the buffer is enabled, and so must be kept from guests
 *
 * The first three functions may sleep. The rest act on this CPU, with preemption off.
 */
struct trbe_hw {
	struct module *owner;
	const char *driver;
	const char *handler;

	unsigned int (*traits)(void);
	int (*attach)(irq_handler_t handler, void __percpu *data, struct notifier_block *idle);
	void (*detach)(void __percpu *data, struct notifier_block *idle);

	unsigned int (*errata)(void);
	bool (*has_irq)(void);
	void (*unmask)(bool on);
	u64 (*read)(enum trbe_reg reg);
	void (*write)(enum trbe_reg reg, u64 value);
	void (*fence)(enum trbe_barrier barrier);
	void (*tell_kvm)(bool enabled);
};

extern const struct trbe_hw trbe_native;

/* Use @hw from now on, or the machine itself again for NULL. Users hold its module. */
void kt_trbe_substitute(const struct trbe_hw *hw);

#endif /* _KT_TRBE_HW_H */
