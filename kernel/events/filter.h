/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Event filters. An expression compiles to a list of tests, each of which names
 * the next to run if it holds and if it does not. Jumps only go forward, and
 * neither compiling nor running recurses.
 */
#ifndef _KT_FILTER_H
#define _KT_FILTER_H

#include "events/field.h"

#define KT_FILTER_MAX_TESTS 1000
#define KT_FILTER_MAX_STRING 255

/* What a filter can test besides the event's own fields. */
struct kt_filter_context {
	char comm[16];
	s32 pid;
	s32 cpu;
	u16 type;
	u8 flags;
	u8 depth;
};

enum kt_test_op {
	KT_TEST_EQUAL,
	KT_TEST_BELOW,
	KT_TEST_ABOVE,
	KT_TEST_BITS,
	KT_TEST_RANGE,
	KT_TEST_STRING,
	KT_TEST_GLOB,
};

#define KT_FILTER_ACCEPT 0xfffe
#define KT_FILTER_REJECT 0xffff

/**
 * struct kt_test - one comparison
 * @field: what it looks at
 * @in_context: the field is one of &struct kt_filter_context
 * @in_user: the field points into user memory
 * @op: an &enum kt_test_op
 * @next: the test to run next, or a verdict, indexed by this one's result
 * @value: the number, or the start of a range
 * @length: of the range
 * @string: the string or glob
 */
struct kt_test {
	struct kt_field field;
	bool in_context;
	bool in_user;
	u8 op;
	u16 next[2];
	u64 value;
	u64 length;
	const char *string;
};

/* One allocation, for kvfree(). */
struct kt_filter {
	const char *text;
	bool uses_context;
	struct kt_test tests[];
};

/* Finds the function at a name or address. It returns -ENOENT if there is none. */
typedef int kt_function_finder(void *data, const char *name, u64 *start, u64 *length);

struct kt_filter_request {
	const char *text;
	const struct kt_field *fields;
	kt_function_finder *find_function;
	void *data;
	/* If the result is -EINVAL, why and where. */
	const char *error;
	int column;
};

/* filter_parse.c */
struct kt_filter *kt_filter_compile(struct kt_filter_request *request);

/* filter_match.c: for any context. */
bool kt_filter_match(const struct kt_filter *filter, const struct kt_filter_context *context,
		     const void *data, size_t size);

#endif /* _KT_FILTER_H */
