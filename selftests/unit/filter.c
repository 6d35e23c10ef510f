// SPDX-License-Identifier: GPL-2.0-only
/*
 * The filter language, against C's own operators.
 */
#include "filter_fixture.h"
#include "tap.h"

static struct sample sample = {
	.a = -5,
	.b = 200,
	.c = -300,
	.site = 0x10ff,
	.name = { 'f', 'u', 'l', 'l' },
	.path = 9 << 16 | (KT_COMMON_SIZE + offsetof(struct sample, strings)),
	.strings = "/bin/cat",
};

static bool matches(const char *text)
{
	struct kt_filter_request request;
	struct kt_filter *filter = compile(&request, text);
	bool result;

	if (IS_ERR(filter))
		printf("# %s: %s\n", text, request.error);
	CHECK(!IS_ERR(filter) && !strcmp(filter->text, text));
	result = kt_filter_match(filter, &sample_context, &sample, sizeof(sample));
	free(filter);
	return result;
}

static void each_kind_of_field(void)
{
	CHECK(matches("a == -5 && a<0 && a >= -5 && a == 0xfffffffb && a != 5"));
	CHECK(matches("b > 127 && b & 0x80 && !(b & 1) && b == 0310 && c <= -300"));
	CHECK(matches("name == full && name != \"ful\" && name ~ 'f*l' && name ~ \"!x*\""));
	CHECK(matches("path == \"/bin/cat\" && path ~ \"*/c[a-z]t\" && !(path ~ \"cat\")"));
	CHECK(matches("comm == bash && common_pid == 42 && cpu == 3"));
	CHECK(matches("site.function == known && !(site.function != known)"));
	CHECK(matches("text == 0x10ff && text == \"\" && text.ustring != \"x\""));
	sample.site++;
	CHECK(!matches("site.function == known"));
}

/* Append a random expression, bracketed only if it must be or by chance. Returns its value. */
static bool generate(char **text, int depth, int outer)
{
	enum {
		OR,
		AND,
		NOT,
		TEST
	} kind = depth ? tap_random(4) : TEST;
	bool brackets = (int)kind < outer || !tap_random(5), value;
	int number = (int)tap_random(5) - 7;

	*text = stpcpy(*text, brackets ? "(" : tap_random(2) ? " " : "");
	if (kind == TEST) {
		const char *const ops[] = { "==", "!=", "<", "<=", ">", ">=" };
		const bool values[] = { sample.a == number, sample.a != number, (sample.a < number),
					sample.a <= number, sample.a > number,	sample.a >= number };
		u32 op = tap_random(ARRAY_SIZE(ops));

		*text += sprintf(*text, "a%s%d", ops[op], number);
		value = values[op];
	} else if (kind == NOT) {
		*text = stpcpy(*text, "!");
		value = !generate(text, depth - 1, NOT);
	} else {
		bool left = generate(text, depth - 1, kind), right;

		*text = stpcpy(*text, kind == AND ? "&&" : " ||\t");
		right = generate(text, depth - 1, kind);
		value = kind == AND ? left && right : left || right;
	}
	*text = stpcpy(*text, brackets ? ")" : "");
	return value;
}

static void random_expressions(void)
{
	static char text[16384];

	for (int i = 0; i < 20000; i++) {
		char *end = text;
		bool expected = generate(&end, 1 + i % 8, 0);

		CHECK(matches(text) == expected);
	}
}

/* @marked has a '^' where the error is to be reported. */
static void check_error(const char *marked, const char *error)
{
	int column = (int)(strchr(marked, '^') - marked);
	struct kt_filter_request request;
	char *text;

	CHECK(asprintf(&text, "%.*s%s", column, marked, marked + column + 1) >= 0);
	CHECK(PTR_ERR(compile(&request, text)) == -EINVAL);
	CHECK(request.column == column && strstr(request.error, error));
	free(text);
}

static void errors_point_at_their_cause(void)
{
	check_error("a == 1 && nosuch ^== 2", "Field not found");
	check_error("a == 1 && ^", "Missing field");
	check_error("a == 1 || !! ^", "Missing field");
	check_error("a ^= 1", "Invalid operator");
	check_error("a ^&& b", "Invalid operator");
	check_error("a == ^", "Missing value");
	check_error("a == ^1x", "Illegal integer");
	check_error("b == ^256", "does not fit");
	check_error("a ^~ 1", "Illegal operation");
	check_error("name ^< x", "Illegal operation");
	check_error("name == ^\"x", "quote");
	check_error("^list == 1", "array");
	check_error("^a.function == known", "address");
	check_error("site.function == ^unknown", "Function not found");
	check_error("(a == 1^", "Too many");
	check_error("a == 1^)", "Too few");
	check_error("a == 1 ^b == 2", "Expected");
}

static void depth_is_unlimited_and_length_is_stated(void)
{
	const size_t depth = 500000;
	struct kt_filter_request request;
	char *text = calloc(4, depth), *end = text;

	for (size_t i = 0; i < depth; i++)
		end = stpcpy(end, "!(");
	end = stpcpy(end, "a == -5");
	memset(end, ')', depth);
	CHECK(matches(text));

	end = text;
	for (int i = 1; i < KT_FILTER_MAX_TESTS; i++)
		end = stpcpy(end, "a==1||");
	end = stpcpy(end, "a==-5");
	CHECK(matches(text));
	stpcpy(end, "||a==1");
	CHECK(IS_ERR(compile(&request, text)) && strstr(request.error, "1000 comparisons"));
	free(text);
}

TAP_MAIN(TAP_TEST(each_kind_of_field), TAP_TEST(random_expressions),
	 TAP_TEST(errors_point_at_their_cause), TAP_TEST(depth_is_unlimited_and_length_is_stated))
