// SPDX-License-Identifier: GPL-2.0-only
/*
 * Every way in and out of the allocator, as events.
 *
 * Tracepoints cover the usual calls. The other frees are hooked through ftrace,
 * which misses nothing: a missed free would be reported as a leak. The other
 * allocations need a return probe. That can miss, and then it is counted.
 */
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "compat/compiler.h"
#include "compat/slab.h"
#include "slab.h"

/* ftrace's place in a function follows at most a landing pad and one instruction. */
#define ENTRY_BYTES 16

struct kt_span kt_own_span __read_mostly;

static __always_inline bool is_own(unsigned long site)
{
	return unlikely(kt_may_be_own(site)) &&
	       (within_module(site, THIS_MODULE) || within_module(site, kt_core_module));
}

static __always_inline bool wants(struct kt_slab *slab, unsigned long site)
{
	return kt_pid_passes(&slab->sink->event_pids, current->pid) && !is_own(site);
}

static __always_inline void allocated(struct kt_slab *slab, struct kt_slab_event *event)
{
	if (unlikely(ZERO_OR_NULL_PTR(event->object)) || !wants(slab, event->site))
		return;
	if (slab->ledger)
		kt_live_alloc(slab, event);
	else
		kt_stream_alloc(slab, event);
}

/* No filter applies here: whoever frees an object, the tables must hear of it. */
static __always_inline void freed(struct kt_slab *slab, struct kt_slab_event *event)
{
	if (ZERO_OR_NULL_PTR(event->object))
		return;
	if (slab->ledger) {
		kt_live_free(slab, event->object);
		return;
	}
	kt_slab_forget_large(slab, event->object);
	if (wants(slab, event->site))
		kt_stream_free(slab, event);
	else if (event->path != KT_PATH_DEFERRED && kt_slab_is_following(slab))
		kt_objects_remove(&slab->followed, event->object);
}

static __always_inline void set_sizes(struct kt_slab_event *event, struct kmem_cache *cache)
{
	if (unlikely(kt_layout.missing)) {
		event->requested = kmem_cache_size(cache);
		event->allocated = event->requested;
	} else {
		event->requested = kt_cache_object_size(cache);
		event->allocated = kt_cache_size(cache);
	}
}

/* What the kmalloc tracepoint would give as the bytes allocated. */
static u32 allocated_size(const void *object)
{
	void *slab = kt_slab_of(object);

	return slab && !kt_layout.missing ? kt_cache_size(kt_cache_of(slab)) : ksize(object);
}

void kt_slab_on_kmalloc(void *data, unsigned long site, const void *object, size_t requested,
			size_t size, gfp_t gfp, int node)
{
	struct kt_slab_event event = { object, site, requested, size, gfp, node };

	event.held = kt_probe_enter();
	allocated(data, &event);
	kt_probe_exit();
}

void kt_slab_on_cache_alloc(void *data, unsigned long site, const void *object,
			    struct kmem_cache *cache, gfp_t gfp, int node)
{
	struct kt_slab_event event = { object, site, .gfp = gfp, .node = node };

	event.held = kt_probe_enter();
	if (unlikely(cache == kt_layout.caches))
		kt_cache_forget(object);
	set_sizes(&event, cache);
	allocated(data, &event);
	kt_probe_exit();
}

void kt_slab_on_kfree(void *data, unsigned long site, const void *object)
{
	struct kt_slab_event event = { object, site };

	event.held = kt_probe_enter();
	freed(data, &event);
	kt_probe_exit();
}

static void free_many(struct kt_slab *slab, struct kt_slab_event *event, size_t count,
		      void **objects)
{
	while (count--) {
		event->object = *objects++;
		freed(slab, event);
	}
}

/*
 * A return probe would replace the call site that krealloc() passes on when it
 * moves the object, so foresee whether it will. If it moves one against
 * expectation, its own allocation and free follow, and put the tables right.
 */
