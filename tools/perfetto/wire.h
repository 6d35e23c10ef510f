/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_PERFETTO_WIRE_H
#define KTRAIL_PERFETTO_WIRE_H

#include "lib/buf.h"

/* Writing protobuf by hand, for the messages of fields.h. */

#define WIRE_MAX_VARINT 10
#define WIRE_MAX_HEAD (2 * WIRE_MAX_VARINT) /* a field's tag, and its value or length */

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5,
};

/* Returns where the next byte goes. A negative number is cast, and takes ten. */
static inline uint8_t *wire_varint(uint8_t *to, uint64_t value)
{
	for (; value >= 0x80; value >>= 7)
		*to++ = value | 0x80;
	*to++ = value;
	return to;
}

static inline void wire_head(struct buf *out, unsigned int field, enum wire_type type,
			     uint64_t value)
{
	uint8_t *to = (uint8_t *)buf_reserve(out, WIRE_MAX_HEAD);

	out->len = (char *)wire_varint(wire_varint(to, field << 3 | type), value) - out->data;
}

static inline void wire_number(struct buf *out, unsigned int field, uint64_t value)
{
	wire_head(out, field, WIRE_VARINT, value);
}

static inline void wire_bytes(struct buf *out, unsigned int field, const void *data, size_t len)
{
	wire_head(out, field, WIRE_BYTES, len);
	buf_add(out, data, len);
}

static inline void wire_string(struct buf *out, unsigned int field, const char *str)
{
	wire_bytes(out, field, str, strlen(str));
}

void wire_fixed64(struct buf *out, unsigned int field, uint64_t value);

/* A nested message. Pass what wire_begin() returns to wire_end(), which fills in the length. */
static inline size_t wire_begin(struct buf *out, unsigned int field)
{
	wire_head(out, field, WIRE_BYTES, 0);
	return out->len;
}

void wire_end_long(struct buf *out, size_t start);

static inline void wire_end(struct buf *out, size_t start)
{
	if (out->len - start < 0x80)
		out->data[start - 1] = out->len - start;
	else
		wire_end_long(out, start);
}

#endif /* KTRAIL_PERFETTO_WIRE_H */
