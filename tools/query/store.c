// SPDX-License-Identifier: GPL-2.0-only
/* Maps of ids, and growing arrays. */
#include <sys/mman.h>
#include <unistd.h>

#include "store.h"

#define HUGE_PAGE_SIZE (2UL << 20)

uint32_t id_find(const struct dict *map, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t key[] = { a, b, c };
	uint32_t index = dict_find(map, key, sizeof(key));

	return index == DICT_NONE ? NONE : *(uint32_t *)dict_value(map, index);
}

uint32_t *id_slot(struct dict *map, uint64_t a, uint64_t b, uint64_t c)
{
	uint64_t key[] = { a, b, c };
	size_t before = map->count;
	uint32_t *slot = dict_get(map, key, sizeof(key));

	if (map->count > before)
		*slot = NONE;
	return slot;
}

/* With small pages, the faults take as long as all the rest of loading a trace. */
void *resize_large(void *old, size_t count, size_t size)
{
	char *block = xrealloc(old, count ?: 1, size);
	size_t skew = (uintptr_t)block % getpagesize();

	if (count * size >= HUGE_PAGE_SIZE)
		madvise(block - skew, skew + count * size, MADV_HUGEPAGE);
	return block;
}

/* The capacity is the count, rounded up to a power of two. */
void *make_room(void *array, size_t count, size_t size)
{
	if (!(count & (count - 1)))
		array = xrealloc(array, 2 * count ?: 1, size);
	memset((char *)array + count * size, 0, size);
	return array;
}
