/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_STORE_H
#define KTRAIL_QUERY_STORE_H

#include "lib/dict.h"

/* No row, no string, no value: NULL in SQL. */
#define NONE DICT_NONE

/* A dict from three numbers to an id. */
#define ID_MAP ((struct dict){ .value_size = sizeof(uint32_t) })

uint32_t id_find(const struct dict *map, uint64_t a, uint64_t b, uint64_t c);
/* Where the id is, NONE at first. The pointer is good until a key is added. */
uint32_t *id_slot(struct dict *map, uint64_t a, uint64_t b, uint64_t c);

/* Resize a block that may grow to gigabytes. */
void *resize_large(void *old, size_t count, size_t size);

/* Add a zeroed element to an array that only this macro has grown, and point at it. */
#define APPEND(array, count)                                         \
	({                                                           \
		(array) = make_room(array, count, sizeof(*(array))); \
		&(array)[(count)++];                                 \
	})

void *make_room(void *array, size_t count, size_t size);

#endif /* KTRAIL_QUERY_STORE_H */
