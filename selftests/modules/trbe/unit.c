// SPDX-License-Identifier: GPL-2.0-only
/*
 * The model's trace unit: which instructions are traced, as its registers say.
 */
#include <linux/sched.h>

#include "model.h"

static void produce(struct ete *ete, u8 byte)
{
	struct pe *pe = container_of(ete, struct pe, ete);

	if (!violated(pe->logged == LOG_BYTES, "the test makes more trace than the log holds"))
		pe->log[pe->logged++] = byte;
	buffer_accept(pe, byte);
}

void unit_start(struct pe *pe)
{
	u64 config = pe->active[REG_TRCCONFIGR];
	bool vhe = machine.traits & TRBE_VHE;

	pe->ete = (struct ete){
		.put = produce,
		.sync_period = BIT(BITS(pe->active[REG_TRCSYNCPR], 4, 0)),
		.timestamps = config & BIT(11),
		.pid_is_vmid = vhe,
	};
}

static void read_counter(struct pe *pe)
{
	pe->ete.now = pe_counter(BITS(pe->active[REG_TRFCR], 6, 5));
}

/* The driver's own code is not part of any test's path. */
void unit_leave(struct pe *pe)
{
	if (!pe->ete.on)
		return;
	read_counter(pe);
	ete_leave(&pe->ete);
}

/* The kernel puts the PID in the CONTEXTIDR of its own level. */
static u32 traced_pid(const struct pe *pe)
{
	u64 config = pe->active[REG_TRCCONFIGR];

	if (!(machine.traits & TRBE_VHE))
		return config & BIT(6) ? current->pid : 0;
	return config & BIT(7) && config & BIT(15) && pe->active[REG_TRFCR] & BIT(3) ?
		       current->pid :
		       0;
}

/* Whether the resource that an event register selects is active at @pc. */
static bool selects(const struct pe *pe, u8 selector, u64 pc)
{
	if (selector != 2)
		return selector == 1;
	return pe->active[REG_TRCRSCTLR2] == (4 << 16 | BIT(2)) && !pe->active[REG_TRCACATR2] &&
	       pe->active[REG_TRCACVR2] == pc;
}

/* ViewInst. A range includes both of its ends. */
static bool in_view(const struct pe *pe, u64 pc)
{
	const u64 *regs = pe->active;

	if (!selects(pe, regs[REG_TRCVICTLR], pc) || !(regs[REG_TRCVICTLR] & BIT(9)))
		return false;
	if (!BITS(machine.trcidr4, 3, 0) || !(regs[REG_TRCVIIECTLR] & 1))
		return true;
	return regs[REG_TRCACVR0] <= pc && pc <= regs[REG_TRCACVR1];
}

void unit_execute(struct pe *pe, const struct model_op *op)
{
	u64 actions = pe->active[REG_TRCEVENTCTL1R];

	if (!unit_enabled(pe) || !(pe->active[REG_TRFCR] & BIT(!!op->el)) ||
	    !in_view(pe, op->value)) {
		unit_leave(pe);
		return;
	}
	read_counter(pe);
	ete_execute(&pe->ete, traced_pid(pe), op->el, op->value, op->opcode, op->next);
	WRITE_ONCE(machine.traced, machine.traced + 1);

	if (!selects(pe, pe->active[REG_TRCEVENTCTL0R], op->value))
		return;
	if (actions & BIT(0))
		ete_event(&pe->ete);
	if (actions & BIT(11))
		buffer_trigger(pe);
}
