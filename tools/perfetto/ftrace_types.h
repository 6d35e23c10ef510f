/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PERFETTO_FTRACE_TYPES_H
#define KTRAIL_PERFETTO_FTRACE_TYPES_H

#include "lib/util.h"

#define PF_MAX_EVENT_FIELDS 9

enum pf_kind {
	PF_UNSIGNED,
	PF_SIGNED,
	PF_TEXT,
	PF_SYMBOL, /* the ID of an interned kernel symbol */
};

/* A kernel event that has a message of its own. Any other is written as PF_FTRACE_GENERIC. */
struct pf_ftrace_type {
	const char *name; /* the kernel's, without its system */
	unsigned int number; /* its field in FtraceEvent */
	struct pf_ftrace_field {
		const char *name; /* NULL after the last */
		enum pf_kind kind;
	} fields[PF_MAX_EVENT_FIELDS + 1]; /* fields[N] has the number N + 1 */
};

/* Ends with an empty row. */
extern const struct pf_ftrace_type pf_ftrace_types[];
/* Those that ktrail only reads: their messages lack some of the kernel's fields, or are too new. */
extern const struct pf_ftrace_type pf_foreign_ftrace_types[];

#endif /* KTRAIL_PERFETTO_FTRACE_TYPES_H */
