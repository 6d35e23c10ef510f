// SPDX-License-Identifier: GPL-2.0-only
/* Reading folded stacks: lines of "outer;inner COUNT". */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "flame.h"
#include "lib/diag.h"

#define READ_SIZE (1 << 16)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
/* pprof's numbers are signed. */
#define MAX_TOTAL ((uint64_t)INT64_MAX)

struct parser {
	struct stacks *stacks;
	size_t measure;
	size_t line;
	size_t nr_stacks;
	size_t two_counts; /* how many of those end in what might be another count */
	struct buf names;
};

static const char *trim_end(const char *start, const char *end)
{
	while (end > start && isspace((unsigned char)end[-1]))
		end--;
	return end;
}

/* Where the number that ends the text begins, or NULL if it has none after a blank. */
static const char *find_count(const char *start, const char *end)
{
	const char *count = end;
	size_t points = 0;

	while (count > start && (isdigit((unsigned char)count[-1]) || count[-1] == '.'))
		points += *--count == '.';
	if (points > 1 || count + points == end || count == start)
		return NULL;
	return isblank((unsigned char)count[-1]) ? count : NULL;
}

static bool use_fractions(struct stacks *stacks)
{
	for (size_t i = 0; i < MAX_MEASURES; i++) {
		if (stacks_total(stacks, i) > MAX_TOTAL / STACKS_ONE)
			return false;
	}
	stacks_use_fractions(stacks);
	return true;
}

/* False if the total would overflow. */
static bool parse_count(struct parser *parser, const char *text, const char *end, uint64_t *value)
{
	uint64_t whole = 0, fraction = 0, one, room;

	for (; text < end && *text != '.'; text++) {
		if (whole > MAX_TOTAL / 10)
			return false;
		whole = whole * 10 + (*text - '0');
	}
	/* One digit more than is kept, to round by. */
	for (uint64_t place = STACKS_ONE; ++text < end && place; place /= 10)
		fraction += (*text - '0') * place;
	fraction = (fraction + 5) / 10;

	if (fraction && !stacks_have_fractions(parser->stacks) && !use_fractions(parser->stacks))
		return false;
	one = stacks_have_fractions(parser->stacks) ? STACKS_ONE : 1;
	room = MAX_TOTAL - stacks_total(parser->stacks, parser->measure);
	*value = whole * one + fraction;
	return whole <= room / one && *value <= room;
}

/* Other tools end a name with "_[k]" for the kernel, and "_[j]" for a JIT's code. */
static void add_name(struct parser *parser, const char *text, size_t len)
{
	enum name_kind kind = NAME_PLAIN;
	const size_t mark = strlen("_[k]");
	uint32_t name;

	if (len > mark && text[len - 1] == ']') {
		if (!memcmp(text + len - mark, "_[k]", mark))
			kind = NAME_KERNEL;
		else if (!memcmp(text + len - mark, "_[j]", mark))
			kind = NAME_JIT;
	}
	name = stacks_name(parser->stacks, text, kind == NAME_PLAIN ? len : len - mark, kind);
	buf_add(&parser->names, &name, sizeof(name));
}

/* Returns NULL, or else what is wrong with the line. */
static const char *parse_line(struct parser *parser, const char *text, const char *end)
{
	uint64_t values[MAX_MEASURES] = {};
	const size_t mark = strlen(BYTE_ORDER_MARK);
	const char *count, *next;

	if ((size_t)(end - text) >= mark && !memcmp(text, BYTE_ORDER_MARK, mark))
		text += mark;
	end = trim_end(text, end);
	count = find_count(text, end);
	while (text < (count ?: end) && isspace((unsigned char)*text))
		text++;
	if (text == end || (*text == '#' && !(count && memchr(text, ';', end - text))))
		return NULL;

	if (!count)
		return "expected a stack, a space and a count, as in 'main;work 12'";
	if (!parse_count(parser, count, end, &values[parser->measure]))
		return "the counts add up to more than can be stored";
	end = trim_end(text, count);
	parser->nr_stacks++;
	parser->two_counts += !!find_count(text, end);

	parser->names.len = 0;
	for (next = text; next < end; text = next + 1) {
		next = memchr(text, ';', end - text) ?: end;
		add_name(parser, text, next - text);
	}
	stacks_add(parser->stacks, (const uint32_t *)parser->names.data,
		   parser->names.len / sizeof(uint32_t), values);
	return NULL;
}

/* Parse and remove the whole lines of @input. One ends in LF, CRLF or CR. */
static const char *parse_lines(struct parser *parser, struct buf *input)
{
	char *text = buf_str(input), *end;

	while (*(end = text + strcspn(text, "\r\n")) && (*end == '\n' || end[1])) {
		const char *problem = parse_line(parser, text, end);

		if (problem)
			return problem;
		parser->line++;
		text = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
	}
	input->len -= text - input->data;
	memmove(input->data, text, input->len);
	return NULL;
}

static int parse_file(struct parser *parser, int fd, const char *path)
{
	struct buf input = {};
	int status = STATUS_OK;
	ssize_t len;

	do {
		/* The longer a line is, the more is read before it is searched again. */
		size_t size = READ_SIZE + input.len;
		char *fresh = buf_reserve(&input, size);
		const char *problem;

		len = TEMP_FAILURE_RETRY(read(fd, fresh, size));
		if (len < 0) {
			status = fail_errno(errno, "cannot read %s", path);
		} else if (memchr(fresh, '\0', len)) {
			status = fail(STATUS_FAILED,
				      "%s is not UTF-8 text: is it compressed, or UTF-16?", path);
		} else {
			input.len += len;
			if (!len)
				buf_putc(&input, '\n');
			problem = parse_lines(parser, &input);
			if (problem)
				status = fail(STATUS_FAILED, "%s:%zu: %s", path, parser->line,
					      problem);
		}
	} while (len && !status);
	buf_free(&input);
	return status;
}

int folded_read(struct stacks *stacks, size_t measure, const char *path)
{
	struct parser parser = { .stacks = stacks, .measure = measure, .line = 1 };
	bool piped = !strcmp(path, "-");
	int fd = piped ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
	int status;

	if (fd < 0)
		return fail_errno(errno, "cannot open %s", path);
	if (piped)
		path = "standard input";
	status = parse_file(&parser, fd, path);
	if (!status && !stacks_total(stacks, measure))
		status = fail(STATUS_FAILED, "%s has no samples", path);
	if (!status && parser.two_counts == parser.nr_stacks)
		note("each line of %s ends in two numbers, and the first was read as part of a name; to compare, give two files",
		     path);

	buf_free(&parser.names);
	if (!piped)
		close(fd);
	return status;
}
