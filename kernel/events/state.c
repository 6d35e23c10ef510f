// SPDX-License-Identifier: GPL-2.0-only
/*
 * An event's life in an instance.
 *
 * Callers make the states that they need, attach them, and then set what they
 * set out to. Whether or not that worked, kt_events_settle() takes away
 * whatever has no purpose, so no caller needs code to undo.
 */
#include <linux/slab.h>

#include "compat/rcu.h"
#include "events/events.h"

struct kt_event_state *kt_event_state(struct kt_instance *inst, const struct kt_event *event)
{
	lockdep_assert_held(&kt_mutex);
	return xa_load(&inst->events, event->index);
}

static bool inspects_events(const struct kt_sink *sink)
{
	return sink->event_pids.only || sink->event_pids.never ||
	       kt_option(sink, KT_OPT_STACKTRACE);
}

/* Pass a change of the options or the PID lists on to the events. */
void kt_events_configure(struct kt_instance *inst)
{
	struct kt_event_state *state;
	unsigned long index;

	xa_for_each(&inst->events, index, state)
		WRITE_ONCE(state->inspected, inspects_events(&inst->sink));
}

static void free_state(struct kt_event_state *state)
{
	trace_put_event_file(state->file);
	kvfree(state->filter);
	kfree(state);
}

/* A new state is disabled. */
struct kt_event_state *kt_event_state_get(struct kt_instance *inst, struct kt_event *event)
{
	struct kt_event_state *state = kt_event_state(inst, event);
	struct trace_event_file *file;
	int err;

	if (state)
		return state;

	file = trace_get_event_file(NULL, event->system->name, event->name);
	if (IS_ERR(file)) {
		kt_catalog_invalidate();
		return ERR_PTR(
			kt_refuse(inst, -ENODEV, "the kernel no longer has %s", event->name));
	}
	state = kzalloc(sizeof(*state), GFP_KERNEL);
	if (!state) {
		trace_put_event_file(file);
		return ERR_PTR(-ENOMEM);
	}
	state->sink = &inst->sink;
	state->file = file;
	state->disabled = true;
	state->inspected = inspects_events(state->sink);
	INIT_LIST_HEAD(&state->triggers);

	state->layout = kt_layout_get(inst, event, file);
	err = PTR_ERR_OR_ZERO(state->layout) ?:
		      xa_insert(&inst->events, event->index, state, GFP_KERNEL);
	if (err) {
		free_state(state);
		return ERR_PTR(err);
	}
	state->type = state->layout->type;
	return state;
}

int kt_event_attach(struct kt_event_state *state)
{
	const struct kt_native *native = state->layout->native;
	struct kt_instance *inst = state->sink->instance;
	int err;

	if (state->attached)
		return 0;
	err = kt_buffers_expand(inst);
	if (!err)
		err = native ? kt_probes_attach(inst, native->probes, state) :
			       kt_generic_attach(state);
	if (err)
		return err;
	state->attached = true;
	kt_tasks_watch();
	return 0;
}

static void detach(struct kt_event_state *state)
{
	if (state->layout->native)
		kt_probes_detach(state->layout->native->probes, state);
	else
		kt_generic_detach(state);
	state->attached = false;
	kt_tasks_unwatch();
}

void kt_events_settle(struct kt_instance *inst)
{
	struct kt_event_state *state;
	bool detached = false;
	unsigned long index;

	/* perf waits for a grace period at each event that it lets go of. There may be thousands. */
	rcu_expedite_gp();
	xa_for_each(&inst->events, index, state) {
		if (state->attached && state->disabled && !state->soft_users && !state->triggered) {
			detach(state);
			detached = true;
		}
	}
	if (detached)
		kt_synchronize();
	rcu_unexpedite_gp();

	xa_for_each(&inst->events, index, state) {
		if (!state->attached && !state->filter && !state->soft_users)
			free_state(xa_erase(&inst->events, index));
	}
}

/* The instance's function triggers have gone already. */
void kt_events_destroy(struct kt_instance *inst)
{
	struct kt_event_state *state;
	unsigned long index;

	xa_for_each(&inst->events, index, state)
		kt_event_triggers_clear(state);
	xa_for_each(&inst->events, index, state)
		WRITE_ONCE(state->disabled, true);
	kt_events_settle(inst);

	xa_for_each(&inst->events, index, state)
		free_state(state);
	xa_destroy(&inst->events);
}
