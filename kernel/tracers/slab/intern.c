// SPDX-License-Identifier: GPL-2.0-only
#include <linux/log2.h>
#include <linux/string.h>

#include "slab.h"

int kt_intern_init(struct kt_intern *table, u32 capacity, size_t key_size)
{
	table->mask = roundup_pow_of_two(2 * capacity) - 1;
	table->slots = kt_slab_table(table->mask + 1, sizeof(*table->slots));
	table->keys = kt_slab_table(capacity, key_size);
	atomic_set(&table->used, 1);
	return table->slots && table->keys ? 0 : -ENOMEM;
}

void kt_intern_destroy(struct kt_intern *table)
{
	vfree(table->slots);
	vfree(table->keys);
}

/* Store a key under a new id, which no lookup finds yet. */
u32 kt_intern_add(struct kt_intern *table, const u64 *key, unsigned int words, u32 limit)
{
	int id = atomic_read(&table->used);

	do {
		if (id >= limit)
			return 0;
	} while (!atomic_try_cmpxchg(&table->used, &id, id + 1));

	memcpy(table->keys + (size_t)id * words * sizeof(u64), key, words * sizeof(u64));
	return id;
}
