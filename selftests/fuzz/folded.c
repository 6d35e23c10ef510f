// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever folded text is accepted can be written and read again, with the same
 * total and the same number of frames under it.
 */
#include <sys/mman.h>
#include <unistd.h>

#include "flame/flame.h"
#include "fuzzer.h"
#include "lib/diag.h"

const char *const fuzz_tokens[] = {
	"main;f 12\n",
	"a;b;c 1\r\n",
	"main",
	";",
	" ",
	"\t",
	" 3\n",
	" 0.25\n",
	"7",
	".",
	"\n",
	"\r",
	"#",
	"_[k]",
	"_[j]",
	"\\x",
	"\xef\xbb\xbf",
	" 922337203685477580",
	NULL,
};

void note(const char *fmt, ...)
{
}

int fail(int status, const char *fmt, ...)
{
	return status;
}

int fail_errno(int err, const char *fmt, ...)
{
	abort();
}

static struct stacks *parse(const void *text, size_t len)
{
	struct stacks *stacks = stacks_new(NULL, 0);
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("folded", 0);
		CHECK(dup2(fd, STDIN_FILENO) == STDIN_FILENO);
	}
	CHECK(!ftruncate(fd, len) && pwrite(fd, text, len, 0) == (ssize_t)len);
	CHECK(!lseek(fd, 0, SEEK_SET));
	if (!folded_read(stacks, 0, "-"))
		return stacks;
	stacks_free(stacks);
	return NULL;
}

/* Each count times its depth. A stack of one blank name is the same as one of none. */
static uint64_t weigh(const struct stacks *stacks)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < stacks_count(stacks); i++) {
		struct stack stack = stacks_get(stacks, i);

		sum += MAX(stack.depth, 1) * stack.values[0];
	}
	return stacks_have_fractions(stacks) ? sum : sum * STACKS_ONE;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct stacks *first = parse(data, size), *second;
	struct buf text = {};

	if (!first)
		return 0;
	flame_folded(&text, &(struct flame){ .stacks = first }, NULL);
	second = parse(text.data, text.len);
	CHECK(second && weigh(second) == weigh(first));
	buf_free(&text);
	stacks_free(second);
	stacks_free(first);
	return 0;
}
