// SPDX-License-Identifier: MIT
/* A growing text buffer. */
#include <stdio.h>
#include <stdlib.h>

#include "buf.h"

#define MAX_DIGITS 20

void buf_grow(struct buf *buf, size_t room)
{
	buf->size = 2 * buf->len + room + 64;
	buf->data = xrealloc(buf->data, buf->size, 1);
}

void buf_pad(struct buf *buf, char c, long count)
{
	if (count <= 0)
		return;
	memset(buf_reserve(buf, count), c, count);
	buf->len += count;
}

/* Inline, so that the compiler divides by a constant. */
static inline void add_number(struct buf *buf, uint64_t value, unsigned int base, int width,
			      char pad)
{
	char digits[MAX_DIGITS];
	int len = 0;
	char *to;

	do {
		digits[len++] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);

	to = buf_reserve(buf, MAX_DIGITS + width);
	for (; width > len; width--)
		*to++ = pad;
	while (len)
		*to++ = digits[--len];
	buf->len = to - buf->data;
}

void buf_dec(struct buf *buf, uint64_t value, int width, char pad)
{
	add_number(buf, value, 10, width, pad);
}

void buf_hex(struct buf *buf, uint64_t value, int width, char pad)
{
	add_number(buf, value, 16, width, pad);
}

void buf_signed(struct buf *buf, int64_t value)
{
	if (value < 0)
		buf_putc(buf, '-');
	buf_dec(buf, value < 0 ? -(uint64_t)value : (uint64_t)value, 0, 0);
}

void buf_vprintf(struct buf *buf, const char *fmt, va_list args)
{
	va_list copy;
	int len;

	va_copy(copy, args);
	len = vsnprintf(NULL, 0, fmt, copy);
	va_end(copy);
	if (len > 0)
		buf->len += vsnprintf(buf_reserve(buf, len), len + 1, fmt, args);
}

void buf_printf(struct buf *buf, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	buf_vprintf(buf, fmt, args);
	va_end(args);
}

char *buf_str(struct buf *buf)
{
	*buf_reserve(buf, 0) = '\0';
	return buf->data;
}

void buf_free(struct buf *buf)
{
	free(buf->data);
	*buf = (struct buf){};
}
