/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_COUNTS_H
#define KTRAIL_COUNTS_H

#include "lib/dict.h"
#include "sampler.h"

/* The stacks that the kernel has told of once, and now only refers to. */
struct counts {
	const struct sampler_config *config;
	struct dict known;
};

void counts_init(struct counts *counts, const struct sampler_config *config);

/* Keep a copy of the stack that has @id in profile/counts. */
void counts_define(struct counts *counts, uint32_t id, const struct sample *sample);
/* Keep a copy of the stack in which a thread has stopped running. */
void counts_define_sleep(struct counts *counts, const struct sample *sample);

/* Deliver time that a thread spent in that stack. */
void counts_add_sleep(struct counts *counts, pid_t tid, enum sample_state state, uint64_t ns);
/*
 * Deliver what is new in @text, from profile/counts. A stack that is not known
 * yet waits for the next call or, with @last, is delivered with no frames.
 */
void counts_update(struct counts *counts, char *text, bool last);
void counts_free(struct counts *counts);

#endif /* KTRAIL_COUNTS_H */
