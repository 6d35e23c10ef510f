// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's registers and barriers, and the rules for their order.
 */
#include <linux/ktime.h>

#include "model.h"

#define R(name) BIT_ULL(REG_##name)
#define NAME(name, ...) #name,

#define JUNK 0xa5a5a5a5a5e5a5a5ULL
#define POINTERS (R(TRBBASER) | R(TRBPTR) | R(TRBSR) | R(TRBTRG))
#define READ_ONLY                                                                           \
	(R(ID_AA64DFR0) | R(ID_AA64MMFR0) | R(CNTFRQ) | R(CNTPCT) | R(CNTVCT) | R(TRBIDR) | \
	 R(TRCSTATR) | R(TRCDEVARCH) | R(TRCIDR0) | R(TRCIDR1) | R(TRCIDR2) | R(TRCIDR3) |  \
	 R(TRCIDR4) | R(TRCIDR5) | R(TRCIDR8))
#define COMPARATORS(n) (R(TRCACVR##n) | R(TRCACATR##n))

static const char *const names[] = { TRBE_REGISTERS(NAME) };

static bool is_of_buffer(enum trbe_reg reg)
{
	return str_has_prefix(names[reg], "TRB");
}

static bool is_of_unit(enum trbe_reg reg)
{
	return str_has_prefix(names[reg], "TRC");
}

/* Only the enables have a value after a reset. The OS lock is set. */
void pe_reset(struct pe *pe)
{
	memset64(pe->written, JUNK, TRBE_NR_REGS);
	pe->written[REG_TRBLIMITR] &= ~1ULL;
	pe->written[REG_TRFCR] = 0;
	pe->written[REG_TRCPRGCTLR] = 0;
	pe->written[REG_TRCCLAIMCLR] = 0;
	pe->written[REG_OSLAR] = 1;
	memcpy(pe->active, pe->written, sizeof(pe->active));
	pe->unknown = ~0ULL;
	pe->unsynced = 0;
	pe->nr_held = 0;
	pe->drain_owed = false;
	pe->ete.on = false;
}

void pe_power_down(struct pe *pe)
{
	violated(buffer_enabled(pe) || unit_enabled(pe), "power is cut while tracing is enabled");
	pe_reset(pe);
}

/* Each of TRFCR.TS's sources has its own offset. */
u64 pe_counter(unsigned int source)
{
	return ktime_get_raw_fast_ns() + (source == 1 ? 7ULL << 40 : 9ULL << 48);
}

static u64 unimplemented(void)
{
	unsigned int pairs = BITS(machine.trcidr4, 3, 0);
	u64 regs = R(TRCSTALLCTLR);

	if (!BITS(machine.trcidr4, 15, 12))
		regs |= R(TRCVIPCSSCTLR);
	if (!BITS(machine.trcidr4, 19, 16))
		regs |= R(TRCEVENTCTL0R) | R(TRCRSCTLR2);
	if (pairs < 2)
		regs |= COMPARATORS(2);
	if (pairs < 1)
		regs |= COMPARATORS(0) | COMPARATORS(1) | R(TRCVIIECTLR) | R(TRCVISSCTLR);
	if (!BITS(machine.dfr0, 43, 40))
		regs |= R(TRFCR);
	return regs;
}

static void check_access(enum trbe_reg reg)
{
	violated(preemptible(), "%s is accessed with preemption on", names[reg]);
	violated(unimplemented() & BIT_ULL(reg) ||
			 (is_of_buffer(reg) && !BITS(machine.dfr0, 47, 44)) ||
			 (is_of_unit(reg) && !BITS(machine.dfr0, 7, 4)),
		 "%s is UNDEFINED", names[reg]);
	violated(is_of_buffer(reg) && reg != REG_TRBIDR && machine.trbidr & BIT(4),
		 "%s belongs to a higher level", names[reg]);
}

static bool unit_is_idle(const struct pe *pe)
{
	if (machine.stuck)
		return machine.stuck == STUCK_IDLE;
	return unit_enabled(pe) == !!pe->polls;
}

u64 pe_read(enum trbe_reg reg)
{
	struct pe *pe = raw_cpu_ptr(pes);

	check_access(reg);
	switch (reg) {
	case REG_ID_AA64DFR0:
		return machine.dfr0;
	case REG_ID_AA64MMFR0:
		return machine.mmfr0;
	case REG_CNTFRQ:
		return COUNTER_HZ;
	case REG_CNTVCT:
		return pe_counter(1);
	case REG_CNTPCT:
		return pe_counter(3);
	case REG_TRBIDR:
		return machine.trbidr;
	case REG_TRCDEVARCH:
		return 0x47705a13;
	case REG_TRCIDR0:
		return ETE_IDR0;
	case REG_TRCIDR1:
		return ETE_IDR1;
	case REG_TRCIDR2:
		return ETE_IDR2;
	case REG_TRCIDR4:
		return machine.trcidr4;
	case REG_TRCIDR5:
		return BIT(22);
	case REG_TRCIDR3:
	case REG_TRCIDR8:
		return 0;
	case REG_TRCCLAIMCLR:
		return pe->active[reg] | machine.claimed;
	case REG_TRCSTATR:
		violated(pe->unsynced & R(TRCPRGCTLR), "TRCSTATR is read without an ISB");
		pe->polls = machine.stuck ? 0 : max(pe->polls - 1, 0);
		return unit_is_idle(pe);
	case REG_TRBPTR:
	case REG_TRBTRG:
		if (!buffer_enabled(pe))
			pe->restart[reg == REG_TRBTRG] = pe->written[reg];
		fallthrough;
	default:
		return pe->written[reg];
	}
}

