// SPDX-License-Identifier: GPL-2.0-only
/* Making traced text safe to show. */
#include "escape.h"

#define EACH_BYTE(byte) (0x0101010101010101ULL * (byte))

size_t utf8_decode(const char *text, size_t len, uint32_t *code)
{
	static const uint32_t least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t need;

	*code = bytes[0];
	if (*code < 0x80)
		return 1;
	if (*code < 0xc0 || *code >= 0xf8)
		return 0;

	need = 2 + (*code >= 0xe0) + (*code >= 0xf0);
	if (need > len)
		return 0;
	*code &= 0x7f >> need;
	for (size_t i = 1; i < need; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[need] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return need;
}

bool is_harmless(uint32_t code)
{
	if (code < 0xa0)
		return code >= ' ' && code <= '~';
	return !(code >= 0x2028 && code <= 0x202e) && !(code >= 0x2066 && code <= 0x2069);
}

/* The length of the printable ASCII at the start of @text, which is nearly all of a trace. */
static size_t plain_span(const char *text, size_t len)
{
	uint64_t word;
	size_t i;

	for (i = 0; i + sizeof(word) <= len; i += sizeof(word)) {
		memcpy(&word, text + i, sizeof(word));
		/* A byte's top bit ends up set if it is below ' ' or above '~'. */
		if (((word - EACH_BYTE(' ')) | (word + EACH_BYTE(1))) & EACH_BYTE(0x80))
			break;
	}
	while (i < len && text[i] >= ' ' && text[i] <= '~')
		i++;
	return i;
}

static void escape(struct buf *buf, const char *text, size_t len, bool lines)
{
	size_t copied = 0, i = 0;

	while ((i += plain_span(text + i, len - i)) < len) {
		uint32_t code;
		size_t size = utf8_decode(text + i, len - i, &code);

		if (size && ((lines && (code == '\n' || code == '\t')) || is_harmless(code))) {
			i += size;
			continue;
		}
		buf_add(buf, text + copied, i - copied);
		buf_puts(buf, "\\x");
		buf_hex(buf, (unsigned char)text[i], 2, '0');
		copied = ++i;
	}
	buf_add(buf, text + copied, len - copied);
}

void escape_text(struct buf *buf, const char *text, size_t len)
{
	escape(buf, text, len, false);
}

void escape_lines(struct buf *buf, const char *text, size_t len)
{
	escape(buf, text, len, true);
}
