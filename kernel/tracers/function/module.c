// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin that traces kernel functions.
 */
#include <ktrail/version.h>

#include "function.h"

static const struct kt_tracer tracers[] = {
	{
		.name = "function",
		.unavailable = kt_function_unavailable,
		.start = kt_function_start,
		.stop = kt_function_stop,
		.update = kt_function_update,
	},
	{},
};

static struct kt_plugin plugin = {
	.name = "function",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.state_size = sizeof(struct kt_function_state),
};
module_ktrail_plugin(plugin);

MODULE_ALIAS_KTRAIL_TRACER("function");
MODULE_DESCRIPTION("ktrail: function tracing");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
