/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_LATENCY_H
#define KTRAIL_LATENCY_H

#include "util.h"

/* Setting up the latency tracers. */

#define LATENCY_PLUGIN "ktrail_latency"
#define NR_LATENCY_TRACERS 7

/* Fill @chosen with the tracers that @names stand for, each once. No name is "all". */
int latency_choose(char *const *names, size_t nr_names, const char **chosen, size_t *count);

/* The sampling period that suits a threshold, which may be 0. */
uint64_t latency_period_us(uint64_t threshold_us);
/* How long after its end a section may be reported. */
unsigned int latency_linger_ms(uint64_t period_us);

int latency_start(int dir, const char *tracer, uint64_t threshold_us, uint64_t period_us);

#endif /* KTRAIL_LATENCY_H */
