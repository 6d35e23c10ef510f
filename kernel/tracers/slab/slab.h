/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The slab plugin. sources.c turns all that the allocator does into events,
 * which go to the ring (stream.c) or to a ledger of live objects (live.c).
 *
 * Events are handled with preemption off, in any context. Nothing on that path
 * allocates, locks, or calls a function that we hook.
 */
#ifndef _KT_SLAB_H
#define _KT_SLAB_H

#include <linux/kprobes.h>
#include <linux/vmalloc.h>
#include <ktrail/functions.h>
#include <ktrail/probe.h>
#include <ktrail/stack.h>
#include <ktrail/tracer.h>

#include "caches.h"
#include "intern.h"
#include "objects.h"

#define KT_SLAB_ECHO_BITS 8
#define KT_SLAB_MAX_DUMP 4000
#define KT_SLAB_MAX_SITES (1 << 19)
#define KT_SLAB_NO_MEMORY "there is not enough memory for slab/max_objects and slab/max_sites"

/* The call that an event comes from. */
enum kt_slab_path {
	KT_PATH_USUAL,
	KT_PATH_BULK,
	KT_PATH_KREALLOC, /* that kept the object: a free and then an allocation */
	KT_PATH_NOLOCK,
	KT_PATH_SHEAF,
	KT_PATH_DEFERRED, /* kfree_rcu(): the real free comes later, by another path */
};

/**
 * struct kt_slab_event - an allocation or a free
 * @object: neither NULL nor ZERO_SIZE_PTR
 * @site: where the allocator's caller resumes
 * @requested: bytes asked for; allocations only
 * @allocated: bytes taken up; allocations only
 * @gfp: allocations only
 * @node: allocations only
 * @stack: its id, if @has_stack
 * @has_stack: the stack has been taken, perhaps for an earlier object of the same call
 * @path: an &enum kt_slab_path
 * @held: as for kt_reserve()
 */
struct kt_slab_event {
	const void *object;
	unsigned long site;
	u32 requested;
	u32 allocated;
	gfp_t gfp;
	int node;
	u32 stack;
	bool has_stack;
	u8 path;
	u8 held;
};

struct kt_slab;

struct kt_return_probe {
	struct kretprobe probe;
	struct kt_slab *slab; /* NULL unless it is registered */
};

struct kt_sheaf_probe {
	struct kprobe probe;
	struct kt_slab *slab; /* likewise */
};

/**
 * struct kt_sources - the hooks of a running tracer
 * @probes: on the tracepoints
 * @entries: on the functions that free, and on krealloc()
 * @bulk: on kmem_cache_alloc_bulk()
 * @nolock: on kmalloc_nolock()
 * @sheaves: on the RCU callbacks that free a sheaf
 * @large: recent large objects; see is_echo()
 * @blind: a bit for each &enum kt_slab_path that is not fully hooked
 */
struct kt_sources {
	const struct kt_probe *probes;
	struct kt_hook entries;
	struct kt_return_probe bulk;
	struct kt_return_probe nolock;
	struct kt_sheaf_probe sheaves[2];
	const void *large[1 << KT_SLAB_ECHO_BITS];
	unsigned long blind;
};

/*
 * struct kt_slab - the plugin's state in an instance
 * @sink: where to write; NULL while neither tracer runs
 * @ledger: set while slab_live runs
 * @detour: call sites this far past the start of kt_own_span skip the stream's
 *	inline path. If a knob asks for more than that does, it is all of them.
 * @filtered: some filter below is set
 * @following: the stream shows the frees of just the objects in @followed
 * @followed: has buckets while @following is set
 * @unfollowed: objects for which it had no room
 * @sources: the hooks
 *
 * The other members are the knobs of the same names. An empty list is NULL.
 */
struct kt_slab {
	struct kt_sink *sink;
	struct kt_ledger *ledger;
	unsigned long detour;
	bool filtered;
	bool following;
	struct kt_objects followed;
	atomic_long_t unfollowed;

	struct kt_patterns *caches;
	struct kt_patterns *callers;
	unsigned long address;
	u64 min_size;
	u64 max_size;
	u64 sample_bytes;
	u64 object_bytes;
	u64 max_objects;
	u64 max_sites;
	u64 min_age_ms;

	struct kt_sources sources;
};

