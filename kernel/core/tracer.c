// SPDX-License-Identifier: GPL-2.0-only
/*
 * An instance's current tracer, and the plugins that it keeps loaded.
 */
#include <linux/slab.h>

#include "core/core.h"
#include "stack/stack.h"

static int nop_start(struct kt_instance *inst, void *state)
{
	return 0;
}

static void nop_stop(struct kt_instance *inst, void *state)
{
}

static const struct kt_tracer nop_tracers[] = {
	{ .name = "nop", .start = nop_start, .stop = nop_stop },
	{},
};

/* It registers first, so has slot 0. It has no owner: the core must not pin itself. */
struct kt_plugin kt_nop_plugin = { .name = "nop", .tracers = nop_tracers };

/* Let go of the plugins, and the stack table, that no setting and no record still needs. */
void kt_update_pins(struct kt_instance *inst)
{
	u64 needed = BIT_ULL(inst->plugin) | inst->kept | inst->buffers[0].plugins |
		     inst->buffers[1].plugins;
	int slot;

	lockdep_assert_held(&kt_mutex);
	for (slot = 0; slot < KT_MAX_PLUGINS; slot++) {
		if (inst->pinned & ~needed & BIT_ULL(slot))
			module_put(kt_plugins[slot]->owner);
	}
	inst->pinned &= needed;
	kt_stacks_release(inst);
}

static bool pin(struct kt_instance *inst, int slot)
{
	if (!(inst->pinned & BIT_ULL(slot)) && !try_module_get(kt_plugins[slot]->owner))
		return false;
	inst->pinned |= BIT_ULL(slot);
	return true;
}

/* The plugin's hooks have finished, but a buffer may need its printers. */
static void note_records(struct kt_instance *inst, int slot)
{
	struct kt_buffer *buffer;

	kt_for_each_buffer(buffer, inst) {
		if (kt_buffer_is_used(buffer))
			buffer->plugins |= BIT_ULL(slot);
	}
}

static int slot_of(const struct kt_plugin *plugin)
{
	int slot = 0;

	while (kt_plugins[slot] != plugin)
		slot++;
	return slot;
}

int kt_plugin_keep(struct kt_instance *inst, const struct kt_plugin *plugin)
{
	int err, slot = slot_of(plugin);

	if (inst->kept & BIT_ULL(slot))
		return 0;
	err = kt_buffers_expand(inst);
	if (err)
		return err;
	if (!pin(inst, slot))
		return kt_refuse(inst, -EINVAL, "its module is being unloaded");
	inst->kept |= BIT_ULL(slot);
	kt_tasks_watch();
	return 0;
}
EXPORT_SYMBOL_GPL(kt_plugin_keep);

void kt_plugin_drop(struct kt_instance *inst, const struct kt_plugin *plugin)
{
	int slot = slot_of(plugin);

	if (!(inst->kept & BIT_ULL(slot)))
		return;
	kt_tasks_unwatch();
	note_records(inst, slot);
	inst->kept &= ~BIT_ULL(slot);
	kt_update_pins(inst);
}
EXPORT_SYMBOL_GPL(kt_plugin_drop);

/* Readers use the tracer's printers, so they must not be in a batch. */
static void set_current(struct kt_instance *inst, const struct kt_tracer *tracer, int slot)
{
	down_write(&inst->buffer_sem);
	inst->tracer = tracer;
	inst->plugin = slot;
	up_write(&inst->buffer_sem);
}

static int start(struct kt_instance *inst, const struct kt_tracer *tracer, int slot)
{
	int err;

	if (tracer == nop_tracers)
		return 0;

	kt_forget_task(inst, KT_NO_PID);
	kt_tasks_watch();
	set_current(inst, tracer, slot);
	err = tracer->start(inst, inst->states[slot]);
	if (err) {
		kt_synchronize();
		set_current(inst, nop_tracers, 0);
		kt_tasks_unwatch();
	}
	return err;
}

/* The plugin stays pinned until the next kt_update_pins(). */
void kt_tracer_stop(struct kt_instance *inst)
{
	if (inst->tracer == nop_tracers)
		return;

	inst->tracer->stop(inst, inst->states[inst->plugin]);
	kt_tasks_unwatch();
	kt_synchronize();
	note_records(inst, inst->plugin);
	set_current(inst, nop_tracers, 0);
}

/*
 * The new tracer starts with the instance paused, and the buffer is cleared
 * only once it has. If it refuses, the old one starts again, its records intact.
 */
static int replace(struct kt_instance *inst, const struct kt_tracer *tracer, int slot)
{
	const struct kt_tracer *old = inst->tracer;
	int err, old_slot = inst->plugin;

	inst->pauses++;
	kt_buffers_configure(inst);

	kt_tracer_stop(inst);
	err = start(inst, tracer, slot);
	if (err)
		start(inst, old, old_slot);
	else
		kt_buffer_clear(inst, kt_live(inst), KT_ALL_CPUS);

	inst->pauses--;
	kt_buffers_configure(inst);
	return err;
}

int kt_tracer_select(struct kt_instance *inst, const char *name)
{
	int err, slot;
	const struct kt_tracer *tracer = kt_tracer_find(name, &slot);
	const char *reason = tracer && tracer->unavailable ? tracer->unavailable() : NULL;

	if (!tracer && match_string(kt_shipped_tracers, -1, name) >= 0)
		return kt_refuse(inst, -EINVAL, KT_NOT_LOADED);
	if (!tracer)
		return kt_refuse(inst, -EINVAL, "no such tracer: see available_tracers");
	if (reason)
		return kt_refuse(inst, -EINVAL, "%s", reason);
	/* As in tracefs, even selecting nop makes buffer_size_kb read as a plain number. */
	if (tracer == inst->tracer)
		return kt_buffers_expand(inst);
	if (!cpumask_empty(inst->consumed))
		return kt_refuse(inst, -EBUSY, "a reader has trace_pipe open");
	if (!pin(inst, slot))
		return kt_refuse(inst, -EINVAL, "this tracer's module is being unloaded");

	err = kt_plugin_state(inst, slot) ? 0 : -ENOMEM;
	if (!err && tracer->check)
		err = tracer->check(inst, inst->states[slot]);
	if (!err)
		err = kt_buffers_expand(inst);
	if (!err)
		err = replace(inst, tracer, slot);
	kt_update_pins(inst);
	return err;
}

int kt_tracer_update(struct kt_instance *inst, enum kt_change change)
{
	lockdep_assert_held(&kt_mutex);
	if (!inst->tracer->update)
		return 0;
	return inst->tracer->update(inst, inst->states[inst->plugin], change);
}

int kt_functions_changed(struct kt_instance *inst)
{
	int slot, err = 0;

	for (slot = 0; !err && slot < KT_MAX_PLUGINS; slot++) {
		if (inst->states[slot] && kt_plugins[slot]->functions_changed)
			err = kt_plugins[slot]->functions_changed(inst, inst->states[slot]);
	}
	return err ?: kt_tracer_update(inst, KT_CHANGE_FUNCTIONS);
}

/* Whether kt_functions_changed() would be refused, as far as can be told without trying. */
int kt_functions_check(struct kt_instance *inst)
{
	int slot, err = 0;

	for (slot = 0; !err && slot < KT_MAX_PLUGINS; slot++) {
		if (inst->states[slot] && kt_plugins[slot]->functions_check)
			err = kt_plugins[slot]->functions_check(inst, inst->states[slot]);
	}
	if (!err && inst->tracer->check)
		err = inst->tracer->check(inst, inst->states[inst->plugin]);
	return err;
}
