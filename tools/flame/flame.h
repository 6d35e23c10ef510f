/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FLAME_H
#define KTRAIL_FLAME_H

#include "lib/options.h"
#include "stacks.h"

/* What to show of a table. All but stacks may be left 0. */
struct flame {
	const struct stacks *stacks;
	size_t measure; /* which of the table's */
	const char *title;
	const char *subtitle; /* such as the source of the samples, and what was lost */
	/* Show how shares have changed since another measure of the table. */
	bool compare;
	size_t before;
	/* For pprof: wall-clock start, length, and the time that a sample stands for. */
	uint64_t start_ns;
	uint64_t duration_ns;
	uint64_t period_ns;
	bool wall_clock; /* that time is not only time on a CPU */
};

/* "a;b;c 42" lines, sorted. Each starts with @prefix and ";", unless that is NULL. */
void flame_folded(struct buf *out, const struct flame *flame, const char *prefix);
/* The @rows functions with most of their own, for a terminal. */
void flame_hottest(struct buf *out, const struct flame *flame, size_t rows);
/* Self-contained pictures with zoom and search. */
void flame_svg(struct buf *out, const struct flame *flame);
void flame_html(struct buf *out, const struct flame *flame);
/* A gzipped profile.proto, with every measure. */
void flame_pprof(struct buf *out, const struct flame *flame);

/*
 * For a larger HTML page: any number of graphs, each as wide as its container,
 * and then, once and after them all, their <style> and <script>.
 */
void flame_embed(struct buf *out, const struct flame *flame);
void flame_embed_assets(struct buf *out);
/* Add any bytes as the text of an HTML or SVG element, or of a quoted attribute. */
void escape_markup(struct buf *out, const char *text, size_t len);

/* --svg, --html and --pprof */
extern const struct opt flame_options[];
bool flame_files_wanted(void);
/* Before the work: check that they can be written. No file is changed. */
int flame_files_check(void);
int flame_files_write(const struct flame *flame);
/* The same two, for any one file. "-" is the output. */
int flame_check(const char *path);
int flame_save(const char *path, void (*print)(struct buf *out, const struct flame *flame),
	       const struct flame *flame);

/* Add a folded file, or standard input for "-", to one measure. */
int folded_read(struct stacks *stacks, size_t measure, const char *path);

#endif /* KTRAIL_FLAME_H */
