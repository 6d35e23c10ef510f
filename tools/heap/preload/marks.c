// SPDX-License-Identifier: GPL-2.0-only
/* Which objects have been sampled. Only the pages that hold a mark take memory. */
#include <sys/mman.h>

#include "preload.h"

#define LEAF_SIZE ((1 << (MARK_LEAF_BITS - MARK_GRAIN_BITS)) / 8)

_Atomic uint8_t *_Atomic mark_leaves[1 << (PLACE_ADDRESS_BITS - MARK_LEAF_BITS)];

bool mark(const void *address)
{
	_Atomic uint8_t *leaf = atomic_load(mark_leaf(address));
	size_t index = mark_index(address);

	if (!leaf) {
		void *fresh = mmap(NULL, LEAF_SIZE, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

		if (fresh == MAP_FAILED)
			return false;
		madvise(fresh, LEAF_SIZE, MADV_NOHUGEPAGE);
		if (atomic_compare_exchange_strong(mark_leaf(address), &leaf, fresh))
			leaf = fresh;
		else
			munmap(fresh, LEAF_SIZE);
	}
	atomic_fetch_or_explicit(&leaf[index / 8], 1 << index % 8, memory_order_relaxed);
	return true;
}

void unmark(const void *address)
{
	size_t index = mark_index(address);

	atomic_fetch_and_explicit(&atomic_load(mark_leaf(address))[index / 8], ~(1 << index % 8),
				  memory_order_relaxed);
}
