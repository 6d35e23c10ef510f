// SPDX-License-Identifier: GPL-2.0-only
/*
 * An instance's sets of functions, and editing one as a transaction.
 */
#include <linux/bitmap.h>
#include <linux/glob.h>
#include <linux/slab.h>

#include "core/core.h"

#define MOD_COMMAND ":mod:"

/**
 * struct kt_set_edit - changes that have been checked, and not yet made
 * @inst: the instance
 * @id: the set
 * @truncate: start from nothing
 * @waiting: the set's waiting patterns, as they are to be
 * @table: what the bitmaps index; NULL until the first word
 * @added: functions to add
 * @removed: functions to remove first
 * @scratch: for one word's matches
 * @changed: a word has named functions for the set itself
 * @triggers: the words that were triggers
 */
struct kt_set_edit {
	struct kt_instance *inst;
	enum kt_set_id id;
	bool truncate;
	char *waiting[KT_MAX_WAITING];
	struct kt_function_table *table;
	unsigned long *added;
	unsigned long *removed;
	unsigned long *scratch;
	bool changed;
	struct list_head triggers;
};

static void free_patterns(char **patterns)
{
	int i;

	for (i = 0; i < KT_MAX_WAITING; i++) {
		kfree(patterns[i]);
		patterns[i] = NULL;
	}
}

void kt_set_destroy(struct kt_set *set)
{
	kt_functions_free(&set->members);
	free_patterns(set->waiting);
}

void kt_set_edit_end(struct kt_set_edit *edit)
{
	kt_function_triggers_free(edit->inst, &edit->triggers);
	free_patterns(edit->waiting);
	kt_table_put(edit->table);
	kvfree(edit->added);
	kfree(edit);
}

struct kt_set_edit *kt_set_edit_begin(struct kt_instance *inst, enum kt_set_id id, bool truncate)
{
	struct kt_set_edit *edit = kzalloc(sizeof(*edit), GFP_KERNEL);
	int i;

	if (!edit)
		return NULL;
	edit->inst = inst;
	edit->id = id;
	edit->truncate = truncate;
	INIT_LIST_HEAD(&edit->triggers);

	for (i = 0; !truncate && i < KT_MAX_WAITING; i++) {
		edit->waiting[i] = kstrdup(inst->sets[id].waiting[i], GFP_KERNEL);
		if (inst->sets[id].waiting[i] && !edit->waiting[i]) {
			kt_set_edit_end(edit);
			return NULL;
		}
	}
	return edit;
}

static int need_table(struct kt_set_edit *edit)
{
	struct kt_function_table *table;
	size_t longs;

	if (edit->table)
		return 0;
	table = kt_table_get(edit->inst);
	if (IS_ERR(table))
		return PTR_ERR(table);

	longs = BITS_TO_LONGS(table->count);
	edit->added = kvcalloc(3 * longs, sizeof(long), GFP_KERNEL);
	if (!edit->added) {
		kt_table_put(table);
		return -ENOMEM;
	}
	edit->removed = edit->added + longs;
	edit->scratch = edit->removed + longs;
	edit->table = table;
	return 0;
}

static int edit_waiting(struct kt_set_edit *edit, const char *glob, const char *module, bool remove)
{
	char *pattern = kasprintf(GFP_KERNEL, "%s" MOD_COMMAND "%s", glob, module);
	char **slot, **vacant = NULL;

	if (!pattern)
		return -ENOMEM;
	for (slot = edit->waiting + KT_MAX_WAITING; slot-- > edit->waiting;) {
		if (*slot && !strcmp(*slot, pattern)) {
			kfree(*slot);
			*slot = NULL;
		}
		vacant = *slot ? vacant : slot;
	}
	if (!remove && vacant) {
		*vacant = pattern;
		return 0;
	}
	kfree(pattern);
	return remove ? 0 :
			kt_refuse(edit->inst, -ENOSPC, "%d patterns already wait for their modules",
				  KT_MAX_WAITING);
}

/* "[ext4]" follows a name in the lists that we print, and those can be written back. */
static bool is_module_tag(struct kt_function_table *table, char *word)
{
	char *last = word + strlen(word) - 1;
	bool known;

	if (word[0] != '[' || *last != ']' || last == word + 1)
		return false;
	*last = '\0';
	known = kt_table_has_module(table, word + 1);
	*last = ']';
	return known;
}

