// SPDX-License-Identifier: GPL-2.0-only
/*
 * Splitting text that comes in pieces into words.
 *
 * Space separates them. A word that starts with '#' starts a comment, so that
 * what these files print, banners and all, can be written back.
 */
#include <linux/ctype.h>
#include <linux/errno.h>

#include "split.h"

/* Pass on the word in progress, if there is one. */
int kt_split_end(struct kt_splitter *splitter, kt_word_fn *take, void *data)
{
	if (!splitter->len)
		return 0;
	splitter->word[splitter->len] = '\0';
	splitter->len = 0;
	return take(data, splitter->word);
}

/* Returns the first error of @take, or -ENAMETOOLONG with the start of the word in place. */
int kt_split(struct kt_splitter *splitter, const char *text, kt_word_fn *take, void *data)
{
	int err = 0;

	for (; *text && !err; text++) {
		if (splitter->in_comment)
			splitter->in_comment = *text != '\n' && *text != '\r';
		else if (isascii(*text) && isspace(*text))
			err = kt_split_end(splitter, take, data);
		else if (*text == '#' && !splitter->len)
			splitter->in_comment = true;
		else if (splitter->len < KT_MAX_WORD)
			splitter->word[splitter->len++] = *text;
		else
			err = -ENAMETOOLONG;
	}
	return err;
}
