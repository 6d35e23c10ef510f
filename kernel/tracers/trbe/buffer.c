// SPDX-License-Identifier: GPL-2.0-only
/*
 * The sequences that enable and disable the trace buffer. Trace is prohibited
 * around all of them.
 */
#include "trbe.h"

/* Why this CPU's buffer cannot be touched, or NULL. Nothing is written. */
const char *trbe_buffer_missing(const struct trbe_hw *hw)
{
	/* The kernel's sanitised copy of this register leaves the field out. */
	if (!FIELD_GET(DFR0_TRACE_BUFFER, hw->read(REG_ID_AA64DFR0)))
		return "the CPU has no TRBE";
	if (hw->read(REG_TRBIDR) & IDR_P)
		return "firmware or a hypervisor owns the TRBE";
	return NULL;
}

/* Afterwards all trace so far is in memory, and the pointer and the status say so. */
static void drain(const struct trbe_hw *hw)
{
	hw->fence(TRBE_TSB);
	hw->fence(TRBE_DSB);
}

static void clear_enable(struct trbe_cpu *c)
{
	const struct trbe_hw *hw = c->hw;

	drain(hw);
	hw->write(REG_TRBLIMITR, hw->read(REG_TRBLIMITR) & ~LIMITR_E);
	hw->tell_kvm(false);
	if (c->errata & TRBE_DRAIN_AFTER_DISABLE)
		drain(hw);
	hw->fence(TRBE_ISB);
}

/* The interrupt is a level, which follows TRBSR.IRQ. */
static void clear_status(const struct trbe_hw *hw)
{
	hw->write(REG_TRBSR, 0);
	hw->fence(TRBE_ISB);
}

/* From whatever a reset or an earlier owner left. */
void trbe_buffer_reset(struct trbe_cpu *c)
{
	clear_enable(c);
	clear_status(c->hw);
}

static u64 modes(const struct trbe_cpu *c)
{
	static const u8 fill[] = {
		[TRBE_FILL] = FM_FILL,
		[TRBE_WRAP] = FM_WRAP,
		[TRBE_CIRCULAR] = FM_CIRCULAR,
	};
	static const u8 trigger[] = {
		[TRBE_TRIGGER_STOP] = TM_STOP,
		[TRBE_TRIGGER_INTERRUPT] = TM_INTERRUPT,
		[TRBE_TRIGGER_IGNORE] = TM_IGNORE,
	};

	return FIELD_PREP(LIMITR_FM, fill[c->mode]) |
	       FIELD_PREP(LIMITR_TM, trigger[c->trbe->config.trigger_mode]);
}

/* Load the window into the registers, and enable. */
void trbe_buffer_enable(struct trbe_cpu *c)
{
	const struct trbe_window *window = &c->window;
	const struct trbe_hw *hw = c->hw;

	hw->write(REG_TRBSR, window->status & (SR_TRG | SR_WRAP));
	hw->write(REG_TRBBASER, window->base);
	hw->write(REG_TRBPTR, window->pointer);
	hw->write(REG_TRBTRG, window->countdown);
	/* The buffer is a separate observer: our stores to its memory must land first. */
	hw->fence(TRBE_DSB);
	hw->fence(TRBE_ISB);

	hw->write(REG_TRBLIMITR, window->limit | modes(c) | LIMITR_E);
	hw->tell_kvm(true);
	hw->fence(TRBE_ISB);
	if (c->errata & TRBE_SYNC_AFTER_ENABLE)
		hw->fence(TRBE_ISB);
}

/* Disable, and save the registers in the window. */
void trbe_buffer_disable(struct trbe_cpu *c)
{
	struct trbe_window *window = &c->window;
	const struct trbe_hw *hw = c->hw;

	clear_enable(c);
	window->status = hw->read(REG_TRBSR);
	window->pointer = hw->read(REG_TRBPTR);
	window->countdown = (u32)hw->read(REG_TRBTRG);
	clear_status(hw);
}
