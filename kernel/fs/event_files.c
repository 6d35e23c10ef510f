// SPDX-License-Identifier: GPL-2.0-only
/*
 * available_events, set_event and events/. A node's object is its system or
 * its event, and its row's variant says which.
 */
#include <linux/slab.h>

#include "events/events.h"
#include "fs/fs.h"

enum scope {
	ALL_EVENTS,
	ONE_SYSTEM,
	ONE_EVENT
};

static struct kt_event *event_of(const struct kt_node *node)
{
	return node->entry->variant == ONE_EVENT ? node->object : NULL;
}

static struct kt_system *system_of(const struct kt_node *node)
{
	return event_of(node) ? event_of(node)->system : node->object;
}

static bool scope_exists(const struct kt_node *node)
{
	return event_of(node) ? READ_ONCE(event_of(node)->present) :
				!system_of(node) || READ_ONCE(system_of(node)->nr_present);
}

/* Call @visit for each present event that the node covers, until one returns an error. */
static int visit_scope(const struct kt_node *node, int (*visit)(struct kt_event *event, void *data),
		       void *data)
{
	struct kt_system *system;
	struct kt_event *event;
	unsigned long i, j;
	int err;

	if (event_of(node))
		return visit(event_of(node), data);
	err = kt_catalog_refresh(node->inst, false);
	kt_for_each_system(i, system) {
		if (system_of(node) && system != system_of(node))
			continue;
		kt_for_each_event(j, event, system)
			err = err ?: event->present ? visit(event, data) : 0;
	}
	return err;
}

static bool is_enabled(struct kt_instance *inst, const struct kt_event *event)
{
	struct kt_event_state *state = kt_event_state(inst, event);

	return state && !READ_ONCE(state->disabled);
}

struct census {
	struct kt_instance *inst;
	struct seq_file *m;
	bool seen[2];
};

static int count_event(struct kt_event *event, void *data)
{
	struct census *census = data;

	census->seen[is_enabled(census->inst, event)] = true;
	return 0;
}

static int enable_show(const struct kt_node *node, struct seq_file *m)
{
	struct kt_event_state *state = event_of(node) ? kt_event_state(node->inst, event_of(node)) :
							NULL;
	struct census census = { .inst = node->inst };
	int err = visit_scope(node, count_event, &census);

	/* A star marks an event that is attached for the sake of a trigger. */
	seq_printf(m, "%c%s\n", census.seen[true] ? census.seen[false] ? 'X' : '1' : '0',
		   state && (state->soft_users || state->triggered) ? "*" : "");
	return err;
}

static int want_on(struct kt_event *event, void *edit)
{
	return kt_event_edit_add(edit, event, true);
}

static int want_off(struct kt_event *event, void *edit)
{
	return kt_event_edit_add(edit, event, false);
}

static int enable_store(const struct kt_node *node, char *text)
{
	struct kt_event_edit edit;
	u64 on;
	int err = kt_parse_number(node->inst, text, 0, 1, &on);

	if (err)
		return err;
	/* Turning everything off needs no list of everything. */
	kt_event_edit_init(&edit, node->inst, !on && !system_of(node));
	if (!edit.truncate)
		err = visit_scope(node, on ? want_on : want_off, &edit);
	if (!err)
		err = kt_event_edit_commit(&edit);
	kt_event_edit_destroy(&edit);
	return err;
}

static int filter_show(const struct kt_node *node, struct seq_file *m)
{
	struct kt_event_state *state = event_of(node) ? kt_event_state(node->inst, event_of(node)) :
							NULL;

	if (event_of(node))
		seq_printf(m, "%s\n", state && state->filter ? state->filter->text : "none");
	else
		seq_puts(m, "# A filter written here goes to each event that has its fields.\n");
	return 0;
}

static int filter_store(const struct kt_node *node, char *text)
{
	return kt_events_set_filter(node->inst, system_of(node), event_of(node), text);
}

static int trigger_show(const struct kt_node *node, struct seq_file *m)
{
	kt_event_triggers_show(kt_event_state(node->inst, event_of(node)), m);
	return 0;
}

static int trigger_store(const struct kt_node *node, char *text)
{
	return kt_event_trigger_write(node->inst, event_of(node), text);
}

static int format_show(const struct kt_node *node, struct seq_file *m)
{
	char *format = kt_event_format(event_of(node));

	if (IS_ERR(format))
		return PTR_ERR(format);
	seq_puts(m, format);
	kvfree(format);
	return 0;
}

