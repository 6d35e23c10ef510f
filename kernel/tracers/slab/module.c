// SPDX-License-Identifier: GPL-2.0-only
/*
 * The plugin that traces the slab allocator: its tracers and its knobs.
 */
#include <linux/sizes.h>
#include <ktrail/version.h>

#include "slab.h"

static int update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct kt_slab *slab = state;

	if (slab->max_size && slab->min_size > slab->max_size)
		return kt_refuse(inst, -EINVAL, "slab/min_size is above slab/max_size");
	if (!slab->sink)
		return 0;
	return slab->ledger ? kt_live_update(inst, slab, change) :
			      kt_stream_update(inst, slab, change);
}

static int start_stream(struct kt_instance *inst, void *state)
{
	return update(inst, state, KT_CHANGE_KNOBS) ?: kt_stream_start(inst, state);
}

static int start_live(struct kt_instance *inst, void *state)
{
	return update(inst, state, KT_CHANGE_KNOBS) ?: kt_live_start(inst, state);
}

static const char *live_unavailable(void)
{
	return IS_ENABLED(CONFIG_DYNAMIC_FTRACE) ?
		       NULL :
		       "without CONFIG_DYNAMIC_FTRACE, bulk and RCU frees would look like leaks";
}

static struct kt_tracer tracers[] = {
	{ .name = "slab", .start = start_stream, .stop = kt_stream_stop, .update = update },
	{
		.name = "slab_live",
		.unavailable = live_unavailable,
		.start = start_live,
		.stop = kt_live_stop,
		.update = update,
	},
	{},
};

static int replace_list(struct kt_instance *inst, struct kt_slab *slab, struct kt_patterns **list,
			struct kt_patterns *patterns)
{
	int err;

	if (IS_ERR(patterns))
		return PTR_ERR(patterns);
	/* Hooks depend on the pointer that they read, and xchg() orders the list before it. */
	patterns = xchg(list, patterns);
	err = slab->sink ? update(inst, slab, KT_CHANGE_KNOBS) : 0;
	if (err)
		patterns = xchg(list, patterns);
	if (slab->sink)
		kt_synchronize();
	kt_patterns_free(patterns);
	return err;
}

static int caches_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	kt_patterns_show(((struct kt_slab *)state)->caches, m);
	return 0;
}

static int caches_store(struct kt_instance *inst, void *state, char *text)
{
	struct kt_slab *slab = state;

	return replace_list(inst, slab, &slab->caches, kt_patterns_of_caches(inst, text));
}

static int callers_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	kt_patterns_show(((struct kt_slab *)state)->callers, m);
	return 0;
}

static int callers_store(struct kt_instance *inst, void *state, char *text)
{
	struct kt_slab *slab = state;

	return replace_list(inst, slab, &slab->callers, kt_patterns_of_callers(inst, text));
}

/* As the trace shows it, whichever way it was given. */
static int address_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct kt_slab *slab = state;

	if (slab->address > U32_MAX)
		seq_printf(m, "0x%p\n", (void *)slab->address);
	else if (slab->address)
		seq_printf(m, "0x%016lx\n", slab->address);
	return 0;
}

static int address_store(struct kt_instance *inst, void *state, char *text)
{
	struct kt_slab *slab = state;
	unsigned long address = 0;

	if (*text && kstrtoul(text, 16, &address))
		return kt_refuse(inst, -EINVAL, "expected one address, in hexadecimal");
	if (address > U32_MAX && (long)address > 0)
		return kt_refuse(inst, -EINVAL,
				 "this is neither a kernel address nor a hashed one");
	WRITE_ONCE(slab->address, address);
	return slab->sink ? update(inst, slab, KT_CHANGE_KNOBS) : 0;
}

static int settle_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	return 0;
}

static int settle_store(struct kt_instance *inst, void *state, char *text)
{
	if (strcmp(text, "1"))
		return kt_refuse(inst, -EINVAL, "expected 1");
	rcu_barrier();
	return 0;
}

