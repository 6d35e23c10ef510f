// SPDX-License-Identifier: GPL-2.0-only
/*
 * A tracer that takes two stacks at each of many events, ktrail's and the
 * kernel's, and counts where they differ.
 */
#include <linux/interrupt.h>
#include <linux/stacktrace.h>
#include <ktrail/probe.h>
#include <ktrail/stack.h>
#include <ktrail/tracer.h>
#include <trace/events/irq.h>
#include <trace/events/kmem.h>
#include <trace/events/sched.h>
#include <trace/events/timer.h>

static atomic_long_t compared, in_interrupts, differed;
static u32 first_difference[2];

static bool is_same(u32 id, const unsigned long *expected, unsigned int count)
{
	const unsigned long *entries;

	return kt_stack_entries(id, &entries) == count &&
	       !memcmp(entries, expected, count * sizeof(*entries));
}

static noinline void compare(unsigned long site)
{
	unsigned long saved[KT_STACK_DEPTH + 8], *theirs = saved;
	unsigned int count = stack_trace_save(saved, ARRAY_SIZE(saved), 0);
	u32 ours = kt_stack_id(site);

	for (; count && *theirs != site; count--)
		theirs++;
	count = min_t(unsigned int, count, KT_STACK_DEPTH);

	atomic_long_inc(&compared);
	if (!in_task())
		atomic_long_inc(&in_interrupts);
	if (!is_same(ours, theirs, count) && atomic_long_inc_return(&differed) == 1) {
		first_difference[0] = ours;
		first_difference[1] = kt_stack_intern(theirs, count);
	}
}

#define DEFINE_COMPARISON(name, ...)                   \
	static void on_##name(void *data, __VA_ARGS__) \
	{                                              \
		kt_probe_enter();                      \
		compare(_RET_IP_);                     \
		kt_probe_exit();                       \
	}

DEFINE_COMPARISON(kfree, unsigned long site, const void *ptr)
DEFINE_COMPARISON(cache_free, unsigned long site, const void *ptr, const struct kmem_cache *cache)
DEFINE_COMPARISON(cache_alloc, unsigned long site, const void *ptr, struct kmem_cache *cache,
		  gfp_t flags, int node)
DEFINE_COMPARISON(page, struct page *page, unsigned int order)
DEFINE_COMPARISON(task, struct task_struct *task)
DEFINE_COMPARISON(softirq, unsigned int vector)
DEFINE_COMPARISON(timer, struct hrtimer *timer)

static const struct kt_probe probes[] = {
	KT_PROBE(kfree, on_kfree),
	KT_PROBE(kmem_cache_free, on_cache_free),
	KT_PROBE(kmem_cache_alloc, on_cache_alloc),
	KT_PROBE(mm_page_free, on_page),
	KT_PROBE(sched_waking, on_task),
	KT_PROBE(softirq_entry, on_softirq),
	KT_PROBE(softirq_raise, on_softirq),
	KT_PROBE(hrtimer_expire_exit, on_timer),
	{},
};

static int start(struct kt_instance *inst, void *state)
{
	int err = kt_stacks_get(inst);

	if (err)
		return err;
	atomic_long_set(&compared, 0);
	atomic_long_set(&in_interrupts, 0);
	atomic_long_set(&differed, 0);
	err = kt_probes_attach(inst, probes, NULL);
	if (err)
		kt_stacks_put(inst);
	return err;
}

static void stop(struct kt_instance *inst, void *state)
{
	kt_probes_detach(probes, NULL);
	kt_stacks_put(inst);
}

static void print_header(struct kt_printer *p, void *state)
{
	kt_printf(p, "%ld compared, %ld in interrupts, %ld differed\n", atomic_long_read(&compared),
		  atomic_long_read(&in_interrupts), atomic_long_read(&differed));
	if (!atomic_long_read(&differed))
		return;
	kt_put_stack(p, first_difference[0]);
	kt_put(p, "where the kernel has\n");
	kt_put_stack(p, first_difference[1]);
}

/* Fill the stack table, which a running tracer or option must be holding. */
static int fill_store(struct kt_instance *inst, void *state, char *text)
{
	unsigned long entries[KT_STACK_DEPTH] = {};
	unsigned int count;
	int err = kt_stacks_get(inst);

	if (err)
		return err;
	for (count = KT_STACK_DEPTH; count; count /= 2) {
		do {
			entries[0]++;
			cond_resched();
		} while (kt_stack_intern(entries, count));
	}
	kt_stacks_put(inst);
	return 0;
}

static int fill_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	return 0;
}

static const struct kt_tracer tracers[] = {
	{ .name = "unwind_check", .start = start, .stop = stop, .print_header = print_header },
	{},
};

static const struct kt_knob knobs[] = {
	{ .name = "fill", .help = "fill the stack table", .show = fill_show, .store = fill_store },
	{},
};

static struct kt_plugin plugin = {
	.name = "unwind",
	.owner = THIS_MODULE,
	.tracers = tracers,
	.knobs = knobs,
};
module_ktrail_plugin(plugin);

MODULE_DESCRIPTION("ktrail: checks its unwinder against the kernel's");
MODULE_LICENSE("GPL");
