// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finding members in BTF. It trusts nothing in the blob, and runs in user space too.
 */
#include <linux/errno.h>
#include <linux/limits.h>
#include <linux/string.h>
#include <uapi/linux/btf.h>

#include "core/btf_parse.h"

/* Types may refer to each other in a circle. Real ones stay far inside these. */
#define MAX_DEPTH 16
#define MAX_STEPS 65536

struct search {
	const struct kt_btf *btf;
	const char *name;
	size_t len;
	unsigned int steps;

	/* The member found, and its place in the outermost struct. */
	u32 type;
	u64 bit;
	u32 bits;
};

/* The bytes that follow a type's common part, or -1 for a kind that is not known. */
static long trailer_size(const struct btf_type *type)
{
	long count = BTF_INFO_VLEN(type->info);

	switch (BTF_INFO_KIND(type->info)) {
	case BTF_KIND_PTR:
	case BTF_KIND_FWD:
	case BTF_KIND_TYPEDEF:
	case BTF_KIND_VOLATILE:
	case BTF_KIND_CONST:
	case BTF_KIND_RESTRICT:
	case BTF_KIND_FUNC:
	case BTF_KIND_FLOAT:
	case BTF_KIND_TYPE_TAG:
		return 0;
	case BTF_KIND_INT:
	case BTF_KIND_VAR:
	case BTF_KIND_DECL_TAG:
		return sizeof(u32);
	case BTF_KIND_ARRAY:
		return sizeof(struct btf_array);
	case BTF_KIND_ENUM:
	case BTF_KIND_FUNC_PROTO:
		return count * (long)sizeof(u32[2]);
	case BTF_KIND_STRUCT:
	case BTF_KIND_UNION:
	case BTF_KIND_DATASEC:
	case BTF_KIND_ENUM64:
		return count * (long)sizeof(u32[3]);
	}
	return -1;
}

const char *kt_btf_parse(struct kt_btf *btf)
{
	const struct btf_header *header = btf->blob;
	const char *damaged = "the kernel's BTF is damaged";
	u64 pos, end, strings;

	if (btf->size < sizeof(*header) || btf->size > U32_MAX || header->magic != BTF_MAGIC)
		return damaged;
	if (header->version != BTF_VERSION)
		return "the kernel's BTF is of an unknown version";

	pos = (u64)header->hdr_len + header->type_off;
	end = pos + header->type_len;
	strings = (u64)header->hdr_len + header->str_off;
	if (pos % sizeof(u32) || end > btf->size || !header->str_len ||
	    strings + header->str_len > btf->size)
		return damaged;
	btf->strings = btf->blob + strings;
	btf->strings_size = header->str_len;
	if (btf->strings[btf->strings_size - 1])
		return damaged;

	for (btf->nr_types = 0; pos + sizeof(struct btf_type) <= end;) {
		long trailer = trailer_size(btf->blob + pos);

		if (trailer < 0)
			return "the kernel's BTF has an unknown kind of type";
		btf->index[btf->nr_types++] = pos;
		pos += sizeof(struct btf_type) + trailer;
	}
	return pos == end ? NULL : damaged;
}

static const char *string_at(const struct kt_btf *btf, u32 offset)
{
	return offset < btf->strings_size ? btf->strings + offset : "?";
}

/* The type behind any typedefs and qualifiers; NULL for void. */
static const struct btf_type *resolve(const struct kt_btf *btf, u32 id)
{
	int depth;

	for (depth = 0; depth < MAX_DEPTH && id && id <= btf->nr_types; depth++) {
		const struct btf_type *type = btf->blob + btf->index[id - 1];

		switch (BTF_INFO_KIND(type->info)) {
		case BTF_KIND_TYPEDEF:
		case BTF_KIND_VOLATILE:
		case BTF_KIND_CONST:
		case BTF_KIND_RESTRICT:
		case BTF_KIND_TYPE_TAG:
			id = type->type;
			break;
		default:
			return type;
		}
	}
	return NULL;
}

