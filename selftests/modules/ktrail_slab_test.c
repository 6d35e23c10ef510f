// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known leaks, by every way into and out of the slab allocator.
 *
 * Most actions allocate as many objects as they are told, and free all but
 * "keep" of them. The "release" action frees those.
 */
#include <linux/delay.h>
#include <linux/kmemleak.h>
#include <linux/llist.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/vmalloc.h>
#include <linux/workqueue.h>

#include "action.h"

#define OBJECT_SIZE 200
#define MERGED_SIZE 3000
#define BULK 16
#define IRQ_BATCH 5000

#ifndef kfree_rcu_mightsleep
#define kfree_rcu_mightsleep(object) kvfree_rcu(object)
#endif

static unsigned long keep = 7;
module_param(keep, ulong, 0644);

/* What the "kmalloc", "hold", "stacks" and "churn" actions ask for. */
static unsigned long size = 100;
module_param(size, ulong, 0644);

/* How many calls deep "stacks" goes. It has two to this power of different stacks. */
static unsigned int depth = 12;
module_param(depth, uint, 0644);

/* How many objects to lose for good while loading. */
static unsigned long lose_in_init;
module_param(lose_in_init, ulong, 0444);

/* The address of the object last kept, or last filled by "pattern". */
static unsigned long last;
module_param(last, ulong, 0400);

union object {
	struct llist_node node;
	struct rcu_head rcu;
#ifdef kfree_rcu_nolock
	struct kvfree_rcu_head any_context;
#endif
};

static struct kmem_cache *cache, *first, *second;
static LLIST_HEAD(kept);

static void hold(void *object)
{
	last = (unsigned long)object;
	if (object)
		llist_add(object, &kept);
}

static void breathe(unsigned long count)
{
	if (!(count % 256))
		cond_resched();
}

static int release(unsigned long unused)
{
	struct llist_node *node = llist_del_all(&kept), *next;

	for (; node; node = next) {
		next = node->next;
		kfree(node);
		breathe(unused++);
	}
	return 0;
}
DEFINE_ACTION(release, release);

/* All are allocated before any is freed, so that no later one hides a missed free. */
static int exercise(unsigned long count, void (*get)(void **, size_t), void (*put)(void **, size_t))
{
	void **objects = vzalloc(array_size(count, sizeof(*objects)));
	unsigned long i, left = min(keep, count);

	if (!objects)
		return -ENOMEM;
	get(objects, count);
	for (i = 0; i < left; i++)
		hold(objects[i]);
	put(objects + left, count - left);
	vfree(objects);
	return 0;
}

#define DEFINE_GET(name, expression)                                  \
	static noinline void get_##name(void **objects, size_t count) \
	{                                                             \
		while (count--) {                                     \
			*objects++ = (expression);                    \
			breathe(count);                               \
		}                                                     \
	}

#define DEFINE_PUT(name, statement)                                   \
	static noinline void put_##name(void **objects, size_t count) \
	{                                                             \
		while (count--) {                                     \
			union object *object = *objects++;            \
                                                                      \
			statement;                                    \
			breathe(count);                               \
		}                                                     \
	}

