// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event's trigger file.
 */
#include <linux/ctype.h>
#include <linux/rculist.h>
#include <linux/slab.h>

#include "events/events.h"

#define MAX_TRIGGERS 64

static struct kt_event_trigger *find_same(struct kt_event_state *state,
					  const struct kt_trigger *trigger)
{
	struct kt_event_trigger *entry;

	list_for_each_entry(entry, &state->triggers, list) {
		if (kt_trigger_same(&entry->trigger, trigger))
			return entry;
	}
	return NULL;
}

static void remove_trigger(struct kt_event_state *state, struct kt_event_trigger *entry)
{
	list_del_rcu(&entry->list);
	WRITE_ONCE(state->triggered, !list_empty(&state->triggers));
	state->nr_triggers--;
	kt_wait_for_writers();
	kt_trigger_release(&entry->trigger);
	kvfree(entry->filter);
	kfree(entry);
}

/* The caller then calls kt_events_settle(). */
void kt_event_triggers_clear(struct kt_event_state *state)
{
	struct kt_event_trigger *entry, *next;

	list_for_each_entry_safe(entry, next, &state->triggers, list)
		remove_trigger(state, entry);
}

static int add_trigger(struct kt_event_state *state, const struct kt_trigger *trigger,
		       const char *condition, int column)
{
	struct kt_filter *filter = condition ? kt_event_compile(state, condition, column) : NULL;
	struct kt_event_trigger *entry;
	int err;

	if (IS_ERR(filter))
		return PTR_ERR(filter);

	entry = kzalloc(sizeof(*entry), GFP_KERNEL);
	err = entry ? kt_event_attach(state) : -ENOMEM;
	if (!err) {
		entry->trigger = *trigger;
		err = kt_trigger_hold(&entry->trigger);
	}
	if (err) {
		kvfree(filter);
		kfree(entry);
		return err;
	}

	entry->filter = filter;
	atomic_long_set(&entry->count, trigger->limit);
	list_add_tail_rcu(&entry->list, &state->triggers);
	WRITE_ONCE(state->triggered, true);
	state->nr_triggers++;
	return 0;
}

static int change_triggers(struct kt_instance *inst, struct kt_event *event, char *text)
{
	bool remove = text[0] == '!';
	char *condition = text + remove, *command = strsep(&condition, " \t");
	struct kt_event_trigger *same;
	struct kt_event_state *state;
	struct kt_trigger trigger;
	int err = kt_trigger_parse(inst, command, &trigger);

	if (err)
		return err;
	if (condition) {
		condition = skip_spaces(condition);
		inst->refusal.column = condition - text;
		if (!str_has_prefix(condition, "if") ||
		    (!isspace(condition[2]) && condition[2] != '('))
			return kt_refuse(inst, -EINVAL, "expected \"if\" and a filter");
		condition = skip_spaces(condition + 2);
	}

	state = kt_event_state_get(inst, event);
	if (IS_ERR(state))
		return PTR_ERR(state);
	same = find_same(state, &trigger);
	if (remove) {
		if (same)
			remove_trigger(state, same);
		return 0;
	}
	if (same)
		return kt_refuse(inst, -EEXIST, "the event already has this trigger");
	if (state->nr_triggers == MAX_TRIGGERS)
		return kt_refuse(inst, -ENOSPC, "an event may have %d triggers", MAX_TRIGGERS);
	return add_trigger(state, &trigger, condition, condition ? condition - text : 0);
}

/* Take "[!]ACTION[:COUNT] [if FILTER]". */
int kt_event_trigger_write(struct kt_instance *inst, struct kt_event *event, char *text)
{
	int err = *text ? change_triggers(inst, event, text) : 0;

	kt_events_settle(inst);
	return err;
}

void kt_event_triggers_show(struct kt_event_state *state, struct seq_file *m)
{
	struct kt_event_trigger *entry;

	if (!state || !state->triggered) {
		seq_puts(m, "# Available triggers:\n#");
		kt_trigger_show_actions(m);
		seq_putc(m, '\n');
		return;
	}
	list_for_each_entry(entry, &state->triggers, list) {
		kt_trigger_show(&entry->trigger, atomic_long_read(&entry->count), m);
		if (entry->filter)
			seq_printf(m, " if %s", entry->filter->text);
		seq_putc(m, '\n');
	}
}
