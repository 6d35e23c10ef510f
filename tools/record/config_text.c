// SPDX-License-Identifier: GPL-2.0-only
/*
 * Protobuf's text form, which protobuf-c does not read. It is turned into the
 * binary form as the descriptors direct, so that both go the same way from there.
 */
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "config.h"
#include "lib/escape.h"
#include "lib/spelling.h"
#include "perfetto/wire.h"

#define MAX_DEPTH 32
#define MAX_SHOWN 60
#define UTF8_BOM "\xef\xbb\xbf"

/* Any other token is a character of punctuation. */
enum {
	TOKEN_END = 256,
	TOKEN_WORD, /* a name or a number */
	TOKEN_STRING,
};

struct parser {
	const char *pos;
	const char *end;
	unsigned int line;
	unsigned int depth;
	int token;
	struct buf text; /* of the token */
	struct buf *out;
	struct config_report *report;
};

static __printf(2, 3) bool refuse(struct parser *p, const char *fmt, ...)
{
	struct buf message = {};
	va_list args;

	buf_printf(&message, "%s:%u: ", p->report->file, p->line);
	va_start(args, fmt);
	buf_vprintf(&message, fmt, args);
	va_end(args);
	p->report->error = buf_str(&message);
	return false;
}

static bool lacks(struct parser *p, const char *what, const char *field)
{
	struct buf found = {};

	buf_puts(&found, p->token == TOKEN_STRING ? "a string" : "'");
	if (p->token != TOKEN_STRING) {
		const char *text = buf_str(&p->text);

		escape_text(&found, text, strnlen(text, MAX_SHOWN));
		buf_putc(&found, '\'');
	}
	refuse(p, "expected %s%s, not %s", what, field,
	       p->token == TOKEN_END ? "the end" : buf_str(&found));
	buf_free(&found);
	return false;
}

static bool looking_at(const struct parser *p, const char *text)
{
	return (size_t)(p->end - p->pos) >= strlen(text) && !memcmp(p->pos, text, strlen(text));
}

static void skip_comment(struct parser *p)
{
	while (p->pos < p->end && *p->pos != '\n' && *p->pos != '\r')
		p->pos++;
}

static void skip_blanks(struct parser *p)
{
	while (p->pos < p->end) {
		if (*p->pos == '#' || looking_at(p, "//"))
			skip_comment(p);
		else if (isspace((uint8_t)*p->pos))
			p->line += *p->pos++ == '\n';
		else if (looking_at(p, UTF8_BOM))
			p->pos += strlen(UTF8_BOM);
		else if (looking_at(p, "\xc2\xa0")) /* a no-break space, as web pages have */
			p->pos += 2;
		else
			break;
	}
}

/* Up to @max digits. Returns 0 if there is none. */
static unsigned int scan_digits(struct parser *p, unsigned int base, int max)
{
	unsigned int value = 0;

	for (; max-- && p->pos < p->end && isxdigit((uint8_t)*p->pos); p->pos++) {
		unsigned int digit = isdigit(*p->pos) ? *p->pos - '0' : tolower(*p->pos) - 'a' + 10;

		if (digit >= base)
			break;
		value = value * base + digit;
	}
	return value;
}

/* What follows a backslash. Returns 0 if that is nothing that a string here can hold. */
static char scan_escape(struct parser *p)
{
	static const char from[] = "abfnrtv\\'\"?", to[] = "\a\b\f\n\r\t\v\\'\"?";
	const char *simple = p->pos < p->end ? strchr(from, *p->pos) : NULL;

	if (simple) {
		p->pos++;
		return to[simple - from];
	}
	if (!looking_at(p, "x"))
		return scan_digits(p, 8, 3);
	p->pos++;
	return scan_digits(p, 16, 2);
}

static bool scan_string(struct parser *p)
{
	char quote = *p->pos++;

	while (p->pos < p->end && *p->pos != '\n' && *p->pos != quote) {
		char c = *p->pos++;

		if (c == '\\')
			c = scan_escape(p);
		if (!c)
			return refuse(p, "a string has a NUL or an unknown escape");
		buf_putc(&p->text, c);
	}
	if (p->pos == p->end || *p->pos != quote)
		return refuse(p, "a string lacks its closing %c", quote);
	p->pos++;
	return true;
}

static bool is_word(char c)
{
	return isalnum((uint8_t)c) || (c && strchr("_.+-", c));
}