static void on_krealloc(struct kt_slab *slab, struct kt_slab_event *event, size_t size, gfp_t gfp)
{
	if (ZERO_OR_NULL_PTR(event->object) || !size || size > ksize(event->object))
		return;
	event->requested = size;
	event->allocated = allocated_size(event->object);
	event->gfp = gfp;
	event->node = NUMA_NO_NODE;
	event->path = KT_PATH_KREALLOC;
	freed(slab, event);
	allocated(slab, event);
}

static __always_inline bool is_entry(unsigned long ip, const void *function)
{
	return function && ip - (unsigned long)function < ENTRY_BYTES;
}

static void on_entry(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
		     struct ftrace_regs *regs)
{
	unsigned long first = kt_ftrace_argument(regs, 0), second = kt_ftrace_argument(regs, 1);
	struct kt_slab_event event = { (void *)first, parent, .held = 1 };
	struct kt_slab *slab = ops->private;

	preempt_disable_notrace();
	if (is_entry(ip, kmem_cache_free_bulk)) {
		event.path = KT_PATH_BULK;
		free_many(slab, &event, second, (void **)kt_ftrace_argument(regs, 2));
	} else if (is_entry(ip, KT_KREALLOC)) {
		on_krealloc(slab, &event, second,
			    (__force gfp_t)kt_ftrace_argument(regs, KT_KREALLOC_GFP));
	} else if (is_entry(ip, KT_KFREE_NOLOCK)) {
		event.path = KT_PATH_NOLOCK;
		freed(slab, &event);
	} else {
		event.path = KT_PATH_DEFERRED;
		event.object = kt_kvfree_rcu_object(first, second);
		if (!is_vmalloc_addr(event.object))
			freed(slab, &event);
	}
	preempt_enable_notrace();
}

static int hook_entries(struct kt_slab *slab)
{
	const void *all[] = { kmem_cache_free_bulk, kvfree_call_rcu, KT_KREALLOC, KT_KFREE_NOLOCK,
			      KT_KFREE_RCU_NOLOCK };
	struct kt_hook *hook = &slab->sources.entries;
	unsigned long ips[ARRAY_SIZE(all)];
	struct kt_functions functions = { ips };
	int i, err;

	if (!IS_ENABLED(CONFIG_DYNAMIC_FTRACE))
		return -ENODEV;
	for (i = 0; i < ARRAY_SIZE(all); i++) {
		if (all[i])
			ips[functions.count++] = (unsigned long)all[i];
	}
	hook->ops.func = on_entry;
	hook->ops.private = slab;
	hook->ops.flags = KT_SLAB_HOOK_FLAGS;
	err = kt_hook_set(NULL, hook, &functions);
	if (err)
		kt_hook_release(hook);
	return err;
}

/* What a return probe keeps from the call's entry. */
struct call {
	struct kt_slab_event event;
	void **objects;
	size_t count;
};

static struct kt_slab *slab_of_call(struct kretprobe_instance *instance)
{
	struct kretprobe *probe = get_kretprobe(instance);

	return probe ? container_of(probe, struct kt_return_probe, probe)->slab : NULL;
}

/* A frame-pointer unwinder shows the probed function, which has no frame yet, for its caller. */
static noinline u32 stack_at_entry(unsigned long site, struct pt_regs *regs)
{
	unsigned long entries[KT_STACK_DEPTH] __uninitialized;
	unsigned int first = 0, count = kt_stack_unwind(site, entries);

	while (first < count && entries[first] != site &&
	       entries[first] != instruction_pointer(regs))
		first++;
	if (first == count)
		return kt_stack_intern(&site, 1);
	entries[first] = site;
	return kt_stack_intern(entries + first, count - first);
}

/* Returns NULL if the call is of no interest. By its return, the stack is costly to unwind. */
static struct call *begin_call(struct kretprobe_instance *instance, struct pt_regs *regs,
			       enum kt_slab_path path, unsigned long gfp)
{
	struct kt_slab *slab = slab_of_call(instance);
	struct call *call = (void *)instance->data;
#ifdef CONFIG_ARM64
	unsigned long site = procedure_link_pointer(regs);
#else
	unsigned long site = regs_get_kernel_stack_nth(regs, 0);
#endif

