// SPDX-License-Identifier: GPL-2.0-only
/*
 * Parsing an event's format file, and reading the fields that it describes.
 */
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "events/field.h"

union number {
	u8 byte;
	u16 half;
	u32 word;
	u64 whole;
} __packed;

static enum kt_field_kind classify(const char *type, bool is_array, unsigned int size)
{
	const char *chars = strstr(type, "char");

	if (str_has_prefix(type, "__data_loc"))
		return chars && size == 4 ? KT_FIELD_DATA_LOC : KT_FIELD_OTHER;
	if (str_has_prefix(type, "__rel_loc"))
		return chars && size == 4 ? KT_FIELD_REL_LOC : KT_FIELD_OTHER;
	if (is_array)
		return !chars || strchr(type, '*') ? KT_FIELD_OTHER :
		       size			   ? KT_FIELD_CHARS :
						     KT_FIELD_TAIL;
	if (chars && !strcmp(chars, "char *") && size == sizeof(char *))
		return KT_FIELD_POINTER;
	return size == 1 || size == 2 || size == 4 || size == 8 ? KT_FIELD_NUMBER : KT_FIELD_OTHER;
}

/* Parse "char comm[16];\toffset:8;\tsize:16;\tsigned:0;" in place. Returns 0 for a common field. */
static int parse_field(char *line, struct kt_field *field)
{
	char *name, *rest = strchr(line, ';');
	unsigned int offset, size, is_signed;
	bool is_array;

	if (!rest || rest == line ||
	    sscanf(rest, "; offset:%5u; size:%5u; signed:%1u;", &offset, &size, &is_signed) != 3 ||
	    offset + size > U16_MAX)
		return -EINVAL;
	if (offset < KT_COMMON_SIZE)
		return 0;

	*rest = '\0';
	is_array = rest[-1] == ']' && strchr(line, '[');
	if (is_array)
		*strrchr(line, '[') = '\0';
	name = strrchr(line, ' ');
	if (!name || !name[1])
		return -EINVAL;
	*name++ = '\0';

	*field = (struct kt_field){ name, offset - KT_COMMON_SIZE, size,
				    classify(line, is_array, size), is_signed };
	return 1;
}

/* Returns the fields, for kfree(), and gives the kernel's number for the event. */
struct kt_field *kt_format_parse(const char *format, u32 *id)
{
	const char *end = strstr(format, "\nprint fmt:"), *id_line = strstr(format, "\nID: ");
	struct kt_field *fields, *field;
	size_t len, lines = 2;
	char *line, *text;
	const char *pos;

	if (!end || !id_line || sscanf(id_line, "\nID: %5u", id) != 1 || *id > U16_MAX)
		return ERR_PTR(-EINVAL);
	len = end - format;
	for (pos = format; pos < end; pos++)
		lines += *pos == '\n';

	/* The names stay in a copy of the text, which follows the fields. */
	fields = kzalloc(lines * sizeof(*fields) + len + 1, GFP_KERNEL);
	if (!fields)
		return ERR_PTR(-ENOMEM);
	text = memcpy(fields + lines, format, len);

	for (field = fields; (line = strsep(&text, "\n"));) {
		size_t tag = str_has_prefix(line, "\tfield:");
		int parsed = tag ? parse_field(line + tag, field) : 0;

		if (parsed < 0) {
			kfree(fields);
			return ERR_PTR(parsed);
		}
		field += parsed;
	}
	return fields;
}

const struct kt_field *kt_field_find(const struct kt_field *fields, const char *name, size_t len)
{
	for (; fields->name; fields++) {
		if (!strncmp(fields->name, name, len) && !fields->name[len])
			return fields;
	}
	return NULL;
}

/* A field of 1, 2, 4 or 8 bytes, extended to 64 bits. Zero if the record is too short for it. */
u64 kt_field_number(const struct kt_field *field, const void *data, size_t size)
{
	const union number *value = data + field->offset;

	if (field->offset + field->size > size)
		return 0;
	switch (field->size) {
	case 1:
		return field->is_signed ? (u64)(s8)value->byte : value->byte;
	case 2:
		return field->is_signed ? (u64)(s16)value->half : value->half;
	case 4:
		return field->is_signed ? (u64)(s32)value->word : value->word;
	default:
		return value->whole;
	}
}

/* The bytes of a field other than a pointer, as far as they lie in the record. */
size_t kt_field_bytes(const struct kt_field *field, const void *data, size_t size,
		      const char **bytes)
{
	size_t offset = field->offset, len = field->size;

	if (field->kind == KT_FIELD_TAIL) {
		len = size;
	} else if (field->kind == KT_FIELD_DATA_LOC || field->kind == KT_FIELD_REL_LOC) {
		u32 location = kt_field_number(field, data, size);

		offset = field->kind == KT_FIELD_REL_LOC ? offset + sizeof(u32) :
							   (size_t)-KT_COMMON_SIZE;
		offset += (u16)location;
		len = location >> 16;
	}
	offset = min(offset, size);
	*bytes = data + offset;
	return min(len, size - offset);
}
