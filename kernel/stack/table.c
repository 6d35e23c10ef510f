// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tables of distinct lists, and the one that holds the kernel's stacks.
 *
 * A table is an open hash table over an arena that only grows. Lists never
 * change once published, so any context may look up or insert, and finding a
 * known one writes nothing.
 */
#include <linux/hash.h>
#include <linux/log2.h>
#include <linux/vmalloc.h>
#include <ktrail/table.h>

#include "stack/stack.h"

#define WORDS_PER_SLOT 8
#define MAX_PROBES 64
#define STACK_TABLE_BYTES (8 << 20)

/* A list's id is its offset in the arena, in words. Its counters follow it. */
struct list {
	u32 hash;
	u32 count;
	unsigned long words[];
};

struct kt_table {
	u32 *slots; /* they follow the arena */
	u32 mask;
	u32 size; /* of the arena, in words */
	u32 nr_counters;
	atomic_t used;
	atomic_t lists;
	atomic_long_t refused;
	unsigned long arena[];
};

static struct kt_table *stacks __read_mostly;

static struct list *list_of(const struct kt_table *table, u32 id)
{
	return (struct list *)&table->arena[id];
}

static __always_inline bool is_same(const struct list *list, u32 hash, const unsigned long *words,
				    unsigned int count)
{
	unsigned long i, difference = 0;

	if (list->hash != hash || list->count != count)
		return false;
#pragma GCC unroll 4
	for (i = 0; i < count; i++)
		difference |= list->words[i] ^ words[i];
	return !difference;
}

static noinline u32 add_list(struct kt_table *table, u32 hash, const unsigned long *words,
			     unsigned int count)
{
	u32 size = 1 + count + table->nr_counters;
	int id = atomic_read(&table->used);
	struct list *list;

	do {
		if (id + size > table->size)
			return 0;
	} while (!atomic_try_cmpxchg(&table->used, &id, id + size));

	list = list_of(table, id);
	list->hash = hash;
	list->count = count;
	memcpy(list->words, words, count * sizeof(*words));
	return id;
}

u32 kt_table_intern(struct kt_table *table, const unsigned long *words, unsigned int count)
{
	const unsigned long *word;
	u32 i, hash, new = 0;
	u64 sum = 0;

#pragma GCC unroll 4
	for (word = words; word < words + count; word++)
		sum = rol64(sum, 13) + *word;
	hash = hash_64(sum ^ sum >> 29, 32);

	for (i = 0; i < MAX_PROBES; i++) {
		u32 *slot = &table->slots[(hash + i) & table->mask];
		/* Pairs with the cmpxchg() below: the list is written before its id is. */
		u32 id = smp_load_acquire(slot);

		if (unlikely(!id)) {
			new = new ?: add_list(table, hash, words, count);
			if (!new)
				break;
			id = cmpxchg(slot, 0, new);
			if (!id) {
				atomic_inc(&table->lists);
				return new;
			}
		}
		if (likely(is_same(list_of(table, id), hash, words, count)))
			return id;
	}
	atomic_long_inc(&table->refused);
	return 0;
}
EXPORT_SYMBOL_GPL(kt_table_intern);

const unsigned long *kt_table_list(const struct kt_table *table, u32 id)
{
	return list_of(table, id)->words;
}
EXPORT_SYMBOL_GPL(kt_table_list);

atomic_long_t *kt_table_counters(struct kt_table *table, u32 id)
{
	struct list *list = list_of(table, id);

	return (atomic_long_t *)&list->words[list->count];
}
EXPORT_SYMBOL_GPL(kt_table_counters);

u32 kt_table_next(const struct kt_table *table, u32 *position)
{
	u32 id = 0, at = *position;

	while (!id && at <= table->mask) {
		/* As in kt_table_intern(). */
		id = smp_load_acquire(&table->slots[at]);
		at++;
	}
	*position = at;
	return id;
}
EXPORT_SYMBOL_GPL(kt_table_next);

unsigned int kt_table_count(const struct kt_table *table)
{
	return atomic_read(&table->lists);
}
EXPORT_SYMBOL_GPL(kt_table_count);

void kt_table_clear(struct kt_table *table)
{
	if (atomic_read(&table->used) > 1) {
		memset(table->arena, 0, atomic_read(&table->used) * sizeof(long));
		memset(table->slots, 0, (table->mask + 1UL) * sizeof(*table->slots));
	}
	/* The first word is the empty list that the id zero stands for. */
	atomic_set(&table->used, 1);
	atomic_set(&table->lists, 0);
	atomic_long_set(&table->refused, 0);
}
EXPORT_SYMBOL_GPL(kt_table_clear);

struct kt_table *kt_table_alloc(size_t bytes, unsigned int nr_counters)
{
	size_t size = bytes / sizeof(long), nr_slots = roundup_pow_of_two(size / WORDS_PER_SLOT);
	struct kt_table *table = vzalloc(struct_size(table, arena, size) + nr_slots * sizeof(u32));

	if (!table)
		return NULL;
	table->slots = (u32 *)&table->arena[size];
	table->mask = nr_slots - 1;
	table->size = size;
	table->nr_counters = nr_counters;
	kt_table_clear(table);
	return table;
}
EXPORT_SYMBOL_GPL(kt_table_alloc);

void kt_table_free(struct kt_table *table)
{
	vfree(table);
}
EXPORT_SYMBOL_GPL(kt_table_free);

u32 kt_stack_intern(const unsigned long *entries, unsigned int count)
{
	return kt_table_intern(stacks, entries, min_t(unsigned int, count, KT_STACK_DEPTH));
}
EXPORT_SYMBOL_GPL(kt_stack_intern);

unsigned int kt_stack_entries(u32 id, const unsigned long **entries)
{
	*entries = list_of(stacks, id)->words;
	return list_of(stacks, id)->count;
}
EXPORT_SYMBOL_GPL(kt_stack_entries);

int kt_stack_table_alloc(void)
{
	stacks = kt_table_alloc(STACK_TABLE_BYTES, 0);
	return stacks ? 0 : -ENOMEM;
}

void kt_stack_table_free(void)
{
	kt_table_free(stacks);
	stacks = NULL;
}

void kt_stack_table_show(struct seq_file *m)
{
	seq_printf(m, "stacks: %d\nbytes: %zu\nmax bytes: %d\nnot stored: %ld\n",
		   stacks ? atomic_read(&stacks->lists) : 0,
		   stacks ? atomic_read(&stacks->used) * sizeof(long) : 0, STACK_TABLE_BYTES,
		   stacks ? atomic_long_read(&stacks->refused) : 0);
}
