// SPDX-License-Identifier: GPL-2.0-only
/*
 * The malloc family, in front of whichever allocator the program has. A call
 * that is not sampled costs a subtraction or a bit test, and a jump.
 */
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

#include "preload.h"

#define EXPORTED __attribute__((visibility("default")))
#define OUT_OF_LINE static __attribute__((noinline))

/*
 * next_NAME is the function that ours hides. It starts as one that looks that
 * up, since the loader allocates before it runs any constructor.
 */
#define DEFINE_NEXT(type, name, parameters, arguments)                                     \
	static type find_##name parameters;                                                \
	static type(*next_##name) parameters = find_##name;                                \
	static type find_##name parameters                                                 \
	{                                                                                  \
		__atomic_store_n(&next_##name, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
		return next_##name arguments;                                              \
	}

/* An allocation that is not a sample only has to be subtracted. */
static inline bool passes(size_t size)
{
	if (__builtin_expect(size >= bytes_to_sample, 0))
		return false;
	bytes_to_sample -= size;
	return true;
}

#define DEFINE_ALLOCATOR(name, size, parameters, arguments) \
	DEFINE_NEXT(void *, name, parameters, arguments)    \
	OUT_OF_LINE void *sample_##name parameters          \
	{                                                   \
		void *address = next_##name arguments;      \
                                                            \
		if (is_sample(size))                        \
			record_allocation(address, size);   \
		return address;                             \
	}

#define INTERPOSE_ALLOCATOR(name, size, parameters, arguments)                         \
	DEFINE_ALLOCATOR(name, size, parameters, arguments)                            \
	EXPORTED void *name parameters                                                 \
	{                                                                              \
		return passes(size) ? next_##name arguments : sample_##name arguments; \
	}

/* clang-format off */
INTERPOSE_ALLOCATOR(malloc, size, (size_t size), (size))
INTERPOSE_ALLOCATOR(calloc, count * size, (size_t count, size_t size), (count, size))
INTERPOSE_ALLOCATOR(memalign, size, (size_t alignment, size_t size), (alignment, size))
INTERPOSE_ALLOCATOR(aligned_alloc, size, (size_t alignment, size_t size), (alignment, size))
INTERPOSE_ALLOCATOR(valloc, size, (size_t size), (size))
INTERPOSE_ALLOCATOR(pvalloc, size, (size_t size), (size))
DEFINE_ALLOCATOR(realloc, size, (void *old, size_t size), (old, size))
DEFINE_NEXT(int, posix_memalign, (void **to, size_t alignment, size_t size), (to, alignment, size))
DEFINE_NEXT(void, free, (void *address), (address))
DEFINE_NEXT(int, dlclose, (void *handle), (handle))
/* clang-format on */

/* A free is recorded first, before any other thread can be given the address. */
OUT_OF_LINE void free_sample(void *address)
{
	record_free(address);
	next_free(address);
}

EXPORTED void free(void *address)
{
	if (__builtin_expect(is_marked(address), 0))
		free_sample(address);
	else
		next_free(address);
}

OUT_OF_LINE void *move_sample(void *old, size_t size)
{
	record_free(old);
	return sample_realloc(old, size);
}

EXPORTED void *realloc(void *old, size_t size)
{
	if (__builtin_expect(is_marked(old), 0))
		return move_sample(old, size);
	return passes(size) ? next_realloc(old, size) : sample_realloc(old, size);
}

EXPORTED int posix_memalign(void **to, size_t alignment, size_t size)
{
	int err = next_posix_memalign(to, alignment, size);

	if (!err && !passes(size) && is_sample(size))
		record_allocation(*to, size);
	return err;
}

/* Other code may come to the same addresses, with other frames. */
EXPORTED int dlclose(void *handle)
{
	int result;

	atomic_fetch_add(&unload_count, 1);
	result = next_dlclose(handle);
	atomic_fetch_add(&unload_count, 1);
	return result;
}
