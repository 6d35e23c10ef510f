/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The traceable functions, and each instance's sets of them. All under kt_mutex.
 *
 * ftrace's own filters change as each word is parsed, and an empty one means
 * everything. Ours are kept here, edited as a whole, and handed to ftrace as
 * finished lists of addresses.
 */
#ifndef _KT_FUNCTIONS_H
#define _KT_FUNCTIONS_H

#include <linux/seq_file.h>
#include <ktrail/functions.h>

struct kt_function {
	unsigned long ip; /* zero once its module is going */
	const char *name;
	const char *module; /* NULL in the kernel proper */
	u32 next; /* in its hash chain: an index plus one */
};

/* The lines of available_filter_functions, as of some moment. */
struct kt_function_table {
	unsigned int users;
	char *text;
	u32 *chains;
	u32 count;
	struct kt_function functions[];
};

#define kt_for_each_function(function, table)                                                   \
	for ((function) = (table)->functions; (function) < (table)->functions + (table)->count; \
	     (function)++)

/* table.c */
struct kt_function_table *kt_table_get(struct kt_instance *inst);
void kt_table_put(struct kt_function_table *table);
void kt_table_invalidate(void);
struct kt_function *kt_table_next_named(struct kt_function_table *table, const char *name,
					struct kt_function *previous);
void kt_function_show(struct seq_file *m, const struct kt_function *function);

/* match.c */
bool kt_table_has_module(struct kt_function_table *table, const char *module);
u32 kt_table_match(struct kt_function_table *table, const char *glob, const char *module,
		   unsigned long *matches);
int kt_functions_from_bits(struct kt_function_table *table, const unsigned long *bits,
			   struct kt_functions *functions);
void kt_functions_to_bits(struct kt_function_table *table, const struct kt_functions *functions,
			  unsigned long *bits);
bool kt_functions_prune(struct kt_functions *functions, struct module *module);
bool kt_is_going(unsigned long ip, struct module *module);

#define KT_MAX_WAITING 32

/**
 * struct kt_set - what a file such as set_ftrace_filter holds
 * @members: the functions
 * @in_use: it has been given some. That outlasts their module, lest a filter
 *	come to mean everything when the module is unloaded.
 * @waiting: "glob:mod:module" patterns, for modules that are not loaded yet
 */
struct kt_set {
	struct kt_functions members;
	bool in_use;
	char *waiting[KT_MAX_WAITING];
};

/* set.c */
struct kt_set_edit;

struct kt_set_edit *kt_set_edit_begin(struct kt_instance *inst, enum kt_set_id id, bool truncate);
int kt_set_edit_word(struct kt_set_edit *edit, char *word);
int kt_set_edit_check(struct kt_set_edit *edit);
int kt_set_edit_commit(struct kt_set_edit *edit);
void kt_set_edit_end(struct kt_set_edit *edit);
int kt_set_show(struct kt_instance *inst, enum kt_set_id id, struct seq_file *m);
bool kt_set_follow_module(struct kt_instance *inst, enum kt_set_id id, struct module *module);
void kt_set_destroy(struct kt_set *set);

/* triggers.c. An edit's words wait in a list, @staged, which takes over @functions. */
int kt_function_triggers_stage(struct kt_instance *inst, struct list_head *staged,
			       struct kt_functions *functions, char *command, bool remove);
void kt_function_triggers_commit(struct kt_instance *inst, struct list_head *staged);
void kt_function_triggers_free(struct kt_instance *inst, struct list_head *groups);
void kt_function_triggers_follow_module(struct kt_instance *inst, struct module *module);
void kt_function_triggers_show(struct kt_instance *inst, struct seq_file *m);

#endif /* _KT_FUNCTIONS_H */
