// SPDX-License-Identifier: GPL-2.0-only
/*
 * Timing every section, on a kernel that has the preemptirq tracepoints.
 *
 * Both kinds of tracepoint fire inside their section. A hook clears its bit
 * last, so what the hook itself or an interrupt turns off and on meanwhile
 * belongs to the same section, and no hook describes two cases at once.
 */
#include <linux/hash.h>
#include <trace/events/power.h>

#include "compat/irq.h"
#include "latency.h"

static __always_inline void begin(struct lat_cpu *cpu, unsigned long ip)
{
	cpu->exact.start = lat_now();
	cpu->exact.start_ip = ip;
	lat_handlers_restart(&cpu->handlers, cpu->exact.start);
}

static noinline void describe(struct lat *lat, struct lat_cpu *cpu, u64 length, unsigned long ip)
{
	const struct lat_handler *handler = lat_long_handler(&cpu->handlers, length);
	struct lat_case *found = &cpu->exact.found;

	found->length = length;
	found->cpu = raw_smp_processor_id();
	found->irqs_off = irqs_disabled();
	lat_name_task(&found->task, current);
	if (handler) {
		lat_blame_handler(found, handler);
	} else {
		found->start_ip = cpu->exact.start_ip;
		found->count = kt_preempt_count() - kt_probe_held * PREEMPT_DISABLE_OFFSET;
		found->stack.depth = kt_stack_unwind(ip, found->stack.frames);
		found->key = lat_hash_frames(found->stack.frames, found->stack.depth,
					     hash_long(found->start_ip, 32));
	}
	lat_report(lat, found, NULL);
}

static __always_inline void end(struct lat *lat, struct lat_cpu *cpu, unsigned long ip)
{
	u64 length = lat_now() - cpu->exact.start;

	if (kt_pid_passes(&lat->sink->function_pids, current->pid) && lat_count(lat, length))
		describe(lat, cpu, length, ip);
}

static __always_inline bool is_active(struct lat_cpu *cpu)
{
	return READ_ONCE(cpu->exact.active) && !in_nmi();
}

static void turn_off(struct lat *lat, u8 what, unsigned long ip, unsigned long parent)
{
	struct lat_cpu *cpu;
	u8 others;

	kt_probe_enter();
	cpu = this_cpu_ptr(lat->cpus);
	if (is_active(cpu)) {
		others = cpu->exact.off & ~what;
		what = (what | (cpu->exact.idle ? LAT_PREEMPT : 0)) & lat->kind;
		WRITE_ONCE(cpu->exact.off, others | what);
		barrier();
		if (what && !others)
			begin(cpu, parent && in_lock_functions(ip) ? parent : ip);
	}
	kt_probe_exit();
}

static void turn_on(struct lat *lat, u8 what, unsigned long ip)
{
	unsigned int held = kt_probe_enter();
	struct lat_cpu *cpu = this_cpu_ptr(lat->cpus);

	if (is_active(cpu)) {
		/* The kernel can enable preemption without a tracepoint. */
		if (preempt_count() == held * PREEMPT_DISABLE_OFFSET)
			cpu->exact.off &= ~LAT_PREEMPT;
		if (cpu->exact.idle && !in_interrupt())
			what |= LAT_PREEMPT;
		if (cpu->exact.off && !(cpu->exact.off & ~what))
			end(lat, cpu, ip);
		barrier();
		WRITE_ONCE(cpu->exact.off, cpu->exact.off & ~what);
	}
	kt_probe_exit();
}

static void on_irq_disable(void *lat, unsigned long ip, unsigned long parent)
{
	turn_off(lat, LAT_IRQS, ip, parent);
}

static void on_irq_enable(void *lat, unsigned long ip, unsigned long parent)
{
	turn_on(lat, LAT_IRQS, ip);
}

static void on_preempt_disable(void *lat, unsigned long ip, unsigned long parent)
{
	turn_off(lat, LAT_PREEMPT, ip, parent);
}

static void on_preempt_enable(void *lat, unsigned long ip, unsigned long parent)
{
	turn_on(lat, LAT_PREEMPT, ip);
}

/*
 * The idle task sleeps with both off, and that delays nobody. An interrupt that
 * comes meanwhile holds off preemption too, though no tracepoint says so.
 */
static void on_idle(void *data, unsigned int state, unsigned int cpu_id)
{
	struct lat *lat = data;
	struct lat_cpu *cpu;

	kt_probe_enter();
	cpu = this_cpu_ptr(lat->cpus);
	cpu->exact.idle = state != (unsigned int)PWR_EVENT_EXIT;
	if (is_active(cpu) && !cpu->exact.idle) {
		WRITE_ONCE(cpu->exact.off,
			   lat->kind & (LAT_PREEMPT | (irqs_disabled() ? LAT_IRQS : 0)));
		barrier();
		begin(cpu, _RET_IP_);
	} else if (is_active(cpu) && cpu->exact.off) {
		end(lat, cpu, _RET_IP_);
		cpu->exact.off = 0;
	}
	kt_probe_exit();
}

#define IRQ_PROBES KT_PROBE(irq_enable, on_irq_enable), KT_PROBE(irq_disable, on_irq_disable)
#define PREEMPT_PROBES \
	KT_PROBE(preempt_enable, on_preempt_enable), KT_PROBE(preempt_disable, on_preempt_disable)

static const struct kt_probe probes[][6] = {
	[LAT_IRQS] = { KT_PROBE(cpu_idle, on_idle), IRQ_PROBES },
	[LAT_PREEMPT] = { KT_PROBE(cpu_idle, on_idle), PREEMPT_PROBES },
	[LAT_IRQS | LAT_PREEMPT] = { KT_PROBE(cpu_idle, on_idle), IRQ_PROBES, PREEMPT_PROBES },
};

/* Even preemptoff wants to hear of interrupts, for those that wake the idle task. */
static const struct kt_probe *probes_for(unsigned int kind)
{
	return probes[kind | (KT_IRQ_TRACEPOINTS ? LAT_IRQS : 0)];
}

bool lat_can_be_exact(unsigned int kind)
{
	const struct kt_probe *probe;

	if (kind >= ARRAY_SIZE(probes))
		return false;
	for (probe = probes_for(kind); probe->function;)
		probe++;
	return !probe->name;
}

static int exact_start(struct lat *lat)
{
	int err;

	if (!lat_can_be_exact(lat->kind))
		return kt_refuse(
			lat->sink->instance, -EINVAL,
			"this kernel has no tracepoints to make that exact: see latency/method");
	err = lat_handlers_attach(lat);
	if (err)
		return err;
	err = kt_probes_attach(lat->sink->instance, probes_for(lat->kind), lat);
	if (err)
		lat_handlers_detach(lat);
	return err;
}

static void exact_stop(struct lat *lat)
{
	kt_probes_detach(probes_for(lat->kind), lat);
	lat_handlers_detach(lat);
}

/* This thread runs on that CPU, outside any section. */
static void exact_cpu_up(struct lat *lat, struct lat_cpu *cpu)
{
	cpu->exact.idle = false;
	WRITE_ONCE(cpu->exact.off, 0);
	WRITE_ONCE(cpu->exact.active, true);
}

/* A CPU goes offline with both off, and stays so until it is back. */
static void exact_cpu_down(struct lat *lat, struct lat_cpu *cpu)
{
	WRITE_ONCE(cpu->exact.active, false);
}

const struct lat_method lat_exact_method = {
	.name = "exact",
	.start = exact_start,
	.stop = exact_stop,
	.cpu_up = exact_cpu_up,
	.cpu_down = exact_cpu_down,
};
