/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A table of distinct lists of words, such as stacks, each with some counters.
 * Lists are compared whole, so two that hash alike are both kept.
 */
#ifndef _KTRAIL_TABLE_H
#define _KTRAIL_TABLE_H

#include <linux/atomic.h>

struct kt_table;

/* @bytes of room for the lists and their counters, under 2 GB. These may sleep. */
struct kt_table *kt_table_alloc(size_t bytes, unsigned int nr_counters);
void kt_table_free(struct kt_table *table);
/* Nobody may be using the table. */
void kt_table_clear(struct kt_table *table);

/* The rest is for any context. */

/* The list's id, or zero if it is new and the table is full. */
u32 kt_table_intern(struct kt_table *table, const unsigned long *words, unsigned int count);
const unsigned long *kt_table_list(const struct kt_table *table, u32 id);
atomic_long_t *kt_table_counters(struct kt_table *table, u32 id);
/* Each id in turn, and then zero. *@position starts at zero. */
u32 kt_table_next(const struct kt_table *table, u32 *position);
unsigned int kt_table_count(const struct kt_table *table);

#endif /* _KTRAIL_TABLE_H */
