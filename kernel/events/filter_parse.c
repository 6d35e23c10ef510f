// SPDX-License-Identifier: GPL-2.0-only
/*
 * Compiling a filter, by operator precedence with explicit stacks.
 *
 * Each subexpression on the operand stack has two chains of jumps whose target
 * is not known yet: those taken when it is false, and when it is true. "A && B"
 * sends A's true chain to B's first test, "A || B" its false chain, and "!A"
 * swaps the two.
 */
#include <linux/ctype.h>
#include <linux/err.h>
#include <linux/kernel.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "events/filter.h"

/* A jump is 2 * its test + its outcome. Until patched, it holds the next of its chain. */
struct chain {
	u16 head;
	u16 tail;
};

struct operand {
	u16 first;
	struct chain exits[2];
};

struct parser {
	struct kt_filter_request *request;
	const char *pos;
	struct kt_filter *filter;
	char *strings; /* where the next string goes */
	unsigned int nr_tests;
	unsigned int max_tests;
	struct operand *operand; /* the next free one */
	char *operators; /* each one of "(!&|" */
	size_t nr_operators;
};

#define CONTEXT_FIELD(name, member, kind, is_signed)                                    \
	{                                                                               \
		name, offsetof(struct kt_filter_context, member),                       \
			sizeof_field(struct kt_filter_context, member), kind, is_signed \
	}

static const struct kt_field context_fields[] = {
	CONTEXT_FIELD("common_pid", pid, KT_FIELD_NUMBER, true),
	CONTEXT_FIELD("common_type", type, KT_FIELD_NUMBER, false),
	CONTEXT_FIELD("common_flags", flags, KT_FIELD_NUMBER, false),
	CONTEXT_FIELD("common_preempt_count", depth, KT_FIELD_NUMBER, false),
	CONTEXT_FIELD("common_cpu", cpu, KT_FIELD_NUMBER, true),
	CONTEXT_FIELD("cpu", cpu, KT_FIELD_NUMBER, true),
	CONTEXT_FIELD("CPU", cpu, KT_FIELD_NUMBER, true),
	CONTEXT_FIELD("common_comm", comm, KT_FIELD_CHARS, false),
	CONTEXT_FIELD("comm", comm, KT_FIELD_CHARS, false),
	CONTEXT_FIELD("COMM", comm, KT_FIELD_CHARS, false),
	{},
};

/* Longer spellings first. */
static const struct comparison {
	const char *spelling;
	enum kt_test_op op;
	bool negated;
} comparisons[] = {
	{ "==", KT_TEST_EQUAL, false },
	{ "!=", KT_TEST_EQUAL, true },
	{ "<=", KT_TEST_ABOVE, true },
	{ ">=", KT_TEST_BELOW, true },
	{ "<", KT_TEST_BELOW, false },
	{ ">", KT_TEST_ABOVE, false },
	{ "&", KT_TEST_BITS, false },
	{ "~", KT_TEST_GLOB, false },
	{},
};

static int refuse(struct parser *parser, const char *where, const char *why)
{
	parser->request->error = why;
	parser->request->column = where - parser->request->text;
	return -EINVAL;
}

static void skip_space(struct parser *parser)
{
	while (isascii(*parser->pos) && isspace(*parser->pos))
		parser->pos++;
}

static bool accept(struct parser *parser, const char *token)
{
	size_t len = str_has_prefix(parser->pos, token);

	parser->pos += len;
	return len;
}

/* A string in quotes, or a bare word. It is copied to where the filter keeps its strings. */
static int parse_value(struct parser *parser, const char **value, bool *quoted)
{
	const char *start = parser->pos, *end;

	*quoted = *start == '"' || *start == '\'';
	end = *quoted ? strchr(start + 1, *start) : start + strcspn(start, " \t\r\n()&|");
	if (!end)
		return refuse(parser, start, "Missing matching quote");
	if (end == start)
		return refuse(parser, start, "Missing value");
	if (end - start - *quoted > KT_FILTER_MAX_STRING)
		return refuse(parser, start, "Operand too long");

	parser->pos = end + *quoted;
	start += *quoted;
	*value = memcpy(parser->strings, start, end - start);
	parser->strings += end - start + 1;
	return 0;
}

