// SPDX-License-Identifier: GPL-2.0-only
/*
 * A cycle counter's NMI sees inside a section that has interrupts off. The
 * timer still measures the section: this only gives it a better stack.
 */
#include <linux/perf_event.h>

#include "compat/irq.h"
#include "latency.h"

/* A section of four periods is overdue for more than this many. */
#define PERIODS_BETWEEN_NMIS 2

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	struct lat_sampler *sampler = event->overflow_handler_context;
	struct lat_nmi *nmi = &sampler->nmi;
	u64 due = READ_ONCE(sampler->due);

	if (!in_nmi() || user_mode(regs) || nmi->due == due ||
	    lat_now() < due + READ_ONCE(sampler->lat->period) / 2)
		return;
	nmi->count = kt_preempt_count() - NMI_OFFSET - HARDIRQ_OFFSET;
	nmi->stack.depth = kt_stack_unwind_regs(regs, nmi->stack.frames);
	WRITE_ONCE(nmi->due, due);
}

/* On the sampler's CPU. Without a counter the timer works alone, and the report says so. */
void lat_nmi_start(struct lat_sampler *sampler)
{
	unsigned int cpu = raw_smp_processor_id();
	struct lat *lat = sampler->lat;
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.sample_period = PERIODS_BETWEEN_NMIS * lat->period * kt_nmi_counter_khz(cpu) /
				 NSEC_PER_MSEC,
		.exclude_user = true,
	};
	struct perf_event *event;

	if (!IS_ENABLED(CONFIG_PERF_EVENTS) || !lat->nmi_asked || !(lat->kind & LAT_IRQS) ||
	    !attr.sample_period)
		return;
	event = perf_event_create_kernel_counter(&attr, cpu, NULL, on_overflow, sampler);
	if (IS_ERR(event))
		return;
	sampler->nmi.event = event;
	atomic_inc(&lat->nmi_cpus);
}

void lat_nmi_stop(struct lat_sampler *sampler)
{
	if (!sampler->nmi.event)
		return;
	perf_event_release_kernel(sampler->nmi.event);
	sampler->nmi.event = NULL;
	atomic_dec(&sampler->lat->nmi_cpus);
}
