// SPDX-License-Identifier: GPL-2.0-only
/*
 * Giving events their filters.
 */
#include <linux/kallsyms.h>
#include <linux/slab.h>

#include "events/events.h"

/* The address of a function, from /proc/kallsyms, which is read once and kept in @symbols. */
static int find_address(char **symbols, const char *name, u64 *addr)
{
	size_t len = strlen(name);
	const char *line;

	if (!*symbols)
		*symbols = kt_read_kernel_file("proc", "kallsyms");
	if (IS_ERR(*symbols))
		return PTR_ERR(*symbols);

	/* "ffffffff81000000 T name", then a tab or the end of the line. */
	for (line = *symbols; *line; line = strchrnul(line, '\n') + !!strchr(line, '\n')) {
		const char *type = line + 2 * sizeof(long) + 1;

		if (!strncmp(type + 2, name, len) && strchr("\t\n", type[2 + len]) &&
		    strchr("tTwW", *type))
			return sscanf(line, "%llx", addr) == 1 ? 0 : -ENOENT;
	}
	return -ENOENT;
}

static int find_function(void *symbols, const char *name, u64 *start, u64 *length)
{
	char *description, *plus;
	int err = 0;
	u64 offset;

	if (kstrtou64(name, 0, start))
		err = find_address(symbols, name, start);
	if (err)
		return err;

	description = kmalloc(KSYM_SYMBOL_LEN, GFP_KERNEL);
	if (!description)
		return -ENOMEM;
	sprint_symbol(description, *start);
	plus = strchr(description, '+');
	if (plus && sscanf(plus, "+%llx/%llx", &offset, length) == 2)
		*start -= offset;
	else
		err = -ENOENT;
	kfree(description);
	return err;
}

/* @text starts at @column of what was written, for the sake of error_log's caret. */
struct kt_filter *kt_event_compile(struct kt_event_state *state, const char *text, int column)
{
	struct kt_instance *inst = state->sink->instance;
	char *symbols = NULL;
	struct kt_filter_request request = {
		.text = text,
		.fields = state->layout->fields,
		.find_function = find_function,
		.data = &symbols,
	};
	struct kt_filter *filter = kt_filter_compile(&request);

	if (!IS_ERR(symbols))
		kvfree(symbols);
	if (request.error && !inst->refusal.reason[0]) {
		inst->refusal.source = "event filter parse error";
		inst->refusal.column = column + request.column;
		kt_refuse(inst, -EINVAL, "%s", request.error);
	}
	return filter;
}

/* Put a filter for each event that can take @text into @filters, by the event's index. */
static int compile_all(struct kt_instance *inst, struct kt_system *system, struct kt_event *only,
		       const char *text, struct xarray *filters)
{
	struct kt_event_state *state;
	struct kt_filter *filter;
	struct kt_event *event;
	unsigned long i;

	kt_for_each_event(i, event, system) {
		if (only ? event != only : !event->present)
			continue;
		state = kt_event_state_get(inst, event);
		filter = IS_ERR(state) ? ERR_CAST(state) : kt_event_compile(state, text, 0);
		/* In a system, the events that lack one of the fields keep the filter they have. */
		if (PTR_ERR(filter) == -EINVAL)
			continue;
		if (IS_ERR(filter))
			return PTR_ERR(filter);
		if (xa_insert(filters, event->index, filter, GFP_KERNEL)) {
			kvfree(filter);
			return -ENOMEM;
		}
	}
	return xa_empty(filters) ? -EINVAL : 0;
}

/* Filter the events of @system, or @only one of them. "0" and "none" remove the filter. */
int kt_events_set_filter(struct kt_instance *inst, struct kt_system *system, struct kt_event *only,
			 const char *text)
{
	bool remove = !*text || !strcmp(text, "0") || !strcmp(text, "none");
	struct kt_event_state *state;
	struct kt_filter *filter;
	struct xarray filters;
	unsigned long index;
	int err;

	xa_init(&filters);
	err = remove ? 0 : compile_all(inst, system, only, text, &filters);

	xa_for_each(&inst->events, index, state) {
		const struct kt_event *event = state->layout->event;
		bool chosen = only ? event == only : event->system == system;

		filter = xa_load(&filters, index);
		if (err || !chosen || !(remove ? state->filter : filter))
			continue;
		WRITE_ONCE(state->filtered, !remove);
		xa_erase(&filters, index);
		filter = xchg(&state->filter, filter);
		if (filter && state->attached)
			kt_wait_for_writers();
		kvfree(filter);
	}

	xa_for_each(&filters, index, filter)
		kvfree(filter);
	xa_destroy(&filters);
	kt_events_settle(inst);
	return err;
}
