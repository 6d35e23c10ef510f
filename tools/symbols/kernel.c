// SPDX-License-Identifier: GPL-2.0-only
/* The names of kernel addresses. */
#include <fcntl.h>
#include <stdlib.h>

#include "kernel.h"
#include "lib/diag.h"
#include "lib/dict.h"
#include "lib/file.h"
#include "symtab.h"

/* An address further than this from a symbol's start is in something that has no name. */
#define MAX_SYMBOL_SIZE (1 << 20)

static struct {
	struct symtab symtab;
	char **texts; /* each reading of /proc/kallsyms; they hold the names */
	size_t nr_texts;
	struct dict modules; /* "NAME ADDRESS" of those that have been read */
	struct dict mappings; /* by module */
} kernel = { .mappings.value_size = sizeof(struct mapping *) };

/* "ADDRESS TYPE NAME", and for a module's symbol "\t[MODULE]" */
static void add_symbol(char *line, uint64_t rank, bool only_modules)
{
	struct symtab_entry entry = { .start = strtoull(line, &line, 16), .rank = rank };

	if (!entry.start || strnlen(line, 4) < 4 || line[1] == 'A' || line[1] == 'a')
		return;
	line += strlen(" T ");
	/* These mark a function's padding and, on arm64, the start of code or data. */
	if (skip_prefix(line, "__pfx_") || *line == '$')
		return;
	entry.name = strsep(&line, "\t");
	if (line && *line++ == '[')
		entry.module = strsep(&line, "]");
	entry.end = entry.start + MIN(MAX_SYMBOL_SIZE, UINT64_MAX - entry.start);
	entry.unsized = true;
	if (entry.module || !only_modules)
		symtab_add(&kernel.symtab, &entry);
}

/* Whether a module has been loaded since the last call. */
static bool notice_modules(void)
{
	struct strlist lines = {};
	size_t known = kernel.modules.count;

	file_read_list(AT_FDCWD, "/proc/modules", "\n", &lines);
	for (size_t i = 0; i < lines.count; i++) {
		char *line = lines.items[i], *address = strstr(line, " 0x");
		char *key = xasprintf("%.*s%s", (int)strcspn(line, " "), line, address ?: "");

		dict_add(&kernel.modules, key, strlen(key));
		free(key);
	}
	strlist_free(&lines);
	return kernel.modules.count > known;
}

/* Forget the modules' symbols, as a new module may lie where an old one did. */
static void drop_modules(void)
{
	struct symtab *symtab = &kernel.symtab;
	size_t count = 0;

	for (size_t i = 0; i < symtab->count; i++) {
		if (!symtab->entries[i].module)
			symtab->entries[count++] = symtab->entries[i];
	}
	symtab->count = count;
}

void kernel_use_symbols(int dir, const char *path)
{
	char *text = file_read(dir, path);
	bool again = kernel.nr_texts;
	uint64_t rank = UINT64_MAX;

	kernel.texts = xrealloc(kernel.texts, kernel.nr_texts + 1, sizeof(*kernel.texts));
	kernel.texts[kernel.nr_texts++] = text;

	drop_modules();
	/* Of the names of one address, the one listed first is kept. */
	while (text)
		add_symbol(strsep(&text, "\n"), rank--, again);
	symtab_sort(&kernel.symtab);
}

void kernel_read_symbols(void)
{
	bool again = kernel.nr_texts;

	if (!notice_modules() && again)
		return;
	kernel_use_symbols(AT_FDCWD, "/proc/kallsyms");
	if (!kernel.symtab.count && !again)
		note("/proc/kallsyms gives no addresses, so functions are shown as numbers");
}

static struct symtab_entry *find_symbol(uint64_t address)
{
	if (!kernel.nr_texts)
		kernel_read_symbols();
	return symtab_find(&kernel.symtab, address);
}

static const struct mapping *mapping_of(const char *module)
{
	struct mapping **mapping = dict_get(&kernel.mappings, module, strlen(module));

	if (!*mapping) {
		*mapping = xzalloc(1, sizeof(**mapping));
		(*mapping)->end = UINT64_MAX;
		(*mapping)->path = xasprintf("[%s]", module);
		(*mapping)->kind = MAPPING_KERNEL;
	}
	return *mapping;
}

void kernel_frame(uint64_t address, bool returns, struct frame *frame)
{
	struct symtab_entry *entry = find_symbol(address - returns);

	*frame = (struct frame){ .address = address, .relative = address };
	frame->mapping = mapping_of(entry && entry->module ? entry->module : "kernel.kallsyms");
	if (entry) {
		frame->name = symtab_name(&kernel.symtab, entry);
		frame->offset = address - entry->start;
	}
}

char *symbols_resolve(void *unused, unsigned long long *address, char **module)
{
	struct symtab_entry *entry = find_symbol(*address);

	if (!entry)
		return NULL;
	*address = entry->start;
	*module = entry->module;
	return entry->name;
}
