// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding SLUB's private members in BTF, and proving them on a cache of our own.
 */
#include <ktrail/btf.h>

#include "slab.h"

#define PROOF_NAME "ktrail_layout"
#define PROOF_SIZE 1000

struct kt_slab_layout kt_layout __read_mostly;

struct wanted {
	const char *type;
	const char *member;
	size_t size;
	unsigned long *offset;
};

static const struct wanted slub_members[] __initconst = {
	{ "slab", "slab_cache", sizeof(void *), &kt_layout.slab.slab_cache },
	{ "slab", "freelist", sizeof(void *), &kt_layout.slab.freelist },
	{ "kmem_cache", "name", sizeof(char *), &kt_layout.cache.name },
	{ "kmem_cache", "size", sizeof(u32), &kt_layout.cache.size },
	{ "kmem_cache", "object_size", sizeof(u32), &kt_layout.cache.object_size },
	{ "kmem_cache", "refcount", sizeof(int), &kt_layout.cache.refcount },
	{ "kmem_cache", "kobj", sizeof(struct kobject), &kt_layout.cache.kobj },
	{},
};

/* The last is set only if all are found. The first one's name is a macro. */
static const struct wanted sheaf_members[] __initconst = {
	{ "slab_sheaf", __stringify(rcu_head), sizeof(struct rcu_head), &kt_layout.sheaf.rcu_head },
	{ "slab_sheaf", "size", sizeof(u32), &kt_layout.sheaf.size },
	{ "slab_sheaf", "objects", 0, &kt_layout.sheaf.objects },
	{},
};

static bool __init find_all(const struct kt_btf *btf, const struct wanted *wanted)
{
	for (; wanted->type; wanted++) {
		int offset = kt_btf_offset(btf, wanted->type, wanted->member, wanted->size);

		if (offset < 0)
			return false;
		*wanted->offset = offset;
	}
	return true;
}

static const char *__init find(const struct kt_btf *btf)
{
	struct kt_member inuse;

	if (!find_all(btf, slub_members) || kt_btf_member(btf, "slab", "inuse", &inuse) ||
	    inuse.bits != 16 || inuse.shift % 16)
		return "the kernel's BTF does not describe SLUB as ktrail knows it";
	kt_layout.slab.inuse = inuse.offset + inuse.shift / BITS_PER_BYTE;
	find_all(btf, sheaf_members);
	return NULL;
}

static bool __init is_named(const struct kmem_cache *cache, const char *expected)
{
	char name[KT_CACHE_NAME_SIZE];

	kt_cache_copy_name(cache, name);
	return !strcmp(name, expected);
}

static bool __init holds_for(struct kmem_cache *cache, const void *object)
{
	void *slab = kt_slab_of(object);

	if (!slab || kt_cache_of(slab) != cache || !is_named(cache, PROOF_NAME) ||
	    kt_cache_object_size(cache) != PROOF_SIZE || kt_cache_size(cache) < PROOF_SIZE ||
	    kt_layout_read(u16, slab, slab.inuse) > folio_size(slab) / PROOF_SIZE)
		return false;
	kt_layout.caches = kt_cache_of(kt_slab_of(cache));
	return is_named(kt_layout.caches, "kmem_cache");
}

/* A cache that has a constructor is never merged. */
static void construct(void *object)
{
}

static const char *__init prove(void)
{
	struct kmem_cache *cache = kmem_cache_create(PROOF_NAME, PROOF_SIZE, 0, 0, construct);
	void *object = cache ? kmem_cache_alloc(cache, GFP_KERNEL) : NULL;
	const char *fault = "there is no memory to check SLUB's layout";

	if (object) {
		fault = holds_for(cache, object) ? NULL : "SLUB's layout is not what BTF says";
		kmem_cache_free(cache, object);
	}
	kmem_cache_destroy(cache);
	return fault;
}

void __init kt_layout_init(void)
{
	const char *reason;
	struct kt_btf *btf = kt_btf_open(&reason);

	if (btf)
		reason = find(btf) ?: prove();
	kt_btf_close(btf);
	if (reason)
		kt_layout = (struct kt_slab_layout){ .missing = reason };
}
