// SPDX-License-Identifier: GPL-2.0-only
/* The less hurried ways to read a message. */
#include <endian.h>
#include <string.h>

#include "decode.h"

bool split_fields(struct span span, struct field *fields, size_t count)
{
	struct field field;

	memset(fields, 0, count * sizeof(*fields));
	while (next_field(&span, &field)) {
		if (field.number < count)
			fields[field.number] = field;
	}
	return span.at == span.end;
}

struct field find_field(struct span span, uint32_t number)
{
	struct field field, found = {};

	while (next_field(&span, &field)) {
		if (field.number == number)
			found = field;
	}
	return found;
}

void each_number(const struct field *field, enum wire_type type,
		 void (*fn)(void *data, uint64_t value), void *data)
{
	struct span packed = field->bytes;
	uint64_t value;

	if (field->type != WIRE_BYTES)
		fn(data, field->value);
	while (type == WIRE_VARINT && read_varint(&packed, &value))
		fn(data, value);
	for (; type == WIRE_FIXED64 && span_len(packed) >= sizeof(value);
	     packed.at += sizeof(value)) {
		memcpy(&value, packed.at, sizeof(value));
		fn(data, le64toh(value));
	}
}