static int set_number(struct kt_test *test, const char *value)
{
	unsigned int bits = 8 * test->field.size;
	int err = *value == '-' ? kstrtoll(value, 0, (long long *)&test->value) :
				  kstrtoull(value, 0, &test->value);

	if (err || bits == 64)
		return err;
	/* Either reading of the field's bits may be given: 0xffffffff and -1 are the same int. */
	if (test->value >> bits && (s64)test->value >> (bits - 1) != -1)
		return -ERANGE;
	test->value &= BIT_ULL(bits) - 1;
	if (test->field.is_signed)
		test->value = sign_extend64(test->value, bits - 1);
	return 0;
}

/* Parse the field's name and any suffix, and the space after them. */
static int parse_field(struct parser *parser, struct kt_test *test, bool *is_function)
{
	const char *name = parser->pos;
	const struct kt_field *field;
	size_t len = 0;

	while (isascii(name[len]) && (isalnum(name[len]) || name[len] == '_'))
		len++;
	if (!len)
		return refuse(parser, name, "Missing field name");
	parser->pos += len;
	*is_function = accept(parser, ".function");
	test->in_user = accept(parser, ".ustring");
	skip_space(parser);

	field = kt_field_find(parser->request->fields, name, len);
	test->in_context = !field;
	parser->filter->uses_context |= test->in_context;
	field = field ?: kt_field_find(context_fields, name, len);
	if (!field)
		return refuse(parser, parser->pos, "Field not found");
	if (field->kind == KT_FIELD_OTHER)
		return refuse(parser, name, "This field is an array, and cannot be tested");
	if (*is_function && (field->kind != KT_FIELD_NUMBER || field->size != sizeof(long)))
		return refuse(parser, name, "This field cannot hold an address");
	if (test->in_user && field->kind != KT_FIELD_POINTER)
		return refuse(parser, name, "This field is not a pointer to a string");
	test->field = *field;
	return 0;
}

/* Returns whether the test is to be negated, or an error. */
static int parse_test(struct parser *parser, struct kt_test *test)
{
	const struct comparison *comparison = comparisons;
	const char *op_start, *value_start, *value;
	bool is_function, quoted, is_string;
	int err = parse_field(parser, test, &is_function);

	if (err)
		return err;
	op_start = parser->pos;
	while (comparison->spelling && !accept(parser, comparison->spelling))
		comparison++;
	if (!comparison->spelling || str_has_prefix(op_start, "&&"))
		return refuse(parser, op_start, "Invalid operator");
	test->op = comparison->op;

	skip_space(parser);
	value_start = parser->pos;
	err = parse_value(parser, &value, &quoted);
	if (err)
		return err;

	/* A pointer to a string is a number too. */
	is_string = kt_field_is_string(&test->field) &&
		    (test->field.kind != KT_FIELD_POINTER || quoted || !isdigit(*value));
	if (is_string	? test->op != KT_TEST_EQUAL && test->op != KT_TEST_GLOB :
	    is_function ? test->op != KT_TEST_EQUAL :
			  test->op == KT_TEST_GLOB)
		return refuse(parser, op_start, "Illegal operation for field type");

	if (is_string) {
		bool inverted = test->op == KT_TEST_GLOB && *value == '!';

		test->op = test->op == KT_TEST_GLOB ? KT_TEST_GLOB : KT_TEST_STRING;
		test->string = value + inverted;
		return comparison->negated != inverted;
	}
	if (is_function) {
		test->op = KT_TEST_RANGE;
		err = parser->request->find_function(parser->request->data, value, &test->value,
						     &test->length);
		if (err)
			return err == -ENOENT ? refuse(parser, value_start, "Function not found") :
						err;
		return comparison->negated;
	}

	err = quoted ? -EINVAL : set_number(test, value);
	if (err)
		return refuse(parser, value_start,
			      err == -ERANGE ? "The value does not fit the field" :
					       "Illegal integer value");
	return comparison->negated;
}

static u16 *jump(struct parser *parser, u16 number)
{
	return &parser->filter->tests[number / 2].next[number % 2];
}

static void patch(struct parser *parser, struct chain chain, u16 target)
{
	u16 next;

	for (; chain.head != chain.tail; chain.head = next) {
		next = *jump(parser, chain.head);
		*jump(parser, chain.head) = target;
	}
	*jump(parser, chain.tail) = target;
}

