/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The few instructions of the write path that differ between architectures.
 */
#ifndef _KTRAIL_ARCH_H
#define _KTRAIL_ARCH_H

#include <linux/irqflags.h>
#include <linux/types.h>
#include <asm/local.h>

#if defined(CONFIG_X86_64)

#include <asm/cpufeature.h>
#include <asm/msr.h>
#include <asm/processor-flags.h>
#include <asm/tsc.h>

static __always_inline u64 kt_cycles(void)
{
	return rdtsc();
}

/* Under Xen PV kt_if_irqs_on() is wrong, so the core keeps writers off the inline path. */
static __always_inline bool kt_arch_is_paravirtual(void)
{
	return cpu_feature_enabled(X86_FEATURE_XENPV);
}

/* @bit, if interrupts are enabled. */
static __always_inline u32 kt_if_irqs_on(u32 bit)
{
	return (native_save_fl() & X86_EFLAGS_IF) * (bit / X86_EFLAGS_IF);
}

/* Compare and swap, atomic against this CPU's interrupts only. A failure may change *@old. */
static __always_inline bool kt_local_swap(local_t *word, unsigned long *old, unsigned long new)
{
	bool swapped;

	asm volatile("cmpxchgq %3, %1"
		     : "=@ccz"(swapped), "+m"(word->a.counter), "+a"(*old)
		     : "r"(new)
		     : "memory");
	return swapped;
}

/* All code lies in the top 2 GB, so a sign-extended low half is the address. */
#define kt_text_base 0UL

static __always_inline bool kt_text_is_near(unsigned long addr)
{
	return true;
}

#elif defined(CONFIG_ARM64)

#include <asm/sysreg.h>

/* No barrier: the decoder allows for a read that the CPU made slightly early. */
static __always_inline u64 kt_cycles(void)
{
	return read_sysreg(cntvct_el0);
}

static __always_inline bool kt_arch_is_paravirtual(void)
{
	return false;
}

static __always_inline u32 kt_if_irqs_on(u32 bit)
{
	return arch_irqs_disabled() ? 0 : bit;
}

static __always_inline bool kt_local_swap(local_t *word, unsigned long *old, unsigned long new)
{
	return cmpxchg_local(&word->a.counter, *old, new) == *old;
}

/* Modules lie within 2 GB of the kernel's text. BPF programs need not. */
extern const unsigned long kt_text_base;

static __always_inline bool kt_text_is_near(unsigned long addr)
{
	long offset = addr - kt_text_base;

	return offset == (s32)offset;
}

#else
#error "ktrail supports x86-64 and arm64"
#endif

/* Store a code address, for which kt_text_is_near() holds, in 32 bits. */
static __always_inline s32 kt_text_pack(unsigned long addr)
{
	return addr - kt_text_base;
}

static __always_inline unsigned long kt_text_unpack(s32 offset)
{
	return kt_text_base + offset;
}

#endif /* _KTRAIL_ARCH_H */
