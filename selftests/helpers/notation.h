/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _NOTATION_H
#define _NOTATION_H

/*
 * Protobuf from text, so that a test can spell out a trace, field numbers and all:
 *
 *	8=1000		a varint; it may be negative
 *	47:7		a fixed64
 *	23"name"	bytes, in which \xNN is any byte
 *	11{ ... }	a message; with z or Z before the brace, packed by zlib or by zstd
 *	,5		a varint with no tag, as in a packed field
 *
 * Any text stands for something. What is left open is closed at the end.
 */
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "perfetto/wire.h"

#define NOTATION_MAX_DEPTH 1024

static inline void notation_pack(struct buf *out, size_t start, char method)
{
	size_t len = out->len - start;
	uLongf size = compressBound(len) + ZSTD_compressBound(len);
	void *packed = xzalloc(size, 1);

	if (method == 'z')
		compress2(packed, &size, (Bytef *)out->data + start, len, 1);
	else
		size = ZSTD_compress(packed, size, out->data + start, len, 1);
	out->len = start;
	buf_add(out, packed, size);
	free(packed);
}

static inline void notation_varint(struct buf *out, uint64_t value)
{
	uint8_t *to = (uint8_t *)buf_reserve(out, WIRE_MAX_VARINT);

	out->len += wire_varint(to, value) - to;
}

static inline char *notation_bytes(struct buf *out, unsigned int field, char *text)
{
	size_t start = wire_begin(out, field);

	for (; *text && *text != '"'; text++) {
		if (text[0] == '\\' && text[1] == 'x' && text[2] && text[3]) {
			buf_putc(out, strtoul((char[]){ text[2], text[3], 0 }, NULL, 16));
			text += 3;
		} else {
			buf_putc(out, *text);
		}
	}
	wire_end(out, start);
	return text + !!*text;
}

/* Returns what follows the closing brace. */
static inline char *notation_encode(struct buf *out, char *text, int depth)
{
	while (*text) {
		unsigned int field = strtoul(text, &text, 10) & 0x1fffffff;
		char kind = *text;
		size_t start;

		text += !!kind;
		if (kind == '}' && depth)
			break;
		if (kind == '=') {
			wire_number(out, field, strtoull(text, &text, 0));
		} else if (kind == ':') {
			wire_fixed64(out, field, strtoull(text, &text, 0));
		} else if (kind == ',') {
			notation_varint(out, strtoull(text, &text, 0));
		} else if (kind == '"') {
			text = notation_bytes(out, field, text);
		} else if (kind && strchr("{zZ", kind) && depth < NOTATION_MAX_DEPTH) {
			start = wire_begin(out, field);
			text = notation_encode(out, text + (kind != '{' && *text), depth + 1);
			if (kind != '{')
				notation_pack(out, start, kind);
			wire_end(out, start);
		}
	}
	return text;
}

#endif /* _NOTATION_H */