static int id_show(const struct kt_node *node, struct seq_file *m)
{
	const struct kt_event *event = event_of(node);
	struct trace_event_file *file =
		trace_get_event_file(NULL, event->system->name, event->name);

	if (IS_ERR(file))
		return -ENODEV;
	seq_printf(m, "%d\n", file->event_call->event.type);
	trace_put_event_file(file);
	return 0;
}

#define SCOPED(scope, file, ...)                                                    \
	{                                                                           \
		.name = file, .variant = scope, .exists = scope_exists, __VA_ARGS__ \
	}

static const struct kt_entry event_files[] = {
	SCOPED(ONE_EVENT, "enable", .show = enable_show, .store = enable_store),
	SCOPED(ONE_EVENT, "filter", .show = filter_show, .store = filter_store),
	SCOPED(ONE_EVENT, "trigger", .show = trigger_show, .store = trigger_store),
	SCOPED(ONE_EVENT, "format", .show = format_show),
	SCOPED(ONE_EVENT, "id", .show = id_show),
	{},
};

static const struct kt_entry event_folder =
	SCOPED(ONE_EVENT, NULL, .children = KT_TABLES(event_files));

static int next_event(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	struct kt_event *event;

	while ((event = xa_load(&system_of(dir)->events, (*pos)++))) {
		if (!event->present)
			continue;
		out->name = event->name;
		out->node.entry = &event_folder;
		out->node.object = event;
		return true;
	}
	return false;
}

/* Ask the kernel again before a listing or a lookup. */
static void refresh_for(const struct kt_node *dir, const char *name)
{
	mutex_lock(&kt_mutex);
	if (!name)
		kt_catalog_refresh(NULL, !system_of(dir));
	else if (system_of(dir))
		kt_catalog_expect(system_of(dir)->name, name);
	else
		kt_catalog_expect(name, NULL);
	mutex_unlock(&kt_mutex);
}

static const struct kt_entry system_files[] = {
	SCOPED(ONE_SYSTEM, "enable", .show = enable_show, .store = enable_store),
	SCOPED(ONE_SYSTEM, "filter", .show = filter_show, .store = filter_store),
	{},
};

static const struct kt_entry system_folder = SCOPED(ONE_SYSTEM, NULL,
						    .children = KT_TABLES(system_files),
						    .next = next_event, .load = refresh_for);

static int next_system(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	struct kt_system *system;

	while ((system = xa_load(&kt_systems, (*pos)++))) {
		if (!system->nr_present)
			continue;
		out->name = system->name;
		out->node.entry = &system_folder;
		out->node.object = system;
		return true;
	}
	return false;
}

static int list_event(struct kt_event *event, void *data)
{
	struct census *census = data;

	if (!census->inst || is_enabled(census->inst, event))
		seq_printf(census->m, "%s:%s\n", event->system->name, event->name);
	return 0;
}

static int available_show(const struct kt_node *node, struct seq_file *m)
{
	return visit_scope(node, list_event, &(struct census){ .m = m });
}

static int set_event_show(const struct kt_node *node, struct seq_file *m)
{
	if (xa_empty(&node->inst->events))
		return 0;
	return visit_scope(node, list_event, &(struct census){ .inst = node->inst, .m = m });
}

static void *set_event_begin(const struct kt_node *node, bool truncate)
{
	struct kt_event_edit *edit = kmalloc(sizeof(*edit), GFP_KERNEL);

	if (edit)
		kt_event_edit_init(edit, node->inst, truncate);
	return edit;
}

static int set_event_word(void *edit, char *word)
{
	return kt_event_edit_word(edit, word);
}

static int set_event_commit(void *edit)
{
	return kt_event_edit_commit(edit);
}

static void set_event_end(void *edit)
{
	kt_event_edit_destroy(edit);
	kfree(edit);
}

static const struct kt_word_ops set_event_ops = {
	.begin = set_event_begin,
	.word = set_event_word,
	.commit = set_event_commit,
	.end = set_event_end,
};

static const struct kt_entry all_event_files[] = {
	{ .name = "enable", .show = enable_show, .store = enable_store },
	{},
};

const struct kt_entry kt_event_files[] = {
	{
		.name = "available_events",
		.help = "the kernel's trace events",
		.show = available_show,
		.load = refresh_for,
	},
	{
		.name = "set_event",
		.help = "the events to record: SYSTEM:EVENT, with globs; !SYSTEM:EVENT removes",
		.show = set_event_show,
		.words = &set_event_ops,
	},
	{
		.name = "events",
		.help = "SYSTEM/EVENT/ has enable, filter, trigger, format and id",
		.children = KT_TABLES(all_event_files, kt_ftrace_event_files),
		.next = next_system,
		.load = refresh_for,
	},
	{},
};
