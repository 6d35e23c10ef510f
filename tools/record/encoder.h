/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_ENCODER_H
#define KTRAIL_RECORD_ENCODER_H

#include <event-parse.h>

#include "feed.h"

/* Turns any kernel event into an FtraceEvent: one of ftrace_types.h, or else a generic one. */
struct encoder;

/* For the events that the instance @dir has enabled. Returns NULL after saying why. */
struct encoder *encoder_new(int root, int dir, bool graph, struct pf_writer *writer);
void encoder_free(struct encoder *encoder);

/* The format of the event that is @number in FtraceEvent, or NULL if it is not enabled. */
struct tep_event *encoder_format(const struct encoder *encoder, unsigned int number);

/* Take in the symbols of new modules, if any event needs symbols. */
void encoder_refresh(struct encoder *encoder);
/* Add the event to the bundle that is open in @out. */
void encoder_put(struct encoder *encoder, struct buf *out, const struct feed_record *record);

#endif /* KTRAIL_RECORD_ENCODER_H */