#define NUMBER(knob, text, ...)                                                                    \
	{                                                                                          \
		.name = #knob, .help = text, .offset = offsetof(struct kt_slab, knob), __VA_ARGS__ \
	}

static const struct kt_knob knobs[] = {
	{ "caches", "trace only the caches that match these globs", .show = caches_show,
	  .store = caches_store },
	{ "callers", "trace only objects allocated by these: FUNCTION or :mod:MODULE",
	  .show = callers_show, .store = callers_store },
	{ "address", "trace only the object at this address, real or hashed", .show = address_show,
	  .store = address_store },
	NUMBER(min_size, "trace only requests for at least this many bytes", .max = SZ_1G),
	NUMBER(max_size, "trace only requests for at most this many bytes; 0 for any",
	       .max = SZ_1G),
	NUMBER(sample_bytes, "trace one object in about this many bytes; 0 for all", .max = SZ_1G),
	NUMBER(object_bytes, "show this much of a freed object, which may hold secrets",
	       .max = KT_SLAB_MAX_DUMP),
	NUMBER(max_objects, "make room for this many objects, at 32 bytes each", .min = 64,
	       .max = SZ_1G, .initial = SZ_1M),
	NUMBER(max_sites, "make room for this many kinds of allocation, by stack and size",
	       .min = 2, .max = KT_SLAB_MAX_SITES, .initial = SZ_32K),
	NUMBER(min_age_ms, "leave younger objects out of live", .max = U32_MAX),
	{ "live", "outstanding objects: count, bytes, oldest in ms, cache, call site, stack",
	  .show = kt_report_live },
	{ "usage", "by caller: live objects and bytes; allocations, their bytes, bytes wasted",
	  .show = kt_report_usage },
	{ "lifetimes", "freed objects by age: from ns, to ns, count", .show = kt_report_lifetimes },
	{ "stats", "totals, and all that was missed", .show = kt_report_stats },
	{ "settle", "write 1 to wait for the frees that RCU callbacks have yet to make",
	  .show = settle_show, .store = settle_store },
	{},
};

static void release(struct kt_instance *inst, void *state)
{
	struct kt_slab *slab = state;

	kt_patterns_free(slab->caches);
	kt_patterns_free(slab->callers);
}

static struct kt_plugin plugin = {
	.name = "slab",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.types = kt_stream_types,
	.knobs = knobs,
	.state_size = sizeof(struct kt_slab),
	.release = release,
};

static int module_changed(struct notifier_block *block, unsigned long state, void *module)
{
	kt_patterns_forget_callers();
	if (state != MODULE_STATE_COMING)
		kt_live_module_changed(module, state == MODULE_STATE_GOING);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = { .notifier_call = module_changed };

static void __init explain_degrading(void)
{
	static char remark[160];
	struct kt_tracer *tracer;

	snprintf(remark, sizeof(remark), "no cache names, inuse, fp or object contents: %s",
		 kt_layout.missing);
	for (tracer = tracers; tracer->name; tracer++)
		tracer->remark = remark;
}

static int __init ktrail_slab_init(void)
{
	int err = kt_caches_init();

	if (err)
		return err;
	kt_layout_init();
	if (kt_layout.missing)
		explain_degrading();
	kt_sources_init();

	err = register_module_notifier(&module_notifier);
	if (err)
		goto err_caches;
	err = kt_plugin_register(&plugin);
	if (err)
		goto err_notifier;
	return 0;

err_notifier:
	unregister_module_notifier(&module_notifier);
err_caches:
	kt_caches_exit();
	return err;
}

static void __exit ktrail_slab_exit(void)
{
	kt_plugin_unregister(&plugin);
	unregister_module_notifier(&module_notifier);
	kt_caches_exit();
}

module_init(ktrail_slab_init);
module_exit(ktrail_slab_exit);

MODULE_ALIAS_KTRAIL_TRACER("slab");
MODULE_ALIAS_KTRAIL_TRACER("slab_live");
MODULE_DESCRIPTION("ktrail: slab tracing and leak finding");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
