/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_FUNCTION_PROFILE_H
#define _KT_FUNCTION_PROFILE_H

#include "returns.h"

struct kt_function_state;

/**
 * struct kt_profile - the function profiler in an instance
 * @returns: its hooks
 * @on: function_profile_enabled
 * @tables: one for each CPU, from when it was last switched on
 */
struct kt_profile {
	struct kt_returns returns;
	bool on;
	struct kt_profile_table **tables;
};

extern const struct kt_profiler kt_function_profiler;
int kt_profile_update(struct kt_instance *inst, struct kt_function_state *function);
void kt_profile_release(struct kt_profile *profile);

#endif /* _KT_FUNCTION_PROFILE_H */
