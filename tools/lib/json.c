// SPDX-License-Identifier: GPL-2.0-only
/* A JSON writer. */
#include "escape.h"
#include "json.h"

#define REPLACEMENT_CHARACTER 0xfffd

static void add_quoted(struct buf *buf, const char *text, size_t len)
{
	size_t size;

	buf_putc(buf, '"');
	for (size_t i = 0; i < len; i += size ?: 1) {
		uint32_t code;

		size = utf8_decode(text + i, len - i, &code);
		if (!size || !is_harmless(code)) {
			buf_puts(buf, "\\u");
			buf_hex(buf, size ? code : REPLACEMENT_CHARACTER, 4, '0');
			continue;
		}
		if (code == '"' || code == '\\')
			buf_putc(buf, '\\');
		buf_add(buf, text + i, size);
	}
	buf_putc(buf, '"');
}

static void begin_value(struct json *json, const char *key)
{
	if (json->follows)
		buf_putc(json->buf, ',');
	json->follows = true;
	if (key) {
		add_quoted(json->buf, key, strlen(key));
		buf_putc(json->buf, ':');
	}
}

void json_begin(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	buf_putc(json->buf, bracket);
	json->depth++;
	json->follows = false;
}

void json_end(struct json *json, char bracket)
{
	buf_putc(json->buf, bracket);
	json->follows = --json->depth > 0;
	if (!json->depth)
		buf_putc(json->buf, '\n');
}

void json_text(struct json *json, const char *key, const char *text, size_t len)
{
	begin_value(json, key);
	add_quoted(json->buf, text, len);
}

static void add_literal(struct json *json, const char *key, const char *literal)
{
	begin_value(json, key);
	buf_puts(json->buf, literal);
}

void json_string(struct json *json, const char *key, const char *str)
{
	if (str)
		json_text(json, key, str, strlen(str));
	else
		add_literal(json, key, "null");
}

void json_strings(struct json *json, const char *key, const struct strlist *list)
{
	json_begin(json, key, '[');
	for (size_t i = 0; i < list->count; i++)
		json_string(json, NULL, list->items[i]);
	json_end(json, ']');
}

void json_unsigned(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	buf_dec(json->buf, value, 0, 0);
}

void json_signed(struct json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	buf_signed(json->buf, value);
}

void json_number(struct json *json, const char *key, const char *number)
{
	add_literal(json, key, number);
}

void json_bool(struct json *json, const char *key, bool value)
{
	add_literal(json, key, value ? "true" : "false");
}
