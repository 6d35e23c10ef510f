/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PRINTER_H
#define KTRAIL_PRINTER_H

#include <event-parse.h>

#include "buf.h"

/* Prints the records of one event as its "print fmt" says. */
struct printer;

/* @format is the text from which libtraceevent parsed @event. */
struct printer *printer_new(struct tep_event *event, const char *format);
void printer_free(struct printer *printer);

/* The text is not yet safe for a terminal. */
void printer_print(struct printer *printer, struct tep_record *record, struct buf *out);

#endif /* KTRAIL_PRINTER_H */
