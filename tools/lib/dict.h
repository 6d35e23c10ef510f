/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_DICT_H
#define KTRAIL_DICT_H

#include "buf.h"

/*
 * A hash table that numbers its keys, which are any bytes, from 0 in order of
 * arrival. Start from { .value_size = N }. Adding a key moves keys and values.
 */
struct dict {
	size_t value_size;
	size_t count;
	struct buf keys; /* end to end */
	size_t *ends; /* of each key, after a 0 */
	char *values;
	struct dict_slot *slots;
	size_t nr_slots;
};

#define DICT_NONE UINT32_MAX

/* One step of its hash function. */
static inline uint64_t dict_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

uint32_t dict_find(const struct dict *dict, const void *key, size_t len);
/* The same, but a new key is added, with a value of zeroes. */
uint32_t dict_add(struct dict *dict, const void *key, size_t len);
/* This leaves it empty, and fit for use. */
void dict_free(struct dict *dict);

static inline const void *dict_key(const struct dict *dict, uint32_t index, size_t *len)
{
	*len = dict->ends[index + 1] - dict->ends[index];
	return dict->keys.data + dict->ends[index];
}

static inline void *dict_value(const struct dict *dict, uint32_t index)
{
	return dict->values + index * dict->value_size;
}

/* The value of @key, which is added if need be. */
static inline void *dict_get(struct dict *dict, const void *key, size_t len)
{
	return dict_value(dict, dict_add(dict, key, len));
}

#endif /* KTRAIL_DICT_H */
