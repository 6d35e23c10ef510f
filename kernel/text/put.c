// SPDX-License-Identifier: GPL-2.0-only
/*
 * Numbers and strings, without vsnprintf(): it is most of what ftrace's text costs.
 */
#include "text/text.h"

void kt_put_spaces(struct kt_printer *p, int count)
{
	while (count-- > 0)
		kt_put_char(p, ' ');
}
EXPORT_SYMBOL_GPL(kt_put_spaces);

void kt_put_number(struct kt_printer *p, u64 value, int width, char pad)
{
	int digits = 1, columns;
	char *pos;
	u64 limit;

	for (limit = 10; value >= limit && digits < 20; limit *= 10)
		digits++;
	columns = max(digits, abs(width));
	if (unlikely(columns > p->end - p->pos))
		return;

	pos = p->pos + (width < 0 ? digits : columns);
	do {
		*--pos = '0' + value % 10;
		value /= 10;
	} while (value);

	pos = p->pos + (width < 0 ? digits : 0);
	p->pos += columns;
	while (columns-- > digits) {
		*pos++ = pad;
		barrier(); /* a call to memset() would cost more than these few bytes */
	}
}
EXPORT_SYMBOL_GPL(kt_put_number);

/* The length of the printable UTF-8 character at @text, or zero. */
static size_t printable_sequence(const u8 *text, size_t len)
{
	size_t i, bytes = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;

	if (text[0] < 0xc2 || text[0] > 0xf4 || bytes > len)
		return 0;
	for (i = 1; i < bytes; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
	}
	/* U+0080 to U+009F are controls too. */
	return text[0] == 0xc2 && text[1] < 0xa0 ? 0 : bytes;
}

void kt_put_traced(struct kt_printer *p, const char *text, size_t len)
{
	const u8 *pos = text, *end = text + len;

	while (pos < end) {
		const u8 *run = pos;
		size_t bytes;

		while (pos < end && ((*pos >= ' ' && *pos < 0x7f) || *pos == '\t'))
			pos++;
		bytes = pos < end ? printable_sequence(pos, end - pos) : 0;
		pos += bytes;
		kt_put_bytes(p, run, pos - run);

		if (pos < end && !bytes)
			kt_printf(p, "\\x%02x", *pos++);
	}
}
EXPORT_SYMBOL_GPL(kt_put_traced);

void kt_printf(struct kt_printer *p, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	p->pos += vscnprintf(p->pos, p->end - p->pos, format, args);
	va_end(args);
}
EXPORT_SYMBOL_GPL(kt_printf);
