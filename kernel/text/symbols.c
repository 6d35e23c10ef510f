// SPDX-License-Identifier: GPL-2.0-only
/*
 * A reader's cache of symbol names: an open hash table over chunks of strings.
 */
#include <linux/hash.h>
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "text/text.h"

#define FIRST_SLOTS 256
#define MAX_SLOTS (1 << 20)
#define CHUNK_SIZE (16 * 1024)

/* "name+0x1/0x2 [module]", and where its parts end. */
struct kt_symbol {
	unsigned long addr;
	u16 name_end;
	u16 offset_end;
	u16 len;
	char text[];
};

struct kt_symbol_chunk {
	struct kt_symbol_chunk *next;
	size_t used;
};

static atomic_t generation;

/* A module has come or gone, and its addresses may have other names now. */
void kt_symbols_invalidate(void)
{
	atomic_inc(&generation);
}

void kt_symbols_free(struct kt_symbols *symbols)
{
	while (symbols->chunks) {
		struct kt_symbol_chunk *chunk = symbols->chunks;

		symbols->chunks = chunk->next;
		kvfree(chunk);
	}
	kvfree(symbols->slots);
	*symbols = (struct kt_symbols){ .generation = atomic_read(&generation) };
}

void kt_symbols_refresh(struct kt_symbols *symbols)
{
	if (symbols->generation != atomic_read(&generation) || symbols->used >= MAX_SLOTS / 4)
		kt_symbols_free(symbols);
}

static __always_inline struct kt_symbol **find_slot(struct kt_symbol **slots, u32 mask,
						    unsigned long addr)
{
	u32 i = hash_64(addr, 32) & mask;

	while (slots[i] && slots[i]->addr != addr)
		i = (i + 1) & mask;
	return &slots[i];
}

static bool grow_table(struct kt_symbols *symbols)
{
	u32 i, mask = symbols->slots ? 4 * symbols->mask + 3 : FIRST_SLOTS - 1;
	struct kt_symbol **slots = kvcalloc(mask + 1, sizeof(*slots), GFP_KERNEL);

	if (!slots)
		return false;
	for (i = 0; symbols->slots && i <= symbols->mask; i++) {
		if (symbols->slots[i])
			*find_slot(slots, mask, symbols->slots[i]->addr) = symbols->slots[i];
	}
	kvfree(symbols->slots);
	symbols->slots = slots;
	symbols->mask = mask;
	return true;
}

static bool add_chunk(struct kt_symbols *symbols)
{
	struct kt_symbol_chunk *chunk = kvmalloc(CHUNK_SIZE, GFP_KERNEL);

	if (!chunk)
		return false;
	chunk->next = symbols->chunks;
	chunk->used = sizeof(*chunk);
	symbols->chunks = chunk;
	return true;
}

static noinline struct kt_symbol *add_symbol(struct kt_symbols *symbols, unsigned long addr)
{
	struct kt_symbol *symbol;
	size_t room = struct_size(symbol, text, KSYM_SYMBOL_LEN);

	if (symbols->used >= symbols->mask / 2 && !grow_table(symbols))
		return NULL;
	if ((!symbols->chunks || symbols->chunks->used + room > CHUNK_SIZE) && !add_chunk(symbols))
		return NULL;

	symbol = (void *)symbols->chunks + symbols->chunks->used;
	symbol->addr = addr;
	symbol->len = sprint_symbol(symbol->text, addr);
	symbol->name_end = strchrnul(symbol->text, '+') - symbol->text;
	symbol->offset_end = strchrnul(symbol->text + symbol->name_end, ' ') - symbol->text;

	symbols->chunks->used += ALIGN(struct_size(symbol, text, symbol->len), sizeof(long));
	symbols->used++;
	*find_slot(symbols->slots, symbols->mask, addr) = symbol;
	return symbol;
}

static void put_styled(struct kt_printer *p, unsigned long addr, enum kt_symbol_style style)
{
	struct kt_symbols *symbols = &kt_text_of(p)->symbols;
	struct kt_symbol *symbol = NULL;

	if (likely(symbols->slots))
		symbol = *find_slot(symbols->slots, symbols->mask, addr);
	if (unlikely(!symbol))
		symbol = add_symbol(symbols, addr);
	if (unlikely(!symbol)) {
		kt_printf(p, style == KT_SYMBOL_FULL ? "%pS" : "%ps", (void *)addr);
		return;
	}

	kt_put_bytes(p, symbol->text, style == KT_SYMBOL_FULL ? symbol->len : symbol->name_end);
	if (style == KT_SYMBOL_MODULE)
		kt_put_bytes(p, symbol->text + symbol->offset_end,
			     symbol->len - symbol->offset_end);
}

void kt_put_symbol(struct kt_printer *p, unsigned long addr, enum kt_symbol_style style)
{
	if (style != KT_SYMBOL_OPTIONS) {
		put_styled(p, addr, style);
		return;
	}
	put_styled(p, addr,
		   kt_printer_option(p, KT_OPT_SYM_OFFSET) ? KT_SYMBOL_FULL : KT_SYMBOL_NAME);
	if (unlikely(kt_printer_option(p, KT_OPT_SYM_ADDR)))
		kt_printf(p, " <%016lx>", addr);
}
EXPORT_SYMBOL_GPL(kt_put_symbol);
