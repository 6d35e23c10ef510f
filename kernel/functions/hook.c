// SPDX-License-Identifier: GPL-2.0-only
/*
 * Handing a list of functions to ftrace.
 */
#include "core/core.h"

static void unhook(struct kt_hook *hook)
{
	if (hook->registered)
		unregister_ftrace_function(&hook->ops);
	hook->registered = false;
}

int kt_hook_set(struct kt_instance *inst, struct kt_hook *hook,
		const struct kt_functions *functions)
{
	int err;

	/* To ftrace, an empty filter means every function. */
	if (!functions->all && !functions->count) {
		unhook(hook);
		return 0;
	}

	if (functions->all)
		err = ftrace_set_filter(&hook->ops, NULL, 0, 1);
	else
		err = ftrace_set_filter_ips(&hook->ops, functions->ips, functions->count, 0, 1);
	if (err == -EINVAL) {
		kt_table_invalidate();
		return kt_refuse(inst, -EAGAIN, "a module was unloaded meanwhile: try again");
	}

	if (!err && !hook->registered)
		err = register_ftrace_function(&hook->ops);
	if (err == -ENODEV)
		return kt_refuse(inst, err, "the kernel has disabled ftrace: see its log");
	hook->registered |= !err;
	return err;
}
EXPORT_SYMBOL_GPL(kt_hook_set);

void kt_hook_release(struct kt_hook *hook)
{
	unhook(hook);
	ftrace_free_filter(&hook->ops);
	/* Older kernels leave the freed hashes in place, for a next use to free again. */
	hook->ops = (struct ftrace_ops){ .func = hook->ops.func, .private = hook->ops.private };
}
EXPORT_SYMBOL_GPL(kt_hook_release);
