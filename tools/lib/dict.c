// SPDX-License-Identifier: MIT
/* A hash table with linear probing, at most half full. */
#include <stdlib.h>

#include "dict.h"

struct dict_slot {
	uint32_t hash;
	uint32_t number; /* the index plus one; 0 if the slot is free */
};

static uint32_t hash_of(const unsigned char *key, size_t len)
{
	uint64_t hash = len, word = 0;

	if (len < sizeof(word)) {
		for (size_t i = 0; i < len; i++)
			word = word << 8 | key[i];
	} else {
		for (size_t i = 0; i + sizeof(word) < len; i += sizeof(word)) {
			memcpy(&word, key + i, sizeof(word));
			hash = dict_mix(hash, word);
		}
		memcpy(&word, key + len - sizeof(word), sizeof(word));
	}
	return dict_mix(dict_mix(hash, word), 0) >> 32;
}

/* The slot that holds @key, or else the one that would. */
static struct dict_slot *probe(const struct dict *dict, const void *key, size_t len, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct dict_slot *slot = &dict->slots[i & (dict->nr_slots - 1)];
		const void *other;
		size_t other_len;

		if (!slot->number)
			return slot;
		if (slot->hash != hash)
			continue;
		other = dict_key(dict, slot->number - 1, &other_len);
		if (other_len == len && (!len || !memcmp(other, key, len)))
			return slot;
	}
}

static void grow(struct dict *dict)
{
	size_t nr_slots = 2 * dict->nr_slots ?: 8;
	struct dict_slot *slots;

	slots = must_have(nr_slots <= UINT32_MAX ? calloc(nr_slots, sizeof(*slots)) : NULL);
	for (size_t i = 0; i < dict->nr_slots; i++) {
		size_t to = dict->slots[i].hash;

		if (!dict->slots[i].number)
			continue;
		while (slots[to & (nr_slots - 1)].number)
			to++;
		slots[to & (nr_slots - 1)] = dict->slots[i];
	}
	free(dict->slots);
	dict->slots = slots;
	dict->nr_slots = nr_slots;

	dict->values = xrealloc(dict->values, nr_slots / 2, dict->value_size ?: 1);
	dict->ends = xrealloc(dict->ends, nr_slots / 2 + 1, sizeof(*dict->ends));
	dict->ends[0] = 0;
}

uint32_t dict_find(const struct dict *dict, const void *key, size_t len)
{
	return dict->count ? probe(dict, key, len, hash_of(key, len))->number - 1 : DICT_NONE;
}

uint32_t dict_add(struct dict *dict, const void *key, size_t len)
{
	uint32_t hash = hash_of(key, len);
	struct dict_slot *slot;

	if (dict->count == dict->nr_slots / 2)
		grow(dict);
	slot = probe(dict, key, len, hash);
	if (!slot->number) {
		buf_add(&dict->keys, len ? key : "", len);
		memset(dict_value(dict, dict->count), 0, dict->value_size);
		dict->ends[++dict->count] = dict->keys.len;
		*slot = (struct dict_slot){ hash, dict->count };
	}
	return slot->number - 1;
}

void dict_free(struct dict *dict)
{
	buf_free(&dict->keys);
	free(dict->ends);
	free(dict->values);
	free(dict->slots);
	*dict = (struct dict){ .value_size = dict->value_size };
}
