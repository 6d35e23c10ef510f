/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table from objects' addresses to a word each, for any context. It has no
 * lock, and no counter that all CPUs write.
 *
 * An allocation is seen before its caller has the object, and a free before the
 * allocator has it back, so calls for one address never overlap. Calls for
 * different addresses contend only for an empty slot, which a cmpxchg() settles.
 *
 * An address has its own sequence of buckets, and lies in the first that had
 * room. Each bucket counts the present entries that had to pass it, so a search
 * ends at the first that counts none, and removal leaves no tombstone.
 */
#ifndef _KT_SLAB_OBJECTS_H
#define _KT_SLAB_OBJECTS_H

#include <linux/atomic.h>

#define KT_BUCKET_SLOTS 7

/* A search reads only the first cache line. An empty slot has zero for both. */
struct kt_bucket {
	unsigned long addresses[KT_BUCKET_SLOTS];
	atomic_long_t passed;
	u64 values[KT_BUCKET_SLOTS];
} __aligned(128);

struct kt_objects {
	struct kt_bucket *buckets;
	u32 nr_buckets;
};

int kt_objects_init(struct kt_objects *table, u64 capacity);
void kt_objects_destroy(struct kt_objects *table);

/* The object must not be there, nor @value zero. Returns false if there is no room. */
bool kt_objects_add(struct kt_objects *table, const void *object, u64 value);
/* These give the object's value, or zero if it is not there. */
u64 kt_objects_find(struct kt_objects *table, const void *object);
u64 kt_objects_remove(struct kt_objects *table, const void *object);

#endif /* _KT_SLAB_OBJECTS_H */
