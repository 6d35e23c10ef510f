// SPDX-License-Identifier: GPL-2.0-only
/*
 * However text is cut into writes, it gives the same words.
 */
#include "fs/split.h"
#include "fuzzer.h"

const char *const fuzz_tokens[] = {
	"vfs_*", "!", ":mod:", " ", "\t", "\n", "\r\n", "#", "#### all ####\n", "123", "\xa0", NULL,
};

static int append(void *data, char *word)
{
	char **end = data;

	CHECK(*word && *word != '#' && strlen(word) <= KT_MAX_WORD && !strpbrk(word, " \t\r\n"));
	*end = stpcpy(stpcpy(*end, word), "\n");
	return 0;
}

static int split_in_pieces(const char *text, size_t piece, char *words)
{
	struct kt_splitter splitter = { 0 };
	int err = 0;

	*words = '\0';
	while (*text && !err) {
		char *write = strndup(text, piece);

		err = kt_split(&splitter, write, append, &words);
		text += strlen(write);
		free(write);
	}
	return err ?: kt_split_end(&splitter, append, &words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	char *whole = malloc(size + 2), *pieces = malloc(size + 2);

	CHECK(split_in_pieces(text, size + 1, whole) ==
	      split_in_pieces(text, size % 13 + 1, pieces));
	CHECK(!strcmp(whole, pieces));
	/* The words, one to a line, are themselves again. */
	CHECK(!split_in_pieces(whole, size + 2, pieces) && !strcmp(whole, pieces));

	free(text);
	free(whole);
	free(pieces);
	return 0;
}
