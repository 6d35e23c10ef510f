// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slab_live tracer: keeping the ledger.
 */
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "ledger.h"

DEFINE_MUTEX(kt_ledger_mutex);
static LIST_HEAD(ledgers);

static __always_inline struct kt_tally *this_tally(struct kt_ledger *ledger)
{
	return raw_cpu_read(*ledger->tallies);
}

static noinline u32 find_stackless(struct kt_ledger *ledger, union kt_site *site)
{
	local_inc(&this_tally(ledger)->stackless);
	site->stack = KT_NO_STACK;
	return kt_intern(&ledger->sites, site->words, ARRAY_SIZE(site->words),
			 ledger->max_sites + KT_SPARE_SITES);
}

static noinline void charge_untracked(struct kt_site_extra *extra, u64 value)
{
	if (!READ_ONCE(extra->untracked_since))
		WRITE_ONCE(extra->untracked_since, value);
	atomic_long_inc(&extra->untracked);
}

/* An interrupt's allocations are not those of the task that it happened to find running. */
static __always_inline bool is_bystander(const struct kt_sink *sink)
{
	return READ_ONCE(sink->event_pids.only) && !in_task();
}

void kt_live_alloc(struct kt_slab *slab, struct kt_slab_event *event)
{
	union kt_site site = { .ip = event->site, .size = event->allocated };
	struct kt_ledger *ledger = slab->ledger;
	struct kt_tally *tally = this_tally(ledger);
	u32 id = 0;
	u64 value;

	if (is_bystander(slab->sink) || !kt_sink_is_open(slab->sink))
		return;
	site.cache = kt_slab_cache_id(kt_slab_of(event->object));
	if (!kt_filter_admits(slab, event, site.cache))
		return;

	site.stack = kt_slab_stack(event);
	if (likely(site.stack))
		id = kt_intern(&ledger->sites, site.words, ARRAY_SIZE(site.words),
			       ledger->max_sites);
	if (unlikely(!id))
		id = find_stackless(ledger, &site);
	local_inc(&tally->sites[id].allocations);
	local_add(event->requested, &tally->sites[id].requested);

	/* If the address is there, it was freed in a way that we do not know of. */
	if (unlikely(kt_objects_remove(&ledger->objects, event->object)))
		local_inc(&tally->stale);
	value = kt_value(id);
	if (unlikely(!kt_objects_add(&ledger->objects, event->object, value)))
		charge_untracked(&ledger->extras[id], value);
}

void kt_live_free(struct kt_slab *slab, const void *object)
{
	struct kt_ledger *ledger = slab->ledger;
	u64 value = kt_objects_remove(&ledger->objects, object);

	kt_slab_forget_large(slab, object);
	if (value)
		local_inc(&this_tally(ledger)->lifetimes[fls64(kt_value_age(value, kt_value(0)))]);
}

static void on_kfree(void *data, unsigned long site, const void *object)
{
	if (ZERO_OR_NULL_PTR(object))
		return;
	kt_probe_enter();
	kt_live_free(data, object);
	kt_probe_exit();
}

static void on_cache_free(void *data, unsigned long site, const void *object,
			  const struct kmem_cache *cache)
{
	on_kfree(data, site, object);
}

static const struct kt_probe probes[] = {
	KT_PROBE(kfree, on_kfree),
	KT_PROBE(kmem_cache_free, on_cache_free),
	KT_PROBE(kmalloc, kt_slab_on_kmalloc),
	KT_PROBE(kmem_cache_alloc, kt_slab_on_cache_alloc),
	{},
};

/* The call site on a line, and then perhaps an indented line for each frame. */
const char *kt_site_text(struct kt_ledger *ledger, const union kt_site *site, bool with_stack)
{
	char *pos = ledger->text, *end = ledger->text + sizeof(ledger->text);
	const char *saved = ledger->extras[site - kt_ledger_sites(ledger)].text;
	const unsigned long *entries;
	unsigned int count = with_stack ? kt_stack_entries(site->stack, &entries) : 0;

	lockdep_assert_held(&kt_ledger_mutex);
	if (saved && with_stack)
		return saved;
	if (saved)
		pos += scnprintf(pos, end - pos, "%.*s\n", (int)strcspn(saved, "\n"), saved);
	else
		pos += scnprintf(pos, end - pos, "%pS\n", (void *)site->ip);
	while (count--)
		pos += scnprintf(pos, end - pos, "    %pS\n", (void *)*entries++);
	return ledger->text;
}

static bool is_going(unsigned long ip, const struct module *module, bool all)
{
	return all ? within_module(ip, module) : within_module_init(ip, module);
}

