// SPDX-License-Identifier: GPL-2.0-only
/*
 * The lists of globs in slab/caches and slab/callers. They are matched when a
 * cache or call site is first seen, so they cover those that come later too.
 */
#include <linux/glob.h>
#include <linux/kallsyms.h>

#include "compat/compiler.h"
#include "slab.h"

#define SEPARATORS " \t\r\n,"
#define MAX_PATTERNS 1024
#define VERDICT_BITS 12
#define MODULE_MARK ":mod:"

/**
 * struct pattern - one word of a list
 * @name: a glob on the cache's or the function's name
 * @module: a glob on the function's module, or NULL for any
 * @alias: set if @name is no glob, but the cache that this alias stands for
 * @users: with @alias: how many caches were merged in that one
 * @unmatched: no cache had such a name when the list was written
 */
struct pattern {
	const char *name;
	const char *module;
	const char *alias;
	int users;
	bool unmatched;
};

/**
 * struct kt_patterns - a list, of which only the verdicts ever change
 * @verdicts: a cache of answers: a key over a bit
 * @text: what the words point into
 * @aliases: what the aliases point into
 * @count: how many of @list there are
 * @list: the patterns
 */
struct kt_patterns {
	u64 verdicts[1 << VERDICT_BITS];
	char *text;
	char *aliases;
	unsigned int count;
	struct pattern list[MAX_PATTERNS];
};

/* Part of a call site's key: once a module has come or gone, an address may have a new name. */
static atomic_t generation;

void kt_patterns_forget_callers(void)
{
	atomic_inc(&generation);
}

static bool match(const struct kt_patterns *patterns, const char *name, const char *module)
{
	const struct pattern *p;

	for (p = patterns->list; p < patterns->list + patterns->count; p++) {
		if ((p->alias ? !strcmp(p->name, name) : glob_match(p->name, name)) &&
		    (!p->module || (module && glob_match(p->module, module))))
			return true;
	}
	return false;
}

static bool judge_cache(const struct kt_patterns *patterns, unsigned long id)
{
	return match(patterns, kt_cache_name(id), NULL);
}

static noinline bool judge_caller(const struct kt_patterns *patterns, unsigned long site)
{
	char symbol[KSYM_SYMBOL_LEN] __uninitialized;
	char *module;

	/* "name [module]". A name ends before the suffix of a clone, such as ".isra.0". */
	sprint_symbol_no_offset(symbol, site);
	module = strchr(symbol, '[');
	if (module)
		*strchrnul(++module, ']') = '\0';
	symbol[strcspn(symbol, ". ")] = '\0';
	return match(patterns, symbol, module);
}

static __always_inline bool recall(struct kt_patterns *patterns, unsigned long subject, u16 age,
				   bool (*judge)(const struct kt_patterns *, unsigned long))
{
	u64 *slot = &patterns->verdicts[hash_long(subject, VERDICT_BITS)];
	u64 key = subject << 18 | age << 2 | 2;
	u64 verdict = READ_ONCE(*slot) ^ key;

	if (unlikely(verdict > 1)) {
		verdict = judge(patterns, subject);
		WRITE_ONCE(*slot, key | verdict);
	}
	return verdict;
}

bool kt_patterns_match_cache(struct kt_patterns *patterns, u16 cache)
{
	return recall(patterns, cache, 0, judge_cache);
}

bool kt_patterns_match_caller(struct kt_patterns *patterns, unsigned long site)
{
	return recall(patterns, site, atomic_read(&generation), judge_caller);
}

void kt_patterns_free(struct kt_patterns *patterns)
{
	unsigned int i;

	if (!patterns)
		return;
	for (i = 0; i < patterns->count; i++) {
		if (patterns->list[i].alias)
			kfree(patterns->list[i].name);
	}
	kvfree(patterns->aliases);
	kfree(patterns->text);
	kvfree(patterns);
}

static int add(struct kt_instance *inst, struct kt_patterns *patterns, struct pattern pattern)
{
	if (patterns->count == MAX_PATTERNS)
		return kt_refuse(inst, -EINVAL, "a list may have at most %d names", MAX_PATTERNS);
	patterns->list[patterns->count++] = pattern;
	return 0;
}

static int add_words(struct kt_instance *inst, struct kt_patterns *patterns)
{
	char *line, *word, *rest = patterns->text;
	int err = 0;

	while (!err && (line = strsep(&rest, "\n"))) {
		while (!err && (word = strsep(&line, SEPARATORS)) && *word != '#') {
			const char *c;

			for (c = word; *c > ' ' && *c < 0x7f;)
				c++;
			if (*c)
				return kt_refuse(inst, -EINVAL, "names are in printable ASCII");
			if (*word == '!')
				return kt_refuse(inst, -EINVAL,
						 "write the whole list: ! is not supported");
			if (*word)
				err = add(inst, patterns, (struct pattern){ word });
		}
	}
	return err;
}

