// SPDX-License-Identifier: MIT
/* The rarer parts of writing protobuf. */
#include <endian.h>

#include "wire.h"

void wire_fixed64(struct buf *out, unsigned int field, uint64_t value)
{
	uint8_t tag[WIRE_MAX_VARINT];

	value = htole64(value);
	buf_add(out, tag, wire_varint(tag, field << 3 | WIRE_FIXED64) - tag);
	buf_add(out, &value, sizeof(value));
}

/* One byte was left for the length, and it needs more. */
void wire_end_long(struct buf *out, size_t start)
{
	uint8_t length[WIRE_MAX_VARINT];
	size_t len = out->len - start, extra = wire_varint(length, len) - length - 1;

	buf_reserve(out, extra);
	memmove(out->data + start + extra, out->data + start, len);
	memcpy(out->data + start - 1, length, extra + 1);
	out->len += extra;
}
