/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_BTF_PARSE_H
#define _KT_BTF_PARSE_H

#include <ktrail/btf.h>

/**
 * struct kt_btf - a parsed blob
 * @blob: all of it, aligned to four bytes
 * @size: its length
 * @strings: its string section, which ends with a NUL
 * @strings_size: the length of that
 * @index: where in @blob each type starts. Type n is entry n - 1.
 * @nr_types: how many there are
 */
struct kt_btf {
	const void *blob;
	size_t size;
	const char *strings;
	u32 strings_size;
	u32 *index;
	u32 nr_types;
};

/* No type takes fewer than twelve bytes. */
#define KT_BTF_MAX_TYPES(size) ((size) / 12)

/* Given @blob, @size and room for @index, fill in the rest. Returns what is wrong, or NULL. */
const char *kt_btf_parse(struct kt_btf *btf);
int kt_btf_search(const struct kt_btf *btf, const char *type, const char *path,
		  struct kt_member *member);

#endif /* _KT_BTF_PARSE_H */
