// SPDX-License-Identifier: GPL-2.0-only
/*
 * Following modules as they come and go. Filters, triggers and caches would
 * otherwise keep addresses that the next module may reuse.
 */
#include "events/events.h"
#include "stack/stack.h"

/* Leave out of the table what is about to be freed. */
static void hide_going_code(struct module *module)
{
	struct kt_function_table *table = kt_table_get(NULL);
	struct kt_function *function;

	if (IS_ERR(table))
		return;
	kt_for_each_function(function, table) {
		if (kt_is_going(function->ip, module))
			function->ip = 0;
	}
	kt_table_put(table);
}

static void follow_module(struct kt_instance *inst, struct module *module)
{
	/* "All but these" is handed to ftrace as a list of all the rest. */
	bool changed = !inst->sets[KT_SET_FILTER].in_use &&
		       inst->sets[KT_SET_NOTRACE].members.count;
	int id, err = 0;

	for (id = 0; id < KT_NR_SETS; id++)
		changed |= kt_set_follow_module(inst, id, module);

	if (changed && (inst->tracer->update || inst->kept)) {
		hide_going_code(module);
		err = kt_functions_changed(inst);
	}
	kt_function_triggers_follow_module(inst, module);
	kt_error_log(inst, "set_ftrace_filter", module->name, err);
}

static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct kt_instance *inst;
	unsigned long index;

	kt_symbols_invalidate();

	mutex_lock(&kt_mutex);
	if (state == MODULE_STATE_COMING)
		kt_table_invalidate();
	kt_frames_forget();
	kt_catalog_follow_module(data);
	kt_for_each_instance(index, inst)
		follow_module(inst, data);
	if (state != MODULE_STATE_COMING)
		kt_table_invalidate();
	mutex_unlock(&kt_mutex);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

int __init kt_follow_modules(void)
{
	return register_module_notifier(&module_notifier);
}

void kt_unfollow_modules(void)
{
	unregister_module_notifier(&module_notifier);
	mutex_lock(&kt_mutex);
	kt_table_invalidate();
	mutex_unlock(&kt_mutex);
}
