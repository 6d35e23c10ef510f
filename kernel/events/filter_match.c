// SPDX-License-Identifier: GPL-2.0-only
/*
 * Running a compiled filter.
 */
#include <linux/glob.h>
#include <linux/string.h>
#include <linux/uaccess.h>

#include "events/filter.h"

/* As much as can be read without a fault, a byte at a time, since it may end at a page's edge. */
static size_t fetch_string(char *buffer, unsigned long addr, bool in_user)
{
	size_t len;

	for (len = 0; len <= KT_FILTER_MAX_STRING; len++, addr++) {
		if (in_user ? copy_from_user_nofault(buffer + len, (const void __user *)addr, 1) :
			      copy_from_kernel_nofault(buffer + len, (const void *)addr, 1))
			break;
		if (!buffer[len])
			break;
	}
	return len;
}

/* For a string that is not terminated where it lies. Only this needs a buffer. */
static noinline bool match_copy(const struct kt_test *test, const void *data, size_t size)
{
	char buffer[KT_FILTER_MAX_STRING + 2];
	const char *bytes;
	size_t len;

	if (test->field.kind == KT_FIELD_POINTER) {
		len = fetch_string(buffer, kt_field_number(&test->field, data, size),
				   test->in_user);
	} else {
		len = min_t(size_t, kt_field_bytes(&test->field, data, size, &bytes),
			    sizeof(buffer) - 1);
		memcpy(buffer, bytes, len);
	}
	buffer[len] = '\0';
	return test->op == KT_TEST_GLOB ? glob_match(test->string, buffer) :
					  !strcmp(test->string, buffer);
}

static bool match_string_test(const struct kt_test *test, const void *data, size_t size)
{
	const char *bytes;
	size_t len = kt_field_bytes(&test->field, data, size, &bytes);

	if (test->field.kind == KT_FIELD_POINTER || !len || bytes[len - 1])
		return match_copy(test, data, size);
	return test->op == KT_TEST_GLOB ? glob_match(test->string, bytes) :
					  !strcmp(test->string, bytes);
}

static bool holds(const struct kt_test *test, const void *data, size_t size)
{
	u64 number;

	if (test->op == KT_TEST_STRING || test->op == KT_TEST_GLOB)
		return match_string_test(test, data, size);

	number = kt_field_number(&test->field, data, size);
	switch (test->op) {
	case KT_TEST_EQUAL:
		return number == test->value;
	case KT_TEST_BELOW:
		return test->field.is_signed ? (s64)number < (s64)test->value :
					       number < test->value;
	case KT_TEST_ABOVE:
		return test->field.is_signed ? (s64)number > (s64)test->value :
					       number > test->value;
	case KT_TEST_BITS:
		return number & test->value;
	default:
		return number - test->value < test->length;
	}
}

/* No filter matches everything. */
bool kt_filter_match(const struct kt_filter *filter, const struct kt_filter_context *context,
		     const void *data, size_t size)
{
	u16 next = filter ? 0 : KT_FILTER_ACCEPT;

	while (next < KT_FILTER_ACCEPT) {
		const struct kt_test *test = &filter->tests[next];

		next = test->next[test->in_context ? holds(test, context, sizeof(*context)) :
						     holds(test, data, size)];
	}
	return next == KT_FILTER_ACCEPT;
}