/* Apply the waiting operators, for as long as they are among @which. */
static void reduce(struct parser *parser, const char *which)
{
	while (parser->nr_operators && strchr(which, parser->operators[parser->nr_operators - 1])) {
		char symbol = parser->operators[--parser->nr_operators];
		struct operand *right = parser->operand - 1, *left = right - 1;
		bool go_on = symbol == '&';

		if (symbol == '!') {
			swap(right->exits[false], right->exits[true]);
			continue;
		}
		patch(parser, left->exits[go_on], right->first);
		left->exits[go_on] = right->exits[go_on];
		*jump(parser, left->exits[!go_on].tail) = right->exits[!go_on].head;
		left->exits[!go_on].tail = right->exits[!go_on].tail;
		parser->operand--;
	}
}

/* Any number of '(' and '!', a test, and any number of ')'. */
static int parse_term(struct parser *parser)
{
	u16 index = parser->nr_tests;
	int negated;

	for (skip_space(parser); *parser->pos == '(' || *parser->pos == '!'; skip_space(parser))
		parser->operators[parser->nr_operators++] = *parser->pos++;

	if (index == parser->max_tests)
		return refuse(parser, parser->pos,
			      "More than " __stringify(KT_FILTER_MAX_TESTS) " comparisons");
	negated = parse_test(parser, &parser->filter->tests[parser->nr_tests++]);
	if (negated < 0)
		return negated;
	parser->operand->first = index;
	parser->operand->exits[negated] = (struct chain){ 2 * index, 2 * index };
	parser->operand->exits[!negated] = (struct chain){ 2 * index + 1, 2 * index + 1 };
	parser->operand++;

	for (skip_space(parser); *parser->pos == ')'; skip_space(parser)) {
		reduce(parser, "!&|");
		if (!parser->nr_operators)
			return refuse(parser, parser->pos, "Too few '('");
		parser->nr_operators--;
		parser->pos++;
	}
	return 0;
}

static int parse_expression(struct parser *parser)
{
	for (;;) {
		int err = parse_term(parser);

		if (err)
			return err;
		if (!*parser->pos)
			break;
		if (!accept(parser, "&&") && !accept(parser, "||"))
			return refuse(parser, parser->pos, "Expected && or ||");
		reduce(parser, parser->pos[-1] == '&' ? "!&" : "!&|");
		parser->operators[parser->nr_operators++] = parser->pos[-1];
	}

	reduce(parser, "!&|");
	if (parser->nr_operators)
		return refuse(parser, parser->pos, "Too many '('");
	patch(parser, parser->operand[-1].exits[true], KT_FILTER_ACCEPT);
	patch(parser, parser->operand[-1].exits[false], KT_FILTER_REJECT);
	return 0;
}

/* Time and memory are linear in the length of the text. */
struct kt_filter *kt_filter_compile(struct kt_filter_request *request)
{
	struct parser parser = { .request = request, .pos = request->text, .max_tests = 1 };
	size_t len = strlen(request->text) + 1;
	struct operand *operands;
	const char *pos;
	int err = -ENOMEM;

	for (pos = request->text; *pos && parser.max_tests < KT_FILTER_MAX_TESTS; pos++)
		parser.max_tests += (*pos == '&' || *pos == '|') && pos[1] == *pos;

	/* The tests, then the text, then the strings: each is shorter than its comparison. */
	parser.filter = kvzalloc(sizeof(struct kt_filter) +
					 parser.max_tests * sizeof(struct kt_test) + 2 * len,
				 GFP_KERNEL);
	operands = kvmalloc(parser.max_tests * sizeof(*operands) + len, GFP_KERNEL);
	if (parser.filter && operands) {
		parser.strings = (char *)&parser.filter->tests[parser.max_tests];
		parser.filter->text = memcpy(parser.strings, request->text, len);
		parser.strings += len;
		parser.operand = operands;
		parser.operators = (char *)&operands[parser.max_tests];
		err = parse_expression(&parser);
	}

	kvfree(operands);
	if (err) {
		kvfree(parser.filter);
		return ERR_PTR(err);
	}
	return parser.filter;
}
