// SPDX-License-Identifier: GPL-2.0-only
/* ktrail trace: a line for each trace event. */
#include <stdlib.h>

#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/events.h"
#include "lib/output.h"
#include "lib/records.h"

/* One -e, with the -f that follows it. */
struct choice {
	struct strlist globs;
	const char *filter;
};

static struct choice *choices;
static size_t nr_choices;
static bool with_stacks;

static const char *opt_event(const char *arg, void *dest)
{
	choices = xrealloc(choices, nr_choices + 1, sizeof(*choices));
	choices[nr_choices] = (struct choice){};
	return opt_list(arg, &choices[nr_choices++].globs);
}

static const char *opt_filter(const char *arg, void *dest)
{
	if (!nr_choices)
		return "it must follow the -e that it applies to";
	if (choices[nr_choices - 1].filter)
		return "that -e has a filter already; join the two with && or ||";
	return opt_string(arg, &choices[nr_choices - 1].filter);
}

static const struct opt trace_options[] = {
	{ 'e', "event", "EVENT", opt_event, NULL,
	  "trace SYSTEM:NAME, NAME or SYSTEM; takes globs" },
	{ 'f', "filter", "FILTER", opt_filter, NULL,
	  "keep the preceding events only where it holds" },
	{ 'g', "stack", NULL, opt_flag, &with_stacks, "add the kernel stack to each event" },
	{},
};

static int set_filter(int dir, const char *event, const char *filter)
{
	char *path = event_path(event, "filter");
	int status = control_set(dir, path, "%s", filter);

	free(path);
	return status ? fail(status, "%s does not take that filter", event) : STATUS_OK;
}

/* Add the events that @glob stands for to @chosen, and give them @filter. */
static int choose_events(int dir, const struct strlist *available, const char *glob,
			 const char *filter, struct strlist *chosen)
{
	size_t before = chosen->count;
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < available->count; i++) {
		if (!event_matches(glob, available->items[i]))
			continue;
		strlist_add(chosen, available->items[i]);
		if (filter)
			status = set_filter(dir, available->items[i], filter);
	}
	if (chosen->count == before)
		return fail(STATUS_FAILED, "no event matches '%s'; see 'ktrail list events'", glob);
	return status;
}

static int trace_setup(int dir, const struct args *args)
{
	struct strlist available = {}, chosen = {};
	int status = control_get_list(dir, "available_events", "\n", &available);

	for (const struct choice *choice = choices; choice < choices + nr_choices; choice++) {
		for (size_t i = 0; !status && i < choice->globs.count; i++)
			status = choose_events(dir, &available, choice->globs.items[i],
					       choice->filter, &chosen);
	}
	if (!status && with_stacks)
		status = control_set(dir, "options/stacktrace", "1");
	status = status ?: control_set_list(dir, "set_event", &chosen);

	strlist_free(&chosen);
	strlist_free(&available);
	return status;
}

static const struct run_ops trace_ops = {
	.feature = "events",
	.pid_filter = &event_pid_filter,
	.setup = trace_setup,
	.open_reader = record_reader_open,
};

static int trace_main(const struct args *args)
{
	if (!nr_choices)
		return fail(STATUS_USAGE, "name an event with -e; 'ktrail list events' lists them");
	return run_trace(&trace_ops, args);
}

const struct command trace_command = {
	.name = "trace",
	.synopsis = "-e EVENT [-f FILTER] [-p PID] [OPTION...] [-- CMD...]",
	.summary = "Trace the kernel's events",
	.options = { trace_options, run_options, output_options, json_options },
	.runs = COMMAND_OPTIONAL,
	.main = trace_main,
};
