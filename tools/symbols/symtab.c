// SPDX-License-Identifier: GPL-2.0-only
/* A sorted table of symbols, whatever their source. */
#include <stdlib.h>

#include "demangle.h"
#include "symtab.h"

void symtab_add(struct symtab *symtab, const struct symtab_entry *entry)
{
	if (entry->end <= entry->start)
		return;
	if (symtab->count == symtab->room) {
		symtab->room = 2 * symtab->room ?: 64;
		symtab->entries = xrealloc(symtab->entries, symtab->room, sizeof(*entry));
	}
	symtab->entries[symtab->count++] = *entry;
}

static int compare_entries(const void *left, const void *right)
{
	const struct symtab_entry *a = left, *b = right;

	return COMPARE(a->start, b->start) ?: COMPARE(b->rank, a->rank);
}

void symtab_sort(struct symtab *symtab)
{
	struct symtab_entry *kept = symtab->entries;

	if (!symtab->count)
		return;
	qsort(symtab->entries, symtab->count, sizeof(*kept), compare_entries);
	for (size_t i = 1; i < symtab->count; i++) {
		const struct symtab_entry *next = &symtab->entries[i];

		if (kept->unsized && next->start > kept->start)
			kept->end = MIN(kept->end, next->start);
		if (next->start >= kept->end)
			*++kept = *next;
		else if (next->rank > kept->rank)
			*kept = *next;
	}
	symtab->count = kept + 1 - symtab->entries;
}

struct symtab_entry *symtab_find(const struct symtab *symtab, uint64_t address)
{
	for (size_t low = 0, high = symtab->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		struct symtab_entry *entry = &symtab->entries[middle];

		if (address < entry->start)
			high = middle;
		else if (address >= entry->end)
			low = middle + 1;
		else
			return entry;
	}
	return NULL;
}

const char *symtab_name(struct symtab *symtab, struct symtab_entry *entry)
{
	char text[DEMANGLED_SIZE];

	if (entry->demangled)
		return entry->demangled;
	entry->demangled = entry->name;
	if (demangle(entry->name, text)) {
		strlist_add(&symtab->demangled, text);
		entry->demangled = symtab->demangled.items[symtab->demangled.count - 1];
	}
	return entry->demangled;
}

bool symtab_symbol(struct symtab *symtab, uint64_t address, struct symbol *symbol)
{
	struct symtab_entry *entry = symtab_find(symtab, address);

	if (entry)
		*symbol = (struct symbol){ entry->start, entry->end, symtab_name(symtab, entry) };
	return entry;
}

void symtab_free(struct symtab *symtab)
{
	free(symtab->entries);
	strlist_free(&symtab->demangled);
	*symtab = (struct symtab){};
}
