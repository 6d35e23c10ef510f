/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_FUNCTION_PLUGIN_H
#define _KT_FUNCTION_PLUGIN_H

#include <ktrail/functions.h>
#include <ktrail/tracer.h>

/* The plugin's state in an instance. */
struct kt_function_state {
	struct kt_hook hook;
};

/* function.c */
const char *kt_function_unavailable(void);
int kt_function_start(struct kt_instance *inst, void *state);
void kt_function_stop(struct kt_instance *inst, void *state);
int kt_function_update(struct kt_instance *inst, void *state, enum kt_change change);

#endif /* _KT_FUNCTION_PLUGIN_H */
