/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_BUF_H
#define KTRAIL_BUF_H

#include <stdarg.h>
#include <string.h>

#include "util.h"

/* Text under construction. All zeroes is the empty buffer. */
struct buf {
	char *data;
	size_t len;
	size_t size;
};

void buf_grow(struct buf *buf, size_t room);

/* Where the next @room bytes, and a NUL, may be written. The caller advances ->len. */
static inline char *buf_reserve(struct buf *buf, size_t room)
{
	if (buf->size - buf->len <= room)
		buf_grow(buf, room);
	return buf->data + buf->len;
}

static inline void buf_add(struct buf *buf, const void *data, size_t len)
{
	memcpy(buf_reserve(buf, len), data, len);
	buf->len += len;
}

static inline void buf_puts(struct buf *buf, const char *str)
{
	buf_add(buf, str, strlen(str));
}

static inline void buf_putc(struct buf *buf, char c)
{
	buf_add(buf, &c, 1);
}

/* Add @count copies of @c; none if @count is negative. */
void buf_pad(struct buf *buf, char c, long count);

/* Numbers, padded on the left to @width, at a fraction of printf()'s cost. */
void buf_dec(struct buf *buf, uint64_t value, int width, char pad);
void buf_hex(struct buf *buf, uint64_t value, int width, char pad);
void buf_signed(struct buf *buf, int64_t value);

__printf(2, 0) void buf_vprintf(struct buf *buf, const char *fmt, va_list args);
__printf(2, 3) void buf_printf(struct buf *buf, const char *fmt, ...);

/* The text as a C string. It may be kept and passed to free(), in place of buf_free(). */
char *buf_str(struct buf *buf);
void buf_free(struct buf *buf);

#endif /* KTRAIL_BUF_H */
