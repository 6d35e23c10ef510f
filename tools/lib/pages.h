/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PAGES_H
#define KTRAIL_PAGES_H

#include <event-parse.h>

#include "util.h"

/*
 * The records of every CPU's trace_pipe_raw, in time order.
 *
 * They come in rounds. A round holds what happened up to shortly before it
 * began; a CPU that is found empty can then have nothing more for it.
 */
struct pages;

/* Returns NULL after saying why. */
struct pages *pages_open(int dir);
void pages_close(struct pages *pages);

/* With @last, the round holds all that is left. */
int pages_begin_round(struct pages *pages, bool last);
/* *@record is NULL when the round is over, and otherwise valid until the next call. */
int pages_next(struct pages *pages, struct tep_record **record);

#endif /* KTRAIL_PAGES_H */
