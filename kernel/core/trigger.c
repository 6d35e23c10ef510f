// SPDX-License-Identifier: GPL-2.0-only
/*
 * The actions of triggers.
 */
#include "events/events.h"
#include "stack/stack.h"

static const char *const actions[KT_NR_ACTIONS] = {
	[KT_TRIGGER_ON] = "traceon",
	[KT_TRIGGER_ENABLE_EVENT] = "enable_event",
	[KT_TRIGGER_DISABLE_EVENT] = "disable_event",
	[KT_TRIGGER_OFF] = "traceoff",
	[KT_TRIGGER_STACKTRACE] = "stacktrace",
	[KT_TRIGGER_SNAPSHOT] = "snapshot",
};

static int parse_event(struct kt_instance *inst, char **text, struct kt_trigger *trigger)
{
	const char *system_name = strsep(text, ":"), *name = strsep(text, ":");
	struct kt_system *system;

	if (!name)
		return kt_refuse(inst, -EINVAL, "expected %s:SYSTEM:EVENT",
				 actions[trigger->action]);
	kt_catalog_expect(system_name, name);
	system = kt_system_find(system_name);
	trigger->event = system ? kt_event_find(system, name) : NULL;
	if (!trigger->event || !trigger->event->present)
		return kt_refuse(inst, -EINVAL, "no such event: see available_events");
	return 0;
}

/* Parse "ACTION[:SYSTEM:EVENT][:COUNT]". The count may be as kt_trigger_show() prints it. */
int kt_trigger_parse(struct kt_instance *inst, char *text, struct kt_trigger *trigger)
{
	int err, action = match_string(actions, KT_NR_ACTIONS, strsep(&text, ":"));

	if (action < 0)
		return kt_refuse(inst, -EINVAL, "no such command: README lists the triggers");
	*trigger = (struct kt_trigger){ .inst = inst, .action = action, .limit = KT_UNLIMITED };

	if (action == KT_TRIGGER_ENABLE_EVENT || action == KT_TRIGGER_DISABLE_EVENT) {
		err = parse_event(inst, &text, trigger);
		if (err)
			return err;
	}
	if (!text || !strcmp(text, "unlimited"))
		return 0;
	if (kstrtol(text + str_has_prefix(text, "count="), 0, &trigger->limit) ||
	    trigger->limit < 0)
		return kt_refuse(inst, -EINVAL, "expected a count after the command");
	return 0;
}

/* Get what the action needs. After this or kt_trigger_release(), call kt_events_settle(). */
int kt_trigger_hold(struct kt_trigger *trigger)
{
	struct kt_instance *inst = trigger->inst;
	int err;

	if (trigger->action == KT_TRIGGER_SNAPSHOT)
		return kt_snapshot_get(inst);
	if (trigger->action == KT_TRIGGER_STACKTRACE)
		return kt_buffers_expand(inst) ?: kt_stacks_get(inst);
	if (!trigger->event)
		return 0;

	trigger->target = kt_event_state_get(inst, trigger->event);
	err = PTR_ERR_OR_ZERO(trigger->target) ?: kt_event_attach(trigger->target);
	if (!err)
		trigger->target->soft_users++;
	return err;
}

/* It can no longer fire. */
void kt_trigger_release(struct kt_trigger *trigger)
{
	if (trigger->action == KT_TRIGGER_SNAPSHOT)
		kt_snapshot_put(trigger->inst);
	else if (trigger->action == KT_TRIGGER_STACKTRACE)
		kt_stacks_put(trigger->inst);
	else if (trigger->event)
		trigger->target->soft_users--;
}

static bool would_act(const struct kt_trigger *trigger)
{
	switch (trigger->action) {
	case KT_TRIGGER_ON:
		return !kt_is_tracing(trigger->inst);
	case KT_TRIGGER_OFF:
	case KT_TRIGGER_STACKTRACE:
		return kt_is_tracing(trigger->inst);
	case KT_TRIGGER_ENABLE_EVENT:
		return READ_ONCE(trigger->target->disabled);
	case KT_TRIGGER_DISABLE_EVENT:
		return !READ_ONCE(trigger->target->disabled);
	default:
		return true;
	}
}

static bool take_one(atomic_long_t *count)
{
	long left = atomic_long_read(count);

	while (left > 0) {
		if (atomic_long_try_cmpxchg(count, &left, left - 1))
			return true;
	}
	return left == KT_UNLIMITED;
}

/*
 * Act, if that changes something and @count allows. For any context that has
 * preemption off. The last three arguments are for kt_write_stack_in().
 */
void kt_trigger_fire(const struct kt_trigger *trigger, atomic_long_t *count, u32 context,
		     unsigned long top, unsigned long site)
{
	if (!would_act(trigger) || !take_one(count))
		return;

	if (trigger->event)
		WRITE_ONCE(trigger->target->disabled, trigger->action == KT_TRIGGER_DISABLE_EVENT);
	else if (trigger->action == KT_TRIGGER_STACKTRACE)
		kt_write_stack_in(&trigger->inst->sink, context, top, site);
	else if (trigger->action == KT_TRIGGER_SNAPSHOT)
		kt_snapshot(trigger->inst);
	else
		kt_set_tracing(trigger->inst, trigger->action == KT_TRIGGER_ON);
}

void kt_trigger_show(const struct kt_trigger *trigger, long count, struct seq_file *m)
{
	seq_puts(m, actions[trigger->action]);
	if (trigger->event)
		seq_printf(m, ":%s:%s", trigger->event->system->name, trigger->event->name);
	if (count == KT_UNLIMITED)
		seq_puts(m, ":unlimited");
	else
		seq_printf(m, ":count=%ld", count);
}

void kt_trigger_show_actions(struct seq_file *m)
{
	int i;

	for (i = 0; i < KT_NR_ACTIONS; i++)
		seq_printf(m, " %s", actions[i]);
}
