// SPDX-License-Identifier: GPL-2.0-only
/*
 * The BTF of a struct gives the layout that the compiler does, and no damage
 * to it makes the parser stray or spin.
 */
#include <linux/btf.h>

#include "core/btf_parse.h"
#include "fuzzer.h"

const char *const fuzz_tokens[] = { "", "\x01", "\x02", "\x03", "\x04", "\x84", "\xff", NULL };

struct outer {
	void *p;
	const struct {
		unsigned int a[3];
		unsigned int low : 5, high : 11;
	};
	struct {
		unsigned int a[3];
	} in;
};

#define STRINGS "\0outer\0p\0a\0low\0high\0in"
#define INFO(kind, count) (BTF_KIND_##kind << 24 | (count))
#define FLAGGED (1U << 31)

enum {
	OUTER = 1,
	P = 7,
	A = 9,
	LOW = 11,
	HIGH = 15,
	IN = 20
};

/* clang-format off */
static const u32 types[] = {
	/* 1 */ 0, INFO(INT, 0), 4, 32,
	/* 2 */ 0, INFO(PTR, 0), 0,
	/* 3 */ 0, INFO(ARRAY, 0), 0, 1, 1, 3,
	/* 4 */ 0, INFO(STRUCT, 3) | FLAGGED, 16, A, 3, 0, LOW, 1, 5 << 24 | 96, HIGH, 1, 11 << 24 | 101,
	/* 5 */ 0, INFO(CONST, 0), 4,
	/* 6 */ 0, INFO(STRUCT, 1), 12, A, 3, 0,
	/* 7 */ OUTER, INFO(STRUCT, 3), sizeof(struct outer), P, 2, 0, 0, 5, 64, IN, 6, 192,
};
/* clang-format on */

static const char *const paths[] = { "p", "a", "high", "in.a", "in.low", "hig", "p.a", "", "in." };

static void check_intact(const struct kt_btf *btf)
{
	struct outer outer = { .low = 31, .high = 1234 };
	struct kt_member m;
	u32 word;

	CHECK(!kt_btf_search(btf, "outer", "p", &m) && !m.offset && m.size == sizeof(outer.p));
	CHECK(!kt_btf_search(btf, "outer", "a", &m) && m.offset == offsetof(struct outer, a));
	CHECK(!kt_btf_search(btf, "outer", "in.a", &m) && m.size == sizeof(outer.in.a) &&
	      m.offset == offsetof(struct outer, in.a) && !m.bits);
	CHECK(!kt_btf_search(btf, "outer", "high", &m) && m.size == sizeof(word));
	memcpy(&word, (char *)&outer + m.offset, sizeof(word));
	CHECK((word >> m.shift & (BIT(m.bits) - 1)) == outer.high);
	for (size_t i = 4; i < ARRAY_SIZE(paths); i++)
		CHECK(kt_btf_search(btf, "outer", paths[i], &m) == -ENOENT);
}

static void try_blob(const void *data, size_t size, bool intact)
{
	struct kt_btf btf = {
		.blob = memcpy(malloc(size + !size), data, size),
		.size = size,
		.index = malloc(KT_BTF_MAX_TYPES(size) * sizeof(u32) + 1),
	};
	const char *fault = kt_btf_parse(&btf);
	struct kt_member m;

	for (size_t i = 0; !fault && i < ARRAY_SIZE(paths); i++)
		CHECK(kt_btf_search(&btf, "outer", paths[i], &m) || !m.bits ||
		      (m.size <= 8 && m.shift + m.bits <= 8 * m.size));
	if (intact) {
		CHECK(!fault);
		check_intact(&btf);
	}
	free((void *)btf.blob);
	free(btf.index);
}

/* The input is tried as a blob, and then as pairs of a place and a byte to put there. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct {
		struct btf_header header;
		u32 types[ARRAY_SIZE(types)];
		char strings[sizeof(STRINGS)];
	} __packed blob = {
		{ BTF_MAGIC, BTF_VERSION, 0, sizeof(blob.header), 0, sizeof(types), sizeof(types),
		  sizeof(STRINGS) },
		.strings = STRINGS,
	};

	memcpy(blob.types, types, sizeof(types));
	try_blob(&blob, sizeof(blob), true);
	try_blob(&blob, size % sizeof(blob), false);
	try_blob(data, size, false);
	for (size_t i = 0; i + 1 < size && i < 32; i += 2) {
		((u8 *)&blob)[(data[i] + size) % sizeof(blob)] = data[i + 1];
		try_blob(&blob, sizeof(blob), false);
	}
	return 0;
}
