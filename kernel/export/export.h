/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records in ftrace's binary form. None of this needs kt_mutex.
 */
#ifndef _KT_EXPORT_H
#define _KT_EXPORT_H

#include <ktrail/export.h>

#include "events/events.h"

#define KT_FTRACE_PAGE 4096

/* The largest record, with its common fields: a page, less its header and a long record's. */
#define KT_EXPORT_MAX (KT_FTRACE_PAGE - 16 - 8)

/* The longest text of a print record, which also has an address, a newline and a NUL. */
#define KT_PRINT_MAX (KT_EXPORT_MAX - 8 - 8 - 2)

/* What kt_export_page() needs: a record is converted before it is known to fit. */
#define KT_EXPORT_ROOM (2 * KT_FTRACE_PAGE + 16)

struct kt_ftrace_format {
	const char *name;
	enum kt_ftrace_id id;
	const char *fields;
	const char *print;
};

/* records.c */
size_t kt_export_other(struct kt_text *text, const struct kt_record *record, void *body, u16 *id);

/* pages.c */
bool kt_export_page(struct kt_text *text, void *page);
extern const char *const kt_header_page;
extern const char *const kt_header_event;

/* formats.c: ends with an empty entry. */
extern const struct kt_ftrace_format kt_ftrace_formats[];
void kt_ftrace_format_show(const struct kt_ftrace_format *format, struct seq_file *m);

struct kt_common_fields {
	u16 type;
	u8 flags;
	u8 depth;
	s32 pid;
};

static_assert(sizeof(struct kt_common_fields) == KT_COMMON_SIZE);

/* @out has room for KT_EXPORT_MAX bytes. It uses @text's printer for some plugins' records. */
static __always_inline size_t kt_export_record(struct kt_text *text, const struct kt_record *record,
					       void *out)
{
	struct kt_common_fields *common = out;
	const struct kt_layout *layout;

	common->flags = record->flags;
	common->depth = record->depth;
	common->pid = record->pid;

	if (record->type == KT_TYPE_CALL) {
		const struct kt_call *call = record->data;

		common->type = KT_FTRACE_FUNCTION;
		*(struct kt_far_call *)(common + 1) =
			(struct kt_far_call){ kt_text_unpack(call->ip),
					      kt_text_unpack(call->parent) };
		return sizeof(*common) + sizeof(struct kt_far_call);
	}
	if (record->type < KT_TYPE_EVENT)
		return sizeof(*common) + kt_export_other(text, record, common + 1, &common->type);

	layout = kt_text_layout(text, record->type);
	common->type = layout->id;
	return sizeof(*common) + kt_event_expand(layout, record, common + 1);
}

#endif /* _KT_EXPORT_H */
