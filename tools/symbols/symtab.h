/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SYMTAB_H
#define KTRAIL_SYMTAB_H

#include "object.h"

struct symtab_entry {
	uint64_t start;
	uint64_t end;
	uint64_t rank; /* of two that overlap, the higher is kept */
	char *name;
	char *module;
	char *demangled;
	bool unsized; /* it stops at the next symbol, if that comes before end */
};

/* Symbols by address. All zeroes is the empty table. It does not own name and module. */
struct symtab {
	struct symtab_entry *entries;
	size_t count;
	size_t room;
	struct strlist demangled;
};

void symtab_add(struct symtab *symtab, const struct symtab_entry *entry);
/* Call this between adding and finding. */
void symtab_sort(struct symtab *symtab);
struct symtab_entry *symtab_find(const struct symtab *symtab, uint64_t address);
/* The name, demangled if it is C++ or Rust. It lives as long as the table. */
const char *symtab_name(struct symtab *symtab, struct symtab_entry *entry);
/* Both of those. */
bool symtab_symbol(struct symtab *symtab, uint64_t address, struct symbol *symbol);
void symtab_free(struct symtab *symtab);

#endif /* KTRAIL_SYMTAB_H */
