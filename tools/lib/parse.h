/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_PARSE_H
#define KTRAIL_PARSE_H

#include "util.h"

#define MAX_CPUS 8192

struct cpumask {
	uint32_t words[MAX_CPUS / 32];
};

static inline bool cpumask_test(const struct cpumask *mask, unsigned int cpu)
{
	return mask->words[cpu / 32] >> (cpu % 32) & 1;
}

/* In the form that tracing_cpumask takes. The caller frees it. */
char *cpumask_format(const struct cpumask *mask);

/* Each of these returns NULL, or else what is wrong with @str, leaving the result alone. */

/* "42" */
const char *parse_number(const char *str, uint64_t max, uint64_t *value);
/* "250us", "1.5s"; plain numbers are seconds only if @plain_seconds. */
const char *parse_duration(const char *str, bool plain_seconds, uint64_t *ns);
/* "512K", "1.5G" */
const char *parse_size(const char *str, uint64_t *bytes);
/* The same, but a plain number is bytes. */
const char *parse_bytes(const char *str, uint64_t *bytes);
/* "0,2-5" */
const char *parse_cpus(const char *str, struct cpumask *mask);

#endif /* KTRAIL_PARSE_H */
