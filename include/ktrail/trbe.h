/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The format of trbe/raw/cpuN, for the kernel and for its readers.
 */
#ifndef _KTRAIL_TRBE_H
#define _KTRAIL_TRBE_H

#include <linux/types.h>

/* Why trace is missing. */
enum kt_trbe_gap {
	KT_TRBE_NO_GAP,
	KT_TRBE_GAP_FILLED, /* the hardware stopped at its limit, until its interrupt was taken */
	KT_TRBE_GAP_OVERWRITTEN, /* it wrapped, and wrote over older trace */
	KT_TRBE_GAP_FULL, /* the reader had left no room */
	KT_TRBE_GAP_TRIGGER, /* a trigger stopped it */
	KT_TRBE_GAP_FAULT, /* it could not write */
	KT_TRBE_NR_GAPS
};

#define KT_TRBE_GAP_NAMES "none", "filled", "overwritten", "full", "trigger", "fault"

/**
 * struct kt_trbe_chunk - heads some trace, or marks a gap. A read returns only whole chunks.
 * @size: how many bytes of ETE packets follow, without padding; zero for a gap
 * @gap: an &enum kt_trbe_gap
 * @counter: the counter that the trace's timestamps come from, just after this trace
 * @time: the instance's trace_clock at that same moment
 */
struct kt_trbe_chunk {
	__u32 size;
	__u32 gap;
	__u64 counter;
	__u64 time;
};

#endif /* _KTRAIL_TRBE_H */
