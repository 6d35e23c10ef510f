// SPDX-License-Identifier: GPL-2.0-only
/*
 * Triggers on functions: the "GLOB:COMMAND" words of set_ftrace_filter.
 *
 * Each word that adds some gets a hook of its own, with a count for each of its
 * functions. Removing a function's trigger only marks its count, so the hook's
 * tables never change under it.
 */
#include <linux/slab.h>
#include <linux/trace_recursion.h>

#include "events/events.h"

#define MAX_GROUPS 256
#define REMOVED (-2L)

/**
 * struct kt_function_trigger - one word's triggers
 * @list: in the instance's list, or in an edit's
 * @trigger: the action
 * @remove: the word started with '!'; only in an edit
 * @armed: the edit has been committed
 * @functions: the functions
 * @counts: for each of them: how many more times to act, %KT_UNLIMITED or %REMOVED
 * @hooked: how many of them the hook is set on
 * @hook: calls fire()
 */
struct kt_function_trigger {
	struct list_head list;
	struct kt_trigger trigger;
	bool remove;
	bool armed;
	struct kt_functions functions;
	atomic_long_t *counts;
	u32 hooked;
	struct kt_hook hook;
};

/* Returns the index of the last function at or below @ip: the hook's address may be a little in. */
static u32 index_of(const struct kt_functions *functions, unsigned long ip)
{
	u32 low = 0, high = functions->count;

	while (high - low > 1) {
		u32 middle = low + (high - low) / 2;

		if (functions->ips[middle] <= ip)
			low = middle;
		else
			high = middle;
	}
	return low;
}

static void fire(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
		 struct ftrace_regs *regs)
{
	struct kt_function_trigger *group = ops->private;
	int bit = ftrace_test_recursion_trylock(ip, parent);

	if (bit < 0)
		return;
	if (READ_ONCE(group->armed))
		kt_trigger_fire(&group->trigger, &group->counts[index_of(&group->functions, ip)],
				kt_hook_context(1), ip, parent);
	ftrace_test_recursion_unlock(bit);
}

static void free_group(struct kt_function_trigger *group)
{
	list_del(&group->list);
	if (group->counts) {
		kt_hook_release(&group->hook);
		kt_trigger_release(&group->trigger);
	}
	kt_functions_free(&group->functions);
	kvfree(group->counts);
	kfree(group);
}

/* Free an instance's list, or an edit's. */
void kt_function_triggers_free(struct kt_instance *inst, struct list_head *groups)
{
	struct kt_function_trigger *group, *next;

	if (list_empty(groups))
		return;
	list_for_each_entry_safe(group, next, groups, list)
		free_group(group);
	kt_events_settle(inst);
}

static bool is_set(const struct kt_function_trigger *group, u32 i)
{
	return atomic_long_read(&group->counts[i]) != REMOVED;
}

/* Whether the instance has @word's trigger on any of its functions. If @remove, no longer. */
static bool overlaps(struct kt_function_trigger *word, bool remove)
{
	struct kt_function_trigger *group;
	bool found = false;
	u32 i;

	list_for_each_entry(group, &word->trigger.inst->function_triggers, list) {
		if (!kt_trigger_same(&group->trigger, &word->trigger))
			continue;
		for (i = 0; i < group->functions.count; i++) {
			if (!is_set(group, i) ||
			    !kt_functions_contain(&word->functions, group->functions.ips[i]))
				continue;
			found = true;
			if (remove)
				atomic_long_set(&group->counts[i], REMOVED);
		}
	}
	return found;
}