static int no_match(struct kt_set_edit *edit)
{
	return kt_refuse(edit->inst, -EINVAL,
			 "no function matches: see available_filter_functions");
}

static int stage_trigger(struct kt_set_edit *edit, char *command, bool remove)
{
	const char *glob = strsep(&command, ":");
	struct kt_functions functions;
	int err;

	if (edit->id != KT_SET_FILTER)
		return kt_refuse(edit->inst, -EINVAL, "only set_ftrace_filter takes triggers");
	if (!kt_table_match(edit->table, *glob ? glob : "*", NULL, edit->scratch))
		return no_match(edit);
	err = kt_functions_from_bits(edit->table, edit->scratch, &functions);
	bitmap_zero(edit->scratch, edit->table->count);
	return err   ?:
		       kt_function_triggers_stage(edit->inst, &edit->triggers, &functions, command,
						  remove);
}

/* Take "glob", "glob:mod:module" or "glob:trigger", each after an optional '!'. */
int kt_set_edit_word(struct kt_set_edit *edit, char *word)
{
	bool remove = word[0] == '!';
	char *module = strstr(word, MOD_COMMAND);
	const char *glob = word + remove;
	int err = need_table(edit);

	if (err || is_module_tag(edit->table, word))
		return err;

	if (!module && strchr(word, ':'))
		return stage_trigger(edit, word + remove, remove);

	edit->changed = true;
	if (module) {
		*module = '\0';
		module += strlen(MOD_COMMAND);
		if (!strchr(module, '['))
			strreplace(module, '-', '_');
		if (*module && !kt_table_has_module(edit->table, module))
			return edit_waiting(edit, glob, module, remove);
		glob = *glob ? glob : "*";
	}

	if (!kt_table_match(edit->table, glob, module, remove ? edit->scratch : edit->added))
		return no_match(edit);
	if (remove) {
		bitmap_andnot(edit->added, edit->added, edit->scratch, edit->table->count);
		bitmap_or(edit->removed, edit->removed, edit->scratch, edit->table->count);
		bitmap_zero(edit->scratch, edit->table->count);
	}
	return 0;
}

/* The set that the edit makes, but for its waiting patterns. */
static int propose(struct kt_set_edit *edit, struct kt_set *new)
{
	const struct kt_set *old = &edit->inst->sets[edit->id];
	struct kt_function_table *table = edit->table;
	int i, err = 0;

	if (table) {
		if (!edit->truncate)
			kt_functions_to_bits(table, &old->members, edit->scratch);
		bitmap_andnot(edit->scratch, edit->scratch, edit->removed, table->count);
		bitmap_or(edit->scratch, edit->scratch, edit->added, table->count);
		err = kt_functions_from_bits(table, edit->scratch, &new->members);
		bitmap_zero(edit->scratch, table->count);
	}
	new->in_use = new->members.count;
	for (i = 0; i < KT_MAX_WAITING; i++)
		new->in_use |= !!edit->waiting[i];
	return err;
}

static int compute(struct kt_set_edit *edit, struct kt_set *new)
{
	int i, err = propose(edit, new);

	for (i = 0; i < KT_MAX_WAITING; i++)
		swap(new->waiting[i], edit->waiting[i]);
	return err;
}

/* Ask whoever uses the set whether the edit so far would do. Hooks never read the sets. */
int kt_set_edit_check(struct kt_set_edit *edit)
{
	struct kt_set *set = &edit->inst->sets[edit->id];
	struct kt_set other = {};
	int err;

	if (!edit->changed && !edit->truncate)
		return 0;
	err = propose(edit, &other);
	if (!err) {
		swap(*set, other);
		err = kt_functions_check(edit->inst);
		swap(*set, other);
	}
	kt_set_destroy(&other);
	return err;
}

static int commit_set(struct kt_set_edit *edit)
{
	struct kt_set *set = &edit->inst->sets[edit->id];
	struct kt_set other = {};
	int err = compute(edit, &other);

	if (!err) {
		swap(*set, other);
		err = kt_functions_changed(edit->inst);
		if (err) {
			swap(*set, other);
			/* Some may have taken the new list before one refused it. */
			if (edit->inst->kept)
				kt_functions_changed(edit->inst);
		}
	}
	kt_set_destroy(&other);
	return err;
}