#define DEFINE_EXERCISE(name, get, put)                       \
	static noinline int run_##name(unsigned long count)   \
	{                                                     \
		return exercise(count, get_##get, put_##put); \
	}                                                     \
	DEFINE_ACTION(do_##name, run_##name)

static noinline void *resize(void *object, size_t to)
{
	return krealloc(object, to, GFP_KERNEL);
}

DEFINE_GET(kmalloc, kmalloc(size, GFP_KERNEL))
DEFINE_GET(cache, kmem_cache_alloc(cache, GFP_KERNEL))
DEFINE_GET(first, kmem_cache_alloc(first, GFP_KERNEL))
DEFINE_GET(second, kmem_cache_alloc(second, GFP_KERNEL))
DEFINE_GET(large, kmalloc(5 * PAGE_SIZE, GFP_KERNEL))
DEFINE_GET(in_place, resize(kmalloc(300, GFP_KERNEL), 500))
DEFINE_GET(moved, resize(kmalloc(300, GFP_KERNEL), 1000))

DEFINE_PUT(kfree, kfree(object))
DEFINE_PUT(cache, kmem_cache_free(cache, object))
DEFINE_PUT(rcu, kfree_rcu(object, rcu))

static noinline void get_bulk(void **objects, size_t count)
{
	size_t i;

	for (i = 0; i < count; i += BULK)
		WARN_ON(!kmem_cache_alloc_bulk(cache, GFP_KERNEL, min_t(size_t, count - i, BULK),
					       objects + i));
}

static noinline void put_bulk(void **objects, size_t count)
{
	kmem_cache_free_bulk(cache, count, objects);
}

static noinline void put_mixed(void **objects, size_t count)
{
	kfree_bulk(count, objects);
}

/* Each may have to wait for a grace period, so only the first goes that way. */
static noinline void put_headless(void **objects, size_t count)
{
	if (!count)
		return;
	kfree_rcu_mightsleep(objects[0]);
	put_kfree(objects + 1, count - 1);
}

struct batch {
	void **objects;
	size_t count;
};

static long free_batch(void *data)
{
	struct batch *batch = data;

	while (batch->count--)
		kfree(*batch->objects++);
	return 0;
}

static void free_batch_in_irq(void *data)
{
	free_batch(data);
}

/* On PREEMPT_RT nothing may be freed from a hard interrupt. */
static noinline void put_remote(void **objects, size_t count)
{
	while (count) {
		struct batch batch = { objects, min_t(size_t, count, IRQ_BATCH) };
		int cpu = (raw_smp_processor_id() + 1) % num_online_cpus();

		objects += batch.count;
		count -= batch.count;
		if (IS_ENABLED(CONFIG_PREEMPT_RT))
			work_on_cpu(cpu, free_batch, &batch);
		else
			smp_call_function_single(cpu, free_batch_in_irq, &batch, true);
	}
}

DEFINE_EXERCISE(kmalloc, kmalloc, kfree);
DEFINE_EXERCISE(cache, cache, cache);
DEFINE_EXERCISE(cache_kfree, cache, kfree);
DEFINE_EXERCISE(first, first, kfree);
DEFINE_EXERCISE(second, second, kfree);
DEFINE_EXERCISE(large, large, kfree);
DEFINE_EXERCISE(large_rcu, large, rcu);
DEFINE_EXERCISE(in_place, in_place, kfree);
DEFINE_EXERCISE(moved, moved, kfree);
DEFINE_EXERCISE(bulk, bulk, bulk);
DEFINE_EXERCISE(mixed, kmalloc, mixed);
DEFINE_EXERCISE(rcu, kmalloc, rcu);
DEFINE_EXERCISE(headless, kmalloc, headless);
DEFINE_EXERCISE(remote, cache, remote);

#ifdef kmalloc_nolock
/* It gives up if the allocator is busy. */
static __always_inline void *insist_nolock(void)
{
	void *object;

	while (!(object = kmalloc_nolock(size, 0, NUMA_NO_NODE)))
		cond_resched();
	return object;
}

DEFINE_GET(nolock, insist_nolock())
DEFINE_PUT(nolock, kfree_nolock(object))
DEFINE_EXERCISE(nolock, nolock, nolock);
#endif

#ifdef kfree_rcu_nolock
DEFINE_PUT(rcu_nolock, kfree_rcu_nolock(object, any_context))
DEFINE_EXERCISE(rcu_nolock, nolock, rcu_nolock);
#endif

/* Allocations that give no object. */
static noinline int run_failing(unsigned long count)
{
	size_t sizes[] = { 0, KMALLOC_MAX_SIZE + 1 }, bytes;

	while (count--) {
		bytes = sizes[count % ARRAY_SIZE(sizes)];
		OPTIMIZER_HIDE_VAR(bytes);
		if (!ZERO_OR_NULL_PTR(kmalloc(bytes, GFP_KERNEL | __GFP_NOWARN)))
			return -EINVAL;
	}
	return 0;
}
DEFINE_ACTION(do_failing, run_failing);

/* Byte n of the object is n. */
static noinline int run_pattern(unsigned long unused)
{
	u8 *object = kmem_cache_alloc(cache, GFP_KERNEL);
	int i;

	if (!object)
		return -ENOMEM;
	for (i = 0; i < OBJECT_SIZE; i++)
		object[i] = i;
	last = (unsigned long)object;
	kmem_cache_free(cache, object);
	return 0;
}
DEFINE_ACTION(do_pattern, run_pattern);

static noinline int run_linger(unsigned long ms)
{
	void *object = kmalloc(size, GFP_KERNEL);

	msleep(ms);
	kfree(object);
	return 0;
}
DEFINE_ACTION(do_linger, run_linger);

static noinline int run_hold(unsigned long count)
{
	while (count--) {
		hold(kmalloc(size, GFP_KERNEL));
		breathe(count);
	}
	return 0;
}
DEFINE_ACTION(do_hold, run_hold);

/* The bits of @route choose between two return addresses at each level. */
static noinline void descend(unsigned long route, unsigned int levels, bool leak)
{
	if (!levels && leak) {
		hold(kmalloc(size, GFP_KERNEL));
	} else if (!levels) {
		kfree(kmalloc(size, GFP_KERNEL));
	} else if (route & 1) {
		descend(route >> 1, levels - 1, leak);
		asm volatile("nop");
	} else {
		descend(route >> 1, levels - 1, leak);
		asm volatile("nop; nop");
	}
}

static __always_inline int wander(unsigned long count, bool leak)
{
	while (count--) {
		descend(count, min(depth, 48U), leak);
		breathe(count);
	}
	return 0;
}

static noinline int run_stacks(unsigned long count)
{
	return wander(count, true);
}
DEFINE_ACTION(do_stacks, run_stacks);

static noinline int run_churn(unsigned long count)
{
	return wander(count, false);
}
DEFINE_ACTION(do_churn, run_churn);

/* A cache that has a constructor is never merged. */
static void construct(void *object)
{
}

/* Make a cache, use it once and destroy it. The next is likely to have the same address. */
static noinline int run_fleeting(unsigned long number)
{
	struct kmem_cache *fleeting;
	char name[40];

	snprintf(name, sizeof(name), "ktrail_fleeting_%lu", number);
	fleeting = kmem_cache_create(name, OBJECT_SIZE, 0, 0, construct);
	if (!fleeting)
		return -ENOMEM;
	kmem_cache_free(fleeting, kmem_cache_alloc(fleeting, GFP_KERNEL));
	kmem_cache_destroy(fleeting);
	return 0;
}
DEFINE_ACTION(do_fleeting, run_fleeting);

/* Objects that outlive the module. */
static __always_inline int lose(unsigned long count)
{
	while (count--)
		kmemleak_not_leak(kmalloc(size, GFP_KERNEL));
	return 0;
}

static noinline int run_lose(unsigned long count)
{
	return lose(count);
}
DEFINE_ACTION(do_lose, run_lose);

static void destroy_caches(void)
{
	kmem_cache_destroy(second);
	kmem_cache_destroy(first);
	kmem_cache_destroy(cache);
}

static int __init ktrail_slab_test_init(void)
{
	cache = kmem_cache_create("ktrail_test", OBJECT_SIZE, 0, 0, construct);
	first = kmem_cache_create("ktrail_first", MERGED_SIZE, 0, 0, NULL);
	second = kmem_cache_create("ktrail_second", MERGED_SIZE, 0, 0, NULL);
	if (cache && first && second)
		return lose(lose_in_init);
	destroy_caches();
	return -ENOMEM;
}

static void __exit ktrail_slab_test_exit(void)
{
	release(0);
	destroy_caches();
}

module_init(ktrail_slab_test_init);
module_exit(ktrail_slab_test_exit);

MODULE_DESCRIPTION("ktrail: allocations for the selftests to trace");
MODULE_LICENSE("GPL");
