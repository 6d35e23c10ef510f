// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registry of plugins. Each takes a slot, which indexes its state in an
 * instance and gives it a range of record types.
 */
#include <linux/kmod.h>
#include <linux/slab.h>

#include "core/core.h"

#define TYPES_PER_PLUGIN 32
#define NAME_MAX_LEN 31

static_assert(KT_TYPE_PLUGIN + KT_MAX_PLUGINS * TYPES_PER_PLUGIN <= KT_TYPE_EVENT);

struct kt_plugin *kt_plugins[KT_MAX_PLUGINS];

/* Changes when a slot is vacated, which makes the inodes of its knobs stale. */
u32 kt_plugin_serials[KT_MAX_PLUGINS];

/* What ktrail's own plugins offer, so that it can be listed before they are loaded. */
const char *const kt_shipped_tracers[] = {
	"wakeup",	  "wakeup_rt",	 "wakeup_dl",	   "irqsoff",  "preemptoff",
	"preemptirqsoff", "softirqsoff", "function_graph", "function", "slab",
	"slab_live",	  "profile",	 "trbe",	   "trbe_irq", NULL,
};
const char *const kt_shipped_folders[] = {
	"function", "latency", "slab", "profile", "trbe", NULL,
};

static bool is_valid_name(const char *name)
{
	size_t len = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") : 0;

	return len && len <= NAME_MAX_LEN && !name[len];
}

const struct kt_tracer *kt_tracer_find(const char *name, int *slot)
{
	const struct kt_tracer *tracer;

	lockdep_assert_held(&kt_mutex);
	for (*slot = 0; *slot < KT_MAX_PLUGINS; ++*slot) {
		if (!kt_plugins[*slot])
			continue;
		for (tracer = kt_plugins[*slot]->tracers; tracer->name; tracer++) {
			if (!strcmp(tracer->name, name))
				return tracer;
		}
	}
	return NULL;
}

/* Load the module that has this tracer, unless it is there. Callers see whether it worked. */
void kt_plugin_request(const char *name)
{
	bool known;
	int slot;

	mutex_lock(&kt_mutex);
	known = kt_tracer_find(name, &slot);
	mutex_unlock(&kt_mutex);
	if (!known && is_valid_name(name))
		request_module("ktrail-tracer-%s", name);
}

/* The plugin's state in this instance, made on first use. NULL if there is no memory. */
void *kt_plugin_state(struct kt_instance *inst, int slot)
{
	const struct kt_plugin *plugin = kt_plugins[slot];
	const struct kt_knob *knob;

	lockdep_assert_held(&kt_mutex);
	if (inst->states[slot])
		return inst->states[slot];

	inst->states[slot] = kzalloc(plugin->state_size, GFP_KERNEL);
	for (knob = plugin->knobs; inst->states[slot] && knob && knob->name; knob++) {
		if (kt_knob_is_number(knob))
			*kt_knob_value(knob, inst->states[slot]) = knob->initial;
	}
	return inst->states[slot];
}

void kt_plugin_release_state(struct kt_instance *inst, int slot)
{
	if (!inst->states[slot])
		return;
	if (kt_plugins[slot]->release)
		kt_plugins[slot]->release(inst, inst->states[slot]);
	kfree(inst->states[slot]);
	inst->states[slot] = NULL;
}

const struct kt_record_type *kt_plugin_type(u16 id)
{
	id -= KT_TYPE_PLUGIN;
	return &kt_plugins[id / TYPES_PER_PLUGIN]->types[id % TYPES_PER_PLUGIN];
}

/* What is wrong with a plugin's tables, or NULL. */
static const char *find_fault(const struct kt_plugin *plugin)
{
	const struct kt_record_type *type;
	const struct kt_tracer *tracer;
	const struct kt_knob *knob;

	if (!is_valid_name(plugin->name) || !plugin->tracers)
		return "it needs a plain name and a list of tracers";
	for (tracer = plugin->tracers; tracer->name; tracer++) {
		if (!is_valid_name(tracer->name) || !tracer->start || !tracer->stop)
			return "a tracer needs a plain name, start() and stop()";
	}
	for (type = plugin->types; type && type->print; type++) {
		if (type - plugin->types >= TYPES_PER_PLUGIN)
			return "it has more than " __stringify(TYPES_PER_PLUGIN) " record types";
	}
	for (knob = plugin->knobs; knob && knob->name; knob++) {
		if (!is_valid_name(knob->name) || !knob->help)
			return "a knob needs a plain name and help";
		if (kt_knob_is_number(knob) &&
		    (knob->offset + sizeof(u64) > plugin->state_size || knob->initial < knob->min ||
		     knob->initial > knob->max))
			return "a knob lies outside the state, or starts outside its range";
	}
	return NULL;
}

static int find_slot(const struct kt_plugin *plugin)
{
	const struct kt_tracer *tracer;
	int slot, vacant = -ENOSPC;

	for (tracer = plugin->tracers; tracer->name; tracer++) {
		if (kt_tracer_find(tracer->name, &slot))
			return -EEXIST;
	}
	for (slot = KT_MAX_PLUGINS; slot-- > 0;) {
		if (!kt_plugins[slot])
			vacant = slot;
		else if (!strcmp(kt_plugins[slot]->name, plugin->name))
			return -EEXIST;
	}
	return vacant;
}

int kt_plugin_register(struct kt_plugin *plugin)
{
	const char *fault = find_fault(plugin);
	struct kt_record_type *type;
	int slot;

	if (fault) {
		pr_notice("ktrail: cannot register %s: %s\n", module_name(plugin->owner), fault);
		return -EINVAL;
	}

	mutex_lock(&kt_mutex);
	slot = find_slot(plugin);
	if (slot >= 0) {
		for (type = plugin->types; type && type->print; type++)
			type->id =
				KT_TYPE_PLUGIN + slot * TYPES_PER_PLUGIN + (type - plugin->types);
		kt_plugins[slot] = plugin;
	}
	mutex_unlock(&kt_mutex);
	return min(slot, 0);
}
EXPORT_SYMBOL_GPL(kt_plugin_register);

void kt_plugin_unregister(struct kt_plugin *plugin)
{
	struct kt_instance *inst;
	unsigned long index;
	int slot;

	mutex_lock(&kt_mutex);
	for (slot = 0; slot < KT_MAX_PLUGINS; slot++) {
		if (kt_plugins[slot] != plugin)
			continue;
		kt_for_each_instance(index, inst)
			kt_plugin_release_state(inst, slot);
		kt_plugins[slot] = NULL;
		WRITE_ONCE(kt_plugin_serials[slot], kt_plugin_serials[slot] + 1);
	}
	mutex_unlock(&kt_mutex);
}
EXPORT_SYMBOL_GPL(kt_plugin_unregister);
