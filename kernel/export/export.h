/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records in ftrace's binary form. None of this needs kt_mutex.
 */
#ifndef _KT_EXPORT_H
#define _KT_EXPORT_H

#include <ktrail/export.h>

#include "text/text.h"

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
size_t kt_export_record(struct kt_text *text, const struct kt_record *record, void *out);

/* pages.c */
bool kt_export_page(struct kt_text *text, void *page);
extern const char kt_header_page[];
extern const char kt_header_event[];

/* formats.c: ends with an empty entry. */
extern const struct kt_ftrace_format kt_ftrace_formats[];
void kt_ftrace_format_show(const struct kt_ftrace_format *format, struct seq_file *m);

#endif /* _KT_EXPORT_H */
