/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_EVENTS_H
#define KTRAIL_EVENTS_H

#include "util.h"

/*
 * Whether @event, as "SYSTEM:NAME", is one of those that @glob stands for:
 * SYSTEM:NAME, SYSTEM/NAME, or one word for either.
 */
bool event_matches(const char *glob, const char *event);

/* The path of one of the event's files, for the caller to free. */
char *event_path(const char *event, const char *file);

#endif /* KTRAIL_EVENTS_H */
