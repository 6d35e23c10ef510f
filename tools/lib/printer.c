// SPDX-License-Identifier: GPL-2.0-only
/*
 * Printing an event's fields, fast.
 *
 * libtraceevent walks expression trees and calls vsnprintf() for every fragment
 * of every record. So a "print fmt" is cut into pieces, one for each conversion.
 * A plain number or string is printed here. Any other piece is made into an
 * event of its own, for libtraceevent to print; and if it depends on just one
 * number, as task states, GFP flags and call sites do, its text is remembered.
 * A format that cannot be cut up is left to libtraceevent whole.
 */
#include <ctype.h>
#include <stdlib.h>

#include "fields.h"
#include "printer.h"

#define MEMO_BITS 8
#define MAX_WIDTH 64

struct memo {
	uint64_t value;
	char *text;
};

struct piece {
	enum {
		PIECE_TEXT,
		PIECE_NUMBER,
		PIECE_STRING,
		PIECE_DELEGATED
	} kind;
	struct buf text; /* comes before the conversion */
	struct tep_format_field *field;
	union {
		struct {
			char letter;
			char pad;
			int width;
			int bits;
		} number;
		struct {
			uint16_t id;
			struct memo *memos; /* by the value of ->field, if there is one */
		} delegated;
	};
};

struct printer {
	struct tep_event *event;
	struct trace_seq seq;
	struct piece *pieces;
	size_t nr_pieces; /* 0 if the format is left whole */
};

/* The length of the conversion at @spec, or 0 if it is not one that takes one argument. */
static size_t conversion_length(const char *spec)
{
	size_t len = 1 + strspn(spec + 1, "#-+ .0123456789hlLzZ");

	if (!spec[len] || !strchr("diouxXcsp", spec[len]))
		return 0;
	if (spec[len++] == 'p') {
		while (isalnum((unsigned char)spec[len]))
			len++;
	}
	return len;
}

/* The length of the argument at @text, which ends at a comma outside brackets and quotes. */
static size_t argument_length(const char *text)
{
	int depth = 0;
	char quote = 0;
	size_t len;

	for (len = 0; text[len] && (text[len] != ',' || depth || quote); len++) {
		char c = text[len];

		if (quote && c == '\\' && text[len + 1])
			len++;
		else if (quote)
			quote = c == quote ? 0 : quote;
		else if (c == '"' || c == '\'')
			quote = c;
		else
			depth += !!strchr("([{", c) - !!strchr(")]}", c);
	}
	return len;
}

/* The field that @arg is, looking through the casts that system calls put on theirs. */
static struct tep_format_field *plain_field(struct tep_event *event, struct tep_print_arg *arg)
{
	if (arg->type == TEP_PRINT_TYPE && !strcmp(arg->typecast.type, "unsigned long"))
		arg = arg->typecast.item;
	if (arg->type == TEP_PRINT_FIELD)
		return tep_find_any_field(event, arg->field.name);
	if (arg->type == TEP_PRINT_STRING)
		return tep_find_any_field(event, arg->string.string);
	return NULL;
}

/* Take "%[0][WIDTH][SIZE]{d,i,u,x}" or "%p". */
static bool plan_number(struct piece *piece, const char *spec)
{
	char *rest;
	unsigned long width = strtoul(spec + 1, &rest, 10);
	size_t longs = strspn(rest, "lLzZ"), shorts = strspn(rest, "h");
	const char *letter = rest + longs + shorts;

	if (!isalnum((unsigned char)spec[1]) || width > MAX_WIDTH || letter[1] ||
	    !(strchr("diux", *letter) || !strcmp(spec, "%p")) || shorts > 2)
		return false;

	piece->kind = PIECE_NUMBER;
	piece->number.letter = *letter == 'i' ? 'd' : *letter;
	piece->number.pad = spec[1] == '0' ? '0' : ' ';
	piece->number.width = width;
	piece->number.bits = longs || *letter == 'p' ? 64 : 32 >> shorts;
	return true;
}

/* The one number that the expression @text depends on, or NULL. */
static struct tep_format_field *sole_input(struct tep_event *event, const char *text)
{
	struct tep_format_field *sole = NULL;

