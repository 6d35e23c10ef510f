// SPDX-License-Identifier: GPL-2.0-only
/* Choosing kernel functions. */
#include <stdlib.h>
#include <string.h>

#include "control.h"
#include "diag.h"
#include "functions.h"

static struct strlist only, except, trace_options;

const struct opt function_options[] = {
	{ 'l', "limit", "GLOB", opt_list, &only, "trace only the functions that match" },
	{ 'n', "notrace", "GLOB", opt_list, &except, "never trace the functions that match" },
	{ 'O', "option", "NAME", opt_list, &trace_options,
	  "set a trace option, or clear it with noNAME" },
	{},
};

bool functions_are_limited(void)
{
	return only.count;
}

int functions_set_filters(int dir)
{
	return control_set_list(dir, "set_ftrace_filter", &only) ?:
		       control_set_list(dir, "set_ftrace_notrace", &except);
}

int functions_set_options(int dir)
{
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < trace_options.count; i++)
		status = control_set(dir, "trace_options", "%s", trace_options.items[i]);
	return status;
}

/* A kernel without fprobe cannot hook every function, but can still time @roots. */
int functions_select_graph(int dir, const struct strlist *roots, bool hook_all)
{
	int status = STATUS_OK;
	char *refusal = NULL;

	if (hook_all) {
		refusal = control_try_set(dir, "current_tracer", "function_graph");
		if (!refusal)
			return STATUS_OK;
	}

	status = control_add_list(dir, "set_ftrace_filter", roots);
	status = status ?: control_set(dir, "current_tracer", "function_graph");
	if (!status && refusal)
		note("%.*s\nCallees are left out. Name those that you want with -l GLOB.",
		     (int)strcspn(refusal, "\n"), refusal);
	free(refusal);
	return status;
}
