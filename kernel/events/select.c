// SPDX-License-Identifier: GPL-2.0-only
/*
 * Turning events on and off, any number of them as one transaction.
 */
#include <linux/glob.h>

#include "events/events.h"

void kt_event_edit_init(struct kt_event_edit *edit, struct kt_instance *inst, bool truncate)
{
	edit->inst = inst;
	edit->truncate = truncate;
	xa_init(&edit->wanted);
}

void kt_event_edit_destroy(struct kt_event_edit *edit)
{
	xa_destroy(&edit->wanted);
}

int kt_event_edit_add(struct kt_event_edit *edit, struct kt_event *event, bool on)
{
	return xa_err(xa_store(&edit->wanted, event->index, xa_tag_pointer(event, on), GFP_KERNEL));
}

/* With no @system_glob, @glob may match either name. Returns how many matched, or an error. */
static int add_matches(struct kt_event_edit *edit, const char *system_glob, const char *glob,
		       bool on)
{
	struct kt_system *system;
	struct kt_event *event;
	unsigned long i, j;
	int err, count = 0;

	kt_for_each_system(i, system) {
		bool whole = !system_glob && glob_match(glob, system->name);

		if (system_glob && !glob_match(system_glob, system->name))
			continue;
		kt_for_each_event(j, event, system) {
			if (!event->present || !(whole || glob_match(glob, event->name)))
				continue;
			err = kt_event_edit_add(edit, event, on);
			if (err)
				return err;
			count++;
		}
	}
	return count;
}

/* Take "system:event", "event" or "system", each a glob, after an optional '!'. */
int kt_event_edit_word(struct kt_event_edit *edit, char *word)
{
	bool on = word[0] != '!';
	char *name = word + !on;
	const char *system = strchr(name, ':') ? strsep(&name, ":") : NULL;
	const char *glob = *name || !system ? name : "*";
	int pass, count = 0;

	if (system && !*system)
		system = "*";
	/* If nothing matches, the event may have just been made. */
	for (pass = 0; pass < 2 && !count; pass++)
		count = kt_catalog_refresh(edit->inst, pass) ?: add_matches(edit, system, glob, on);
	if (!count)
		return kt_refuse(edit->inst, -EINVAL, "no event matches: see available_events");
	return min(count, 0);
}

static int attach_wanted(struct kt_event_edit *edit)
{
	struct kt_event_state *state;
	unsigned long index;
	void *entry;
	int err;

	xa_for_each(&edit->wanted, index, entry) {
		if (!xa_pointer_tag(entry))
			continue;
		state = kt_event_state_get(edit->inst, xa_untag_pointer(entry));
		err = PTR_ERR_OR_ZERO(state) ?: kt_event_attach(state);
		if (err)
			return err;
		cond_resched();
	}
	return 0;
}

int kt_event_edit_commit(struct kt_event_edit *edit)
{
	struct kt_event_state *state;
	unsigned long index;
	int err = attach_wanted(edit);

	xa_for_each(&edit->inst->events, index, state) {
		void *entry = xa_load(&edit->wanted, index);

		if (!err && (entry || edit->truncate))
			WRITE_ONCE(state->disabled, !xa_pointer_tag(entry));
	}
	kt_events_settle(edit->inst);
	return err;
}
