// SPDX-License-Identifier: GPL-2.0-only
/*
 * Choosing functions from the table. A choice is a bitmap over one table while
 * it is being made, and a sorted list of addresses to keep.
 */
#include <linux/bitmap.h>
#include <linux/bsearch.h>
#include <linux/glob.h>
#include <linux/slab.h>
#include <linux/sort.h>

#include "core/core.h"

/* A leading '!' chooses the other modules and the kernel proper. */
static bool module_matches(const char *glob, const char *module)
{
	if (!glob)
		return true;
	if (glob[0] == '!')
		return !module || (glob[1] && !glob_match(glob + 1, module));
	return module && (!*glob || glob_match(glob, module));
}

bool kt_table_has_module(struct kt_function_table *table, const char *module)
{
	struct kt_function *function;

	kt_for_each_function(function, table) {
		if (function->ip && module_matches(module, function->module))
			return true;
	}
	return false;
}

static u32 choose(struct kt_function_table *table, struct kt_function *function, const char *module,
		  unsigned long *matches)
{
	if (!function->ip || !module_matches(module, function->module))
		return 0;
	__set_bit(function - table->functions, matches);
	return 1;
}

/**
 * kt_table_match() - find the functions that a word names
 * @table: where to look
 * @glob: a name, a glob, or a line number of available_filter_functions
 * @module: a glob for their module, or NULL
 * @matches: gets a bit set for each
 *
 * Return: how many there are.
 */
u32 kt_table_match(struct kt_function_table *table, const char *glob, const char *module,
		   unsigned long *matches)
{
	size_t literal = strcspn(glob, "*?[\\");
	struct kt_function *function = NULL;
	u32 line, count = 0;

	if (!module && !kstrtou32(glob, 10, &line))
		return line - 1 < table->count &&
		       choose(table, &table->functions[line - 1], NULL, matches);

	if (!glob[literal]) {
		while ((function = kt_table_next_named(table, glob, function)))
			count += choose(table, function, module, matches);
		return count;
	}

	kt_for_each_function(function, table) {
		if ((!literal || function->name[0] == glob[0]) && glob_match(glob, function->name))
			count += choose(table, function, module, matches);
	}
	cond_resched();
	return count;
}

static int compare_ips(const void *a, const void *b)
{
	unsigned long left = *(const unsigned long *)a, right = *(const unsigned long *)b;

	return left < right ? -1 : left > right;
}

int kt_functions_from_bits(struct kt_function_table *table, const unsigned long *bits,
			   struct kt_functions *functions)
{
	unsigned long *ips =
		kvmalloc_array(bitmap_weight(bits, table->count), sizeof(*ips), GFP_KERNEL);
	u32 i, count = 0;

	if (!ips)
		return -ENOMEM;
	for_each_set_bit(i, bits, table->count) {
		if (table->functions[i].ip)
			ips[count++] = table->functions[i].ip;
	}
	sort(ips, count, sizeof(*ips), compare_ips, NULL);
	*functions = (struct kt_functions){ .ips = ips, .count = count };
	return 0;
}

/* Sets bits, and clears none. */
void kt_functions_to_bits(struct kt_function_table *table, const struct kt_functions *functions,
			  unsigned long *bits)
{
	u32 i;

	for (i = 0; (functions->count || functions->all) && i < table->count; i++) {
		if (kt_functions_contain(functions, table->functions[i].ip))
			__set_bit(i, bits);
	}
}

/* For any context. */
bool kt_functions_contain(const struct kt_functions *functions, unsigned long ip)
{
	if (functions->all || !functions->ips)
		return functions->all;
	return __inline_bsearch(&ip, functions->ips, functions->count, sizeof(ip), compare_ips);
}
EXPORT_SYMBOL_GPL(kt_functions_contain);

void kt_functions_free(struct kt_functions *functions)
{
	kvfree(functions->ips);
	*functions = (struct kt_functions){};
}
EXPORT_SYMBOL_GPL(kt_functions_free);

/* Whether the code is about to be freed: all of a module that goes, or a live one's init code. */
bool kt_is_going(unsigned long ip, struct module *module)
{
	if (module->state == MODULE_STATE_GOING)
		return within_module(ip, module);
	return module->state == MODULE_STATE_LIVE && within_module_init(ip, module);
}

/* Drop such functions. Returns whether there were any. */
bool kt_functions_prune(struct kt_functions *functions, struct module *module)
{
	u32 i, count = functions->count;

	functions->count = 0;
	for (i = 0; i < count; i++) {
		if (!kt_is_going(functions->ips[i], module))
			functions->ips[functions->count++] = functions->ips[i];
	}
	return functions->count != count;
}
