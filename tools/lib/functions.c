// SPDX-License-Identifier: GPL-2.0-only
/* Choosing kernel functions. */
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
