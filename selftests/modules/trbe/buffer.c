// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's trace buffer: from bytes to memory, wraps, triggers and faults.
 */
#include <linux/mm.h>

#include "model.h"

#define SPOILED 192

static u64 page_of(u64 reg)
{
	return reg & ~0xfffULL;
}

static bool is_mapped(u64 address)
{
	return is_vmalloc_addr((void *)address) && vmalloc_to_page((void *)address);
}

void buffer_check_enabling(struct pe *pe, u64 limit)
{
	u64 base = pe->written[REG_TRBBASER], pointer = pe->written[REG_TRBPTR];
	u64 count = pe->written[REG_TRBTRG], alignment = BIT(BITS(machine.trbidr, 3, 0));

	violated(BITS(limit, 2, 1) == 2 || BITS(limit, 4, 3) == 2, "a mode is reserved");
	violated(limit & BIT(5), "the pointers are taken as physical");
	violated(!PAGE_ALIGNED(base) || !PAGE_ALIGNED(page_of(limit)), "a bound is misaligned");
	violated(pointer < base || pointer >= page_of(limit), "the pointer is out of range");
	violated(pointer % alignment && pointer != pe->restart[0], "the pointer is misaligned");
	violated(count % alignment && count != pe->restart[1], "the trigger count is misaligned");
	violated(pe->written[REG_TRBSR] & ~(WRAPPED | TRIGGERED), "TRBSR is not clear");
	violated(!is_mapped(base) || !is_mapped(page_of(limit) - 1), "the buffer is not mapped");
}

/* The first reason to stop is the one that is kept. */
static void stop(struct pe *pe, u64 syndrome)
{
	if (!(pe->written[REG_TRBSR] & STOPPED))
		pe->written[REG_TRBSR] |= syndrome | STOPPED | ASSERTED;
}

static void trigger_event(struct pe *pe)
{
	unsigned int mode = BITS(pe->active[REG_TRBLIMITR], 4, 3);

	if (mode == 0)
		stop(pe, 2);
	else if (mode == 1)
		pe->written[REG_TRBSR] |= ASSERTED;
}

static void wrap(struct pe *pe)
{
	unsigned int mode = BITS(pe->active[REG_TRBLIMITR], 2, 1);
	u64 limit = pe->written[REG_TRBPTR], base = pe->active[REG_TRBBASER];

	if (machine.errata & TRBE_WRITES_PAST_LIMIT &&
	    !violated(!is_mapped(limit), "erratum 2253138 writes to an unmapped page"))
		memset((void *)limit, 0xee, SPOILED);

	pe->written[REG_TRBPTR] = base;
	pe->written[REG_TRBSR] |= WRAPPED | (mode == 1 ? ASSERTED : 0);
	if (mode != 0)
		return;
	stop(pe, 1);
	if (machine.errata & TRBE_OVERWRITES_BASE) {
		memset((void *)base, 0xee, SPOILED);
		pe->written[REG_TRBPTR] += SPOILED;
	}
}

static void store(struct pe *pe, u8 byte)
{
	u64 *regs = pe->written;

	if (!buffer_enabled(pe) || regs[REG_TRBSR] & STOPPED)
		return;
	if (pe->fault) {
		stop(pe, pe->fault);
		pe->fault = 0;
		return;
	}
	*(u8 *)regs[REG_TRBPTR]++ = byte;
	if (regs[REG_TRBPTR] == page_of(pe->active[REG_TRBLIMITR]))
		wrap(pe);
	if (regs[REG_TRBSR] & TRIGGERED && regs[REG_TRBTRG] && !--regs[REG_TRBTRG])
		trigger_event(pe);
}

void buffer_drain(struct pe *pe)
{
	for (unsigned int i = 0; i < pe->nr_held; i++)
		store(pe, pe->held[i]);
	pe->nr_held = 0;
}

/* The newest bytes always wait for more, or for the barriers. */
void buffer_accept(struct pe *pe, u8 byte)
{
	if (pe->nr_held == HELD_BYTES)
		buffer_drain(pe);
	pe->held[pe->nr_held++] = byte;
	pe->flushed = false;
}

/* The trigger takes its place in the stream, after the bytes so far. */
void buffer_trigger(struct pe *pe)
{
	u64 *regs = pe->written;

	buffer_drain(pe);
	if (!buffer_enabled(pe) || regs[REG_TRBSR] & (STOPPED | TRIGGERED))
		return;
	regs[REG_TRBSR] |= TRIGGERED;
	if (!regs[REG_TRBTRG])
		trigger_event(pe);
}