/* In bytes; U64_MAX for a type that has none. */
static u64 size_of(const struct kt_btf *btf, u32 id)
{
	u64 count = 1;
	int depth;

	for (depth = 0; depth < MAX_DEPTH && count <= U32_MAX; depth++) {
		const struct btf_type *type = resolve(btf, id);
		const struct btf_array *array;

		switch (type ? BTF_INFO_KIND(type->info) : BTF_KIND_UNKN) {
		case BTF_KIND_ARRAY:
			array = (const void *)(type + 1);
			count *= array->nelems;
			id = array->type;
			break;
		case BTF_KIND_PTR:
			return count * sizeof(void *);
		case BTF_KIND_INT:
		case BTF_KIND_FLOAT:
		case BTF_KIND_ENUM:
		case BTF_KIND_ENUM64:
		case BTF_KIND_STRUCT:
		case BTF_KIND_UNION:
			return count * type->size;
		default:
			return U64_MAX;
		}
	}
	return U64_MAX;
}

static bool has_members(const struct btf_type *type)
{
	return type && (BTF_INFO_KIND(type->info) == BTF_KIND_STRUCT ||
			BTF_INFO_KIND(type->info) == BTF_KIND_UNION);
}

/* Look for one name in the type @id, which starts at bit @base. */
static bool find_name(struct search *search, u32 id, u64 base, int depth)
{
	const struct btf_type *type = resolve(search->btf, id);
	const struct btf_member *member;
	u32 left;

	if (!has_members(type) || depth == MAX_DEPTH)
		return false;

	member = (const void *)(type + 1);
	for (left = BTF_INFO_VLEN(type->info); left && search->steps; left--, member++) {
		const char *name = string_at(search->btf, member->name_off);
		bool flagged = BTF_INFO_KFLAG(type->info);
		u64 bit = base + (flagged ? BTF_MEMBER_BIT_OFFSET(member->offset) : member->offset);

		search->steps--;
		if (!*name) {
			if (find_name(search, member->type, bit, depth + 1))
				return true;
		} else if (!strncmp(name, search->name, search->len) && !name[search->len]) {
			search->type = member->type;
			search->bit = bit;
			search->bits = flagged ? BTF_MEMBER_BITFIELD_SIZE(member->offset) : 0;
			return true;
		}
	}
	return false;
}

static bool find_path(const struct kt_btf *btf, u32 id, const char *path, struct kt_member *member)
{
	struct search search = { .btf = btf, .steps = MAX_STEPS, .type = id };
	u64 size, offset, shift;

	do {
		search.name = path;
		search.len = strcspn(path, ".");
		if (!find_name(&search, search.type, search.bit, 0))
			return false;
		path += search.len;
	} while (*path++);

	size = size_of(btf, search.type);
	if (size > U32_MAX || (search.bits && (!size || size > sizeof(u64))))
		return false;
	shift = search.bit % (search.bits ? 8 * size : 8);
	offset = (search.bit - shift) / 8;
	/* A packed bitfield can straddle two words. */
	if (search.bits ? shift + search.bits > 8 * size : shift)
		return false;

	*member = (struct kt_member){ offset, size, shift, search.bits };
	return offset + size <= size_of(btf, id);
}

int kt_btf_search(const struct kt_btf *btf, const char *name, const char *path,
		  struct kt_member *member)
{
	int err = -ENOENT;
	u32 id;

	for (id = 1; id <= btf->nr_types; id++) {
		const struct btf_type *type = btf->blob + btf->index[id - 1];
		struct kt_member found;

		if (!has_members(type) || strcmp(string_at(btf, type->name_off), name) ||
		    !find_path(btf, id, path, &found))
			continue;
		if (!err && (found.offset != member->offset || found.size != member->size ||
			     found.shift != member->shift || found.bits != member->bits))
			return -ENOTUNIQ;
		*member = found;
		err = 0;
	}
	return err;
}
