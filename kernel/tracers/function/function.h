/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_FUNCTION_PLUGIN_H
#define _KT_FUNCTION_PLUGIN_H

#include <ktrail/functions.h>
#include <ktrail/tracer.h>

#include "graph.h"
#include "profile.h"
#include "slow.h"

/* The plugin's state in an instance. */
struct kt_function_state {
	struct kt_graph graph;
	struct kt_profile profile;
	struct kt_slow slow;
};

/* Indexes of kt_function_types. */
enum kt_function_type {
	KT_GRAPH_ENTRY,
	KT_GRAPH_EXIT,
	KT_SLOW_CALL,
};

/* module.c */
extern struct kt_record_type kt_function_types[];
int kt_function_keep(struct kt_instance *inst);
void kt_function_settle(struct kt_instance *inst, struct kt_function_state *function);

/* function.c */
const char *kt_function_unavailable(void);
int kt_function_start(struct kt_instance *inst, void *state);
void kt_function_stop(struct kt_instance *inst, void *state);
int kt_function_update(struct kt_instance *inst, void *state, enum kt_change change);

#endif /* _KT_FUNCTION_PLUGIN_H */
