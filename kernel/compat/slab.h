/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The slab allocator's functions that fire no tracepoint: their names, and
 * how a hook reads their arguments.
 */
#ifndef _KT_COMPAT_SLAB_H
#define _KT_COMPAT_SLAB_H

#include <linux/ftrace.h>
#include <linux/module.h>
#include <linux/ptrace.h>
#include <linux/rcupdate.h>
#include <linux/slab.h>

#include "compat/probed.gen.h"
#include "compat/returns.h"

/* Being permanent keeps kernel.ftrace_enabled from silencing a hook. */
#ifndef CONFIG_FUNCTION_TRACER
#define KT_SLAB_HOOK_FLAGS 0
#define kt_ftrace_argument(regs, n) ((void)(regs), (unsigned long)(n))
#elif defined(KT_HAVE_FTRACE_REGS_ARGUMENTS)
#define KT_SLAB_HOOK_FLAGS FTRACE_OPS_FL_PERMANENT
#define kt_ftrace_argument(regs, n) ftrace_regs_get_argument(regs, n)
#else
#define KT_SLAB_HOOK_FLAGS (FTRACE_OPS_FL_PERMANENT | FTRACE_OPS_FL_SAVE_REGS)
#define kt_ftrace_argument(regs, n) regs_get_kernel_argument(ftrace_get_regs(regs), n)
#endif

/* Linux 6.10 made the allocating calls macros, around functions named *_noprof. */
#ifdef kmem_cache_alloc_bulk
#define KT_ALLOC_BULK kmem_cache_alloc_bulk_noprof
#else
#define KT_ALLOC_BULK kmem_cache_alloc_bulk
#endif

/* It gives all of the objects or none, and says which with a count or with a bool. */
#define kt_alloc_bulk_succeeded(value) \
	(sizeof(KT_ALLOC_BULK(NULL, 0, 0, NULL)) == sizeof(bool) ? (u8)(value) : (u32)(value))

/* How many arguments a size takes up: a token may follow it. */
#define KT_SIZE_ARGUMENTS (1 + IS_ENABLED(CONFIG_KMALLOC_PARTITION_CACHES))

#if defined(krealloc_node_align)
#define KT_KREALLOC krealloc_node_align_noprof
#define KT_KREALLOC_GFP (KT_SIZE_ARGUMENTS + 2)
#elif defined(krealloc)
#define KT_KREALLOC krealloc_noprof
#define KT_KREALLOC_GFP 2
#else
#define KT_KREALLOC krealloc
#define KT_KREALLOC_GFP 2
#endif

/* These three are NULL where the kernel has no such function. */
#ifdef KT_HAVE_KFREE_NOLOCK
#define KT_KFREE_NOLOCK kfree_nolock
#else
#define KT_KFREE_NOLOCK NULL
#endif

#if defined(kmalloc_nolock_noprof)
#define KT_KMALLOC_NOLOCK_NAME "_kmalloc_nolock_noprof"
#elif defined(kmalloc_nolock)
#define KT_KMALLOC_NOLOCK_NAME "kmalloc_nolock_noprof"
#else
#define KT_KMALLOC_NOLOCK_NAME NULL
#endif

#ifdef kfree_rcu_nolock
#define KT_KFREE_RCU_NOLOCK kfree_call_rcu_nolock
#else
#define KT_KFREE_RCU_NOLOCK NULL
#endif

#ifdef kmem_cache_alloc_from_sheaf
#define KT_SLAB_HAS_SHEAVES true
#else
#define KT_SLAB_HAS_SHEAVES false
#endif

/* The object that kvfree_call_rcu() is given, from its two arguments. */
static inline void *kt_kvfree_rcu_object(unsigned long head, unsigned long second)
{
#ifdef KT_HAVE_KVFREE_RCU_CALLBACK
	if (head)
		return (void *)(head - second);
#endif
	return (void *)second;
}

#ifdef KT_HAVE_MODULE_MEMORY
#define kt_module_text(module) ((unsigned long)(module)->mem[MOD_TEXT].base)
#define kt_module_text_size(module) ((module)->mem[MOD_TEXT].size)
#else
#define kt_module_text(module) ((unsigned long)(module)->core_layout.base)
#define kt_module_text_size(module) ((module)->core_layout.text_size)
#endif

#endif /* _KT_COMPAT_SLAB_H */
