// SPDX-License-Identifier: GPL-2.0-only
/*
 * Native probes of the kmem system.
 */
#include "events/native/native.h"

#include <linux/mm.h>
#include <linux/slab.h>
#include <ktrail/btf.h>
#include <trace/events/kmem.h>

/* A request of 4 GB or more, which can only fail, is recorded as the largest u32. */
struct allocated {
	u64 call_site;
	u64 ptr;
	u32 bytes_req;
	u32 bytes_alloc;
	u32 gfp_flags;
	s16 node;
	bool accounted;
} __kt_payload;

#define ALLOCATED_FIELDS                                                                    \
	NUMBER(allocated, call_site), NUMBER(allocated, ptr), NUMBER(allocated, bytes_req), \
		NUMBER(allocated, bytes_alloc), NUMBER(allocated, gfp_flags),               \
		NUMBER(allocated, node)

static const struct kt_field kmalloc_fields[] = { ALLOCATED_FIELDS, {} };

static void on_kmalloc(void *state, unsigned long call_site, const void *ptr, size_t bytes_req,
		       size_t bytes_alloc, gfp_t gfp_flags, int node)
{
	struct allocated record = {
		call_site,
		(unsigned long)ptr,
		min_t(size_t, bytes_req, U32_MAX),
		min_t(size_t, bytes_alloc, U32_MAX),
		(__force u32)gfp_flags,
		node,
	};

	emit(state, &record);
}

struct freed {
	u64 call_site;
	u64 ptr;
};

#define FREED_FIELDS NUMBER(freed, call_site), NUMBER(freed, ptr)

static const struct kt_field kfree_fields[] = { FREED_FIELDS, {} };

static void on_kfree(void *state, unsigned long call_site, const void *ptr)
{
	struct freed record = { call_site, (unsigned long)ptr };

	emit(state, &record);
}

/* Where struct kmem_cache, which no header has, keeps what its events show. */
static struct {
	int name;
	int size;
	int object_size;
	int flags;
} cache_offsets __read_mostly;

#define cache_member(cache, type, member) \
	(*(type const *)((const void *)(cache) + cache_offsets.member))

/* Without BTF, those events take the generic route. */
static bool knows_caches(void)
{
	static bool known;
	const char *reason;
	struct kt_btf *btf = known ? NULL : kt_btf_open(&reason);

	if (!btf)
		return known;
	cache_offsets.name = kt_btf_offset(btf, "kmem_cache", "name", sizeof(char *));
	cache_offsets.size = kt_btf_offset(btf, "kmem_cache", "size", sizeof(u32));
	cache_offsets.object_size = kt_btf_offset(btf, "kmem_cache", "object_size", sizeof(u32));
	cache_offsets.flags = kt_btf_offset(btf, "kmem_cache", "flags", sizeof(slab_flags_t));
	kt_btf_close(btf);
	known = cache_offsets.name >= 0 && cache_offsets.size >= 0 &&
		cache_offsets.object_size >= 0 && cache_offsets.flags >= 0;
	return known;
}

static __always_inline struct allocated allocated_from(const struct kmem_cache *cache,
						       unsigned long call_site, const void *ptr,
						       gfp_t gfp_flags, int node)
{
	return (struct allocated){
		call_site,
		(unsigned long)ptr,
		cache_member(cache, u32, object_size),
		cache_member(cache, u32, size),
		(__force u32)gfp_flags,
		node,
		SLAB_ACCOUNT && (gfp_flags & __GFP_ACCOUNT ||
				 cache_member(cache, slab_flags_t, flags) & SLAB_ACCOUNT),
	};
}

struct named_allocation {
	struct allocated allocation; /* first, so that its fields' offsets hold */
	char name[TAIL_MAX];
};

static const struct kt_field cache_alloc_fields[] = { ALLOCATED_FIELDS,
						      NUMBER(allocated, accounted),
						      {} };
static const struct kt_field named_alloc_fields[] = {
	ALLOCATED_FIELDS,
	NUMBER(allocated, accounted),
	TAIL(named_allocation, name),
	{},
};

static void on_cache_alloc(void *state, unsigned long call_site, const void *ptr,
			   struct kmem_cache *cache, gfp_t gfp_flags, int node)
{
	struct allocated record = allocated_from(cache, call_site, ptr, gfp_flags, node);

	emit(state, &record);
}

static void on_named_alloc(void *state, unsigned long call_site, const void *ptr,
			   struct kmem_cache *cache, gfp_t gfp_flags, int node)
{
	struct named_allocation record __uninitialized;

	record.allocation = allocated_from(cache, call_site, ptr, gfp_flags, node);
	emit_with_tail(state, &record, name, cache_member(cache, char *, name));
}

struct named_free {
	struct freed free; /* likewise */
	char name[TAIL_MAX];
};

static const struct kt_field cache_free_fields[] = { FREED_FIELDS, TAIL(named_free, name), {} };

static void on_cache_free(void *state, unsigned long call_site, const void *ptr,
			  const struct kmem_cache *cache)
{
	struct named_free record __uninitialized;

	record.free = (struct freed){ call_site, (unsigned long)ptr };
	emit_with_tail(state, &record, name, cache_member(cache, char *, name));
}

struct paged {
	u64 pfn;
	s16 order;
	s16 migratetype;
	u32 gfp_flags;
};

#define PAGED_FIELDS NUMBER(paged, pfn), NUMBER(paged, order)

static const struct kt_field page_free_fields[] = { PAGED_FIELDS, {} };
static const struct kt_field page_alloc_fields[] = {
	PAGED_FIELDS,
	NUMBER(paged, migratetype),
	NUMBER(paged, gfp_flags),
	{},
};

static void on_page_alloc(void *state, struct page *page, unsigned int order, gfp_t gfp_flags,
			  int migratetype)
{
	struct paged record = { page ? page_to_pfn(page) : U64_MAX, order, migratetype,
				(__force u32)gfp_flags };

	emit(state, &record);
}

static void on_page_free(void *state, struct page *page, unsigned int order)
{
	struct paged record = { page_to_pfn(page), order };

	emit(state, &record);
}

const struct kt_native kt_memory_natives[] = {
	NATIVE(kmem, kmalloc, on_kmalloc, kmalloc_fields),
	NATIVE(kmem, kfree, on_kfree, kfree_fields),
	NATIVE(kmem, kmem_cache_alloc, on_cache_alloc, cache_alloc_fields, .usable = knows_caches),
	NATIVE(kmem, kmem_cache_alloc, on_named_alloc, named_alloc_fields, .usable = knows_caches),
	NATIVE(kmem, kmem_cache_free, on_cache_free, cache_free_fields, .usable = knows_caches),
	NATIVE(kmem, mm_page_alloc, on_page_alloc, page_alloc_fields),
	NATIVE(kmem, mm_page_free, on_page_free, page_free_fields),
	{},
};
