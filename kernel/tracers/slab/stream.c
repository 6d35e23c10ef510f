// SPDX-License-Identifier: GPL-2.0-only
/*
 * The slab tracer: a record for each event, printed as slub_debug=T would.
 */
#include <linux/slab.h>
#include <trace/events/kmem.h>

#include "slab.h"

#define DUMP_ROW 16

/* The start of both records. A free's goes on with any of the object's contents. */
struct object_record {
	u64 object;
	u64 freelist;
	u64 site;
	u32 stack;
	u16 inuse;
	u16 cache : 12;
	u16 path : 4;
} __kt_payload;

struct alloc_record {
	struct object_record common;
	u32 requested;
	u32 allocated;
	gfp_t gfp;
	s32 node;
} __kt_payload;

static_assert(sizeof(struct object_record) + KT_SLAB_MAX_DUMP <= KT_RECORD_MAX);

enum {
	ALLOC,
	FREE
};

/* @page is the object's slab, or NULL. */
static __always_inline void fill_common(struct object_record *record,
					const struct kt_slab_event *event, const void *page,
					u16 cache)
{
	record->object = (unsigned long)event->object;
	record->freelist = page ? kt_layout_read(unsigned long, page, slab.freelist) : 0;
	record->site = event->site;
	record->stack = event->stack;
	record->inuse = page ? kt_layout_read(u16, page, slab.inuse) : 1;
	record->cache = cache;
	record->path = event->path;
}

static __always_inline void fill_alloc(struct alloc_record *record,
				       const struct kt_slab_event *event, const void *page,
				       u16 cache)
{
	fill_common(&record->common, event, page, cache);
	record->requested = event->requested;
	record->allocated = event->allocated;
	record->gfp = event->gfp;
	record->node = event->node;
}

/* The bytes past what was asked of kmalloc() are out of bounds to KASAN, but SLUB shows them. */
static void copy_contents(void *to, const unsigned long *from, u32 size)
{
	u32 done;

	for (done = 0; done < size; done += sizeof(long)) {
		unsigned long word = READ_ONCE_NOCHECK(from[done / sizeof(long)]);

		memcpy(to + done, &word, min_t(u32, size - done, sizeof(word)));
	}
}

static __always_inline u32 record_size(int type)
{
	return type == ALLOC ? sizeof(struct alloc_record) : sizeof(struct object_record);
}

static __always_inline void fill(void *record, int type, const struct kt_slab_event *event,
				 const void *page, u16 cache)
{
	if (type == ALLOC)
		fill_alloc(record, event, page, cache);
	else
		fill_common(record, event, page, cache);
}

static __always_inline void write_record(struct kt_sink *sink, int type,
					 struct kt_slab_event *event, const void *page, u16 cache,
					 u32 dump)
{
	/* A stack that has no id needs a record of its own. */
	bool spell_stack = kt_option(sink, KT_OPT_STACKTRACE) && !kt_slab_stack(event);
	struct kt_slot slot =
		kt_reserve(sink, event->held, kt_stream_types[type].id, record_size(type) + dump);

	if (unlikely(!slot.data))
		return;
	fill(slot.data, type, event, page, cache);
	if (dump)
		copy_contents(slot.data + record_size(type), event->object, dump);
	kt_commit(slot);
	if (unlikely(spell_stack))
		kt_write_stack(sink, event->held, 0, event->site);
}

void kt_stream_alloc(struct kt_slab *slab, struct kt_slab_event *event)
{
	void *page = kt_slab_of(event->object);
	u16 cache = kt_slab_cache_id(page);

	if (!kt_sink_is_open(slab->sink) || !kt_filter_admits(slab, event, cache))
		return;
	if (kt_slab_is_following(slab) && !kt_objects_find(&slab->followed, event->object) &&
	    !kt_objects_add(&slab->followed, event->object, true))
		atomic_long_inc(&slab->unfollowed);
	write_record(slab->sink, ALLOC, event, page, cache, 0);
}

static bool was_followed(struct kt_slab *slab, const struct kt_slab_event *event)
{
	return event->path == KT_PATH_DEFERRED ? kt_objects_find(&slab->followed, event->object) :
						 kt_objects_remove(&slab->followed, event->object);
}

