// SPDX-License-Identifier: GPL-2.0-only
/* ktrail function: a line for each call of a kernel function. */
#include "commands.h"
#include "lib/control.h"
#include "lib/functions.h"
#include "lib/output.h"
#include "lib/text.h"

static int function_setup(int dir, const struct args *args)
{
	int status = functions_set_filters(dir);

	status = status ?: control_set(dir, "current_tracer", "function");
	return status ?: functions_set_options(dir);
}

static const struct run_ops function_ops = {
	.plugin = FUNCTION_PLUGIN,
	.feature = "function",
	.pid_filter = &function_pid_filter,
	.setup = function_setup,
	.open_reader = text_reader_open,
};

static int function_main(const struct args *args)
{
	return run_trace(&function_ops, args);
}

const struct command function_command = {
	.name = "function",
	.synopsis = "[-l GLOB] [-p PID] [OPTION...] [-- CMD...]",
	.summary = "Trace calls of kernel functions",
	.options = { function_options, run_options, output_options },
	.runs = COMMAND_OPTIONAL,
	.main = function_main,
};
