/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FUNCTIONS_H
#define KTRAIL_FUNCTIONS_H

#include "options.h"

/* What the function and graph subcommands share. */

#define FUNCTION_PLUGIN "ktrail_function"

/* -l, -n and -O */
extern const struct opt function_options[];

/* Whether -l was given. */
bool functions_are_limited(void);
/* Apply -l and -n. Do it before choosing the tracer, or that hooks every function. */
int functions_set_filters(int dir);
/* Apply -O, once the tracer is chosen. */
int functions_set_options(int dir);
/* Choose function_graph. It hooks every function with @hook_all, or else the filter and @roots. */
int functions_select_graph(int dir, const struct strlist *roots, bool hook_all);

#endif /* KTRAIL_FUNCTIONS_H */
