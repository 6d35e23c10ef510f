/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SLAB_H
#define KTRAIL_SLAB_H

#include "options.h"
#include "slab_report.h"

/* What the slab subcommands share. */

#define SLAB_PLUGIN "ktrail_slab"

extern const struct command slab_trace_command, slab_top_command, slab_leaks_command,
	slab_history_command;

/* Like opt_size(), but objects are small: it needs no unit. */
const char *opt_amount(const char *arg, void *dest);

/* The filters, and the sizes of the tables. */
extern const struct opt slab_options[];

/* Apply those, say what the caches came to, and select @tracer. */
int slab_start(int dir, const char *tracer);
/* The same with slab_live, as a run's setup. */
int slab_setup_live(int dir, const struct args *args);
/* On failure too, the caller frees the report. */
int slab_read(int dir, enum slab_file file, struct slab_report *report);
/* The kernel hashes no address until it has gathered some entropy. */
void slab_await_hashing(void);
/* The monotonic clock, in ns. */
uint64_t slab_now(void);

#endif /* KTRAIL_SLAB_H */