/* NULL for an empty list. @finish checks the words, and may add more. */
static struct kt_patterns *parse(struct kt_instance *inst, const char *text,
				 int (*finish)(struct kt_instance *, struct kt_patterns *))
{
	struct kt_patterns *patterns = kvzalloc(sizeof(*patterns), GFP_KERNEL);
	int err;

	if (!patterns)
		return ERR_PTR(-ENOMEM);
	patterns->text = kstrdup(text, GFP_KERNEL);
	err = patterns->text ? add_words(inst, patterns) : -ENOMEM;
	if (!err && patterns->count) {
		err = finish(inst, patterns);
		if (!err)
			return patterns;
	}
	kt_patterns_free(patterns);
	return ERR_PTR(err);
}

static int add_merged(struct kt_instance *inst, struct kt_patterns *patterns, const char *alias)
{
	char name[KT_CACHE_NAME_SIZE];
	struct pattern merged = { .alias = alias, .users = kt_cache_resolve(alias, name) };
	int err;

	if (merged.users < 0 || (merged.users == 1 && !strcmp(alias, name)))
		return 0;
	merged.name = kstrdup(name, GFP_KERNEL);
	err = merged.name ? add(inst, patterns, merged) : -ENOMEM;
	if (err)
		kfree(merged.name);
	return err;
}

static int resolve_aliases(struct kt_instance *inst, struct kt_patterns *patterns)
{
	struct pattern *p, *end = patterns->list + patterns->count;
	const char *alias;
	int err = 0;

	if (kt_layout.missing)
		return kt_refuse(inst, -ENODEV, "caches have no names: %s", kt_layout.missing);
	patterns->aliases = kt_caches_list();
	if (!patterns->aliases)
		return kt_refuse(inst, -ENODEV, "/sys/kernel/slab cannot be read");

	for (p = patterns->list; p < end; p++)
		p->unmatched = !glob_match(p->name, kt_cache_name(KT_CACHE_LARGE));
	for (alias = patterns->aliases; *alias && !err; alias += strlen(alias) + 1) {
		bool wanted = false;

		for (p = patterns->list; p < end; p++) {
			if (glob_match(p->name, alias)) {
				p->unmatched = false;
				wanted = true;
			}
		}
		if (wanted)
			err = add_merged(inst, patterns, alias);
	}

	for (p = patterns->list; p < end && !err; p++) {
		if (p->unmatched && !strpbrk(p->name, "*?["))
			err = kt_refuse(
				inst, -EINVAL,
				"no cache is named %.64s: for one yet to be made, use a glob",
				p->name);
	}
	return err;
}

struct kt_patterns *kt_patterns_of_caches(struct kt_instance *inst, char *text)
{
	return parse(inst, text, resolve_aliases);
}

static int split_modules(struct kt_instance *inst, struct kt_patterns *patterns)
{
	struct pattern *p;

	for (p = patterns->list; p < patterns->list + patterns->count; p++) {
		char *colon = strchr(p->name, ':');

		if (strpbrk(p->name, "+."))
			return kt_refuse(inst, -EINVAL, "give a function with no offset or suffix");
		if (!colon)
			continue;
		if (!str_has_prefix(colon, MODULE_MARK) || !colon[strlen(MODULE_MARK)])
			return kt_refuse(inst, -EINVAL,
					 "expected FUNCTION, :mod:MODULE or FUNCTION:mod:MODULE");
		p->module = colon + strlen(MODULE_MARK);
		/* As modprobe does. A range in brackets keeps its dash. */
		if (!strchr(p->module, '['))
			strreplace(colon, '-', '_');
		*colon = '\0';
		if (!*p->name)
			p->name = "*";
	}
	return 0;
}

struct kt_patterns *kt_patterns_of_callers(struct kt_instance *inst, char *text)
{
	return parse(inst, text, split_modules);
}

void kt_patterns_show(const struct kt_patterns *patterns, struct seq_file *m)
{
	unsigned int i;

	for (i = 0; patterns && i < patterns->count; i++) {
		const struct pattern *p = &patterns->list[i];

		if (p->alias && strcmp(p->alias, p->name))
			seq_printf(m, "# %s is merged into %s, all of which is traced\n", p->alias,
				   p->name);
		else if (p->alias)
			seq_printf(m, "# %s has %d more merged into it, which are traced too\n",
				   p->name, p->users - 1);
		else
			seq_printf(m, "%s%s%s\n", p->name, p->module ? MODULE_MARK : "",
				   p->module ?: "");
		if (p->unmatched)
			seq_printf(m, "# %s matched no cache when it was written\n", p->name);
	}
}