	if (strstr(text, "__get_"))
		return NULL;
	while ((text = strstr(text, "REC->"))) {
		struct tep_format_field *field;
		struct buf name = {};

		for (text += strlen("REC->"); isalnum((unsigned char)*text) || *text == '_'; text++)
			buf_putc(&name, *text);
		field = tep_find_any_field(event, buf_str(&name));
		buf_free(&name);
		if (!field || !field_is_number(field) || (sole && field != sole))
			return NULL;
		sole = field;
	}
	return sole;
}

/* Make an event with the fields of @event, as given by @fields, that prints only this piece. */
static bool plan_delegated(struct piece *piece, struct tep_event *event, const char *fields,
			   const char *spec, const char *argument)
{
	struct tep_event *part = NULL;
	int id = UINT16_MAX;
	char *format;

	/* The kernel gives out its IDs from the other end. */
	while (id && tep_find_event(event->tep, id))
		id--;
	format = xasprintf("name: piece\nID: %d\n%sprint fmt: \"%s\", %s\n", id, fields, spec,
			   argument);
	if (id)
		tep_parse_format(event->tep, &part, format, strlen(format), event->system);
	free(format);
	if (!part || (part->flags & TEP_EVENT_FL_FAILED))
		return false;

	piece->kind = PIECE_DELEGATED;
	piece->field = sole_input(event, argument);
	piece->delegated.id = id;
	piece->delegated.memos = piece->field ? xzalloc(1 << MEMO_BITS, sizeof(struct memo)) : NULL;
	return true;
}

/* A "print fmt" that is being cut up, and what is left of it. */
struct source {
	struct tep_event *event;
	char *fields; /* the lines from "format:" to "print fmt:" */
	const char *fmt;
	const char *arguments;
	struct tep_print_arg *arg; /* the first of those, parsed */
};

static bool plan_conversion(struct piece *piece, struct source *src)
{
	size_t spec_len = conversion_length(src->fmt), arg_len;
	char *spec, *argument;
	bool planned = false;

	if (!spec_len || !src->arg || *src->arguments++ != ',')
		return false;
	arg_len = argument_length(src->arguments);
	spec = must_have(strndup(src->fmt, spec_len));
	argument = must_have(strndup(src->arguments, arg_len));

	piece->field = plain_field(src->event, src->arg);
	if (piece->field && field_is_number(piece->field)) {
		planned = plan_number(piece, spec);
	} else if (piece->field && (piece->field->flags & TEP_FIELD_IS_STRING) &&
		   !strcmp(spec, "%s")) {
		piece->kind = PIECE_STRING;
		planned = true;
	}
	if (!planned)
		planned = plan_delegated(piece, src->event, src->fields, spec, argument);

	src->fmt += spec_len;
	src->arguments += arg_len;
	src->arg = src->arg->next;
	free(argument);
	free(spec);
	return planned;
}

static bool plan_pieces(struct printer *printer, struct source *src)
{
	/* A conversion takes at least two characters. */
	printer->pieces = xzalloc(strlen(src->fmt) / 2 + 1, sizeof(*printer->pieces));

	while (*src->fmt) {
		struct piece *piece = &printer->pieces[printer->nr_pieces++];

		for (; *src->fmt && (*src->fmt != '%' || src->fmt[1] == '%'); src->fmt++) {
			src->fmt += *src->fmt == '%';
			buf_putc(&piece->text, *src->fmt);
		}
		if (*src->fmt && !plan_conversion(piece, src))
			return false;
	}
	return !src->arg;
}

static bool plan(struct printer *printer, const char *format)
{
	struct tep_event *event = printer->event;
	struct source src = { event, .fmt = event->print_fmt.format, .arg = event->print_fmt.args };
	const char *fields = strstr(format, "\nformat:\n");
	const char *line = fields ? strstr(fields, "\nprint fmt: \"") : NULL;
	bool planned;

	if (!line || !src.fmt || strchr(src.fmt, '\\'))
		return false;
	src.arguments = skip_prefix(strchr(line, '"') + 1, src.fmt);
	if (!src.arguments || *src.arguments++ != '"')
		return false;

	src.fields = must_have(strndup(fields + 1, line - fields));
	planned = plan_pieces(printer, &src);
	free(src.fields);
	return planned;
}

