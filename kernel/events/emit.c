// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slow path of an event: PID lists, filter, stack and triggers.
 */
#include <linux/rculist.h>

#include "events/emit.h"
#include "stack/stack.h"

/* As in tracefs, a switch or a wake-up is shown if either of its tasks is wanted. */
static bool passes_pids(const struct kt_sink *sink, u32 other)
{
	return kt_pid_passes(&sink->event_pids, current->pid) ||
	       (other != KT_NO_PID && kt_pid_passes(&sink->event_pids, other));
}

static void describe(struct kt_filter_context *context, const struct kt_event_state *state,
		     u32 packed)
{
	struct kt_record record;

	kt_decode_context(packed, &record);
	memcpy(context->comm, current->comm, sizeof(context->comm));
	context->pid = current->pid;
	context->cpu = raw_smp_processor_id();
	context->type = state->layout->id;
	context->flags = record.flags;
	context->depth = record.depth;
}

static void fire_triggers(struct kt_event_state *state, const struct kt_occurrence *occurrence,
			  const struct kt_filter_context *context, bool late)
{
	struct kt_event_trigger *entry;

	list_for_each_entry_rcu(entry, &state->triggers, list, !preemptible()) {
		if (kt_trigger_is_late(&entry->trigger) == late &&
		    kt_filter_match(entry->filter, context, occurrence->data, occurrence->size))
			kt_trigger_fire(&entry->trigger, &entry->count, occurrence->context, 0,
					occurrence->site);
	}
}

void kt_emit_slow(struct kt_event_state *state, const struct kt_occurrence *occurrence)
{
	const struct kt_filter *filter = READ_ONCE(state->filter);
	bool triggered = READ_ONCE(state->triggered);
	struct kt_sink *sink = state->sink;
	struct kt_filter_context context;

	if (!passes_pids(sink, occurrence->other))
		return;
	if (filter || triggered)
		describe(&context, state, occurrence->context);
	if (triggered)
		fire_triggers(state, occurrence, &context, false);

	if (!READ_ONCE(state->disabled) &&
	    (!filter || kt_filter_match(filter, &context, occurrence->data, occurrence->size)) &&
	    kt_write_in(sink, occurrence->context, state->type, occurrence->data,
			occurrence->size) &&
	    kt_option(sink, KT_OPT_STACKTRACE))
		kt_write_stack_in(sink, occurrence->context, 0, occurrence->site);

	if (triggered)
		fire_triggers(state, occurrence, &context, true);
}