static bool advance(struct parser *p)
{
	uint32_t code;
	size_t len;

	skip_blanks(p);
	p->text.len = 0;
	if (p->pos == p->end) {
		p->token = TOKEN_END;
	} else if (*p->pos == '"' || *p->pos == '\'') {
		p->token = TOKEN_STRING;
		return scan_string(p);
	} else if (is_word(*p->pos)) {
		p->token = TOKEN_WORD;
		while (p->pos < p->end && is_word(*p->pos))
			buf_putc(&p->text, *p->pos++);
	} else {
		p->token = (uint8_t)*p->pos;
		len = utf8_decode(p->pos, p->end - p->pos, &code) ?: 1;
		buf_add(&p->text, p->pos, len);
		p->pos += len;
	}
	return true;
}

static bool parse_enum(struct parser *p, const ProtobufCFieldDescriptor *field, uint64_t *value)
{
	const ProtobufCEnumDescriptor *type = field->descriptor;
	struct spelling spelling = { .word = buf_str(&p->text) };
	const ProtobufCEnumValue *found;
	char *end;
	long number = strtol(spelling.word, &end, 10);

	if (*end || number != (int)number)
		found = protobuf_c_enum_descriptor_get_value_by_name(type, spelling.word);
	else
		found = protobuf_c_enum_descriptor_get_value(type, (int)number);
	if (found) {
		*value = found->value;
		return true;
	}
	for (size_t i = 0; i < type->n_values; i++)
		spelling_offer(&spelling, type->values[i].name);
	return refuse(p, "%s has no value '%.*s'; the nearest is %s", field->name, MAX_SHOWN,
		      spelling.word, spelling.nearest);
}

static bool parse_bool(struct parser *p, const ProtobufCFieldDescriptor *field, uint64_t *value)
{
	static const char *const words[] = { "false", "true", "f", "t", "0", "1" };

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		*value = i % 2;
		if (!strcasecmp(buf_str(&p->text), words[i]))
			return true;
	}
	return lacks(p, "true or false for ", field->name);
}

static bool parse_integer(struct parser *p, const ProtobufCFieldDescriptor *field, uint64_t *value)
{
	bool is_signed = field->type == PROTOBUF_C_TYPE_INT32;
	uint64_t max = field->type == PROTOBUF_C_TYPE_UINT64 ? UINT64_MAX : UINT32_MAX >> is_signed;
	const char *word = buf_str(&p->text), *digits = word + (*word == '-');
	char *end;

	errno = 0;
	*value = strtoull(digits, &end, 0);
	if (!isdigit((uint8_t)*digits) || *end)
		return lacks(p, "a whole number for ", field->name);
	if (errno || *value > max || (digits > word && !is_signed))
		return refuse(p, "%.*s is out of range for %s", MAX_SHOWN, word, field->name);
	if (digits > word)
		*value = -*value;
	return true;
}

/* Strings that follow each other are one. */
static bool parse_string(struct parser *p, const ProtobufCFieldDescriptor *field)
{
	size_t start = field ? wire_begin(p->out, field->id) : 0;

	if (field && p->token != TOKEN_STRING)
		return lacks(p, "a string in quotes for ", field->name);
	while (p->token == TOKEN_STRING) {
		if (field)
			buf_puts(p->out, buf_str(&p->text));
		if (!advance(p))
			return false;
	}
	if (field)
		wire_end(p->out, start);
	return true;
}

static bool parse_fields(struct parser *p, const struct ProtobufCMessageDescriptor *message,
			 int closer);

static bool parse_message(struct parser *p, const ProtobufCFieldDescriptor *field)
{
	size_t start = field ? wire_begin(p->out, field->id) : 0;
	int closer = p->token == '<' ? '>' : '}';

	if (field && p->token != '{' && p->token != '<')
		return lacks(p, "'{' after ", field->name);
	if (++p->depth > MAX_DEPTH)
		return refuse(p, "messages are nested more than %d deep", MAX_DEPTH);
	if (!parse_fields(p, field ? field->descriptor : NULL, closer))
		return false;
	p->depth--;
	if (field)
		wire_end(p->out, start);
	return advance(p);
}