static void free_pieces(struct printer *printer)
{
	while (printer->nr_pieces) {
		struct piece *piece = &printer->pieces[--printer->nr_pieces];

		buf_free(&piece->text);
		if (piece->kind != PIECE_DELEGATED || !piece->delegated.memos)
			continue;
		for (size_t i = 0; i < 1 << MEMO_BITS; i++)
			free(piece->delegated.memos[i].text);
		free(piece->delegated.memos);
	}
}

struct printer *printer_new(struct tep_event *event, const char *format)
{
	struct printer *printer = xzalloc(1, sizeof(*printer));

	printer->event = event;
	trace_seq_init(&printer->seq);
	/* Some formats call the kernel's own functions. Such an event is shown as NAME=VALUE. */
	if (event->flags & TEP_EVENT_FL_FAILED)
		event->flags |= TEP_EVENT_FL_PRINTRAW;
	else if (!plan(printer, format))
		free_pieces(printer);
	return printer;
}

void printer_free(struct printer *printer)
{
	free_pieces(printer);
	free(printer->pieces);
	trace_seq_destroy(&printer->seq);
	free(printer);
}

static const char *library_text(struct printer *printer, struct tep_record *record)
{
	trace_seq_reset(&printer->seq);
	tep_print_event(printer->event->tep, &printer->seq, record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&printer->seq);
	return printer->seq.buffer;
}

/* libtraceevent picks the event by the record's first field, common_type. */
static const char *library_text_as(struct printer *printer, struct tep_record *record, uint16_t id)
{
	uint16_t own_id = printer->event->id;
	const char *text;

	memcpy(record->data, &id, sizeof(id));
	text = library_text(printer, record);
	memcpy(record->data, &own_id, sizeof(own_id));
	return text;
}

static const char *delegated_text(struct printer *printer, const struct piece *piece,
				  struct tep_record *record)
{
	struct memo *memo;
	uint64_t value;

	if (!piece->field)
		return library_text_as(printer, record, piece->delegated.id);

	value = field_number(piece->field, record);
	memo = &piece->delegated.memos[value * 0x9e3779b97f4a7c15ULL >> (64 - MEMO_BITS)];
	if (!memo->text || memo->value != value) {
		free(memo->text);
		memo->text =
			must_have(strdup(library_text_as(printer, record, piece->delegated.id)));
		memo->value = value;
	}
	return memo->text;
}

static void print_number(const struct piece *piece, uint64_t value, struct buf *out)
{
	int spare = 64 - piece->number.bits, width = piece->number.width;
	int64_t signed_value = (int64_t)(value << spare) >> spare;
	char letter = piece->number.letter, pad = piece->number.pad;

	value = value << spare >> spare;
	if (letter == 'd' && signed_value < 0 && width) {
		buf_printf(out, pad == '0' ? "%0*lld" : "%*lld", width, (long long)signed_value);
	} else if (letter == 'd' && signed_value < 0) {
		buf_signed(out, signed_value);
	} else if (letter == 'd' || letter == 'u') {
		buf_dec(out, value, width, pad);
	} else if (letter == 'p' && !value) {
		buf_puts(out, "(nil)");
	} else {
		if (letter == 'p')
			buf_puts(out, "0x");
		buf_hex(out, value, width, pad);
	}
}

void printer_print(struct printer *printer, struct tep_record *record, struct buf *out)
{
	if (!printer->nr_pieces)
		buf_puts(out, library_text(printer, record));

	for (size_t i = 0; i < printer->nr_pieces; i++) {
		const struct piece *piece = &printer->pieces[i];
		const char *bytes;
		size_t len;

		if (piece->text.len)
			buf_add(out, piece->text.data, piece->text.len);
		switch (piece->kind) {
		case PIECE_TEXT:
			break;
		case PIECE_NUMBER:
			print_number(piece, field_number(piece->field, record), out);
			break;
		case PIECE_STRING:
			bytes = field_bytes(piece->field, record, &len);
			buf_add(out, bytes, strnlen(bytes, len));
			break;
		case PIECE_DELEGATED:
			buf_puts(out, delegated_text(printer, piece, record));
			break;
		}
	}
}
