// SPDX-License-Identifier: GPL-2.0-only
/*
 * The layouts of the events that have been used, by record type.
 */
#include <linux/slab.h>

#include "events/events.h"

static DEFINE_XARRAY_ALLOC(layouts);

static const struct kt_native *const native_tables[] = {
	kt_sched_natives, kt_irq_natives, kt_memory_natives, kt_system_natives, NULL,
};

static bool serves(const struct kt_native *native, const struct kt_event *event)
{
	return native->probes[0].function && !strcmp(native->probes[0].name, event->name) &&
	       !strcmp(native->system, event->system->name) &&
	       (!native->usable || native->usable());
}

/* An event has a row for each form that it has had. Take the first that has all its fields. */
static int choose_native(struct kt_layout *layout)
{
	const struct kt_native *const *table, *native;
	int err = -ENOENT;

	for (table = native_tables; *table; table++) {
		for (native = *table; native->system && err == -ENOENT; native++) {
			if (serves(native, layout->event))
				err = kt_plan_moves(layout, native);
		}
	}
	return err == -ENOENT ? 0 : err;
}

static void free_layout(struct kt_layout *layout)
{
	if (!IS_ERR(layout->kernel_fields))
		kfree(layout->kernel_fields);
	kfree(layout->moves);
	kvfree(layout->format);
	kfree(layout);
}

/* The print format is the file's last line, unless it has breaks that are not escaped. */
static bool has_line_breaks(const char *format)
{
	const char *print = strstr(format, "\nprint fmt:") + 1;

	return strstr(print, "\\n") || strchr(print, '\n') != strrchr(print, '\n');
}

static int fill_layout(struct kt_instance *inst, struct kt_layout *layout)
{
	u32 id, type;
	int err;

	layout->kernel_fields = kt_format_parse(layout->format, &id);
	if (PTR_ERR(layout->kernel_fields) == -EINVAL)
		return kt_refuse(inst, -EINVAL, "the format of %s cannot be parsed",
				 layout->event->name);
	if (IS_ERR(layout->kernel_fields))
		return PTR_ERR(layout->kernel_fields);
	layout->id = id;
	layout->fields = layout->kernel_fields;
	layout->multiline = has_line_breaks(layout->format);

	err = choose_native(layout);
	if (err)
		return err;

	err = xa_alloc(&layouts, &type, layout, XA_LIMIT(KT_TYPE_EVENT, U16_MAX), GFP_KERNEL);
	if (err == -EBUSY)
		return kt_refuse(inst, -ENOSPC,
				 "%d kinds of event have been used since ktrail was loaded",
				 U16_MAX + 1 - KT_TYPE_EVENT);
	layout->type = type;
	return err;
}

/* The layout that the event has now, while @file pins it. */
struct kt_layout *kt_layout_get(struct kt_instance *inst, struct kt_event *event,
				const struct trace_event_file *file)
{
	const struct trace_event_call *call = file->event_call;
	bool is_dynamic = call->flags & TRACE_EVENT_FL_DYNAMIC;
	struct kt_layout *layout = event->layout;
	char *format;
	int err;

	if (layout && !layout->stale && !is_dynamic)
		return layout;

	/* A dynamic event can be deleted, and made again with other fields. */
	format = kt_event_format(event);
	if (IS_ERR(format))
		return ERR_CAST(format);
	if (layout && !layout->stale && !strcmp(layout->format, format)) {
		kvfree(format);
		return layout;
	}

	layout = kzalloc(sizeof(*layout), GFP_KERNEL);
	if (!layout) {
		kvfree(format);
		return ERR_PTR(-ENOMEM);
	}
	layout->event = event;
	layout->format = format;
	layout->module = is_dynamic ? NULL : call->module;
	err = fill_layout(inst, layout);
	if (err) {
		free_layout(layout);
		return ERR_PTR(err);
	}
	event->layout = layout;
	return layout;
}

const struct kt_layout *kt_layout_of(u16 type)
{
	return xa_load(&layouts, type);
}

void kt_layouts_module_going(struct module *module)
{
	struct kt_layout *layout;
	unsigned long type;

	xa_for_each(&layouts, type, layout) {
		if (layout->module == module)
			WRITE_ONCE(layout->stale, true);
	}
}

void kt_layouts_free(void)
{
	struct kt_layout *layout;
	unsigned long type;

	xa_for_each(&layouts, type, layout)
		free_layout(layout);
	xa_destroy(&layouts);
}
