// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace unit, ETE, which makes what the buffer stores; and TRFCR, which
 * says where it may.
 */
#include <linux/delay.h>

#include "trbe.h"

#define SYNC_PERIOD_LOG2 12
#define SETTLE_US 100

/* Comparators 0 and 1 are the range. Comparator 2, through this selector, is event 0. */
#define TRIGGER_SELECTOR 2

/* Why this CPU has no unit that we can drive, or NULL. Nothing is written. */
const char *trbe_unit_missing(const struct trbe_hw *hw)
{
	u64 features = hw->read(REG_ID_AA64DFR0);

	if (!FIELD_GET(DFR0_TRACE_VER, features) || !FIELD_GET(DFR0_TRACE_FILT, features) ||
	    (hw->read(REG_TRCDEVARCH) & DEVARCH_ID) != DEVARCH_ETE)
		return "the CPU has no ETE trace unit to feed its TRBE";
	return NULL;
}

/* What the knobs ask that this unit cannot do, or NULL. */
const char *trbe_unit_lacks(const struct trbe_cpu *c)
{
	const struct trbe_config *config = &c->trbe->config;
	const struct trbe_hw *hw = c->hw;
	u64 resources = hw->read(REG_TRCIDR4);
	unsigned int pairs = FIELD_GET(IDR4_NUMACPAIRS, resources);

	if (config->range_end && !pairs)
		return "the trace unit has no comparators for trbe/range";
	if (config->trigger_address && (pairs < 2 || !FIELD_GET(IDR4_NUMRSPAIR, resources)))
		return "the trace unit has no comparator for trbe/trigger_address";
	if (config->timestamp != TRBE_NO_TIMESTAMP && !(hw->read(REG_TRCIDR0) & IDR0_TSSIZE))
		return "the trace unit has no timestamps: set trbe/timestamp to none";
	if (config->timestamp == TRBE_GUEST_PHYSICAL &&
	    FIELD_GET(MMFR0_ECV, hw->read(REG_ID_AA64MMFR0)) < ECV_PHYSICAL_OFFSET)
		return "guest_physical timestamps need a CPU with FEAT_ECV";
	return NULL;
}

/* Returns whether the unit followed. Each enabling starts the trace with a synchronization. */
bool trbe_unit_enable(struct trbe_cpu *c, bool on)
{
	const struct trbe_hw *hw = c->hw;
	int waited;

	if (on) {
		hw->write(REG_TRCRSR, RSR_TA);
		hw->fence(TRBE_ISB);
	}
	hw->write(REG_TRCPRGCTLR, on ? PRGCTLR_EN : 0);
	hw->fence(TRBE_ISB);
	c->unit_enabled = on;

	for (waited = 0; !!(hw->read(REG_TRCSTATR) & STATR_IDLE) == on; waited++) {
		if (waited == SETTLE_US)
			return false;
		udelay(1);
	}
	hw->fence(TRBE_ISB);
	return true;
}

void trbe_unit_allow(struct trbe_cpu *c, bool allow)
{
	static const u8 sources[] = {
		[TRBE_VIRTUAL] = TS_VIRTUAL,
		[TRBE_PHYSICAL] = TS_PHYSICAL,
		[TRBE_GUEST_PHYSICAL] = TS_GUEST_PHYSICAL,
		[TRBE_NO_TIMESTAMP] = TS_VIRTUAL,
	};
	const struct trbe_config *config = &c->trbe->config;
	u64 filter = FIELD_PREP(FCR_TS, sources[config->timestamp]);

	if (c->trbe->traits & TRBE_VHE)
		filter |= FCR_CX;
	if (allow)
		filter |= (config->el0 ? FCR_E0TRE : 0) | (config->el1 ? FCR_EXTRE : 0);
	c->hw->write(REG_TRFCR, filter);
	c->hw->fence(TRBE_ISB);
}

/* The counter that timestamps come from. Below EL2, the physical one reads as a guest's does. */
u64 trbe_unit_counter(const struct trbe_cpu *c)
{
	u64 source = c->trbe->config.timestamp;

	if (source == TRBE_NO_TIMESTAMP)
		return 0;
	return c->hw->read(source == TRBE_VIRTUAL ? REG_CNTVCT : REG_CNTPCT);
}

static void program_filters(struct trbe_cpu *c, u64 resources)
{
	const struct trbe_config *config = &c->trbe->config;
	const struct trbe_hw *hw = c->hw;

	hw->write(REG_TRCVICTLR, VICTLR_ALWAYS | VICTLR_SSSTATUS);
	if (resources & IDR4_NUMPC)
		hw->write(REG_TRCVIPCSSCTLR, 0);
	if (resources & IDR4_NUMACPAIRS) {
		hw->write(REG_TRCVISSCTLR, 0);
		hw->write(REG_TRCVIIECTLR, config->range_end ? BIT(0) : 0);
	}
	if (config->range_end) {
		hw->write(REG_TRCACVR0, config->range_start);
		hw->write(REG_TRCACVR1, config->range_end - 1);
		hw->write(REG_TRCACATR0, 0);
		hw->write(REG_TRCACATR1, 0);
	}
}

