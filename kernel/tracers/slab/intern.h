/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table that numbers keys of a fixed size. It only grows, so any context may
 * use it without a lock, and finding a known key writes nothing.
 */
#ifndef _KT_SLAB_INTERN_H
#define _KT_SLAB_INTERN_H

#include <linux/atomic.h>
#include <linux/hash.h>

/**
 * struct kt_intern - the table
 * @slots: an open hash table of ids, never more than half full
 * @keys: by id. Id zero is the key of all zeroes, and stands for any that did not fit.
 * @mask: one less than the number of slots
 * @used: the next id
 */
struct kt_intern {
	u32 *slots;
	void *keys;
	u32 mask;
	atomic_t used;
};

int kt_intern_init(struct kt_intern *table, u32 capacity, size_t key_size);
void kt_intern_destroy(struct kt_intern *table);
u32 kt_intern_add(struct kt_intern *table, const u64 *key, unsigned int words, u32 limit);

/* The id of a key of so many @words. A new key gets one only if that is below @limit. */
static __always_inline u32 kt_intern(struct kt_intern *table, const u64 *key, unsigned int words,
				     u32 limit)
{
	u32 i, slot, new = 0;
	u64 hash = 0;

	for (i = 0; i < words; i++)
		hash = (hash + key[i]) * GOLDEN_RATIO_64;

	for (slot = hash >> 40;; slot++) {
		/* Pairs with the cmpxchg() below: the key is written before its id is. */
		u32 id = smp_load_acquire(&table->slots[slot & table->mask]);
		const u64 *known;
		u64 difference = 0;

		if (unlikely(!id)) {
			new = new ?: kt_intern_add(table, key, words, limit);
			id = new ? cmpxchg(&table->slots[slot & table->mask], 0, new) : 0;
			if (!id)
				return new;
		}
		known = table->keys + (size_t)id * words * sizeof(u64);
		for (i = 0; i < words; i++)
			difference |= READ_ONCE(known[i]) ^ key[i];
		if (likely(!difference))
			return id;
	}
}

#endif /* _KT_SLAB_INTERN_H */
