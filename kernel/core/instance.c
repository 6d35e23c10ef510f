// SPDX-License-Identifier: GPL-2.0-only
/*
 * The registry of instances, and an instance's life.
 */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "events/events.h"

DEFINE_MUTEX(kt_mutex);

/* Changed under kt_mutex and the hotplug lock, so either keeps it still. The root has id 0. */
DEFINE_XARRAY_ALLOC(kt_instances);
struct kt_instance *kt_root;

struct kt_sink *kt_instance_sink(struct kt_instance *inst)
{
	return &inst->sink;
}
EXPORT_SYMBOL_GPL(kt_instance_sink);

const struct cpumask *kt_instance_cpus(struct kt_instance *inst)
{
	return inst->cpumask;
}
EXPORT_SYMBOL_GPL(kt_instance_cpus);

struct kt_instance *kt_instance_hold(struct kt_instance *inst, const char *name)
{
	struct kt_instance *held;
	unsigned long index;

	lockdep_assert_held(&kt_mutex);
	kt_for_each_instance(index, held) {
		if (!strcmp(held->name ?: "/", name)) {
			held->holders += held != inst;
			return held;
		}
	}
	return ERR_PTR(kt_refuse(inst, -ENOENT, "no such instance: see instances/"));
}
EXPORT_SYMBOL_GPL(kt_instance_hold);

void kt_instance_unhold(struct kt_instance *inst, struct kt_instance *held)
{
	lockdep_assert_held(&kt_mutex);
	held->holders -= held != inst;
}
EXPORT_SYMBOL_GPL(kt_instance_unhold);

static void release_instance(struct kref *ref)
{
	struct kt_instance *inst = container_of(ref, struct kt_instance, ref);

	kfree(inst->name);
	kfree(inst);
}

void kt_instance_put(struct kt_instance *inst)
{
	kref_put(&inst->ref, release_instance);
}

static int register_instance(struct kt_instance *inst)
{
	int err;

	cpus_read_lock();
	err = xa_alloc(&kt_instances, &inst->id, inst, XA_LIMIT(0, KT_MAX_INSTANCES), GFP_KERNEL);
	cpus_read_unlock();
	if (err == -EBUSY)
		return kt_refuse(kt_root, -ENOSPC, "there are already %d instances",
				 KT_MAX_INSTANCES);
	return err;
}

/* The registry holds the new instance's one reference. */
struct kt_instance *kt_instance_create(const char *name)
{
	struct kt_instance *inst = kzalloc(sizeof(*inst), GFP_KERNEL);
	int err;

	lockdep_assert_held(&kt_mutex);
	if (!inst)
		return ERR_PTR(-ENOMEM);

	kref_init(&inst->ref);
	inst->sink.instance = inst;
	inst->sink.options = kt_initial_options();
	inst->sink.buffer_percent = 50;
	inst->tracer = kt_nop_plugin.tracers;
	inst->clock = kt_clocks;
	inst->on = true;
	INIT_LIST_HEAD(&inst->errors);
	INIT_LIST_HEAD(&inst->function_triggers);
	xa_init(&inst->events);
	kt_wait_init(inst);

	inst->name = kstrdup(name, GFP_KERNEL);
	err = name && !inst->name ? -ENOMEM : kt_buffers_create(inst);
	if (!err)
		err = register_instance(inst);
	if (err) {
		kt_buffers_destroy(inst);
		kt_instance_put(inst);
		return ERR_PTR(err);
	}
	return inst;
}

/* Take everything from an instance that has no open file, and drop the registry's reference. */
void kt_instance_remove(struct kt_instance *inst)
{
	int i;

	lockdep_assert_held(&kt_mutex);
	WRITE_ONCE(inst->removed, true);

	kt_tracer_stop(inst);
	kt_function_triggers_free(inst, &inst->function_triggers);
	kt_events_destroy(inst);
	for (i = 0; i < KT_MAX_PLUGINS; i++)
		kt_plugin_release_state(inst, i);
	for (i = 0; i < KT_NR_PID_LISTS; i++)
		kt_pids_set(inst, i, NULL);
	kt_options_set(inst, 0);
	for (i = 0; i < KT_NR_SETS; i++)
		kt_set_destroy(&inst->sets[i]);

	cpus_read_lock();
	xa_erase(&kt_instances, inst->id);
	cpus_read_unlock();

	kt_wait_destroy(inst);
	kt_buffers_destroy(inst);
	kt_update_pins(inst);
	kt_errors_clear(inst);
	kt_instance_put(inst);
}
