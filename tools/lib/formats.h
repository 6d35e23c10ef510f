/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FORMATS_H
#define KTRAIL_FORMATS_H

#include "printer.h"

/* The formats of the events that an instance records. */
struct formats;

struct format {
	char *name; /* SYSTEM:NAME */
	char *text;
	struct tep_event *event;
	struct printer *printer; /* made when it is first needed */
};

/* Read those of the enabled events, and of stack traces. Returns NULL after saying why. */
struct formats *formats_load(int root, int dir);
/* Read another, such as "ftrace:print". */
int formats_add(struct formats *formats, int dir, const char *name);
/* All of them, and then NULL. */
struct tep_event **formats_events(const struct formats *formats);
void formats_free(struct formats *formats);

/* NULL if the record is of no event that was enabled. */
struct format *formats_find(const struct formats *formats, const struct tep_record *record);
void format_print(struct format *format, struct tep_record *record, struct buf *out);

#define STACK_EVENT "ftrace:kernel_stack"

#endif /* KTRAIL_FORMATS_H */
