// SPDX-License-Identifier: GPL-2.0-only
/*
 * From one of our records to one of ftrace's.
 */
#include "export/export.h"
#include "stack/stack.h"

struct ftrace_print {
	u64 ip;
	char text[];
} __kt_payload;

struct ftrace_stack {
	s32 size;
	u32 padding;
	u8 caller[];
};

static_assert(KT_COMMON_SIZE + KT_RECORD_MAX <= KT_EXPORT_MAX);

/* A print record is labelled with a function's name, and tools know markers by this one. */
static noinline size_t tracing_mark_write(struct ftrace_print *print, const char *text, size_t len)
{
	print->ip = (unsigned long)tracing_mark_write;
	memcpy(print->text, text, len);
	if (!len || text[len - 1] != '\n')
		print->text[len++] = '\n';
	print->text[len++] = '\0';
	return sizeof(*print) + len;
}

/* What has no form of ftrace's goes as its text. */
static noinline size_t ktrail_record(struct kt_text *text, const struct kt_record *record,
				     struct ftrace_print *print)
{
	struct kt_printer *p = &text->printer;

	p->pos = print->text;
	p->end = print->text + KT_PRINT_MAX + 1;
	kt_put_payload(p, record);
	*p->pos++ = '\0';
	print->ip = (unsigned long)ktrail_record;
	return p->pos - (char *)print;
}

static noinline size_t export_stack(const struct kt_record *record, struct ftrace_stack *stack)
{
	const unsigned long *entries;
	unsigned int count = kt_record_stack(record, &entries);

	stack->size = count;
	memcpy(stack->caller, entries, count * sizeof(*entries));
	/* The format promises eight. */
	memset(stack->caller + count * sizeof(*entries), 0, 8 * sizeof(*entries));
	return sizeof(*stack) + max(count, 8U) * sizeof(*entries);
}

static size_t export_body(struct kt_text *text, const struct kt_record *record, void *body, u16 *id)
{
	const struct kt_layout *layout;

	switch (record->type) {
	case KT_TYPE_EVENT ... U16_MAX:
		layout = kt_text_layout(text, record->type);
		*id = layout->id;
		return kt_event_expand(layout, record, body);
	case KT_TYPE_CALL:
		return kt_export_call(record->data, body, id);
	case KT_TYPE_FAR_CALL:
		*id = KT_FTRACE_FUNCTION;
		memcpy(body, record->data, record->size);
		return record->size;
	case KT_TYPE_STACK_ID:
	case KT_TYPE_STACK:
		*id = KT_FTRACE_STACK;
		return export_stack(record, body);
	case KT_TYPE_MARKER:
		*id = KT_FTRACE_PRINT;
		return tracing_mark_write(body, record->data, record->size);
	default:
		*id = KT_FTRACE_PRINT;
		if (record->type == KT_TYPE_LOST || !kt_plugin_type(record->type)->export)
			return ktrail_record(text, record, body);
		return kt_plugin_type(record->type)->export(record, body, id);
	}
}

/* @out has room for KT_EXPORT_MAX bytes. It uses @text's printer for some plugins' records. */
size_t kt_export_record(struct kt_text *text, const struct kt_record *record, void *out)
{
	struct kt_common_fields *common = out;

	kt_export_common(record, common);
	return sizeof(*common) + export_body(text, record, common + 1, &common->type);
}
