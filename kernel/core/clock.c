// SPDX-License-Identifier: GPL-2.0-only
/*
 * The clocks of trace_clock.
 *
 * For "local", writers store the CPU's raw counter and readers convert it,
 * from anchors that tie it to sched_clock(). The others are read by a call.
 */
#include <linux/atomic.h>
#include <linux/ktime.h>
#include <linux/trace_clock.h>
#ifdef CONFIG_ARM64
#include <asm/arch_timer.h>
#endif
#include <ktrail/stopwatch.h>

#include "core/core.h"

/* Zero if the raw counter cannot be used. */
static u64 cycles_per_second __ro_after_init;

u64 kt_stopwatch_scale __ro_after_init;
EXPORT_SYMBOL_GPL(kt_stopwatch_scale);

static u64 read_counter(void)
{
	static atomic64_t counter;

	return atomic64_inc_return(&counter);
}

const struct kt_clock kt_clocks[] = {
	{ "local", trace_clock_local, true },	     { "global", trace_clock_global, true },
	{ "counter", read_counter, false },	     { "mono", ktime_get_mono_fast_ns, true },
	{ "mono_raw", ktime_get_raw_fast_ns, true }, { "boot", ktime_get_boot_fast_ns, true },
	{ "tai", ktime_get_tai_fast_ns, true },	     {}
};

#ifdef CONFIG_ARM64
static u64 counter_rate(void)
{
#ifdef CONFIG_ARM_ARCH_TIMER_OOL_WORKAROUND
	int cpu;

	for_each_possible_cpu(cpu) {
		const struct arch_timer_erratum_workaround *erratum =
			per_cpu(timer_unstable_counter_workaround, cpu);

		if (erratum && erratum->read_cntvct_el0)
			return 0;
	}
#endif
	return arch_timer_get_cntfrq();
}
#else
static u64 counter_rate(void)
{
	return kt_arch_is_paravirtual() ? 0 : tsc_khz * 1000ULL;
}
#endif

void __init kt_clock_init(void)
{
	cycles_per_second = counter_rate();
	kt_stopwatch_scale = cycles_per_second ? kt_clock_scale(kt_clocks) : 0;
}

bool kt_clock_is_inline(const struct kt_clock *clock)
{
	return clock == kt_clocks && cycles_per_second;
}

/* Time units in one of the ring's ticks, in 32.32 fixed point. */
u64 kt_clock_scale(const struct kt_clock *clock)
{
	if (!kt_clock_is_inline(clock))
		return BIT_ULL(32);
	return ((u64)NSEC_PER_SEC << 32) / cycles_per_second;
}
