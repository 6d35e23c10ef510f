/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SHOW_H
#define KTRAIL_SHOW_H

#include "flame/stacks.h"
#include "sampler.h"

/* As perf-prof does: a line, and one for each frame. @date is its time since the epoch, in ns. */
void sample_print(struct buf *out, const struct sample *sample, uint64_t date);

/* Add @value to the sample's stack, under its task's name. With @wall, its state comes next. */
void sample_fold(struct stacks *stacks, const struct sample *sample, bool wall, uint64_t value);

/* The local date and time of day, with @separator between them. */
void put_date(struct buf *out, uint64_t ns, char separator);

#endif /* KTRAIL_SHOW_H */
