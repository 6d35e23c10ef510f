// SPDX-License-Identifier: GPL-2.0-only
/* The names of kernel addresses. */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#include "diag.h"
#include "file.h"
#include "symbols.h"

/* An address further than this from a symbol's start is in something that has no name. */
#define MAX_SYMBOL_SIZE (1 << 20)

struct symbol {
	uint64_t address;
	char *name;
	char *module;
};

static struct {
	bool loaded;
	char *text; /* holds the names */
	struct symbol *symbols;
	size_t count;
} table;

/* Of the names of one address, the one listed first sorts last, and is the one found. */
static int compare_symbols(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return a->name < b->name ? 1 : -1;
}

/* "ADDRESS TYPE NAME", and for a module's symbol "\t[MODULE]" */
static void add_symbol(char *line)
{
	struct symbol symbol = { .address = strtoull(line, &line, 16) };

	if (!symbol.address || strnlen(line, 4) < 4 || line[1] == 'A' || line[1] == 'a')
		return;
	line += strlen(" T ");
	/* These mark a function's padding and, on arm64, the start of code or data. */
	if (skip_prefix(line, "__pfx_") || *line == '$')
		return;
	symbol.name = strsep(&line, "\t");
	if (line && *line++ == '[')
		symbol.module = strsep(&line, "]");
	table.symbols[table.count++] = symbol;
}

static void load_table(void)
{
	size_t lines = 1;
	char *rest;

	table.loaded = true;
	table.text = file_read(AT_FDCWD, "/proc/kallsyms");
	for (rest = table.text; rest && (rest = strchr(rest, '\n')); rest++)
		lines++;
	table.symbols = xzalloc(lines, sizeof(*table.symbols));
	for (rest = table.text; rest;)
		add_symbol(strsep(&rest, "\n"));

	qsort(table.symbols, table.count, sizeof(*table.symbols), compare_symbols);
	if (!table.count)
		note("/proc/kallsyms gives no addresses, so functions are shown as numbers");
}

char *symbols_resolve(void *unused, unsigned long long *address, char **module)
{
	size_t low = 0, high;
	struct symbol *found;

	if (!table.loaded)
		load_table();
	for (high = table.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (table.symbols[middle].address <= *address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;

	found = &table.symbols[low - 1];
	if (*address - found->address > MAX_SYMBOL_SIZE)
		return NULL;
	*address = found->address;
	*module = found->module;
	return found->name;
}
