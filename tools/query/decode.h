/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_DECODE_H
#define KTRAIL_QUERY_DECODE_H

#include "perfetto/fields.h"
#include "perfetto/wire.h"

/* Reading the messages of perfetto/fields.h in place. Nothing here reads outside a span. */

struct span {
	const uint8_t *at, *end;
};

/* All zeroes is an absent field. */
struct field {
	uint32_t number;
	enum wire_type type;
	uint64_t value; /* 0 for bytes */
	struct span bytes; /* empty for a number */
};

static inline size_t span_len(struct span span)
{
	return span.end - span.at;
}

static inline bool read_varint(struct span *span, uint64_t *value)
{
	const uint8_t *at = span->at;
	uint64_t sum = 0;

	if (at != span->end && *at < 0x80) {
		*value = *span->at++;
		return true;
	}
	for (unsigned int shift = 0; shift < 64 && at != span->end; shift += 7) {
		sum |= (uint64_t)(*at & 0x7f) << shift;
		if (*at++ < 0x80) {
			span->at = at;
			*value = sum;
			return true;
		}
	}
	return false;
}

/* Take a field off @span. It is left as it was at its end, and at what is malformed. */
static inline bool next_field(struct span *span, struct field *field)
{
	struct span rest = *span;
	uint64_t tag, len = 0;

	if (!read_varint(&rest, &tag) || tag < 8 || tag > UINT32_MAX)
		return false;
	field->number = tag >> 3;
	field->type = tag & 7;
	field->value = 0;
	if (field->type == WIRE_VARINT) {
		if (!read_varint(&rest, &field->value))
			return false;
	} else if (field->type == WIRE_BYTES) {
		if (!read_varint(&rest, &len) || len > span_len(rest))
			return false;
	} else {
		size_t size = field->type == WIRE_FIXED64 ? 8 : 4;

		if ((size == 4 && field->type != WIRE_FIXED32) || size > span_len(rest))
			return false;
		for (size_t i = 0; i < size; i++)
			field->value |= (uint64_t)*rest.at++ << 8 * i;
	}
	field->bytes = (struct span){ rest.at, rest.at + len };
	span->at = field->bytes.end;
	return true;
}

/* Put the last field of each number below @count at that index. False if @span is malformed. */
bool split_fields(struct span span, struct field *fields, size_t count);
#define SPLIT(span, fields) split_fields(span, fields, ARRAY_SIZE(fields))

/* The last field of this number. */
struct field find_field(struct span span, uint32_t number);

/* Call @fn for the field's number, or for each that is packed in it, as @type. */
void each_number(const struct field *field, enum wire_type type,
		 void (*fn)(void *data, uint64_t value), void *data);

#endif /* KTRAIL_QUERY_DECODE_H */
