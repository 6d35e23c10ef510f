// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin for Arm's Trace Buffer Extension: its tracers, and the choice of a back end.
 */
#include <ktrail/version.h>

#include "trbe.h"

static const struct trbe_hw *substitute;
static DEFINE_MUTEX(substitute_lock);

void kt_trbe_substitute(const struct trbe_hw *hw)
{
	mutex_lock(&substitute_lock);
	substitute = hw;
	mutex_unlock(&substitute_lock);
}
EXPORT_SYMBOL_GPL(kt_trbe_substitute);

/* NULL if this is not an Arm machine. */
const struct trbe_hw *trbe_hw_get(void)
{
	const struct trbe_hw *hw = IS_ENABLED(CONFIG_ARM64) ? &trbe_native : NULL;

	mutex_lock(&substitute_lock);
	if (substitute && try_module_get(substitute->owner))
		hw = substitute;
	mutex_unlock(&substitute_lock);
	return hw;
}

void trbe_hw_put(const struct trbe_hw *hw)
{
	module_put(hw->owner);
}

static int allocate_cpus(struct trbe *trbe)
{
	struct trbe_cpu __percpu *cpus = alloc_percpu(struct trbe_cpu);
	int cpu;

	if (!cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		per_cpu_ptr(cpus, cpu)->trbe = trbe;
		trbe_store_init(per_cpu_ptr(cpus, cpu));
	}
	/* Pairs with [ready]: a reader, who takes no lock first, finds the locks set up. */
	smp_store_release(&trbe->cpus, cpus);
	return 0;
}

/* What either tracer does first. */
int trbe_begin(struct kt_instance *inst, struct trbe *trbe)
{
	int cpu;

	if (!trbe->cpus && allocate_cpus(trbe))
		return -ENOMEM;
	trbe->hw = trbe_hw_get();
	if (!trbe->hw)
		return kt_refuse(inst, -EINVAL, TRBE_NOT_ARM);
	trbe->inst = inst;
	trbe->sink = kt_instance_sink(inst);
	trbe->traits = trbe->hw->traits();
	trbe->config = trbe->knobs;

	for_each_possible_cpu(cpu) {
		struct trbe_cpu *c = per_cpu_ptr(trbe->cpus, cpu);

		c->hw = trbe->hw;
		c->problem = NULL;
		c->window = (struct trbe_window){};
		c->counts = (struct trbe_counts){};
		c->unit = (struct trbe_unit){};
	}
	return 0;
}

void trbe_end(struct trbe *trbe)
{
	trbe_hw_put(trbe->hw);
}

static void release(struct kt_instance *inst, void *state)
{
	free_percpu(((struct trbe *)state)->cpus);
}

static const struct kt_tracer tracers[] = {
	{
		.name = "trbe",
		.unavailable = trbe_drive_unavailable,
		.remark = TRBE_UNTESTED,
		.check = trbe_drive_check,
		.start = trbe_drive_start,
		.stop = trbe_drive_stop,
		.update = trbe_drive_update,
		.switched = trbe_drive_switched,
	},
	{
		.name = "trbe_irq",
		.unavailable = trbe_watch_unavailable,
		.remark = TRBE_UNTESTED,
		.start = trbe_watch_start,
		.stop = trbe_watch_stop,
	},
	{},
};

static struct kt_plugin plugin = {
	.name = "trbe",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.types = trbe_types,
	.knobs = trbe_knobs,
	.state_size = sizeof(struct trbe),
	.release = release,
};

static int __init trbe_init(void)
{
	int err = register_module_notifier(&trbe_watch_notifier);

	if (err)
		return err;
	err = kt_plugin_register(&plugin);
	if (err)
		unregister_module_notifier(&trbe_watch_notifier);
	return err;
}

static void __exit trbe_exit(void)
{
	kt_plugin_unregister(&plugin);
	unregister_module_notifier(&trbe_watch_notifier);
}

module_init(trbe_init);
module_exit(trbe_exit);

MODULE_ALIAS_KTRAIL_TRACER("trbe");
MODULE_ALIAS_KTRAIL_TRACER("trbe_irq");
MODULE_DESCRIPTION("ktrail: Arm's trace buffer, and its interrupts");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
