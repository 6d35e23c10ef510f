/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The layout of structs that the kernel keeps out of its headers, from its BTF.
 */
#ifndef _KTRAIL_BTF_H
#define _KTRAIL_BTF_H

#include <linux/types.h>

struct kt_btf;

/**
 * struct kt_member - where a member lies in its struct
 * @offset: in bytes; for a bitfield, that of the aligned word that holds it
 * @size: in bytes; for a bitfield, that of the word
 * @shift: a bitfield's lowest bit in that word
 * @bits: a bitfield's width; zero for any other member
 */
struct kt_member {
	u32 offset;
	u32 size;
	u8 shift;
	u8 bits;
};

/*
 * Read the running kernel's types: some megabytes, so close them once done. It
 * may sleep, and needs no lock. On failure it gives NULL and a static @reason.
 */
struct kt_btf *kt_btf_open(const char **reason);
void kt_btf_close(struct kt_btf *btf);

/**
 * kt_btf_member() - find a member as C would, through any anonymous members
 * @btf: the types
 * @type: the struct's name, such as "rq"
 * @path: the member's, such as "nr_running" or "cfs.load.weight"
 * @member: the result. Check its size, and that it is a bitfield only if you expect one.
 *
 * Return: zero; -ENOENT; or -ENOTUNIQ if structs of that name disagree.
 */
int kt_btf_member(const struct kt_btf *btf, const char *type, const char *path,
		  struct kt_member *member);

/* The offset of a member that has @size bytes and is no bitfield. -EINVAL if it is otherwise. */
int kt_btf_offset(const struct kt_btf *btf, const char *type, const char *path, size_t size);

#endif /* _KTRAIL_BTF_H */
