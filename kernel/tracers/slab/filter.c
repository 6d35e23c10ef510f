// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which events the knobs let through.
 */
#include "slab.h"

static DEFINE_PER_CPU(u64, dice);

/*
 * An object is picked with a chance of its size in @period, whatever came
 * before it. A countdown would fall in step with a periodic workload.
 */
static bool is_sampled(u32 size, u32 period)
{
	u64 roll = this_cpu_add_return(dice, GOLDEN_RATIO_64) + smp_processor_id();

	roll = (roll ^ roll >> 31) * GOLDEN_RATIO_64;
	roll = (roll ^ roll >> 29) * GOLDEN_RATIO_64;
	return reciprocal_scale(roll >> 32, period) < size;
}

/* The trace shows hashed addresses, which have 32 bits, and those are what users have to hand. */
static noinline bool has_address(const void *object, unsigned long address)
{
	char shown[2 * sizeof(long) + 1];
	unsigned long hashed;

	if (address > U32_MAX)
		return (unsigned long)object == address;
	snprintf(shown, sizeof(shown), "%p", object);
	return !kstrtoul(shown, 16, &hashed) && hashed == address;
}

/* The filters that an allocation and its free pass alike. */
bool kt_filter_object(struct kt_slab *slab, const void *object, u16 cache)
{
	struct kt_patterns *caches = READ_ONCE(slab->caches);
	unsigned long address = READ_ONCE(slab->address);

	return (!caches || kt_patterns_match_cache(caches, cache)) &&
	       (!address || has_address(object, address));
}

/* Some kernels fire the tracepoint twice for a large kmalloc() whose size is no constant. */
static bool is_echo(struct kt_slab *slab, const void *object)
{
	return xchg(kt_slab_large_slot(slab, object), object) == object;
}

/* Those, and the ones that a free cannot be judged by. */
bool kt_filter_allocation(struct kt_slab *slab, const struct kt_slab_event *event, u16 cache)
{
	struct kt_patterns *callers = READ_ONCE(slab->callers);
	u32 max = READ_ONCE(slab->max_size), period = READ_ONCE(slab->sample_bytes);

	return kt_filter_object(slab, event->object, cache) &&
	       event->requested >= READ_ONCE(slab->min_size) && (!max || event->requested <= max) &&
	       (!callers || kt_patterns_match_caller(callers, event->site)) &&
	       (cache != KT_CACHE_LARGE || !is_echo(slab, event->object)) &&
	       (!period || is_sampled(event->allocated, period));
}

bool kt_filter_picks_allocations(const struct kt_slab *slab)
{
	return slab->callers || slab->min_size || slab->max_size || slab->sample_bytes;
}

bool kt_filter_is_set(const struct kt_slab *slab)
{
	return slab->caches || slab->address || kt_filter_picks_allocations(slab);
}
