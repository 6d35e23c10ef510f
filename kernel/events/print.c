// SPDX-License-Identifier: GPL-2.0-only
/*
 * Printing an event, with the kernel's own printer for it.
 *
 * A reader pins each event that it has printed until it is closed. If the
 * event has gone, its fields are printed by name instead.
 */
#include <linux/slab.h>

#include "events/events.h"
#include "export/export.h"
#include "text/text.h"

struct kt_event_printer {
	struct xarray files; /* by record type: the kernel's event, or a value if it has gone */
	struct trace_iterator iter;
	u8 entry[KT_EXPORT_MAX] __aligned(8);
};

void kt_event_printer_free(struct kt_event_printer *printer)
{
	unsigned long type;
	void *file;

	if (!printer)
		return;
	xa_for_each(&printer->files, type, file) {
		if (!xa_is_value(file))
			trace_put_event_file(file);
	}
	xa_destroy(&printer->files);
	kvfree(printer);
}

/* Whether the pinned event of this name is still the one that wrote the records. */
static bool is_unchanged(const struct kt_layout *layout, const struct trace_event_file *file)
{
	bool same = !READ_ONCE(layout->stale) && file->event_call->event.type == layout->id;
	char *format;

	if (!same || !(file->event_call->flags & TRACE_EVENT_FL_DYNAMIC))
		return same;
	format = kt_event_format(layout->event);
	if (IS_ERR(format))
		return false;
	same = !strcmp(format, layout->format);
	kvfree(format);
	return same;
}

static struct trace_event_call *pin_event(struct kt_event_printer *printer,
					  const struct kt_layout *layout)
{
	struct trace_event_file *file = xa_load(&printer->files, layout->type);

	if (unlikely(!file)) {
		if (xa_reserve(&printer->files, layout->type, GFP_KERNEL))
			return NULL;
		file = trace_get_event_file(NULL, layout->event->system->name, layout->event->name);
		if (!IS_ERR(file) && !is_unchanged(layout, file)) {
			trace_put_event_file(file);
			file = NULL;
		}
		if (IS_ERR_OR_NULL(file))
			file = xa_mk_value(0);
		xa_store(&printer->files, layout->type, file, GFP_KERNEL);
	}
	return xa_is_value(file) ? NULL : file->event_call;
}

/* Whatever could be a kernel pointer is hashed, as the event's printer would have done. */
static void put_number(struct kt_printer *p, const struct kt_field *field, u64 value)
{
	if (field->is_signed)
		kt_printf(p, "%lld", value);
	else if ((s64)value < 0)
		kt_printf(p, "%p", (void *)value);
	else
		kt_put_number(p, value, 0, ' ');
}

static void put_fields(struct kt_printer *p, const struct kt_layout *layout,
		       const struct kt_record *record)
{
	const struct kt_field *field;

	kt_printf(p, "%s:", layout->event->name);
	for (field = layout->fields; field->name; field++) {
		const char *bytes;
		size_t len = kt_field_bytes(field, record->data, record->size, &bytes);

		kt_printf(p, " %s=", field->name);
		if (field->kind == KT_FIELD_OTHER)
			kt_printf(p, "%*phN", (int)len, bytes);
		else if (field->kind != KT_FIELD_NUMBER && field->kind != KT_FIELD_POINTER)
			kt_put_traced(p, bytes, strnlen(bytes, len));
		else
			put_number(p, field, kt_field_number(field, record->data, record->size));
	}
	kt_put_char(p, '\n');
}

/* Strings in the text were traced, so only the event's own line breaks are kept. */
static void put_kernel_text(struct kt_printer *p, const char *text, size_t len, bool multiline)
{
	const char *end = text + len - (len && text[len - 1] == '\n');

	do {
		const char *stop = (multiline ? memchr(text, '\n', end - text) : NULL) ?: end;

		kt_put_traced(p, text, stop - text);
		kt_put_char(p, '\n');
		text = stop + 1;
	} while (text < end);
}

void kt_put_event(struct kt_printer *p, const struct kt_record *record)
{
	struct kt_text *text = kt_text_of(p);
	const struct kt_layout *layout = kt_text_layout(text, record->type);
	struct kt_event_printer *printer = text->events;
	struct trace_event_call *call;
	struct trace_iterator *iter;

	if (unlikely(!printer)) {
		printer = kvzalloc(sizeof(*printer), GFP_KERNEL);
		if (printer)
			xa_init(&printer->files);
		text->events = printer;
	}
	call = printer ? pin_event(printer, layout) : NULL;
	if (!call) {
		put_fields(p, layout, record);
		return;
	}

	/* With no trace_array, as under tp_printk, printers use their defaults and hash pointers. */
	iter = &printer->iter;
	iter->ent = (struct trace_entry *)printer->entry;
	iter->ent_size = kt_export_record(text, record, printer->entry);
	iter->cpu = record->cpu;
	iter->ts = record->time;
	trace_seq_init(&iter->seq);
	call->event.funcs->trace(iter, 0, &call->event);
	put_kernel_text(p, iter->seq.buffer, trace_seq_used(&iter->seq), layout->multiline);
}
