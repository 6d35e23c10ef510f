/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * From an object to its slab and cache, and from a cache to a number that
 * names it even after it is destroyed. For any context.
 */
#ifndef _KT_SLAB_CACHES_H
#define _KT_SLAB_CACHES_H

#include <linux/hash.h>
#include <linux/mm.h>
#include <linux/slab.h>

#define KT_CACHE_NAME_SIZE 64
#define KT_CACHE_MAP_BITS 12

/* The first cache ids. */
enum {
	KT_CACHE_UNKNOWN, /* the layout is not known, or there are too many names */
	KT_CACHE_LARGE, /* kmalloc() went straight to the page allocator */
};

/**
 * struct kt_slab_layout - offsets in SLUB's private structs
 * @missing: why they are not known, or NULL if they are
 * @caches: the cache that holds each struct kmem_cache
 * @slab: in struct slab; inuse is 16 bits wide
 * @cache: in struct kmem_cache
 * @sheaf: in struct slab_sheaf; objects is zero if the kernel has none
 */
struct kt_slab_layout {
	const char *missing;
	struct kmem_cache *caches;
	struct {
		unsigned long slab_cache, freelist, inuse;
	} slab;
	struct {
		unsigned long name, size, object_size, refcount, kobj;
	} cache;
	struct {
		unsigned long rcu_head, size, objects;
	} sheaf;
};

extern struct kt_slab_layout kt_layout;

#define kt_layout_read(type, base, member) READ_ONCE(*(type *)((void *)(base) + kt_layout.member))

/* layout.c */
void kt_layout_init(void);

/* NULL for a large kmalloc. */
static __always_inline void *kt_slab_of(const void *object)
{
#ifdef CONFIG_X86_64
	/* virt_to_page() also allows for addresses in the kernel's image. */
	struct page *page = pfn_to_page(PHYS_PFN((unsigned long)object - PAGE_OFFSET));
#else
	struct page *page = virt_to_page(object);
#endif
	struct folio *folio = page_folio(page);

	return likely(folio_test_slab(folio)) ? folio : NULL;
}

/* These three need the layout. */
static __always_inline struct kmem_cache *kt_cache_of(const void *slab)
{
	return kt_layout_read(struct kmem_cache *, slab, slab.slab_cache);
}

static __always_inline u32 kt_cache_size(const struct kmem_cache *cache)
{
	return kt_layout_read(u32, cache, cache.size);
}

static __always_inline u32 kt_cache_object_size(const struct kmem_cache *cache)
{
	return kt_layout_read(u32, cache, cache.object_size);
}

/* caches.c */
extern u64 kt_cache_map[1 << KT_CACHE_MAP_BITS];

int kt_caches_init(void);
void kt_caches_exit(void);
void kt_caches_forget(void);
void kt_cache_forget(const struct kmem_cache *cache);
u16 kt_cache_learn(const struct kmem_cache *cache);
const char *kt_cache_name(u16 id);
void kt_cache_copy_name(const struct kmem_cache *cache, char name[KT_CACHE_NAME_SIZE]);

static __always_inline u64 *kt_cache_slot(const struct kmem_cache *cache)
{
	return &kt_cache_map[hash_ptr(cache, KT_CACHE_MAP_BITS)];
}

/* A word of the map is an address over an id. This exceeds U16_MAX if it is another cache's. */
static __always_inline u64 kt_cache_recall(const struct kmem_cache *cache)
{
	return READ_ONCE(*kt_cache_slot(cache)) ^ (u64)cache << 16;
}

/* aliases.c: may sleep. */
char *kt_caches_list(void);
int kt_cache_resolve(const char *alias, char name[KT_CACHE_NAME_SIZE]);

#endif /* _KT_SLAB_CACHES_H */