/* Zeroed memory for vfree(), or NULL. */
static inline void *kt_slab_table(size_t count, size_t size)
{
	return __vmalloc(array_size(count, size), GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
}

static __always_inline bool kt_slab_is_following(const struct kt_slab *slab)
{
	/* Pairs with the release in kt_stream_update(): the table is there. */
	return smp_load_acquire(&slab->following);
}

static __always_inline const void **kt_slab_large_slot(struct kt_slab *slab, const void *object)
{
	return &slab->sources.large[hash_ptr(object, KT_SLAB_ECHO_BITS)];
}

/* The object is being freed, so the next allocation at its address is no echo. */
static __always_inline void kt_slab_forget_large(struct kt_slab *slab, const void *object)
{
	if (unlikely(PAGE_ALIGNED(object)) &&
	    READ_ONCE(*kt_slab_large_slot(slab, object)) == object)
		WRITE_ONCE(*kt_slab_large_slot(slab, object), NULL);
}

static __always_inline u32 kt_slab_stack(struct kt_slab_event *event)
{
	if (!event->has_stack)
		event->stack = kt_stack_id(event->site);
	event->has_stack = true;
	return event->stack;
}

static __always_inline u16 kt_slab_cache_id(const void *slab)
{
	u64 id;

	if (unlikely(!slab))
		return KT_CACHE_LARGE;
	if (unlikely(kt_layout.missing))
		return KT_CACHE_UNKNOWN;
	id = kt_cache_recall(kt_cache_of(slab));
	return likely(id <= U16_MAX) ? id : kt_cache_learn(kt_cache_of(slab));
}

/* sources.c */
struct kt_span {
	unsigned long start;
	unsigned long size;
};

/* Holds the code of the core and of this plugin, and whatever lies between. */
extern struct kt_span kt_own_span;

static __always_inline bool kt_may_be_own(unsigned long site)
{
	return site - kt_own_span.start < kt_own_span.size;
}

void kt_slab_on_kmalloc(void *data, unsigned long site, const void *object, size_t requested,
			size_t size, gfp_t gfp, int node);
void kt_slab_on_cache_alloc(void *data, unsigned long site, const void *object,
			    struct kmem_cache *cache, gfp_t gfp, int node);
void kt_slab_on_kfree(void *data, unsigned long site, const void *object);

void kt_sources_init(void);
int kt_sources_attach(struct kt_instance *inst, struct kt_slab *slab,
		      const struct kt_probe *probes);
void kt_sources_detach(struct kt_slab *slab);
unsigned long kt_sources_missed(const struct kt_slab *slab);
void kt_sources_show_gaps(const struct kt_slab *slab, struct seq_file *m, const char *prefix);

/* patterns.c */
bool kt_patterns_match_cache(struct kt_patterns *patterns, u16 cache);
bool kt_patterns_match_caller(struct kt_patterns *patterns, unsigned long site);
void kt_patterns_forget_callers(void);
struct kt_patterns *kt_patterns_of_caches(struct kt_instance *inst, char *text);
struct kt_patterns *kt_patterns_of_callers(struct kt_instance *inst, char *text);
void kt_patterns_show(const struct kt_patterns *patterns, struct seq_file *m);
void kt_patterns_free(struct kt_patterns *patterns);

/* filter.c */
bool kt_filter_object(struct kt_slab *slab, const void *object, u16 cache);
bool kt_filter_allocation(struct kt_slab *slab, const struct kt_slab_event *event, u16 cache);
bool kt_filter_picks_allocations(const struct kt_slab *slab);
bool kt_filter_is_set(const struct kt_slab *slab);

static __always_inline bool kt_filter_admits(struct kt_slab *slab,
					     const struct kt_slab_event *event, u16 cache)
{
	return (!READ_ONCE(slab->filtered) && cache != KT_CACHE_LARGE) ||
	       kt_filter_allocation(slab, event, cache);
}

/* stream.c */
extern struct kt_record_type kt_stream_types[];

void kt_stream_alloc(struct kt_slab *slab, struct kt_slab_event *event);
void kt_stream_free(struct kt_slab *slab, struct kt_slab_event *event);
int kt_stream_start(struct kt_instance *inst, void *state);
void kt_stream_stop(struct kt_instance *inst, void *state);
int kt_stream_update(struct kt_instance *inst, void *state, enum kt_change change);

/* live.c */
void kt_live_alloc(struct kt_slab *slab, struct kt_slab_event *event);
void kt_live_free(struct kt_slab *slab, const void *object);
int kt_live_start(struct kt_instance *inst, void *state);
void kt_live_stop(struct kt_instance *inst, void *state);
int kt_live_update(struct kt_instance *inst, void *state, enum kt_change change);
void kt_live_module_changed(struct module *module, bool going);

/* report.c */
int kt_report_live(struct kt_instance *inst, void *state, struct seq_file *m);
int kt_report_usage(struct kt_instance *inst, void *state, struct seq_file *m);
int kt_report_lifetimes(struct kt_instance *inst, void *state, struct seq_file *m);
int kt_report_stats(struct kt_instance *inst, void *state, struct seq_file *m);

#endif /* _KT_SLAB_H */
