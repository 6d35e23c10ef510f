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

/* A record is converted before it is known to fit, with up to four words before it. */
#define KT_EXPORT_SCRATCH (KT_EXPORT_MAX / sizeof(u32) + 4)

struct kt_ftrace_format {
	const char *name;
	enum kt_ftrace_id id;
	const char *fields;
	const char *print;
};

/* records.c */
size_t kt_export_record(struct kt_text *text, const struct kt_record *record, void *out);

/* pages.c */
bool kt_export_page(struct kt_text *text, void *page, u32 *scratch);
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

static __always_inline void kt_export_common(const struct kt_record *record,
					     struct kt_common_fields *common)
{
	common->flags = record->flags;
	common->depth = record->depth;
	common->pid = record->pid;
}

static __always_inline size_t kt_export_call(const struct kt_call *call, void *body, u16 *id)
{
	*id = KT_FTRACE_FUNCTION;
	*(struct kt_far_call *)body =
		(struct kt_far_call){ kt_text_unpack(call->ip), kt_text_unpack(call->parent) };
	return sizeof(struct kt_far_call);
}

#endif /* _KT_EXPORT_H */
