// SPDX-License-Identifier: GPL-2.0-only
/* Counted stacks. Each name is stored once, and each stack as the numbers of its names. */
#include <stdlib.h>

#include "lib/dict.h"
#include "stacks.h"

struct stacks {
	const struct measure *measures;
	size_t nr_measures;
	uint64_t totals[MAX_MEASURES];
	bool fractions;
	struct dict names; /* a byte for the kind, then the text */
	struct dict stacks;
	struct buf key;
};

struct stacks *stacks_new(const struct measure *measures, size_t nr_measures)
{
	static const struct measure samples = { "samples", "count" };
	struct stacks *stacks = xzalloc(1, sizeof(*stacks));

	stacks->measures = measures ?: &samples;
	stacks->nr_measures = measures ? nr_measures : 1;
	stacks->stacks.value_size = stacks->nr_measures * sizeof(uint64_t);
	return stacks;
}

void stacks_clear(struct stacks *stacks)
{
	dict_free(&stacks->stacks);
	memset(stacks->totals, 0, sizeof(stacks->totals));
}

void stacks_free(struct stacks *stacks)
{
	if (!stacks)
		return;
	dict_free(&stacks->stacks);
	dict_free(&stacks->names);
	buf_free(&stacks->key);
	free(stacks);
}

uint32_t stacks_name(struct stacks *stacks, const char *text, size_t len, enum name_kind kind)
{
	stacks->key.len = 0;
	buf_putc(&stacks->key, kind);
	buf_add(&stacks->key, len ? text : "", len);
	return dict_add(&stacks->names, stacks->key.data, stacks->key.len);
}

void stacks_add(struct stacks *stacks, const uint32_t *names, size_t depth, const uint64_t *values)
{
	uint64_t *sums = dict_get(&stacks->stacks, names, depth * sizeof(*names));

	for (size_t i = 0; i < stacks->nr_measures; i++) {
		sums[i] += values[i];
		stacks->totals[i] += values[i];
	}
}

size_t stacks_count(const struct stacks *stacks)
{
	return stacks->stacks.count;
}

size_t stacks_nr_names(const struct stacks *stacks)
{
	return stacks->names.count;
}

size_t stacks_measures(const struct stacks *stacks, const struct measure **measures)
{
	*measures = stacks->measures;
	return stacks->nr_measures;
}

uint64_t stacks_total(const struct stacks *stacks, size_t measure)
{
	return stacks->totals[measure];
}

struct stack stacks_get(const struct stacks *stacks, size_t index)
{
	size_t len;
	const uint32_t *names = dict_key(&stacks->stacks, index, &len);

	return (struct stack){ names, len / sizeof(*names), dict_value(&stacks->stacks, index) };
}

struct name stacks_get_name(const struct stacks *stacks, uint32_t name)
{
	size_t len;
	const char *key = dict_key(&stacks->names, name, &len);

	return (struct name){ key + 1, len - 1, key[0] };
}

int stacks_compare_names(const struct stacks *stacks, uint32_t left, uint32_t right)
{
	struct name a = stacks_get_name(stacks, left), b = stacks_get_name(stacks, right);
	int order = memcmp(a.text, b.text, MIN(a.len, b.len)) ?: COMPARE(a.len, b.len);

	return order ?: COMPARE(a.kind, b.kind);
}

void stacks_use_fractions(struct stacks *stacks)
{
	stacks->fractions = true;
	for (size_t i = 0; i < stacks->nr_measures; i++) {
		stacks->totals[i] *= STACKS_ONE;
		for (size_t j = 0; j < stacks->stacks.count; j++)
			((uint64_t *)dict_value(&stacks->stacks, j))[i] *= STACKS_ONE;
	}
}

bool stacks_have_fractions(const struct stacks *stacks)
{
	return stacks->fractions;
}

void stacks_print_value(struct buf *out, const struct stacks *stacks, uint64_t value)
{
	uint64_t one = stacks->fractions ? STACKS_ONE : 1;

	buf_dec(out, value / one, 0, 0);
	if (value % one)
		buf_putc(out, '.');
	for (value %= one; value; value %= one) {
		one /= 10;
		buf_putc(out, '0' + value / one);
	}
}

const char *stacks_unit(const struct stacks *stacks, size_t measure)
{
	const struct measure *what = &stacks->measures[measure];

	return strcmp(what->unit, "count") ? what->unit : what->name;
}

double stacks_percent(const struct stacks *stacks, size_t measure, uint64_t value)
{
	return value ? 100.0 * value / stacks->totals[measure] : 0;
}