	if (!slab || !wants(slab, site))
		return NULL;
	call->event = (struct kt_slab_event){ .site = site,
					      .gfp = (__force gfp_t)gfp,
					      .node = NUMA_NO_NODE,
					      .path = path,
					      .held = 1 };
	if (slab->ledger || kt_option(slab->sink, KT_OPT_STACKTRACE)) {
		call->event.stack = stack_at_entry(site, regs);
		call->event.has_stack = true;
	}
	return call;
}

static int on_bulk_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct call *call =
		begin_call(instance, regs, KT_PATH_BULK, regs_get_kernel_argument(regs, 1));

	if (!call)
		return 1;
	set_sizes(&call->event, (void *)regs_get_kernel_argument(regs, 0));
	call->count = regs_get_kernel_argument(regs, 2);
	call->objects = (void *)regs_get_kernel_argument(regs, 3);
	return 0;
}

static int on_bulk_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_slab *slab = slab_of_call(instance);
	struct call *call = (void *)instance->data;

	if (!slab || !kt_alloc_bulk_succeeded(regs_return_value(regs)))
		return 0;
	while (call->count--) {
		call->event.object = *call->objects++;
		allocated(slab, &call->event);
	}
	return 0;
}

static int on_nolock_entry(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct call *call = begin_call(instance, regs, KT_PATH_NOLOCK,
				       regs_get_kernel_argument(regs, KT_SIZE_ARGUMENTS));

	if (!call)
		return 1;
	call->event.requested = regs_get_kernel_argument(regs, 0);
	call->event.node = regs_get_kernel_argument(regs, KT_SIZE_ARGUMENTS + 1);
	return 0;
}

static int on_nolock_return(struct kretprobe_instance *instance, struct pt_regs *regs)
{
	struct kt_slab_event *event = &((struct call *)instance->data)->event;
	struct kt_slab *slab = slab_of_call(instance);

	event->object = (void *)regs_return_value(regs);
	if (slab && !ZERO_OR_NULL_PTR(event->object)) {
		event->allocated = allocated_size(event->object);
		allocated(slab, event);
	}
	return 0;
}

static bool hook_return(struct kt_slab *slab, struct kt_return_probe *hook, const char *name,
			kretprobe_handler_t on_call, kretprobe_handler_t on_return)
{
	hook->slab = slab;
	hook->probe = (struct kretprobe){
		.kp.symbol_name = name,
		.entry_handler = on_call,
		.handler = on_return,
		.data_size = sizeof(struct call),
		/* Calls can sleep in reclaim, so there can be more than there are CPUs. */
		.maxactive = 256 + 8 * num_possible_cpus(),
	};
	if (register_kretprobe(&hook->probe))
		hook->slab = NULL;
	return hook->slab;
}

/* With sheaves, what kfree_rcu() queued goes back to the allocator by no other hooked call. */
static int on_sheaf(struct kprobe *probe, struct pt_regs *regs)
{
	void *sheaf = (void *)regs_get_kernel_argument(regs, 0) - kt_layout.sheaf.rcu_head;
	struct kt_slab_event event = { .site = (unsigned long)probe->addr,
				       .path = KT_PATH_SHEAF,
				       .held = 1 };

	free_many(container_of(probe, struct kt_sheaf_probe, probe)->slab, &event,
		  kt_layout_read(u32, sheaf, sheaf.size), sheaf + kt_layout.sheaf.objects);
	return 0;
}

static bool hook_sheaf(struct kt_slab *slab, struct kt_sheaf_probe *hook, const char *name)
{
	hook->slab = slab;
	hook->probe = (struct kprobe){ .symbol_name = name, .pre_handler = on_sheaf };
	if (register_kprobe(&hook->probe))
		hook->slab = NULL;
	return hook->slab;
}

