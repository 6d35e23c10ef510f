// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin that traces kernel functions.
 */
#include <ktrail/version.h>

#include "function.h"

static const struct kt_tracer tracers[] = {
	{
		.name = "function_graph",
		.unavailable = kt_returns_unavailable,
		.remark = KT_RETURNS_REMARK,
		.check = kt_graph_check,
		.start = kt_graph_start,
		.stop = kt_graph_stop,
		.update = kt_graph_update,
		.print_header = kt_graph_print_header,
		.print_line = kt_graph_print_line,
		.reader_size = sizeof(struct kt_graph_reader),
	},
	{
		.name = "function",
		.unavailable = kt_function_unavailable,
		.start = kt_function_start,
		.stop = kt_function_stop,
		.update = kt_function_update,
	},
	{},
};

struct kt_record_type kt_function_types[] = {
	[KT_GRAPH_ENTRY] = { "funcgraph_entry", kt_graph_print_entry, kt_graph_export_entry },
	[KT_GRAPH_EXIT] = { "funcgraph_exit", kt_graph_print_exit, kt_graph_export_exit },
	[KT_SLOW_CALL] = { "slow_call", kt_slow_print },
	{},
};

static void show_losses(struct seq_file *m, const char *user, struct kt_returns *returns)
{
	unsigned long missed;
	u32 unhooked;

	kt_returns_losses(returns, &missed, &unhooked);
	seq_printf(m, "%s missed: %lu\n%s unprobed: %u\n", user, missed, user, unhooked);
}

static int stats_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct kt_function_state *function = state;

	show_losses(m, "graph", &function->graph.returns);
	show_losses(m, "profile", &function->profile.returns);
	show_losses(m, "slow", &function->slow.returns);
	seq_printf(m, "slow calls: %ld\n", atomic_long_read(&function->slow.calls));
	return 0;
}

static const struct kt_knob knobs[] = {
	{
		.name = "slow_functions",
		.help = "act when a call of one of these is slow, whatever the tracer",
		.set = KT_SET_SLOW,
	},
	{
		.name = "slow_us",
		.help = "a call is slow if it takes this many microseconds",
		.offset = offsetof(struct kt_function_state, slow.limit_us),
		.max = S64_MAX / NSEC_PER_USEC,
		.initial = 1000,
	},
	{
		.name = "slow_action",
		.help = "traceoff or snapshot",
		.show = kt_slow_action_show,
		.store = kt_slow_action_store,
	},
	{
		.name = "slow_snapshots",
		.help = "how many more snapshots slow calls may take",
		.offset = offsetof(struct kt_function_state, slow.snapshots),
		.max = S64_MAX,
		.initial = 1,
	},
	{
		.name = "stats",
		.help = "the calls that were missed, and those that were slow",
		.show = stats_show,
	},
	{},
};

static int functions_check(struct kt_instance *inst, void *state)
{
	struct kt_function_state *function = state;

	return (function->profile.on ? kt_graph_check(inst, state) : 0) ?: kt_slow_check(inst);
}

static int functions_changed(struct kt_instance *inst, void *state)
{
	return kt_profile_update(inst, state) ?: kt_slow_update(inst, state);
}

static void release(struct kt_instance *inst, void *state)
{
	struct kt_function_state *function = state;

	kt_slow_release(inst, &function->slow);
	kt_profile_release(&function->profile);
	kt_function_settle(inst, function);
}

static struct kt_plugin plugin = {
	.name = "function",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.types = kt_function_types,
	.knobs = knobs,
	.state_size = sizeof(struct kt_function_state),
	.profiler = &kt_function_profiler,
	.functions_check = functions_check,
	.functions_changed = functions_changed,
	.release = release,
};
module_ktrail_plugin(plugin);

/* Call before hooking beside the current tracer. */
int kt_function_keep(struct kt_instance *inst)
{
	const char *reason = kt_returns_unavailable();

	return reason ? kt_refuse(inst, -EINVAL, "%s", reason) : kt_plugin_keep(inst, &plugin);
}

/* Call afterwards, and after unhooking: it lets the module go if nothing needs it. */
void kt_function_settle(struct kt_instance *inst, struct kt_function_state *function)
{
	if (!function->profile.on && !function->slow.on)
		kt_plugin_drop(inst, &plugin);
}

MODULE_ALIAS_KTRAIL_TRACER("function");
MODULE_ALIAS_KTRAIL_TRACER("function_graph");
MODULE_DESCRIPTION("ktrail: function tracing");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
