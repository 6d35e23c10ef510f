/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_FLOW_H
#define KTRAIL_TRBE_FLOW_H

#include "capture.h"

/* What the CPUs did, as their trace tells it. */

enum step_kind : uint8_t {
	/* The instructions from start up to end ran, and the last of them: */
	STEP_RUN,
	STEP_CALL,
	STEP_RETURN,
	/* The rest have no instructions. */
	STEP_EXCEPTION, /* of type number, which returns to start unless that is 0 */
	STEP_TRIGGER,
	STEP_RESUME, /* code that was not traced may have run */
	STEP_NO_CODE, /* the capture lacks the code at start */
	STEP_GAP, /* for the cause number */
	STEP_TIMESTAMP, /* only within a lane */
};

/* Causes of a gap that the trace itself shows. */
enum {
	GAP_OVERFLOW = KT_TRBE_NR_GAPS,
	GAP_CORRUPT,
	NR_FLOW_GAPS
};

struct step {
	uint64_t start;
	uint64_t end;
	const struct code_map *map; /* that holds start; may be NULL */
	uint64_t time; /* interpolated between timestamps, by instructions */
	uint64_t end_time;
	pid_t tid;
	uint32_t instructions;
	uint16_t cpu;
	uint16_t number;
	enum step_kind kind;
};

struct flow_totals {
	uint64_t instructions;
	uint64_t no_code;
	uint64_t gaps[NR_FLOW_GAPS];
};

const char *flow_gap_name(unsigned int gap);

/*
 * Call @take with the steps of all CPUs, until it returns false. A CPU's are in
 * order, and are merged with the others' at its timestamps. Returns a status.
 */
int flow_decode(struct capture *capture, struct flow_totals *totals,
		bool (*take)(void *context, const struct step *steps, size_t count), void *context);

#endif /* KTRAIL_TRBE_FLOW_H */
