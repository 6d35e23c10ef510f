// SPDX-License-Identifier: GPL-2.0-only
/*
 * The part of a line that depends on the record's type.
 */
#include "events/events.h"
#include "stack/stack.h"

static void put_call(struct kt_printer *p, unsigned long ip, unsigned long parent)
{
	kt_put_symbol(p, ip, KT_SYMBOL_OPTIONS);
	if (parent && kt_printer_option(p, KT_OPT_PRINT_PARENT)) {
		kt_put(p, " <-");
		kt_put_symbol(p, parent, KT_SYMBOL_OPTIONS);
	}
	kt_put_char(p, '\n');
}

static void put_marker(struct kt_printer *p, const char *text, size_t len)
{
	kt_put(p, "tracing_mark_write: ");
	kt_put_traced(p, text, len - (len && text[len - 1] == '\n'));
	kt_put_char(p, '\n');
}

static void put_plugin_record(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_record_type *type = kt_plugin_type(record->type);

	if (type->name) {
		kt_put(p, type->name);
		kt_put(p, ": ");
	}
	type->print(p, record);
}

void kt_put_payload(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_far_call *far = record->data;
	const struct kt_call *call = record->data;

	if (likely(record->type == KT_TYPE_CALL))
		put_call(p, kt_text_unpack(call->ip), kt_text_unpack(call->parent));
	else if (record->type >= KT_TYPE_EVENT)
		kt_put_event(p, record);
	else if (record->type == KT_TYPE_FAR_CALL)
		put_call(p, far->ip, far->parent);
	else if (record->type == KT_TYPE_MARKER)
		put_marker(p, record->data, record->size);
	else if (record->type == KT_TYPE_STACK_ID || record->type == KT_TYPE_STACK)
		kt_put_stack_record(p, record);
	else if (record->type == KT_TYPE_LOST)
		kt_printf(p, "%llu events lost\n", record->lost);
	else
		put_plugin_record(p, record);
}
EXPORT_SYMBOL_GPL(kt_put_payload);

void kt_put_line(struct kt_printer *p, const struct kt_record *record)
{
	if (likely(kt_printer_option(p, KT_OPT_CONTEXT_INFO)))
		kt_put_columns(p, record);
	kt_put_payload(p, record);
}
EXPORT_SYMBOL_GPL(kt_put_line);