/* Event 0 is the trigger. It also leaves a mark in the trace. */
static void program_trigger(struct trbe_cpu *c, u64 resources)
{
	u64 address = c->trbe->config.trigger_address, actions = 0;
	const struct trbe_hw *hw = c->hw;

	if (address) {
		hw->write(REG_TRCACVR2, address);
		hw->write(REG_TRCACATR2, 0);
		hw->write(REG_TRCRSCTLR2, FIELD_PREP(RSCTLR_GROUP, GROUP_SINGLE_ADDRESS) | BIT(2));
		actions = EVENTCTL1R_INSTEN0;
		if (hw->read(REG_TRCIDR5) & IDR5_ATBTRIG)
			actions |= EVENTCTL1R_ATB;
	}
	if (resources & IDR4_NUMRSPAIR)
		hw->write(REG_TRCEVENTCTL0R, address ? TRIGGER_SELECTOR : 0);
	hw->write(REG_TRCEVENTCTL1R, actions);
}

/* A register that a unit may lack is undefined there, so each is asked after. */
static void program(struct trbe_cpu *c)
{
	const struct trbe_hw *hw = c->hw;
	u64 resources = hw->read(REG_TRCIDR4);
	struct trbe_unit unit = {
		/* The PID is in CONTEXTIDR of the kernel's own level. EL2's is traced as the VMID. */
		.configr = c->trbe->traits & TRBE_VHE ? CONFIGR_VMID | CONFIGR_VMIDOPT :
							CONFIGR_CID,
		/* The buffer stores no trace ID, so any legal one will do. */
		.traceidr = 0x10,
		.devarch = hw->read(REG_TRCDEVARCH),
		.idr0 = hw->read(REG_TRCIDR0),
		.idr1 = hw->read(REG_TRCIDR1),
		.idr2 = hw->read(REG_TRCIDR2),
		.idr8 = hw->read(REG_TRCIDR8),
		.counter_hz = hw->read(REG_CNTFRQ),
	};

	if (c->trbe->config.timestamp != TRBE_NO_TIMESTAMP)
		unit.configr |= CONFIGR_TS;
	c->unit = unit;

	hw->write(REG_TRCCONFIGR, unit.configr);
	hw->write(REG_TRCTRACEIDR, unit.traceidr);
	hw->write(REG_TRCSYNCPR, SYNC_PERIOD_LOG2);
	hw->write(REG_TRCAUXCTLR, 0);
	if (hw->read(REG_TRCIDR3) & IDR3_STALLCTL)
		hw->write(REG_TRCSTALLCTLR, 0);
	if (unit.idr0 & IDR0_TSSIZE)
		hw->write(REG_TRCTSCTLR, 0);
	program_filters(c, resources);
	program_trigger(c, resources);
}

static void disclaim(const struct trbe_hw *hw)
{
	hw->write(REG_TRCCLAIMCLR, CLAIM_SELF_HOSTED);
	hw->fence(TRBE_ISB);
}

/* Set our tag, then look again, as a debugger may have set its own meanwhile. */
static bool claim(const struct trbe_hw *hw)
{
	if (hw->read(REG_TRCCLAIMCLR) & (CLAIM_EXTERNAL | CLAIM_SELF_HOSTED))
		return false;
	hw->write(REG_TRCCLAIMSET, CLAIM_SELF_HOSTED);
	hw->fence(TRBE_ISB);
	if (!(hw->read(REG_TRCCLAIMCLR) & CLAIM_EXTERNAL))
		return true;
	disclaim(hw);
	return false;
}

/* Take the unit, and leave it programmed but disabled. Returns why not, or NULL. */
const char *trbe_unit_claim(struct trbe_cpu *c)
{
	c->hw->write(REG_OSLAR, 0);
	c->hw->fence(TRBE_ISB);
	if (!claim(c->hw))
		return "a debugger or another driver has claimed the trace unit";

	trbe_unit_allow(c, false);
	if (!trbe_unit_enable(c, false)) {
		disclaim(c->hw);
		return "the trace unit does not become idle";
	}
	program(c);
	return NULL;
}

void trbe_unit_release(struct trbe_cpu *c)
{
	if (c->unit_enabled)
		trbe_unit_enable(c, false);
	disclaim(c->hw);
}
