// SPDX-License-Identifier: GPL-2.0-only
/* The command's output: safe for a terminal, and valid as JSON. */
#include "lib/escape.h"
#include "lib/json.h"
#include "tap.h"

static bool holds(struct buf *buf, const char *expected)
{
	bool same = !strcmp(buf_str(buf), expected);

	if (!same)
		printf("# got %s\n", buf->data);
	buf_free(buf);
	return same;
}

static bool becomes(const char *text, const char *expected)
{
	struct buf buf = {};

	escape_text(&buf, text, strlen(text));
	return holds(&buf, expected);
}

static void controls_are_escaped(void)
{
	struct buf buf = {};

	CHECK(becomes("caf\xc3\xa9 \xf0\x9f\x90\xa7", "caf\xc3\xa9 \xf0\x9f\x90\xa7"));
	CHECK(becomes("\033[2J\r\n\x7f", "\\x1b[2J\\x0d\\x0a\\x7f"));
	/* A C1 control, bare and in UTF-8; an overlong escape; a surrogate; a cut character */
	CHECK(becomes("\x9b \xc2\x9b \xc0\x9b", "\\x9b \\xc2\\x9b \\xc0\\x9b"));
	CHECK(becomes("\xed\xa0\x80 \xe2\x82", "\\xed\\xa0\\x80 \\xe2\\x82"));
	/* Right-to-left override */
	CHECK(becomes("\xe2\x80\xae\xe2\x80\xac", "\\xe2\\x80\\xae\\xe2\\x80\\xac"));

	escape_lines(&buf, "a\tb\n\0", 5);
	CHECK(holds(&buf, "a\tb\n\\x00"));
}

static void no_byte_slips_through_at_any_offset(void)
{
	for (int byte = 0; byte < 256; byte++) {
		for (size_t at = 0; at < 19; at++) {
			char text[19];
			struct buf buf = {};

			for (size_t i = 0; i < sizeof(text); i++)
				text[i] = ' ' + tap_random(95);
			text[at] = byte;
			escape_text(&buf, text, sizeof(text));
			CHECK(buf.len == sizeof(text) + (byte < ' ' || byte > '~' ? 3 : 0));
			buf_free(&buf);
		}
	}
}

static void json_nests_and_quotes(void)
{
	struct buf buf = {};
	struct json json = { .buf = &buf };

	json_begin(&json, NULL, '{');
	json_begin(&json, "a", '[');
	json_signed(&json, NULL, INT64_MIN);
	json_unsigned(&json, NULL, UINT64_MAX);
	json_begin(&json, NULL, '{');
	json_end(&json, '}');
	json_end(&json, ']');
	json_string(&json, "b", "\"\\\n\xff\xc2\x9b");
	json_string(&json, "c", NULL);
	json_end(&json, '}');
	json_begin(&json, NULL, '[');
	json_bool(&json, NULL, true);
	json_end(&json, ']');
	CHECK(holds(
		&buf,
		"{\"a\":[-9223372036854775808,18446744073709551615,{}],\"b\":\"\\\"\\\\\\u000a\\ufffd\\u009b\",\"c\":null}\n[true]\n"));
}

TAP_MAIN(TAP_TEST(controls_are_escaped), TAP_TEST(no_byte_slips_through_at_any_offset),
	 TAP_TEST(json_nests_and_quotes))
