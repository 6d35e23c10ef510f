// SPDX-License-Identifier: GPL-2.0-only
/* ktrail graph: what a kernel function calls, and how long each call takes. */
#include "commands.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/functions.h"
#include "lib/output.h"
#include "lib/text.h"

static uint64_t threshold_ns;
static unsigned int max_depth;

static const struct opt graph_options[] = {
	{ 0, "slower-than", "TIME", opt_time, &threshold_ns,
	  "show only calls that take longer, such as 5ms" },
	{ 'D', "depth", "N", opt_count, &max_depth, "show N levels; FUNC itself is level 1" },
	{},
};

static int set_limits(int dir)
{
	int status = STATUS_OK;

	if (max_depth)
		status = control_set(dir, "max_graph_depth", "%u", max_depth);
	if (!status && threshold_ns)
		status = control_set(dir, "tracing_thresh", "%llu",
				     (threshold_ns + NSEC_PER_USEC - 1) / NSEC_PER_USEC);
	return status;
}

static int graph_setup(int dir, const struct args *args)
{
	const struct strlist roots = { args->operands, args->nr_operands };
	int status = control_set_list(dir, "set_graph_function", &roots);

	status = status ?: functions_set_filters(dir);
	status = status ?: set_limits(dir);
	status = status ?:
			  functions_select_graph(dir, &roots,
						 !functions_are_limited() && max_depth != 1);
	status = status ?: control_set(dir, "trace_options", "funcgraph-proc");
	return status ?: functions_set_options(dir);
}

static const struct run_ops graph_ops = {
	.plugin = FUNCTION_PLUGIN,
	.feature = "function_graph",
	.pid_filter = &function_pid_filter,
	.setup = graph_setup,
	.open_reader = text_reader_open,
};

static int graph_main(const struct args *args)
{
	for (size_t i = 0; i < args->nr_operands; i++) {
		const char *name = args->operands[i];

		if (!name[strspn(name, " \t\n")])
			return fail(STATUS_USAGE, "a function's name is empty");
	}
	return run_trace(&graph_ops, args);
}

const struct command graph_command = {
	.name = "graph",
	.synopsis = "FUNC... [--slower-than TIME] [-p PID] [OPTION...] [-- CMD...]",
	.summary = "Show what kernel functions call, and how long it takes",
	.options = { graph_options, function_options, run_options, output_options },
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.runs = COMMAND_OPTIONAL,
	.main = graph_main,
};