/* From here on, a NULL @field or @message is one that ktrail lacks: it is parsed and dropped. */
static bool parse_value(struct parser *p, const ProtobufCFieldDescriptor *field)
{
	uint64_t value = 0;
	bool good;

	if (field ? field->type == PROTOBUF_C_TYPE_MESSAGE : p->token == '{' || p->token == '<')
		return parse_message(p, field);
	if (field ? field->type == PROTOBUF_C_TYPE_STRING : p->token == TOKEN_STRING)
		return parse_string(p, field);
	if (p->token != TOKEN_WORD)
		return lacks(p, field ? "a bare word or number for " : "a value",
			     field ? field->name : "");
	if (!field)
		return advance(p);

	if (field->type == PROTOBUF_C_TYPE_ENUM)
		good = parse_enum(p, field, &value);
	else if (field->type == PROTOBUF_C_TYPE_BOOL)
		good = parse_bool(p, field, &value);
	else
		good = parse_integer(p, field, &value);
	if (good)
		wire_number(p->out, field->id, value);
	return good && advance(p);
}

static bool parse_list(struct parser *p, const ProtobufCFieldDescriptor *field)
{
	if (field && field->label != PROTOBUF_C_LABEL_REPEATED)
		return refuse(p, "%s takes one value, not a list", field->name);
	if (!advance(p))
		return false;
	while (p->token != ']') {
		if (!parse_value(p, field) || (p->token == ',' && !advance(p)))
			return false;
	}
	return advance(p);
}

/* The token names no field of ours. Warn if it is Perfetto's, and otherwise fail. */
static bool excuse_field(struct parser *p, const ProtobufCMessageDescriptor *message)
{
	struct spelling spelling = { .word = buf_str(&p->text) };
	const struct lacking_field *other = config_lacking_fields(message);
	bool real = false;

	for (size_t i = 0; i < message->n_fields; i++)
		spelling_offer(&spelling, message->fields[i].name);
	for (; other->name; other++) {
		real |= !strcmp(other->name, spelling.word);
		spelling_offer(&spelling, other->name);
	}

	if (real) {
		char *warning = xasprintf("%s:%u: %s is not supported, and is ignored",
					  p->report->file, p->line, spelling.word);

		strlist_add(&p->report->warnings, warning);
		free(warning);
	} else {
		refuse(p, "%s has no field '%.*s'%s%s", message->short_name, MAX_SHOWN,
		       spelling.word, spelling.nearest ? "; the nearest is " : "",
		       spelling.nearest ?: "");
	}
	return real;
}

/* @seen has a bit for each of the message's fields. None has 64. */
static bool parse_field(struct parser *p, const ProtobufCMessageDescriptor *message, uint64_t *seen)
{
	const ProtobufCFieldDescriptor *field = NULL;

	if (message)
		field = protobuf_c_message_descriptor_get_field_by_name(message, buf_str(&p->text));
	if (message && !field && !excuse_field(p, message))
		return false;
	if (field && field->label != PROTOBUF_C_LABEL_REPEATED) {
		uint64_t bit = 1ULL << (field - message->fields);

		if (*seen & bit)
			return refuse(p, "%s is given twice", field->name);
		*seen |= bit;
	}

	if (!advance(p) || (p->token == ':' && !advance(p)))
		return false;
	return p->token == '[' ? parse_list(p, field) : parse_value(p, field);
}

/* Starts before the first field's token, and stops on @closer. */
static bool parse_fields(struct parser *p, const ProtobufCMessageDescriptor *message, int closer)
{
	unsigned int opened = p->line;
	uint64_t seen = 0;

	if (!advance(p))
		return false;
	while (p->token != closer) {
		if (p->token == TOKEN_END)
			return refuse(p, "the bracket on line %u is never closed", opened);
		if (p->token != TOKEN_WORD)
			return lacks(p, "a field's name", "");
		if (!parse_field(p, message, &seen))
			return false;
		if ((p->token == ',' || p->token == ';') && !advance(p))
			return false;
	}
	return true;
}

bool config_encode(const char *text, size_t len, struct buf *out, struct config_report *report)
{
	struct parser p = {
		.pos = text, .end = text + len, .line = 1, .out = out, .report = report
	};
	bool good;

	if (looking_at(&p, "\xff\xfe") || looking_at(&p, "\xfe\xff"))
		return refuse(&p, "this is UTF-16; save it as UTF-8");
	good = parse_fields(&p, &pf__trace_config__descriptor, TOKEN_END);
	buf_free(&p.text);
	return good;
}
