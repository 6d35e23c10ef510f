// SPDX-License-Identifier: GPL-2.0-only
/* Sets of arguments. Events that have the same ones share a set. */
#include "import.h"

static struct arg *find_pending(struct import *import, uint32_t key)
{
	for (size_t i = 0; i < import->nr_args; i++) {
		if (import->args[i].key == key)
			return &import->args[i];
	}
	return NULL;
}

void arg_add(struct import *import, uint32_t flat_key, uint32_t key, enum arg_type type,
	     uint64_t value)
{
	struct arg *arg = find_pending(import, key);

	if (!arg && import->nr_args == MAX_ARGS) {
		count_stat(import, STAT_OVER_LIMIT);
		return;
	}
	arg = arg ?: &import->args[import->nr_args++];
	*arg = (struct arg){ flat_key, key, type, value };
}

void arg_add_named(struct import *import, const char *key, enum arg_type type, uint64_t value)
{
	uint32_t string = trace_string(import->trace, key);

	arg_add(import, string, string, type, value);
}

static struct arg arg_at(const struct arg_table *args, uint32_t row)
{
	return (struct arg){ args->flat_key[row], args->key[row], args->type[row],
			     args->value[row] };
}

static bool is_pending(const struct import *import, uint32_t set)
{
	const struct trace *trace = import->trace;
	uint32_t begin = arg_set_begin(trace, set);

	if (trace->arg_set_ends[set] - begin != import->nr_args)
		return false;
	for (size_t i = 0; i < import->nr_args; i++) {
		struct arg arg = arg_at(&trace->args, begin + i);

		if (memcmp(&arg, &import->args[i], sizeof(arg)))
			return false;
	}
	return true;
}

static void add_set(struct import *import)
{
	struct trace *trace = import->trace;
	struct arg_table *args = &trace->args;

	for (size_t i = 0; i < import->nr_args; i++) {
		uint32_t row = table_add(&args->table);

		args->arg_set_id[row] = trace->nr_arg_sets;
		args->flat_key[row] = import->args[i].flat_key;
		args->key[row] = import->args[i].key;
		args->type[row] = import->args[i].type;
		args->value[row] = import->args[i].value;
	}
	*APPEND(trace->arg_set_ends, trace->nr_arg_sets) = args->table.count;
}

uint32_t args_take(struct import *import, uint32_t set)
{
	struct trace *trace = import->trace;
	uint64_t hash = 0;

	if (!import->nr_args)
		return set;
	for (uint32_t row = set == NONE ? 0 : arg_set_begin(trace, set);
	     set != NONE && row < trace->arg_set_ends[set]; row++) {
		struct arg arg = arg_at(&trace->args, row);

		if (!find_pending(import, arg.key))
			arg_add(import, arg.flat_key, arg.key, arg.type, arg.value);
	}

	for (size_t i = 0; i < import->nr_args; i++) {
		hash = (hash + import->args[i].key) * 0x9e3779b97f4a7c15ULL;
		hash = ((hash ^ hash >> 32) + import->args[i].value) * 0xbf58476d1ce4e5b9ULL;
	}
	/* A set has the number of its key, which is its hash or the next that was free. */
	for (;; hash++) {
		set = dict_add(&trace->arg_sets, &hash, sizeof(hash));
		if (set == trace->nr_arg_sets)
			add_set(import);
		else if (!is_pending(import, set))
			continue;
		import->nr_args = 0;
		return set;
	}
}
