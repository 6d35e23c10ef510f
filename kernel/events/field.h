/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The fields of an event's record. With format.c and the filter, this compiles
 * unchanged in user space, where they are fuzzed.
 */
#ifndef _KT_FIELD_H
#define _KT_FIELD_H

#include <linux/types.h>

/* ftrace starts each record with a type, flags, depth and PID. We store those our own way. */
#define KT_COMMON_SIZE 8

enum kt_field_kind {
	KT_FIELD_NUMBER,
	KT_FIELD_CHARS, /* an array of them, perhaps not terminated */
	KT_FIELD_TAIL, /* a string that runs to the end of the record */
	KT_FIELD_DATA_LOC, /* a string's length, and its offset from the common fields */
	KT_FIELD_REL_LOC, /* likewise, from the end of this field */
	KT_FIELD_POINTER, /* to a string */
	KT_FIELD_OTHER,
};

/* @offset is from the end of the common fields. A list of these ends with a NULL name. */
struct kt_field {
	const char *name;
	u16 offset;
	u16 size;
	u8 kind;
	bool is_signed;
};

static inline bool kt_field_is_string(const struct kt_field *field)
{
	return field->kind != KT_FIELD_NUMBER && field->kind != KT_FIELD_OTHER;
}

/* format.c */
struct kt_field *kt_format_parse(const char *format, u32 *id);
const struct kt_field *kt_field_find(const struct kt_field *fields, const char *name, size_t len);
u64 kt_field_number(const struct kt_field *field, const void *data, size_t size);
size_t kt_field_bytes(const struct kt_field *field, const void *data, size_t size,
		      const char **bytes);

#endif /* _KT_FIELD_H */