static u32 dump_size(const struct kt_slab_event *event, const void *page, u32 limit)
{
	if (event->path == KT_PATH_DEFERRED || kt_layout.missing)
		return 0;
	return page ? min(limit, kt_cache_object_size(kt_cache_of(page))) : limit;
}

void kt_stream_free(struct kt_slab *slab, struct kt_slab_event *event)
{
	void *page = kt_slab_of(event->object);
	u32 dump = READ_ONCE(slab->object_bytes);
	u16 cache = kt_slab_cache_id(page);

	if (READ_ONCE(slab->filtered) &&
	    ((kt_slab_is_following(slab) && !was_followed(slab, event)) ||
	     !kt_filter_object(slab, event->object, cache)))
		return;
	if (!kt_sink_is_open(slab->sink))
		return;
	write_record(slab->sink, FREE, event, page, cache, dump ? dump_size(event, page, dump) : 0);
}

/*
 * The inline path, for an object of a known cache when no knob asks for more.
 * It calls nothing, and so has few registers to save. If it returns false, the
 * probe goes on to the general one in sources.c.
 */
static __always_inline bool try_inline(struct kt_slab *slab, struct kt_slab_event *event, int type)
{
	struct kt_sink *sink = slab->sink;
	struct kt_slot slot;
	u32 held, head;
	void *page;
	u64 cache;
	bool done;

	if (event->site - kt_own_span.start <= READ_ONCE(slab->detour))
		return false;
	page = kt_slab_of(event->object);
	if (unlikely(!page))
		return false;
	cache = kt_cache_recall(kt_cache_of(page));
	if (unlikely(cache > U16_MAX))
		return false;

	held = kt_probe_enter();
	if (unlikely(!kt_pid_passes(&sink->event_pids, current->pid))) {
		kt_probe_exit();
		return true;
	}
	done = kt_context_pack(kt_preempt_count() - held * PREEMPT_DISABLE_OFFSET, &head) &&
	       kt_ring_try(kt_sink_ring(sink), current->pid, head, kt_stream_types[type].id,
			   record_size(type), &slot);
	if (likely(done)) {
		fill(slot.data, type, event, page, cache);
		kt_commit(slot);
	}
	kt_probe_exit();
	return done;
}

static void on_kmalloc(void *data, unsigned long site, const void *object, size_t requested,
		       size_t size, gfp_t gfp, int node)
{
	struct kt_slab_event event = { object, site, requested, size, gfp, node };

	if (!ZERO_OR_NULL_PTR(object) && !try_inline(data, &event, ALLOC))
		kt_slab_on_kmalloc(data, site, object, requested, size, gfp, node);
}

static void on_cache_alloc(void *data, unsigned long site, const void *object,
			   struct kmem_cache *cache, gfp_t gfp, int node)
{
	struct kt_slab_event event = {
		object, site, kt_cache_object_size(cache), kt_cache_size(cache), gfp, node
	};

	if (object && (cache == kt_layout.caches || !try_inline(data, &event, ALLOC)))
		kt_slab_on_cache_alloc(data, site, object, cache, gfp, node);
}

static void on_kfree(void *data, unsigned long site, const void *object)
{
	struct kt_slab_event event = { object, site };

	if (!ZERO_OR_NULL_PTR(object) && !try_inline(data, &event, FREE))
		kt_slab_on_kfree(data, site, object);
}

static void on_cache_free(void *data, unsigned long site, const void *object,
			  const struct kmem_cache *cache)
{
	on_kfree(data, site, object);
}

static const struct kt_probe probes[] = {
	KT_PROBE(kfree, on_kfree),
	KT_PROBE(kmem_cache_free, on_cache_free),
	KT_PROBE(kmalloc, on_kmalloc),
	KT_PROBE(kmem_cache_alloc, on_cache_alloc),
	{},
};

