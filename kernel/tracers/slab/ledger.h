/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What slab_live keeps. An object has only its site and its time of birth:
 * totals of what is outstanding are left to the reader, who walks the table.
 */
#ifndef _KT_SLAB_LEDGER_H
#define _KT_SLAB_LEDGER_H

#include <linux/kallsyms.h>
#include <linux/sched/clock.h>
#include <asm/local.h>

#include "slab.h"

/* An object's value is its birth over its site. Ages wrap after 104 days. */
#define KT_SITE_BITS 20
#define KT_TICK_SHIFT 10 /* a tick is 1024 ns */
#define KT_LIFETIMES (64 - KT_SITE_BITS)

/* Past max_sites, there is room for this many more that have no stack. */
#define KT_SPARE_SITES 8192

static_assert(KT_SLAB_MAX_SITES + KT_SPARE_SITES < 1 << KT_SITE_BITS);

/* What objects are counted by. @retired is set once its code has gone: no event matches then. */
union kt_site {
	struct {
		unsigned long ip;
		u32 stack;
		u32 size;
		u32 cache;
		u32 retired;
	};
	u64 words[3];
};

/**
 * struct kt_site_extra - what few sites need
 * @text: what kt_site_text() gave while its code was still there
 * @untracked: its objects for which the table had no room
 * @untracked_since: the value that the first of them would have had
 */
struct kt_site_extra {
	char *text;
	atomic_long_t untracked;
	u64 untracked_since;
};

/* One CPU's counters. Lifetime n counts frees at an age of n bits' worth of ticks. */
struct kt_tally {
	local_t stackless;
	local_t stale;
	local_t lifetimes[KT_LIFETIMES];
	struct {
		local_t allocations;
		local_t requested;
	} sites[];
};

/* A line of a report. */
struct kt_row {
	const union kt_site *site;
	u64 objects;
	u64 bytes;
	u64 untracked;
	u64 oldest;
	u64 allocations;
	u64 allocated;
	u64 wasted;
};

/**
 * struct kt_ledger - the tables of a running slab_live
 * @objects: the outstanding ones
 * @sites: numbers each &union kt_site
 * @tallies: each CPU's counters
 * @extras: by site
 * @max_sites: the knob, which cannot change meanwhile; nor can the next two
 * @max_objects: the knob
 * @sample_bytes: the knob
 * @list: in the list of all ledgers
 * @rows: for reports, which must not allocate: they would report it
 * @text: for kt_site_text()
 *
 * The last three, and the texts of @extras, are under kt_ledger_mutex.
 */
struct kt_ledger {
	struct kt_objects objects;
	struct kt_intern sites;
	struct kt_tally *__percpu *tallies;
	struct kt_site_extra *extras;
	u32 max_sites;
	u64 max_objects;
	u64 sample_bytes;

	struct list_head list;
	struct kt_row *rows;
	char text[(KT_STACK_DEPTH + 1) * (KSYM_SYMBOL_LEN + 8)];
};

/* It nests inside the core's mutex. */
extern struct mutex kt_ledger_mutex;

static inline union kt_site *kt_ledger_sites(const struct kt_ledger *ledger)
{
	return ledger->sites.keys;
}

/* The site is stored plus one, so that no value is zero. */
static __always_inline u64 kt_value(u32 site)
{
	return local_clock() >> KT_TICK_SHIFT << KT_SITE_BITS | (site + 1);
}

static __always_inline u32 kt_value_site(u64 value)
{
	return (value & (BIT(KT_SITE_BITS) - 1)) - 1;
}

/* In ticks. Another CPU's clock may be a little ahead of ours. */
static __always_inline u64 kt_value_age(u64 value, u64 now)
{
	s64 age = (now | (BIT(KT_SITE_BITS) - 1)) - value;

	return age > 0 ? age >> KT_SITE_BITS : 0;
}

const char *kt_site_text(struct kt_ledger *ledger, const union kt_site *site, bool with_stack);

#endif /* _KT_SLAB_LEDGER_H */
