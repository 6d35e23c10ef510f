// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of the kernel's events, read from tracefs when first needed.
 *
 * Modules tell us when they come and go. Dynamic events, such as kprobes, do
 * not, so the list is also refreshed when it is shown, or lacks a name that tracefs has.
 */
#include <linux/slab.h>

#include "events/events.h"

/* A walk of the whole tree need not ask again for each folder. */
#define FRESH_JIFFIES (HZ / 2)

DEFINE_XARRAY_ALLOC(kt_systems);

static u32 nr_events;
static bool is_valid;
static unsigned long refreshed;

struct kt_system *kt_system_find(const char *name)
{
	struct kt_system *system;
	unsigned long i;

	kt_for_each_system(i, system) {
		if (!strcmp(system->name, name))
			return system;
	}
	return NULL;
}

/* It finds events that are no longer present too. */
struct kt_event *kt_event_find(struct kt_system *system, const char *name)
{
	struct kt_event *event;
	unsigned long i;

	kt_for_each_event(i, event, system) {
		if (!strcmp(event->name, name))
			return event;
	}
	return NULL;
}

static struct kt_system *add_system(const char *name)
{
	struct kt_system *system = kzalloc(struct_size(system, name, strlen(name) + 1), GFP_KERNEL);
	u32 index;

	if (!system)
		return NULL;
	xa_init(&system->events);
	memcpy(system->name, name, strlen(name));
	if (!xa_alloc(&kt_systems, &index, system, xa_limit_31b, GFP_KERNEL))
		return system;
	kfree(system);
	return NULL;
}

static struct kt_event *add_event(struct kt_system *system, const char *name)
{
	struct kt_event *event = kzalloc(struct_size(event, name, strlen(name) + 1), GFP_KERNEL);

	if (!event || xa_insert(&system->events, system->nr_events, event, GFP_KERNEL)) {
		kfree(event);
		return NULL;
	}
	event->position = system->nr_events++;
	event->system = system;
	event->index = nr_events++;
	memcpy(event->name, name, strlen(name));
	return event;
}

/* Mark the events of the "system:name" lines as listed, adding those that are new. */
static int mark_listed(char *text)
{
	struct kt_system *system = NULL;
	char *line;

	while ((line = strsep(&text, "\n"))) {
		const char *system_name = strsep(&line, ":");
		struct kt_event *event;

		if (!line)
			continue;
		if (!system || strcmp(system->name, system_name))
			system = kt_system_find(system_name) ?: add_system(system_name);
		if (!system)
			return -ENOMEM;

		/* The list keeps its order, so the event is nearly always the next one. */
		event = xa_load(&system->events, system->next);
		if (!event || strcmp(event->name, line))
			event = kt_event_find(system, line) ?: add_event(system, line);
		if (!event)
			return -ENOMEM;
		event->listed = true;
		system->next = event->position + 1;
	}
	return 0;
}

int kt_catalog_refresh(struct kt_instance *inst, bool force)
{
	struct kt_system *system;
	struct kt_event *event;
	unsigned long i, j;
	char *text;
	int err;

	lockdep_assert_held(&kt_mutex);
	if (is_valid && !force && time_before(jiffies, refreshed + FRESH_JIFFIES))
		return 0;

	text = kt_read_kernel_file("tracefs", "available_events");
	if (PTR_ERR(text) == -ENOENT || PTR_ERR(text) == -ENODEV)
		kt_refuse(inst, 0, "this kernel lists no events: it needs CONFIG_EVENT_TRACING");
	if (IS_ERR(text))
		return PTR_ERR(text);
	err = mark_listed(text);
	kvfree(text);

	kt_for_each_system(i, system) {
		unsigned int nr_present = 0;

		kt_for_each_event(j, event, system) {
			WRITE_ONCE(event->present, event->listed || (err && event->present));
			event->listed = false;
			nr_present += event->present;
		}
		WRITE_ONCE(system->nr_present, nr_present);
		system->next = 0;
	}
	is_valid = !err;
	refreshed = jiffies;
	return err;
}

/* Make sure of a system, or with @name of one of its events, before looking it up. */
void kt_catalog_expect(const char *system_name, const char *name)
{
	struct kt_system *system = kt_system_find(system_name);
	struct kt_event *event = system && name ? kt_event_find(system, name) : NULL;
	char *path;

	if (name ? event && event->present : system && system->nr_present)
		return;
	/* Globs miss in every system, and this question is far cheaper than the list. */
	path = kasprintf(GFP_KERNEL, "events/%s/%s/enable", system_name, name ?: ".");
	if (!path || kt_kernel_file_exists("tracefs", path))
		kt_catalog_refresh(NULL, true);
	kfree(path);
}

void kt_catalog_invalidate(void)
{
	is_valid = false;
}

/* The kernel has dropped a module's events by the time that we hear of its going. */
void kt_catalog_follow_module(struct module *module)
{
	is_valid = false;
	if (nr_events && module->state == MODULE_STATE_GOING) {
		kt_layouts_module_going(module);
		kt_catalog_refresh(NULL, true);
	}
}

void kt_catalog_free(void)
{
	struct kt_system *system;
	struct kt_event *event;
	unsigned long i, j;

	kt_for_each_system(i, system) {
		kt_for_each_event(j, event, system)
			kfree(event);
		xa_destroy(&system->events);
		kfree(system);
	}
	xa_destroy(&kt_systems);
}

/* The kernel's format file for the event, for kvfree(). It needs no lock. */
char *kt_event_format(const struct kt_event *event)
{
	char *path = kasprintf(GFP_KERNEL, "events/%s/%s/format", event->system->name, event->name);
	char *text = path ? kt_read_kernel_file("tracefs", path) : ERR_PTR(-ENOMEM);

	kfree(path);
	return text;
}
