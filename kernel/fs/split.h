/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _KT_SPLIT_H
#define _KT_SPLIT_H

#include <linux/types.h>

#define KT_MAX_WORD 1024

/* Zero it to start. */
struct kt_splitter {
	char word[KT_MAX_WORD + 1];
	size_t len;
	bool in_comment;
};

typedef int kt_word_fn(void *data, char *word);

int kt_split(struct kt_splitter *splitter, const char *text, kt_word_fn *take, void *data);
int kt_split_end(struct kt_splitter *splitter, kt_word_fn *take, void *data);

#endif /* _KT_SPLIT_H */
