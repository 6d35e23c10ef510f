// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of distinct stacks: an open hash table over an arena that only
 * grows. Entries never change once published, so any context may look up or
 * insert, and finding a known stack writes nothing.
 */
#include <linux/hash.h>
#include <linux/vmalloc.h>

#include "stack/stack.h"

#define SLOT_BITS 17
#define MAX_PROBES 64
#define ARENA_WORDS (1 << 20)

/* A stack's id is its offset in the arena, in words. */
struct stack {
	u32 hash;
	u32 count;
	unsigned long entries[];
};

struct stack_table {
	u32 slots[1 << SLOT_BITS];
	unsigned long arena[ARENA_WORDS];
	atomic_t used;
	atomic_t stacks;
	atomic_long_t refused;
};

static struct stack_table *table __read_mostly;

static struct stack *stack_of(u32 id)
{
	return (struct stack *)&table->arena[id];
}

static __always_inline bool is_same(const struct stack *stack, u32 hash,
				    const unsigned long *entries, unsigned int count)
{
	unsigned long i, difference = 0;

	if (stack->hash != hash || stack->count != count)
		return false;
#pragma GCC unroll 4
	for (i = 0; i < count; i++)
		difference |= stack->entries[i] ^ entries[i];
	return !difference;
}

static noinline u32 add_stack(u32 hash, const unsigned long *entries, unsigned int count)
{
	int id = atomic_read(&table->used);

	do {
		if (id + 1 + count > ARENA_WORDS)
			return KT_NO_STACK;
	} while (!atomic_try_cmpxchg(&table->used, &id, id + 1 + count));

	stack_of(id)->hash = hash;
	stack_of(id)->count = count;
	memcpy(stack_of(id)->entries, entries, count * sizeof(*entries));
	return id;
}

u32 kt_stack_intern(const unsigned long *entries, unsigned int count)
{
	u32 i, hash, new = KT_NO_STACK;
	const unsigned long *entry;
	u64 sum = 0;

	count = min_t(unsigned int, count, KT_STACK_DEPTH);
#pragma GCC unroll 4
	for (entry = entries; entry < entries + count; entry++)
		sum = rol64(sum, 13) + *entry;
	hash = hash_64(sum ^ sum >> 29, 32);

	for (i = 0; i < MAX_PROBES; i++) {
		u32 *slot = &table->slots[(hash + i) % ARRAY_SIZE(table->slots)];
		/* Pairs with the cmpxchg() below: the stack is written before its id is. */
		u32 id = smp_load_acquire(slot);

		if (unlikely(!id)) {
			new = new ?: add_stack(hash, entries, count);
			if (!new)
				break;
			id = cmpxchg(slot, KT_NO_STACK, new);
			if (!id) {
				atomic_inc(&table->stacks);
				return new;
			}
		}
		if (likely(is_same(stack_of(id), hash, entries, count)))
			return id;
	}
	atomic_long_inc(&table->refused);
	return KT_NO_STACK;
}
EXPORT_SYMBOL_GPL(kt_stack_intern);

unsigned int kt_stack_entries(u32 id, const unsigned long **entries)
{
	*entries = stack_of(id)->entries;
	return stack_of(id)->count;
}
EXPORT_SYMBOL_GPL(kt_stack_entries);

int kt_stack_table_alloc(void)
{
	table = vzalloc(sizeof(*table));
	if (!table)
		return -ENOMEM;
	/* The first word is KT_NO_STACK, which has no entries. */
	atomic_set(&table->used, 1);
	return 0;
}

void kt_stack_table_free(void)
{
	vfree(table);
	table = NULL;
}

void kt_stack_table_show(struct seq_file *m)
{
	seq_printf(m, "stacks: %d\nbytes: %zu\nmax bytes: %zu\nnot stored: %ld\n",
		   table ? atomic_read(&table->stacks) : 0,
		   table ? atomic_read(&table->used) * sizeof(long) : 0, sizeof(table->arena),
		   table ? atomic_long_read(&table->refused) : 0);
}
