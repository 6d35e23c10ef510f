// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>

#include "slab.h"

/*
 * At capacity about one bucket in eight is full, so the chance that an address
 * finds all of its own so is below one in 10^12.
 */
#define OBJECTS_PER_BUCKET 4
#define MAX_ROUNDS 16

int kt_objects_init(struct kt_objects *table, u64 capacity)
{
	u32 nr_buckets = DIV_ROUND_UP(capacity, OBJECTS_PER_BUCKET);

	if ((u64)nr_buckets * sizeof(struct kt_bucket) / PAGE_SIZE > si_mem_available())
		return -ENOMEM;
	table->nr_buckets = nr_buckets;
	table->buckets = kt_slab_table(nr_buckets, sizeof(struct kt_bucket));
	return table->buckets ? 0 : -ENOMEM;
}

void kt_objects_destroy(struct kt_objects *table)
{
	vfree(table->buckets);
	table->buckets = NULL;
}

/* @hash starts as the address. */
static __always_inline struct kt_bucket *next_bucket(const struct kt_objects *table, u64 *hash)
{
	*hash = (*hash ^ *hash >> 29) * GOLDEN_RATIO_64;
	return &table->buckets[reciprocal_scale(*hash >> 32, table->nr_buckets)];
}

static noinline void count_passes(struct kt_objects *table, const void *object, int rounds,
				  long change)
{
	u64 hash = (unsigned long)object;

	while (rounds--)
		atomic_long_add(change, &next_bucket(table, &hash)->passed);
}

/* The slot that holds @address, or -1. */
static __always_inline int scan(const struct kt_bucket *bucket, unsigned long address)
{
	int slot;

#pragma GCC unroll 8
	for (slot = 0; slot < KT_BUCKET_SLOTS; slot++) {
		/* Other slots may be changing, but not to or from an address that we seek. */
		if (data_race(bucket->addresses[slot]) == address)
			return slot;
	}
	return -1;
}

bool kt_objects_add(struct kt_objects *table, const void *object, u64 value)
{
	u64 hash = (unsigned long)object;
	int round, slot;

	for (round = 0; round < MAX_ROUNDS; round++) {
		struct kt_bucket *bucket = next_bucket(table, &hash);

		while ((slot = scan(bucket, 0)) >= 0) {
			if (unlikely(cmpxchg(&bucket->addresses[slot], 0, (unsigned long)object)))
				continue;
			WRITE_ONCE(bucket->values[slot], value);
			if (unlikely(round))
				count_passes(table, object, round, 1);
			return true;
		}
	}
	return false;
}

static __always_inline u64 search(struct kt_objects *table, const void *object, bool remove)
{
	u64 value, hash = (unsigned long)object;
	int round;

	for (round = 0; round < MAX_ROUNDS; round++) {
		struct kt_bucket *bucket = next_bucket(table, &hash);
		int slot = scan(bucket, (unsigned long)object);

		if (slot < 0 && likely(!atomic_long_read(&bucket->passed)))
			break;
		if (slot < 0)
			continue;

		value = READ_ONCE(bucket->values[slot]);
		if (!remove)
			return value;
		WRITE_ONCE(bucket->values[slot], 0);
		/* Pairs with the cmpxchg() of the slot's next owner, whose value we must not clear. */
		smp_store_release(&bucket->addresses[slot], 0);
		if (unlikely(round))
			count_passes(table, object, round, -1);
		return value;
	}
	return 0;
}

u64 kt_objects_find(struct kt_objects *table, const void *object)
{
	return search(table, object, false);
}

u64 kt_objects_remove(struct kt_objects *table, const void *object)
{
	return search(table, object, true);
}