static void check_buffer_write(struct pe *pe, enum trbe_reg reg, u64 value)
{
	bool enabled = buffer_enabled(pe) || pe->written[REG_TRBLIMITR] & 1;

	violated(pe->drain_owed, "%s is written before the drain of erratum 2064142", names[reg]);
	if (reg != REG_TRBLIMITR) {
		violated(enabled, "%s is written while the buffer is enabled", names[reg]);
	} else if (enabled) {
		violated((value ^ pe->written[reg]) & ~1ULL, "the limit or a mode changes in use");
		violated(!(value & 1) && (pe->nr_held || pe->ete.nr_atoms),
			 "the buffer is disabled before trace has drained");
		pe->drain_owed = !(value & 1) && machine.errata & TRBE_DRAIN_AFTER_DISABLE;
		pe->flushed = false;
	} else if (value & 1) {
		violated(pe->unknown & POINTERS,
			 "the buffer is enabled before its pointers are set");
		violated(pe->unsynced & POINTERS, "the buffer is enabled without an ISB");
		buffer_check_enabling(pe, value);
		pe->barriers_owed = machine.errata & TRBE_SYNC_AFTER_ENABLE ? 2 : 1;
	}
}

/* The registers that the unit will act on. */
static u64 in_use(const struct pe *pe)
{
	u64 regs = R(TRCCONFIGR) | R(TRCAUXCTLR) | R(TRCEVENTCTL0R) | R(TRCEVENTCTL1R) | R(TRCRSR) |
		   R(TRCTSCTLR) | R(TRCSYNCPR) | R(TRCTRACEIDR) | R(TRCVICTLR) | R(TRCVIIECTLR) |
		   R(TRCVISSCTLR) | R(TRCVIPCSSCTLR);

	if (pe->written[REG_TRCVIIECTLR])
		regs |= COMPARATORS(0) | COMPARATORS(1);
	if (pe->written[REG_TRCEVENTCTL0R])
		regs |= R(TRCRSCTLR2) | COMPARATORS(2);
	return regs & ~unimplemented();
}

static void check_unit_write(struct pe *pe, enum trbe_reg reg, u64 value)
{
	violated(pe->active[REG_OSLAR], "%s is written under the OS lock", names[reg]);
	if (reg == REG_TRCCLAIMSET || reg == REG_TRCCLAIMCLR)
		return;
	violated(pe_read(REG_TRCCLAIMCLR) != 2, "%s is written without the claim", names[reg]);
	if (reg != REG_TRCPRGCTLR) {
		violated(pe->written[REG_TRCPRGCTLR] & 1 || !unit_is_idle(pe),
			 "%s is written while the unit is not idle", names[reg]);
	} else if (value & 1) {
		violated(pe->unknown & in_use(pe), "the unit is enabled before %s is set",
			 names[__ffs64((pe->unknown & in_use(pe)) ?: 1)]);
		violated(pe->unsynced & in_use(pe), "the unit is enabled without an ISB");
		violated(!buffer_enabled(pe), "the unit is enabled before the buffer");
		pe->unknown |= R(TRCRSR);
	} else {
		violated(unit_enabled(pe) && trace_allowed(pe),
			 "the unit is disabled while trace is allowed");
	}
}

void pe_write(enum trbe_reg reg, u64 value)
{
	struct pe *pe = raw_cpu_ptr(pes);

	WRITE_ONCE(machine.writes, machine.writes + 1);
	check_access(reg);
	violated(READ_ONLY & BIT_ULL(reg), "%s cannot be written", names[reg]);
	if (is_of_buffer(reg))
		check_buffer_write(pe, reg, value);
	else if (is_of_unit(reg))
		check_unit_write(pe, reg, value);
	else if (reg == REG_TRFCR && BITS(value, 1, 0))
		violated(pe->barriers_owed,
			 "trace is allowed before the buffer's enabling is seen");

	if (reg == REG_TRCCLAIMSET || reg == REG_TRCCLAIMCLR) {
		u64 tags = pe->written[REG_TRCCLAIMCLR];

		value = reg == REG_TRCCLAIMSET ? tags | value : tags & ~value;
		reg = REG_TRCCLAIMCLR;
	}
	pe->written[reg] = value;
	pe->unsynced |= BIT_ULL(reg);
	pe->unknown &= ~BIT_ULL(reg);
}

static void synchronize_context(struct pe *pe)
{
	bool was_enabled = unit_enabled(pe);

	if (!BITS(pe->written[REG_TRFCR], 1, 0))
		unit_leave(pe);
	memcpy(pe->active, pe->written, sizeof(pe->active));
	pe->unsynced = 0;
	pe->barriers_owed -= pe->barriers_owed > 0;

	if (unit_enabled(pe) != was_enabled)
		pe->polls = 3;
	if (unit_enabled(pe) && !was_enabled)
		unit_start(pe);
	violated(unit_enabled(pe) && trace_allowed(pe) && !buffer_enabled(pe),
		 "trace is allowed while the buffer is disabled");
	violated(buffer_enabled(pe) != pe->kvm_knows, "KVM is not told of the buffer");
}

void pe_barrier(enum trbe_barrier barrier)
{
	struct pe *pe = raw_cpu_ptr(pes);

	if (machine.lose_barriers & BIT(barrier))
		return;
	if (barrier == TRBE_ISB) {
		synchronize_context(pe);
	} else if (barrier == TRBE_TSB && !trace_allowed(pe)) {
		ete_flush(&pe->ete);
		pe->flushed = true;
	} else if (barrier == TRBE_DSB && pe->flushed) {
		buffer_drain(pe);
		pe->drain_owed = false;
	}
}
