/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * As much of the kernel as the ring and the parsers need to run in user space.
 * A thread stands for a CPU, and a signal for an interrupt.
 */
#ifndef _SHIM_KERNEL_H
#define _SHIM_KERNEL_H

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <sched.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef long long s64;

#define U16_MAX UINT16_MAX
#define U32_MAX UINT32_MAX
#define U64_MAX ULLONG_MAX

#define __packed __attribute__((packed))
#define __aligned(n) __attribute__((aligned(n)))
#define noinline __attribute__((__noinline__))
#define likely(x) __builtin_expect(!!(x), 1)
#define unlikely(x) __builtin_expect(!!(x), 0)
#define data_race(x) (x)

#define BIT(n) (1UL << (n))
#define BIT_ULL(n) (1ULL << (n))
#define GENMASK(high, low) ((~0UL >> (63 - (high))) & (~0UL << (low)))
#define GENMASK_ULL(high, low) GENMASK(high, low)
#define ALIGN(x, a) (((x) + (a)-1) / (a) * (a))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof(*(array)))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min_t(type, a, b) min((type)(a), (type)(b))

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE)
#define smp_store_release(p, v) __atomic_store_n(p, v, __ATOMIC_RELEASE)
#define smp_rmb() __atomic_thread_fence(__ATOMIC_ACQUIRE)
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE)
#define cpu_relax() sched_yield()

static inline void cond_resched(void)
{
}

static inline bool WARN_ON_ONCE(bool condition)
{
	if (condition)
		abort();
	return false;
}

static inline s64 sign_extend64(u64 value, int sign_bit)
{
	return (s64)(value << (63 - sign_bit)) >> (63 - sign_bit);
}

static inline u64 mul_u64_u64_shr(u64 a, u64 b, unsigned int shift)
{
	return (unsigned __int128)a * b >> shift;
}

#define __user
#define __stringify(x) __stringify_1(x)
#define __stringify_1(x) #x
#define sizeof_field(type, member) sizeof(((type *)0)->member)
#define swap(a, b)                   \
	do {                         \
		typeof(a) old = (a); \
		(a) = (b);           \
		(b) = old;           \
	} while (0)

#define GFP_KERNEL 0
#define kzalloc(size, flags) ((void)(flags), calloc(1, size))
#define kvzalloc kzalloc
#define kvmalloc(size, flags) ((void)(flags), malloc(size))
#define kfree free
#define kvfree free

#define ERR_PTR(error) ((void *)(long)(error))
#define PTR_ERR(p) ((long)(p))
#define IS_ERR(p) ((unsigned long)(p) > -4096UL)

#define glob_match(pattern, string) (!fnmatch(pattern, string, 0))

/* Every address faults. */
static inline long copy_from_kernel_nofault(void *to, const void *from, size_t size)
{
	return -EFAULT;
}

#define copy_from_user_nofault copy_from_kernel_nofault

static inline size_t str_has_prefix(const char *string, const char *prefix)
{
	return strncmp(string, prefix, strlen(prefix)) ? 0 : strlen(prefix);
}

static inline int kstrtoull(const char *text, unsigned int base, u64 *value)
{
	char *end;

	errno = 0;
	*value = *text == '-' ? (u64)strtoll(text, &end, base) : strtoull(text, &end, base);
	return errno ? -errno : end == text || *end ? -EINVAL : 0;
}

#define kstrtoll(text, base, value) kstrtoull(text, base, (u64 *)(value))

typedef struct {
	unsigned long counter;
} local_t;

#define local_read(l) READ_ONCE((l)->counter)
#define local_set(l, v) WRITE_ONCE((l)->counter, v)
#define local_inc(l) local_sub(-1UL, l)
#define cmpxchg_local(p, old, new) ((void)__sync_val_compare_and_swap(p, old, new))

/* The same instruction as the kernel's, so that timings mean something. */
static __always_inline void local_sub(unsigned long amount, local_t *l)
{
#ifdef __x86_64__
	asm volatile("subq %1, %0" : "+m"(l->counter) : "er"(amount) : "memory");
#else
	__atomic_fetch_sub(&l->counter, amount, __ATOMIC_RELAXED);
#endif
}

struct irq_work {
	unsigned long queued;
};

static inline void irq_work_queue(struct irq_work *work)
{
	work->queued++;
}

#endif /* _SHIM_KERNEL_H */
