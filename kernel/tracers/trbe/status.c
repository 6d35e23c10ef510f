// SPDX-License-Identifier: GPL-2.0-only
/*
 * What TRBSR means, and the record that both tracers write for an interrupt.
 */
#include "trbe.h"

const char *const trbe_cause_names[TRBE_NR_CAUSES] = {
	[TRBE_SPURIOUS] = "spurious",
	[TRBE_FILLED] = "filled",
	[TRBE_WRAPPED] = "wrapped",
	[TRBE_TRIGGER] = "trigger",
	[TRBE_STAGE1_ABORT] = "stage1_abort",
	[TRBE_STAGE2_ABORT] = "stage2_abort",
	[TRBE_GRANULE_FAULT] = "granule_fault",
	[TRBE_EXTERNAL_ABORT] = "external_abort",
	[TRBE_OTHER_FAULT] = "other_fault",
};

/* The pointer and the limit are offsets from the base, which is a kernel address. */
struct interrupt {
	u64 status;
	u64 pointer;
	u64 limit;
	u64 bytes;
	u32 cause;
} __kt_payload;

/* The gravest thing that @status reports. Its IRQ flag is not looked at. */
enum trbe_cause trbe_classify(u64 status)
{
	u64 code = FIELD_GET(SR_CODE, status);

	if (status & SR_EA)
		return TRBE_EXTERNAL_ABORT;
	switch (FIELD_GET(SR_EC, status)) {
	case EC_BUFFER:
		break;
	case EC_STAGE1:
		return TRBE_STAGE1_ABORT;
	case EC_STAGE2:
		return TRBE_STAGE2_ABORT;
	case EC_GRANULE:
		return TRBE_GRANULE_FAULT;
	default:
		return TRBE_OTHER_FAULT;
	}

	if (status & SR_S && code != BSC_FILLED && code != BSC_TRIGGER)
		return TRBE_OTHER_FAULT;
	if (status & SR_TRG)
		return TRBE_TRIGGER;
	if (status & SR_WRAP && code == BSC_FILLED)
		return TRBE_FILLED;
	if (status & SR_S)
		return TRBE_OTHER_FAULT;
	return status & SR_WRAP ? TRBE_WRAPPED : TRBE_SPURIOUS;
}

/* The codes of a data abort, as in ESR_ELx. */
static void put_fault_code(struct kt_printer *p, unsigned int code)
{
	static const char *const by_level[] = {
		[0x00 / 4] = "address size",  [0x04 / 4] = "translation",
		[0x08 / 4] = "access flag",   [0x0c / 4] = "permission",
		[0x14 / 4] = "external walk", [0x24 / 4] = "granule walk",
	};
	static const char *const others[] = {
		[0x10] = "external",	 [0x11] = "asynchronous external",
		[0x21] = "alignment",	 [0x28] = "granule protection",
		[0x30] = "TLB conflict",
	};

	kt_printf(p, " FSC=0x%02x", code);
	if (code / 4 < ARRAY_SIZE(by_level) && by_level[code / 4])
		kt_printf(p, " (%s, level %u)", by_level[code / 4], code % 4);
	else if (code < ARRAY_SIZE(others) && others[code])
		kt_printf(p, " (%s)", others[code]);
}

void trbe_put_status(struct kt_printer *p, u64 status)
{
	static const char *const reasons[] = { "not stopped", "filled", "trigger", "manual stop",
					       "size" };
	unsigned int class = FIELD_GET(SR_EC, status), code = FIELD_GET(SR_CODE, status);

	kt_printf(p, "TRBSR=0x%llx%s%s%s%s%s EC=0x%02x", status, status & SR_IRQ ? " IRQ" : "",
		  status & SR_TRG ? " TRG" : "", status & SR_WRAP ? " WRAP" : "",
		  status & SR_EA ? " EA" : "", status & SR_S ? " S" : "", class);
	if (class == EC_STAGE1 || class == EC_STAGE2)
		put_fault_code(p, code);
	else if (class == EC_BUFFER)
		kt_printf(p, " BSC=%u (%s)", code,
			  code < ARRAY_SIZE(reasons) ? reasons[code] : "reserved");
}

static void print_interrupt(struct kt_printer *p, const struct kt_record *record)
{
	const struct interrupt *irq = record->data;

	kt_printf(p, "%s bytes=%llu pointer=0x%llx/0x%llx ", trbe_cause_names[irq->cause],
		  irq->bytes, irq->pointer, irq->limit);
	trbe_put_status(p, irq->status);
	kt_put_char(p, '\n');
}

struct kt_record_type trbe_types[] = {
	{ .name = "trbe_irq", .print = print_interrupt },
	{},
};

/* Count an interrupt, and write it to the ring. Interrupts are off. */
void trbe_record(struct trbe_cpu *c, enum trbe_cause cause, const struct trbe_window *window,
		 u64 bytes)
{
	struct interrupt irq = {
		.status = window->status,
		.pointer = window->pointer - window->base,
		.limit = window->limit - window->base,
		.bytes = bytes,
		.cause = cause,
	};

	c->counts.interrupts[cause]++;
	kt_write(c->trbe->sink, 0, trbe_types[0].id, &irq, sizeof(irq));
}
