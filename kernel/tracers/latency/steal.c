// SPDX-License-Identifier: GPL-2.0-only
/*
 * Taking the time that a hypervisor stole out of sampled sections.
 *
 * A module can see stolen time only once a tick has accounted it. So on a CPU
 * that has ever had any, a section is held until a tick has passed, and then
 * loses all that was accounted since just before it began.
 */
#include <linux/kernel_stat.h>

#include "latency.h"

/* Long enough for the next jiffy's timers to have run. */
#define HOLD_TIME (2 * TICK_NSEC)

u64 lat_steal_clock(void)
{
	return kcpustat_this_cpu->cpustat[CPUTIME_STEAL];
}

/* Its timer has kept an idle CPU's tick going, which is all that it is for. */
static void on_tick(struct work_struct *work)
{
}

void lat_hold_init(struct lat_hold *hold)
{
	INIT_DELAYED_WORK(&hold->tick, on_tick);
}

static void settle_oldest(struct lat_sampler *sampler)
{
	struct lat_held *held = &sampler->hold.cases[sampler->hold.tail++ % LAT_ON_HOLD];
	u64 stolen = lat_steal_clock() - held->steal;
	struct lat_case *found = &held->found;
	struct lat *lat = sampler->lat;

	if (!kt_sink_is_open(lat->sink) ||
	    !kt_pid_passes(&lat->sink->function_pids, found->task.pid))
		return;
	if (stolen && found->length < stolen + found->error + lat->period) {
		lat_tally(lat, LAT_STOLEN);
		return;
	}
	found->length -= stolen;
	found->age = held->until ? lat_now() - (held->until - HOLD_TIME) : 0;
	if (lat_count(lat, found->length))
		lat_report(lat, found, NULL);
}

/* These two run on the sampler's CPU, with interrupts off. */
void lat_hold_add(struct lat_sampler *sampler, const struct lat_case *found, u64 steal)
{
	struct lat_hold *hold = &sampler->hold;
	struct lat_held *held;

	if (hold->head - hold->tail == LAT_ON_HOLD)
		settle_oldest(sampler);
	held = &hold->cases[hold->head++ % LAT_ON_HOLD];
	held->found = *found;
	held->steal = steal;
	held->until = 0;

	if (lat_steal_clock()) {
		held->until = lat_now() + HOLD_TIME;
		schedule_delayed_work_on(smp_processor_id(), &hold->tick, 1);
	}
}

void lat_hold_settle(struct lat_sampler *sampler, u64 now)
{
	struct lat_hold *hold = &sampler->hold;

	while (hold->tail != hold->head && hold->cases[hold->tail % LAT_ON_HOLD].until <= now)
		settle_oldest(sampler);
}
