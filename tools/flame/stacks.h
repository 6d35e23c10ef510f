/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_STACKS_H
#define KTRAIL_STACKS_H

#include "lib/buf.h"

/* A table of counted stacks. Its memory follows the number of distinct stacks. */
struct stacks;

/* What is counted, in pprof's words: "samples" in "count", "inuse_space" in "bytes". */
struct measure {
	const char *name;
	const char *unit;
};

#define MAX_MEASURES 4

/* This picks a frame's colour. */
enum name_kind {
	NAME_PLAIN,
	NAME_KERNEL,
	NAME_JIT,
	NAME_LABEL, /* not code: a task's name, "[blocked]", "[hardirq]" */
};

/* Each stack has a value for each of @measures, which must outlive the table. NULL: samples. */
struct stacks *stacks_new(const struct measure *measures, size_t nr_measures);
void stacks_free(struct stacks *stacks);
/* Forget the stacks. The names' numbers stay good. */
void stacks_clear(struct stacks *stacks);

/* The number of a frame's name. @text is any bytes: each writer escapes them in its own way. */
uint32_t stacks_name(struct stacks *stacks, const char *text, size_t len, enum name_kind kind);
/* Add @values, one for each measure, to the stack of these @names, outermost first. */
void stacks_add(struct stacks *stacks, const uint32_t *names, size_t depth, const uint64_t *values);

/* Reading the table. Stacks and names are numbered from 0, in order of arrival. */
struct stack {
	const uint32_t *names;
	size_t depth;
	const uint64_t *values;
};

struct name {
	const char *text;
	size_t len;
	enum name_kind kind;
};

size_t stacks_count(const struct stacks *stacks);
size_t stacks_nr_names(const struct stacks *stacks);
size_t stacks_measures(const struct stacks *stacks, const struct measure **measures);
uint64_t stacks_total(const struct stacks *stacks, size_t measure);
/* What these point to is good until the table changes. */
struct stack stacks_get(const struct stacks *stacks, size_t index);
struct name stacks_get_name(const struct stacks *stacks, uint32_t name);
/* Order two names by their text. */
int stacks_compare_names(const struct stacks *stacks, uint32_t left, uint32_t right);

/* Some folded files count in fractions. From this call on, STACKS_ONE stands for 1. */
#define STACKS_ONE 1000000
void stacks_use_fractions(struct stacks *stacks);
bool stacks_have_fractions(const struct stacks *stacks);
void stacks_print_value(struct buf *out, const struct stacks *stacks, uint64_t value);
/* What to call a measure's values: "samples", "bytes". */
const char *stacks_unit(const struct stacks *stacks, size_t measure);
/* @value as a percentage of the measure's total. */
double stacks_percent(const struct stacks *stacks, size_t measure, uint64_t value);

#endif /* KTRAIL_STACKS_H */
