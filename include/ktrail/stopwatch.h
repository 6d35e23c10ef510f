/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Timing an interval from a hook, whatever the instance's trace_clock is.
 */
#ifndef _KTRAIL_STOPWATCH_H
#define _KTRAIL_STOPWATCH_H

#include <linux/math64.h>
#include <linux/sched/clock.h>
#include <ktrail/arch.h>

/* Nanoseconds in a tick of kt_cycles(), in 32.32 fixed point. Zero if that cannot be used. */
extern u64 kt_stopwatch_scale;

static __always_inline u64 kt_stopwatch_start(void)
{
	return likely(kt_stopwatch_scale) ? kt_cycles() : sched_clock();
}

/* Nanoseconds between two readings of kt_cycles(). Zero if the second CPU's counter lags. */
static __always_inline u64 kt_stopwatch_between(u64 start, u64 end)
{
	return likely(end > start) ? mul_u64_u64_shr(end - start, kt_stopwatch_scale, 32) : 0;
}

/* Nanoseconds since the start. */
static __always_inline u64 kt_stopwatch_read(u64 start)
{
	if (unlikely(!kt_stopwatch_scale))
		return max_t(s64, sched_clock() - start, 0);
	return kt_stopwatch_between(start, kt_cycles());
}

#endif /* _KTRAIL_STOPWATCH_H */
