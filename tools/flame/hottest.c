// SPDX-License-Identifier: GPL-2.0-only
/* The table of the hottest functions. */
#include <math.h>
#include <stdlib.h>

#include "flame.h"
#include "lib/escape.h"

#define COUNT_WIDTH 12

struct function {
	uint32_t name;
	size_t seen_in; /* the last stack, from 1: a recursive function counts once */
	uint64_t self;
	uint64_t total;
	uint64_t self_before;
	double heat;
};

static int compare_functions(const void *left, const void *right, void *stacks)
{
	const struct function *a = left, *b = right;

	if (a->heat != b->heat)
		return COMPARE(b->heat, a->heat);
	return COMPARE(b->total, a->total) ?: stacks_compare_names(stacks, a->name, b->name);
}

static void add_up(const struct flame *flame, struct function *functions)
{
	for (size_t i = 0; i < stacks_count(flame->stacks); i++) {
		struct stack stack = stacks_get(flame->stacks, i);
		struct function *function = NULL;

		for (size_t j = 0; j < stack.depth; j++) {
			function = &functions[stack.names[j]];
			if (function->seen_in != i + 1)
				function->total += stack.values[flame->measure];
			function->seen_in = i + 1;
		}
		if (function) {
			function->self += stack.values[flame->measure];
			function->self_before += flame->compare ? stack.values[flame->before] : 0;
		}
	}
}

static void print_function(struct buf *out, const struct flame *flame,
			   const struct function *function)
{
	struct name name = stacks_get_name(flame->stacks, function->name);
	double self = stacks_percent(flame->stacks, flame->measure, function->self);
	double before = stacks_percent(flame->stacks, flame->before, function->self_before);
	struct buf count = {};

	if (flame->compare) {
		buf_printf(out, "%+7.2f %6.2f%% %6.2f%%  ", self - before, before, self);
	} else {
		stacks_print_value(&count, flame->stacks, function->self);
		buf_printf(out, "%6.2f%% %6.2f%% %*s  ", self,
			   stacks_percent(flame->stacks, flame->measure, function->total),
			   COUNT_WIDTH, buf_str(&count));
		buf_free(&count);
	}
	escape_text(out, name.text, name.len);
	buf_puts(out, name.kind == NAME_KERNEL ? " [k]\n" : "\n");
}

void flame_hottest(struct buf *out, const struct flame *flame, size_t rows)
{
	const struct stacks *stacks = flame->stacks;
	struct function *functions = xzalloc(stacks_nr_names(stacks), sizeof(*functions));
	size_t count = 0;

	add_up(flame, functions);
	for (size_t i = 0; i < stacks_nr_names(stacks); i++) {
		struct function function = functions[i];

		function.name = i;
		function.heat = fabs(stacks_percent(stacks, flame->measure, function.self) -
				     stacks_percent(stacks, flame->before, function.self_before));
		if (function.self || function.self_before)
			functions[count++] = function;
	}
	qsort_r(functions, count, sizeof(*functions), compare_functions, (void *)stacks);

	if (flame->compare)
		buf_printf(out, "%7s %7s %7s  function\n", "change", "before", "after");
	else
		buf_printf(out, "%7s %7s %*s  function\n", "self", "total", COUNT_WIDTH,
			   stacks_unit(stacks, flame->measure));
	for (size_t i = 0; i < count && i < rows; i++)
		print_function(out, flame, &functions[i]);
	free(functions);
}
