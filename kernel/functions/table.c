// SPDX-License-Identifier: GPL-2.0-only
/*
 * The table of traceable functions: read from tracefs when first needed, and
 * again after modules have changed.
 */
#include <linux/slab.h>
#include <linux/sort.h>
#include <linux/stringhash.h>

#include "core/core.h"

#define NR_CHAINS 32768

static struct kt_function_table *cached;

static u32 *chain_of(struct kt_function_table *table, const char *name)
{
	return &table->chains[full_name_hash(NULL, name, strlen(name)) % NR_CHAINS];
}

/* Static functions share names. Pass NULL for the first. */
struct kt_function *kt_table_next_named(struct kt_function_table *table, const char *name,
					struct kt_function *previous)
{
	u32 link = previous ? previous->next : *chain_of(table, name);

	for (; link; link = table->functions[link - 1].next) {
		if (!strcmp(table->functions[link - 1].name, name))
			return &table->functions[link - 1];
	}
	return NULL;
}

/* Cut "name [module]" in two, and return the module or NULL. */
static const char *split_module(char *name)
{
	char *blank = name + strcspn(name, " \t");

	if (!*blank)
		return NULL;
	*blank = '\0';
	*strchrnul(blank + 1, ']') = '\0';
	return blank[1] == '[' ? blank + 2 : NULL;
}

/* Takes over @text, whose lines start with an address if @has_addresses. */
static struct kt_function_table *parse_table(char *text, bool has_addresses)
{
	struct kt_function_table *table;
	size_t lines = 1;
	char *line;

	for (line = text; (line = strchr(line, '\n')); line++)
		lines++;
	table = kvzalloc(struct_size(table, functions, lines) + NR_CHAINS * sizeof(u32),
			 GFP_KERNEL);
	if (!table) {
		kvfree(text);
		return ERR_PTR(-ENOMEM);
	}
	table->users = 1;
	table->text = text;
	table->chains = (u32 *)&table->functions[lines];

	while ((line = strsep(&text, "\n"))) {
		struct kt_function *function = &table->functions[table->count];

		if (has_addresses && (kstrtoul(strsep(&line, " "), 16, &function->ip) || !line))
			continue;
		/* A call site in a weak function that was overridden. */
		if (!*line || str_has_prefix(line, "__ftrace_invalid_address"))
			continue;
		function->module = split_module(line);
		function->name = line;
		function->next = *chain_of(table, line);
		*chain_of(table, line) = ++table->count;
	}
	return table;
}

static bool same_module(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

/* An address that has a function's name. */
struct candidate {
	u32 index;
	unsigned long addr;
};

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;

	if (left->index != right->index)
		return left->index < right->index ? -1 : 1;
	return left->addr < right->addr ? -1 : left->addr > right->addr;
}

/*
 * Give each function whose name is unique its address, and list the choices
 * for the others. Returns how many choices there are, of which @room fit.
 */
static size_t scan_symbols(struct kt_function_table *table, char *symbols, struct candidate *list,
			   size_t room)
{
	size_t count = 0;
	char *line;

	while ((line = strsep(&symbols, "\n"))) {
		struct kt_function *function = NULL;
		char *address = strsep(&line, " ");
		const char *module;
		unsigned long addr;

		if (!line || !strchr("tTwW", line[0]) || line[1] != ' ')
			continue;
		line += 2;
		module = split_module(line);
		while ((function = kt_table_next_named(table, line, function))) {
			if (!same_module(module, function->module) || kstrtoul(address, 16, &addr))
				continue;
			if (!function->ip)
				function->ip = addr;
			else if (count < room)
				list[count++] =
					(struct candidate){ function - table->functions, addr };
		}
		cond_resched();
	}
	return count;
}

/* Within a module the table is in address order, so take the first choice that keeps it so. */
static void choose_addresses(struct kt_function_table *table, struct candidate *list, size_t count)
{
	struct candidate *choice;

	sort(list, count, sizeof(*list), compare_candidates, NULL);
	for (choice = list; choice < list + count; choice++) {
		struct kt_function *function = &table->functions[choice->index];
		bool follows = choice->index && same_module(function[-1].module, function->module);
		unsigned long floor = follows ? function[-1].ip : 0;

		if (choice->addr > floor && (function->ip <= floor || choice->addr < function->ip))
			function->ip = choice->addr;
	}
}

/* For a tracefs that lists names alone. */
static int find_addresses(struct kt_instance *inst, struct kt_function_table *table)
{
	struct candidate *list = kvmalloc_array(table->count, sizeof(*list), GFP_KERNEL);
	char *symbols = list ? kt_read_kernel_file("proc", "kallsyms") : ERR_PTR(-ENOMEM);
	struct kt_function *function;

	if (!IS_ERR(symbols)) {
		choose_addresses(table, list, scan_symbols(table, symbols, list, table->count));
		kvfree(symbols);
	}
	kvfree(list);
	if (IS_ERR(symbols))
		return PTR_ERR(symbols);

	kt_for_each_function(function, table) {
		if (function->ip)
			return 0;
	}
	return kt_refuse(inst, -EPERM,
			 "this kernel hides function addresses: set kernel.kptr_restrict to 1");
}

static struct kt_function_table *load_table(struct kt_instance *inst)
{
	char *text = kt_read_kernel_file("tracefs", "available_filter_functions_addrs");
	struct kt_function_table *table;
	int err;

	if (!IS_ERR(text))
		return parse_table(text, true);

	if (PTR_ERR(text) == -ENOENT)
		text = kt_read_kernel_file("tracefs", "available_filter_functions");
	if (PTR_ERR(text) == -ENOENT || PTR_ERR(text) == -ENODEV)
		kt_refuse(inst, 0,
			  "this kernel lists no functions: it needs CONFIG_DYNAMIC_FTRACE");
	if (IS_ERR(text))
		return ERR_CAST(text);

	table = parse_table(text, false);
	err = IS_ERR(table) ? 0 : find_addresses(inst, table);
	if (err) {
		kt_table_put(table);
		return ERR_PTR(err);
	}
	return table;
}

/* On failure, @inst is given the reason. */
struct kt_function_table *kt_table_get(struct kt_instance *inst)
{
	struct kt_function_table *table = cached ?: load_table(inst);

	lockdep_assert_held(&kt_mutex);
	if (!IS_ERR(table)) {
		cached = table;
		table->users++;
	}
	return table;
}

void kt_table_put(struct kt_function_table *table)
{
	if (IS_ERR_OR_NULL(table) || --table->users)
		return;
	kvfree(table->text);
	kvfree(table);
}

void kt_table_invalidate(void)
{
	lockdep_assert_held(&kt_mutex);
	kt_table_put(cached);
	cached = NULL;
}

/* As tracefs names it, without the newline. */
void kt_function_show(struct seq_file *m, const struct kt_function *function)
{
	seq_puts(m, function->name);
	if (function->module)
		seq_printf(m, " [%s]", function->module);
}
