// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slow path of an event: PID lists, filter, stack and triggers.
 */
#include <linux/rculist.h>

#include "compat/compiler.h"
#include "events/emit.h"
#include "stack/stack.h"

/* As in tracefs, a switch or a wake-up is shown if either of its tasks is wanted. */
static bool passes_pids(const struct kt_sink *sink, u32 other)
{
	return kt_pid_passes(&sink->event_pids, current->pid) ||
	       (other != KT_NO_PID && kt_pid_passes(&sink->event_pids, other));
}

/* One event, for the filters and triggers that look at it. */
struct occurrence {
	struct kt_filter_context about;
	const void *data;
	u32 size;
	u32 context;
	unsigned long site;
};

static void describe(struct kt_filter_context *about, const struct kt_event_state *state,
		     u32 context)
{
	struct kt_record record __uninitialized;

	kt_decode_context(context, &record);
	memcpy(about->comm, current->comm, sizeof(about->comm));
	about->pid = current->pid;
	about->cpu = raw_smp_processor_id();
	about->type = state->layout->id;
	about->flags = record.flags;
	about->depth = record.depth;
}

static bool matches(const struct kt_filter *filter, const struct occurrence *event)
{
	return !filter || kt_filter_match(filter, &event->about, event->data, event->size);
}

static noinline void fire_triggers(struct kt_event_state *state, const struct occurrence *event,
				   bool late)
{
	struct kt_event_trigger *entry;

	list_for_each_entry_rcu(entry, &state->triggers, list, !preemptible()) {
		if (kt_trigger_is_late(&entry->trigger) == late && matches(entry->filter, event))
			kt_trigger_fire(&entry->trigger, &entry->count, event->context, 0,
					event->site);
	}
}

static __always_inline void write_event(struct kt_event_state *state, const void *data, u32 size,
					u32 context, unsigned long site)
{
	struct kt_sink *sink = state->sink;

	if (kt_write_in(sink, context, state->type, data, size) &&
	    kt_option(sink, KT_OPT_STACKTRACE))
		kt_write_stack_in(sink, context, 0, site);
}

static noinline void examine(struct kt_event_state *state, const void *data, u32 size, u32 context,
			     unsigned long site)
{
	const struct kt_filter *filter = READ_ONCE(state->filter);
	bool triggered = READ_ONCE(state->triggered);
	struct occurrence event __uninitialized;

	event.data = data;
	event.size = size;
	event.context = context;
	event.site = site;
	if ((filter && filter->uses_context) || triggered)
		describe(&event.about, state, context);
	if (triggered)
		fire_triggers(state, &event, false);

	if (!READ_ONCE(state->disabled) && matches(filter, &event))
		write_event(state, data, size, context, site);

	if (triggered)
		fire_triggers(state, &event, true);
}

void kt_emit_slow(struct kt_event_state *state, const void *data, u32 size, u32 context, u32 other,
		  unsigned long site)
{
	if (!passes_pids(state->sink, other))
		return;
	if (READ_ONCE(state->filter) || READ_ONCE(state->triggered))
		examine(state, data, size, context, site);
	else if (!READ_ONCE(state->disabled))
		write_event(state, data, size, context, site);
}