static bool passes_through(const union kt_site *site, const struct module *module, bool all)
{
	const unsigned long *entries;
	unsigned int count = kt_stack_entries(site->stack, &entries);

	while (count--) {
		if (is_going(entries[count], module, all))
			return true;
	}
	return is_going(site->ip, module, all);
}

/*
 * A module's init code is about to go, or if @going all of it. What it leaked
 * must keep its name, and must not be added to by the next code at that address.
 */
void kt_live_module_changed(struct module *module, bool going)
{
	static u32 generation;
	struct kt_ledger *ledger;
	u32 id;

	mutex_lock(&kt_ledger_mutex);
	generation++;
	list_for_each_entry(ledger, &ledgers, list) {
		for (id = 1; id < atomic_read(&ledger->sites.used); id++) {
			union kt_site *site = &kt_ledger_sites(ledger)[id];

			if (site->retired || !passes_through(site, module, going))
				continue;
			ledger->extras[id].text =
				kstrdup(kt_site_text(ledger, site, true), GFP_KERNEL);
			WRITE_ONCE(site->retired, generation);
			cond_resched();
		}
	}
	mutex_unlock(&kt_ledger_mutex);
}

static void destroy_ledger(struct kt_ledger *ledger)
{
	int cpu, id;

	for (id = 0; ledger->extras && id < atomic_read(&ledger->sites.used); id++)
		kfree(ledger->extras[id].text);
	for_each_possible_cpu(cpu) {
		if (ledger->tallies)
			vfree(*per_cpu_ptr(ledger->tallies, cpu));
	}
	free_percpu(ledger->tallies);
	kt_objects_destroy(&ledger->objects);
	kt_intern_destroy(&ledger->sites);
	vfree(ledger->extras);
	vfree(ledger->rows);
	vfree(ledger);
}

static struct kt_ledger *create_ledger(const struct kt_slab *slab)
{
	struct kt_ledger *ledger = kt_slab_table(1, sizeof(*ledger));
	u32 sites = slab->max_sites + KT_SPARE_SITES;
	struct kt_tally *tally;
	int cpu;

	if (!ledger)
		return NULL;
	ledger->max_sites = slab->max_sites;
	ledger->max_objects = slab->max_objects;
	ledger->sample_bytes = slab->sample_bytes;
	ledger->extras = kt_slab_table(sites, sizeof(*ledger->extras));
	ledger->rows = kt_slab_table(sites, sizeof(*ledger->rows));
	ledger->tallies = alloc_percpu(struct kt_tally *);
	if (!ledger->extras || !ledger->rows || !ledger->tallies ||
	    kt_intern_init(&ledger->sites, sites, sizeof(union kt_site)) ||
	    kt_objects_init(&ledger->objects, slab->max_objects))
		goto fail;

	for_each_possible_cpu(cpu) {
		tally = vzalloc_node(struct_size(tally, sites, sites), cpu_to_node(cpu));
		if (!tally)
			goto fail;
		*per_cpu_ptr(ledger->tallies, cpu) = tally;
	}
	return ledger;

fail:
	destroy_ledger(ledger);
	return NULL;
}

static void close_ledger(struct kt_instance *inst, struct kt_slab *slab)
{
	mutex_lock(&kt_ledger_mutex);
	list_del(&slab->ledger->list);
	mutex_unlock(&kt_ledger_mutex);
	destroy_ledger(slab->ledger);
	slab->ledger = NULL;
	kt_stacks_put(inst);
}

int kt_live_start(struct kt_instance *inst, void *state)
{
	struct kt_slab *slab = state;
	int err = kt_stacks_get(inst);

	if (err)
		return err;
	slab->ledger = create_ledger(slab);
	if (!slab->ledger) {
		kt_stacks_put(inst);
		return kt_refuse(inst, -ENOMEM, KT_SLAB_NO_MEMORY);
	}
	mutex_lock(&kt_ledger_mutex);
	list_add(&slab->ledger->list, &ledgers);
	mutex_unlock(&kt_ledger_mutex);

	slab->filtered = kt_filter_is_set(slab);
	err = kt_sources_attach(inst, slab, probes);
	if (err)
		close_ledger(inst, slab);
	return err;
}

void kt_live_stop(struct kt_instance *inst, void *state)
{
	kt_sources_detach(state);
	close_ledger(inst, state);
}

int kt_live_update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct kt_slab *slab = state;
	struct kt_ledger *ledger = slab->ledger;

	if (slab->max_objects != ledger->max_objects || slab->max_sites != ledger->max_sites ||
	    slab->sample_bytes != ledger->sample_bytes)
		return kt_refuse(inst, -EBUSY, "this cannot change while slab_live runs");
	WRITE_ONCE(slab->filtered, kt_filter_is_set(slab));
	return 0;
}
