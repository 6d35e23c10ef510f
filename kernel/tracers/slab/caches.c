// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of caches. Records outlive their cache, so a name is copied when
 * first seen, and kept until the module goes.
 */
#include <linux/ctype.h>
#include <linux/uaccess.h>

#include "slab.h"

#define MAX_NAMES 4096

union name {
	char text[KT_CACHE_NAME_SIZE];
	u64 words[KT_CACHE_NAME_SIZE / sizeof(u64)];
};

static struct kt_intern names;

u64 kt_cache_map[1 << KT_CACHE_MAP_BITS] __read_mostly;

static u16 intern_name(const union name *name)
{
	return kt_intern(&names, name->words, ARRAY_SIZE(name->words), MAX_NAMES);
}

/* As one printable word, padded with NULs. It does not fault, even if the cache has gone. */
void kt_cache_copy_name(const struct kmem_cache *cache, char name[KT_CACHE_NAME_SIZE])
{
	const char *source;
	int i;
	char c;

	memset(name, 0, KT_CACHE_NAME_SIZE);
	if (get_kernel_nofault(source, (const char **)((void *)cache + kt_layout.cache.name)))
		return;
	for (i = 0; i < KT_CACHE_NAME_SIZE - 1 && !get_kernel_nofault(c, source + i) && c; i++)
		name[i] = isascii(c) && isgraph(c) ? c : '_';
}

u16 kt_cache_learn(const struct kmem_cache *cache)
{
	union name name;
	u16 id;

	kt_cache_copy_name(cache, name.text);
	id = intern_name(&name);
	WRITE_ONCE(*kt_cache_slot(cache), (u64)cache << 16 | id);
	return id;
}

/* A new cache is being made at this address. */
void kt_cache_forget(const struct kmem_cache *cache)
{
	WRITE_ONCE(*kt_cache_slot(cache), 0);
}

/* Caches may have come and gone while no hook watched. */
void kt_caches_forget(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(kt_cache_map); i++)
		WRITE_ONCE(kt_cache_map[i], 0);
}

const char *kt_cache_name(u16 id)
{
	return id == KT_CACHE_UNKNOWN ? "?" : ((union name *)names.keys)[id].text;
}

int __init kt_caches_init(void)
{
	static const union name large __initconst = { "kmalloc-large" };
	int err = kt_intern_init(&names, MAX_NAMES, sizeof(union name));

	if (err)
		kt_intern_destroy(&names);
	else
		intern_name(&large);
	return err;
}

void kt_caches_exit(void)
{
	kt_intern_destroy(&names);
}
