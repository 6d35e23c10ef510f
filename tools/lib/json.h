/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_JSON_H
#define KTRAIL_JSON_H

#include "buf.h"

/*
 * Writes each top-level value on a line of its own. Start from
 * { .buf = BUF }. @key is NULL at the top level and inside an array.
 */
struct json {
	struct buf *buf;
	unsigned int depth;
	bool follows; /* the next value is not the first of its container */
};

/* @bracket is '{' or '[' to begin, and '}' or ']' to end. */
void json_begin(struct json *json, const char *key, char bracket);
void json_end(struct json *json, char bracket);

/* Bytes that are not UTF-8 become U+FFFD. A NULL @str becomes null. */
void json_text(struct json *json, const char *key, const char *text, size_t len);
void json_string(struct json *json, const char *key, const char *str);
void json_strings(struct json *json, const char *key, const struct strlist *list);
void json_unsigned(struct json *json, const char *key, uint64_t value);
void json_signed(struct json *json, const char *key, int64_t value);
/* @number is in JSON's form already. */
void json_number(struct json *json, const char *key, const char *number);
void json_bool(struct json *json, const char *key, bool value);

#endif /* KTRAIL_JSON_H */
