// SPDX-License-Identifier: GPL-2.0-only
/*
 * Native probes of interrupts and softirqs.
 */
#include "events/native/native.h"

#include <linux/interrupt.h>
#include <trace/events/irq.h>
#if defined(CONFIG_X86_LOCAL_APIC) && defined(CONFIG_IRQ_WORK)
#define HAVE_IRQ_WORK_VECTOR
#include <asm/trace/irq_vectors.h>
#endif

struct entered {
	s32 irq;
	char name[TAIL_MAX];
};

static const struct kt_field entered_fields[] = { NUMBER(entered, irq), TAIL(entered, name), {} };

static void on_handler_entry(void *state, int irq, struct irqaction *action)
{
	struct entered record __uninitialized;

	record.irq = irq;
	emit_with_tail(state, &record, name, action->name ?: "(null)");
}

struct handled {
	s32 irq;
	s32 ret;
};

static const struct kt_field handled_fields[] = { NUMBER(handled, irq), NUMBER(handled, ret), {} };

static void on_handler_exit(void *state, int irq, struct irqaction *action, int ret)
{
	struct handled record = { irq, ret };

	emit(state, &record);
}

struct softirq {
	u32 vec;
};

static const struct kt_field softirq_fields[] = { NUMBER(softirq, vec), {} };

static void on_softirq(void *state, unsigned int vec)
{
	struct softirq record = { vec };

	emit(state, &record);
}

#ifdef HAVE_IRQ_WORK_VECTOR
struct vectored {
	s32 vector;
};

static const struct kt_field vectored_fields[] = { NUMBER(vectored, vector), {} };

static void on_vector(void *state, int vector)
{
	struct vectored record = { vector };

	emit(state, &record);
}
#endif

const struct kt_native kt_irq_natives[] = {
	NATIVE(irq, irq_handler_entry, on_handler_entry, entered_fields),
	NATIVE(irq, irq_handler_exit, on_handler_exit, handled_fields),
	NATIVE(irq, softirq_entry, on_softirq, softirq_fields),
	NATIVE(irq, softirq_exit, on_softirq, softirq_fields),
	NATIVE(irq, softirq_raise, on_softirq, softirq_fields),
#ifdef HAVE_IRQ_WORK_VECTOR
	/* perf refuses to sample this one, so it has no other route. */
	NATIVE(irq_vectors, irq_work_exit, on_vector, vectored_fields),
#endif
	{},
};
