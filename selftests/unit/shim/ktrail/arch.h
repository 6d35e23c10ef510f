/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Stands in for <ktrail/arch.h>. With FAKE_CYCLES, the test sets the time.
 */
#ifndef _SHIM_ARCH_H
#define _SHIM_ARCH_H

extern u64 fake_cycles;

static __always_inline u64 kt_cycles(void)
{
#if defined(FAKE_CYCLES)
	return READ_ONCE(fake_cycles);
#elif defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#else
	u64 count;

	asm volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#endif
}

static inline u64 sched_clock(void)
{
	return kt_cycles();
}

static __always_inline bool kt_local_swap(local_t *word, unsigned long *old, unsigned long new)
{
#ifdef __x86_64__
	bool swapped;

	asm volatile("cmpxchgq %3, %1"
		     : "=@ccz"(swapped), "+m"(word->counter), "+a"(*old)
		     : "r"(new)
		     : "memory");
	return swapped;
#else
	return __sync_bool_compare_and_swap(&word->counter, *old, new);
#endif
}

#endif /* _SHIM_ARCH_H */
