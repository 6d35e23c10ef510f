/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A model of a CPU's trace unit and trace buffer, after the architecture.
 *
 * It takes the least convenient behaviour that is allowed. A write has no effect
 * until an ISB, trace is held back until a TSB and a DSB, a reset leaves junk,
 * and whatever would be UNDEFINED or UNPREDICTABLE is noted as a violation.
 *
 * Only the numbering of the registers is shared with the driver. Their fields
 * are spelled out here a second time, so that a slip in either shows.
 */
#ifndef _TRBE_MODEL_H
#define _TRBE_MODEL_H

#include <linux/percpu.h>

#include "ete.h"
#include "ops.h"
#include "tracers/trbe/hw.h"

#define BITS(value, high, low) ((value) >> (low)&GENMASK_ULL((high) - (low), 0))

#define STOPPED BIT_ULL(17)
#define WRAPPED BIT_ULL(20)
#define TRIGGERED BIT_ULL(21)
#define ASSERTED BIT_ULL(22)

#define HELD_BYTES 64
#define LOG_BYTES (4 << 20)
#define COUNTER_HZ 1000000000

/**
 * struct pe - a CPU
 * @written: each register, as software reads it
 * @active: and as the hardware acts on it, if it is a control
 * @unsynced: those written since the last ISB
 * @unknown: those not written since a reset
 * @restart: the pointer and the trigger count as last read, which may be written back unaligned
 * @barriers_owed: ISBs that erratum 2038923 needs before trace is allowed
 * @drain_owed: erratum 2064142 ignores writes until a drain
 * @flushed: a TSB has seen all trace so far, and a DSB would complete it
 * @kvm_knows: KVM has been told that the buffer is enabled
 * @unmasked: the interrupt is enabled
 * @latency: see %OP_LATENCY
 * @waited: instructions since the interrupt was raised
 * @fault: see %OP_FAULT
 * @polls: reads of TRCSTATR until it follows TRCPRGCTLR
 * @ete: the encoder
 * @held: trace on its way to memory
 * @nr_held: how much
 * @log: every byte that the unit has produced
 * @logged: how many
 */
struct pe {
	u64 written[TRBE_NR_REGS];
	u64 active[TRBE_NR_REGS];
	u64 unsynced;
	u64 unknown;
	u64 restart[2];
	int barriers_owed;
	bool drain_owed;
	bool flushed;
	bool kvm_knows;
	bool unmasked;
	u64 latency;
	u64 waited;
	u64 fault;
	int polls;
	struct ete ete;
	u8 held[HELD_BYTES];
	unsigned int nr_held;
	u8 *log;
	size_t logged;
};

static_assert(TRBE_NR_REGS <= 64);

enum stuck {
	NOT_STUCK,
	STUCK_IDLE,
	STUCK_BUSY,
};

enum wiring {
	IRQ_WIRED,
	IRQ_NOT_DESCRIBED,
	IRQ_TAKEN,
	IRQ_ELSEWHERE, /* it reaches none of these CPUs */
};

/* The machine. Each member is a parameter of the module. */
struct machine {
	u64 dfr0;
	u64 mmfr0;
	u64 trbidr;
	u64 trcidr4;
	unsigned int traits;
	unsigned int errata;
	unsigned int claimed;
	unsigned int stuck; /* the trace unit; see above */
	unsigned int wiring;
	unsigned int lose_barriers;
	unsigned long writes;
	unsigned long traced;
};

extern struct machine machine;
extern struct pe __percpu *pes;

static inline bool buffer_enabled(const struct pe *pe)
{
	return pe->active[REG_TRBLIMITR] & 1;
}

static inline bool unit_enabled(const struct pe *pe)
{
	return pe->active[REG_TRCPRGCTLR] & 1;
}

static inline bool trace_allowed(const struct pe *pe)
{
	return BITS(pe->active[REG_TRFCR], 1, 0);
}

/* module.c */
__printf(2, 3) bool violated(bool condition, const char *format, ...);

/* registers.c */
void pe_reset(struct pe *pe);
void pe_power_down(struct pe *pe);
u64 pe_counter(unsigned int source);
u64 pe_read(enum trbe_reg reg);
void pe_write(enum trbe_reg reg, u64 value);
void pe_barrier(enum trbe_barrier barrier);

/* buffer.c */
void buffer_check_enabling(struct pe *pe, u64 limit);
void buffer_accept(struct pe *pe, u8 byte);
void buffer_drain(struct pe *pe);
void buffer_trigger(struct pe *pe);

/* unit.c */
void unit_start(struct pe *pe);
void unit_leave(struct pe *pe);
void unit_execute(struct pe *pe, const struct model_op *op);

#endif /* _TRBE_MODEL_H */