/* Unhook the functions whose triggers have been removed, and free groups that have none left. */
static void tidy_groups(struct kt_instance *inst)
{
	struct kt_function_trigger *group, *next;

	list_for_each_entry_safe(group, next, &inst->function_triggers, list) {
		struct kt_functions left = {};
		u32 i;

		left.ips = kvmalloc_array(group->functions.count, sizeof(long), GFP_KERNEL);
		for (i = 0; i < group->functions.count; i++) {
			if (is_set(group, i) && left.ips)
				left.ips[left.count] = group->functions.ips[i];
			left.count += is_set(group, i);
		}
		/* Should this fail, the hook is merely called for nothing. */
		if (left.ips && left.count && left.count != group->hooked &&
		    !kt_hook_set(NULL, &group->hook, &left))
			group->hooked = left.count;
		if (!left.count)
			free_group(group);
		kvfree(left.ips);
	}
	kt_events_settle(inst);
}

static int hook_group(struct kt_function_trigger *group)
{
	struct kt_instance *inst = group->trigger.inst;
	atomic_long_t *counts = kvmalloc_array(group->functions.count, sizeof(*counts), GFP_KERNEL);
	int err = counts ? kt_trigger_hold(&group->trigger) : -ENOMEM;
	u32 i;

	if (err) {
		kvfree(counts);
		return err;
	}
	for (i = 0; i < group->functions.count; i++)
		atomic_long_set(&counts[i], group->trigger.limit);
	group->counts = counts;
	group->hooked = group->functions.count;
	group->hook.ops.func = fire;
	group->hook.ops.private = group;
	return kt_hook_set(inst, &group->hook, &group->functions);
}

static size_t count_groups(const struct list_head *groups)
{
	const struct list_head *node;
	size_t count = 0;

	list_for_each(node, groups)
		count++;
	return count;
}

/* Check a word, and hook its functions unarmed, so that committing cannot fail. */
int kt_function_triggers_stage(struct kt_instance *inst, struct list_head *staged,
			       struct kt_functions *functions, char *command, bool remove)
{
	struct kt_function_trigger *word = kzalloc(sizeof(*word), GFP_KERNEL);
	int err;

	if (!word) {
		kt_functions_free(functions);
		return -ENOMEM;
	}
	list_add_tail(&word->list, staged);
	word->functions = *functions;
	word->remove = remove;

	err = kt_trigger_parse(inst, command, &word->trigger);
	if (err)
		return err;
	if (remove)
		return overlaps(word, false) ? 0 :
					       kt_refuse(inst, -ENODEV, "there is no such trigger");
	if (count_groups(staged) + count_groups(&inst->function_triggers) > MAX_GROUPS)
		return kt_refuse(inst, -ENOSPC, "an instance may have %d function triggers",
				 MAX_GROUPS);
	return hook_group(word);
}

/* A trigger that a function already has is replaced, count and all. */
void kt_function_triggers_commit(struct kt_instance *inst, struct list_head *staged)
{
	struct kt_function_trigger *word, *next;

	if (list_empty(staged))
		return;
	list_for_each_entry_safe(word, next, staged, list) {
		overlaps(word, true);
		if (word->remove) {
			free_group(word);
			continue;
		}
		list_move_tail(&word->list, &inst->function_triggers);
		WRITE_ONCE(word->armed, true);
	}
	tidy_groups(inst);
}

void kt_function_triggers_follow_module(struct kt_instance *inst, struct module *module)
{
	struct kt_function_trigger *group;
	bool changed = false;
	u32 i;

	list_for_each_entry(group, &inst->function_triggers, list) {
		for (i = 0; i < group->functions.count; i++) {
			if (!kt_is_going(group->functions.ips[i], module))
				continue;
			atomic_long_set(&group->counts[i], REMOVED);
			changed = true;
		}
	}
	if (changed)
		tidy_groups(inst);
}

void kt_function_triggers_show(struct kt_instance *inst, struct seq_file *m)
{
	struct kt_function_trigger *group;
	u32 i;

	list_for_each_entry(group, &inst->function_triggers, list) {
		for (i = 0; i < group->functions.count && !seq_has_overflowed(m); i++) {
			long count = atomic_long_read(&group->counts[i]);

			if (count == REMOVED)
				continue;
			seq_printf(m, "%ps:", (void *)group->functions.ips[i]);
			kt_trigger_show(&group->trigger, count, m);
			seq_putc(m, '\n');
		}
	}
}