static void hook_by_kprobes(struct kt_slab *slab)
{
	const char *nolock = KT_KMALLOC_NOLOCK_NAME;
	struct kt_sources *sources = &slab->sources;

	if (!slab->ledger && KT_SLAB_HAS_SHEAVES &&
	    !(kt_layout.sheaf.objects && hook_sheaf(slab, &sources->sheaves[0], "rcu_free_sheaf") &&
	      hook_sheaf(slab, &sources->sheaves[1], "rcu_free_sheaf_nobarn")))
		sources->blind |= BIT(KT_PATH_SHEAF);
	if (!hook_return(slab, &sources->bulk, __stringify(KT_ALLOC_BULK), on_bulk_entry,
			 on_bulk_return))
		sources->blind |= BIT(KT_PATH_BULK);
	if (nolock &&
	    !hook_return(slab, &sources->nolock, nolock, on_nolock_entry, on_nolock_return))
		sources->blind |= BIT(KT_PATH_NOLOCK);
}

/* Frees are hooked first and unhooked last, so that none of a known object is missed. */
int kt_sources_attach(struct kt_instance *inst, struct kt_slab *slab, const struct kt_probe *probes)
{
	struct kt_sources *sources = &slab->sources;
	int err;

	*sources = (struct kt_sources){ .probes = probes };
	kt_caches_forget();
	slab->sink = kt_instance_sink(inst);

	err = hook_entries(slab);
	if (err && slab->ledger) {
		slab->sink = NULL;
		return kt_refuse(
			inst, err,
			"ftrace is off or absent, so bulk and RCU frees would look like leaks");
	}
	if (err)
		sources->blind |= BIT(KT_PATH_DEFERRED);

	err = kt_probes_attach(inst, probes, slab);
	if (err) {
		kt_hook_release(&sources->entries);
		kt_synchronize();
		slab->sink = NULL;
		return err;
	}
	hook_by_kprobes(slab);
	return 0;
}

/* This waits for the hooks that are running. */
void kt_sources_detach(struct kt_slab *slab)
{
	struct kt_sources *sources = &slab->sources;
	int i;

	if (sources->nolock.slab)
		unregister_kretprobe(&sources->nolock.probe);
	if (sources->bulk.slab)
		unregister_kretprobe(&sources->bulk.probe);
	for (i = 0; i < ARRAY_SIZE(sources->sheaves); i++) {
		if (sources->sheaves[i].slab)
			unregister_kprobe(&sources->sheaves[i].probe);
	}
	kt_probes_detach(sources->probes, slab);
	kt_hook_release(&sources->entries);
	kt_synchronize();
	slab->sink = NULL;
}

/* Calls that a kprobe let pass: it had no instance left, or had interrupted another. */
unsigned long kt_sources_missed(const struct kt_slab *slab)
{
	const struct kt_sources *sources = &slab->sources;

	return sources->bulk.probe.nmissed + sources->bulk.probe.kp.nmissed +
	       sources->nolock.probe.nmissed + sources->nolock.probe.kp.nmissed +
	       sources->sheaves[0].probe.nmissed + sources->sheaves[1].probe.nmissed;
}

void kt_sources_show_gaps(const struct kt_slab *slab, struct seq_file *m, const char *prefix)
{
	static const char *const gaps[] = {
		[KT_PATH_BULK] = "bulk allocations, for want of a kretprobe",
		[KT_PATH_NOLOCK] = "kmalloc_nolock, for want of a kretprobe",
		[KT_PATH_SHEAF] = "frees of RCU sheaves, for want of BTF or a kprobe",
		[KT_PATH_DEFERRED] = "bulk, RCU and nolock frees and krealloc, for want of ftrace",
	};
	int path;

	for_each_set_bit(path, &slab->sources.blind, ARRAY_SIZE(gaps))
		seq_printf(m, "%snot seen: %s\n", prefix, gaps[path]);
}

void __init kt_sources_init(void)
{
	unsigned long core = kt_module_text(kt_core_module), plugin = kt_module_text(THIS_MODULE);

	kt_own_span.start = min(core, plugin);
	kt_own_span.size = max(core + kt_module_text_size(kt_core_module),
			       plugin + kt_module_text_size(THIS_MODULE)) -
			   kt_own_span.start;
}