int kt_set_edit_commit(struct kt_set_edit *edit)
{
	int err = 0;

	if (edit->changed || (edit->truncate && edit->inst->sets[edit->id].in_use))
		err = commit_set(edit);
	if (!err)
		kt_function_triggers_commit(edit->inst, &edit->triggers);
	return err;
}

/* Keep a set true as a module comes or goes. Returns whether it changed. */
bool kt_set_follow_module(struct kt_instance *inst, enum kt_set_id id, struct module *module)
{
	struct kt_set *set = &inst->sets[id];
	struct kt_set_edit *edit = NULL;
	struct kt_set new = {};
	bool changed = false;
	int i;

	if (module->state != MODULE_STATE_COMING)
		return kt_functions_prune(&set->members, module);

	for (i = 0; i < KT_MAX_WAITING; i++) {
		char *name = set->waiting[i] ? strstr(set->waiting[i], MOD_COMMAND) : NULL;
		char *pattern;

		if (!name || !glob_match(name + strlen(MOD_COMMAND), module->name))
			continue;
		edit = edit ?: kt_set_edit_begin(inst, id, false);
		if (!edit)
			return false;
		pattern = edit->waiting[i];
		edit->waiting[i] = NULL;
		kt_set_edit_word(edit, pattern);
		kfree(pattern);
	}
	if (!edit)
		return false;

	if (edit->table && !compute(edit, &new)) {
		new.in_use = true;
		swap(*set, new);
		changed = true;
	}
	kt_set_destroy(&new);
	kt_set_edit_end(edit);
	return changed;
}

int kt_set_show(struct kt_instance *inst, enum kt_set_id id, struct seq_file *m)
{
	const struct kt_set *set = &inst->sets[id];
	struct kt_function_table *table;
	struct kt_function *function;
	int i;

	if (set->members.count) {
		table = kt_table_get(inst);
		if (IS_ERR(table))
			return PTR_ERR(table);
		kt_for_each_function(function, table) {
			if (!kt_functions_contain(&set->members, function->ip))
				continue;
			kt_function_show(m, function);
			seq_putc(m, '\n');
		}
		kt_table_put(table);
	}
	for (i = 0; i < KT_MAX_WAITING; i++) {
		if (set->waiting[i])
			seq_printf(m, "%s\n", set->waiting[i]);
	}
	if (id == KT_SET_FILTER)
		kt_function_triggers_show(inst, m);
	return 0;
}

int kt_functions_selected(struct kt_instance *inst, bool list_all, struct kt_functions *functions)
{
	const struct kt_set *filter = &inst->sets[KT_SET_FILTER];
	const struct kt_set *never = &inst->sets[KT_SET_NOTRACE];
	bool all = !filter->in_use && !never->members.count;
	struct kt_function_table *table;
	unsigned long *bits;
	int err = -ENOMEM;
	u32 i;

	*functions = (struct kt_functions){ .all = all };
	if (all && !list_all)
		return 0;

	table = kt_table_get(inst);
	if (IS_ERR(table))
		return PTR_ERR(table);
	bits = bitmap_zalloc(table->count, GFP_KERNEL);
	if (bits) {
		for (i = 0; i < table->count; i++) {
			unsigned long ip = table->functions[i].ip;

			if ((!filter->in_use || kt_functions_contain(&filter->members, ip)) &&
			    !kt_functions_contain(&never->members, ip))
				__set_bit(i, bits);
		}
		err = kt_functions_from_bits(table, bits, functions);
		functions->all = all;
	}
	bitmap_free(bits);
	kt_table_put(table);
	return err;
}
EXPORT_SYMBOL_GPL(kt_functions_selected);

bool kt_set_in_use(struct kt_instance *inst, enum kt_set_id id)
{
	return inst->sets[id].in_use;
}
EXPORT_SYMBOL_GPL(kt_set_in_use);

int kt_functions_listed(struct kt_instance *inst, enum kt_set_id id, struct kt_functions *functions)
{
	const struct kt_functions *members = &inst->sets[id].members;
	size_t size = members->count * sizeof(*members->ips);

	*functions = (struct kt_functions){};
	if (!size)
		return 0;
	functions->ips = kvmalloc(size, GFP_KERNEL);
	if (!functions->ips)
		return -ENOMEM;
	memcpy(functions->ips, members->ips, size);
	functions->count = members->count;
	return 0;
}
EXPORT_SYMBOL_GPL(kt_functions_listed);