int kt_stream_update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct kt_slab *slab = state;
	bool following = kt_filter_picks_allocations(slab);
	bool filtered = kt_filter_is_set(slab);
	bool plain = !filtered && !slab->object_bytes && !kt_layout.missing &&
		     !kt_option(kt_instance_sink(inst), KT_OPT_STACKTRACE);

	if (slab->object_bytes && kt_layout.missing)
		return kt_refuse(inst, -ENODEV, "object_bytes needs sizes: %s", kt_layout.missing);
	if (following && !slab->following && kt_objects_init(&slab->followed, slab->max_objects))
		return kt_refuse(inst, -ENOMEM, KT_SLAB_NO_MEMORY);

	/* Pairs with the acquire in kt_slab_is_following(). */
	smp_store_release(&slab->following, following);
	WRITE_ONCE(slab->filtered, filtered);
	WRITE_ONCE(slab->detour, plain ? kt_own_span.size : ULONG_MAX);

	if (!following && slab->followed.buckets) {
		kt_synchronize();
		kt_objects_destroy(&slab->followed);
	}
	return 0;
}

static void stop_following(struct kt_slab *slab)
{
	slab->following = false;
	kt_objects_destroy(&slab->followed);
}

int kt_stream_start(struct kt_instance *inst, void *state)
{
	struct kt_slab *slab = state;
	int err = kt_stream_update(inst, slab, KT_CHANGE_KNOBS);

	atomic_long_set(&slab->unfollowed, 0);
	if (!err)
		err = kt_sources_attach(inst, slab, probes);
	if (err)
		stop_following(slab);
	return err;
}

void kt_stream_stop(struct kt_instance *inst, void *state)
{
	kt_sources_detach(state);
	stop_following(state);
}

static void put_summary(struct kt_printer *p, const struct object_record *record, const char *verb)
{
	static const char *const paths[] = {
		[KT_PATH_BULK] = "bulk",     [KT_PATH_KREALLOC] = "krealloc",
		[KT_PATH_NOLOCK] = "nolock", [KT_PATH_SHEAF] = "sheaf",
		[KT_PATH_DEFERRED] = NULL,
	};
	const char *cache = kt_cache_name(record->cache);
	void *object = (void *)record->object;

	if (record->path == KT_PATH_DEFERRED)
		kt_printf(p, "DEFER %s kfree_rcu 0x%p", cache, object);
	else if (record->cache == KT_CACHE_UNKNOWN)
		kt_printf(p, "TRACE %s %s 0x%p inuse=? fp=?", cache, verb, object);
	else
		kt_printf(p, "TRACE %s %s 0x%p inuse=%d fp=0x%p", cache, verb, object,
			  record->inuse, (void *)record->freelist);

	kt_put(p, "\n ");
	if (paths[record->path])
		kt_printf(p, "via=%s ", paths[record->path]);
	kt_put(p, "call_site=");
	kt_put_symbol(p, record->site, KT_SYMBOL_FULL);
}

static void put_stack(struct kt_printer *p, const struct object_record *record)
{
	if (record->stack)
		kt_put_stack(p, record->stack);
}

static void print_alloc(struct kt_printer *p, const struct kt_record *record)
{
	const struct alloc_record *alloc = record->data;
	gfp_t gfp = alloc->gfp;

	put_summary(p, &alloc->common, "alloc");
	kt_printf(p, " bytes_req=%u bytes_alloc=%u gfp_flags=%s%pGg node=%d\n", alloc->requested,
		  alloc->allocated, gfp ? "" : "none", &gfp, alloc->node);
	put_stack(p, &alloc->common);
}

static void print_free(struct kt_printer *p, const struct kt_record *record)
{
	const struct object_record *freed = record->data;
	u32 done, size = record->size - sizeof(*freed);
	char row[5 * DUMP_ROW];

	put_summary(p, freed, "free");
	kt_put_char(p, '\n');
	for (done = 0; done < size; done += DUMP_ROW) {
		hex_dump_to_buffer((const void *)(freed + 1) + done,
				   min_t(u32, size - done, DUMP_ROW), DUMP_ROW, 1, row, sizeof(row),
				   true);
		kt_printf(p, "Object %p: %s\n", (void *)freed->object + done, row);
	}
	put_stack(p, freed);
}

struct kt_record_type kt_stream_types[] = {
	[ALLOC] = { .print = print_alloc },
	[FREE] = { .print = print_free },
	{},
};
