// SPDX-License-Identifier: GPL-2.0-only
/*
 * Files that take lists of words, as transactions.
 *
 * O_TRUNC only notes that the first edit starts from nothing. So a rejected
 * write changes nothing, where in tracefs it leaves the list emptied.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>

#include "fs/fs.h"
#include "fs/split.h"

#define MAX_WRITE (16 << 20)

/**
 * struct kt_words - an open file's edit, under kt_mutex
 * @file: the file
 * @ops: its operations
 * @edit: the words accepted and not yet committed; NULL if there has been no write since
 * @truncate: no edit has been committed since it was opened with O_TRUNC
 * @failed: the error of a rejected write. All later ones are rejected too.
 * @splitter: has any unfinished word
 * @shown: the last word as it was written, for error_log
 */
struct kt_words {
	struct file *file;
	const struct kt_word_ops *ops;
	void *edit;
	bool truncate;
	int failed;
	struct kt_splitter splitter;
	char shown[KT_MAX_WORD + 1];
};

struct kt_words *kt_words_open(struct file *file)
{
	struct kt_words *words = kzalloc(sizeof(*words), GFP_KERNEL);

	if (words) {
		words->file = file;
		words->ops = kt_node(file_inode(file))->entry->words;
		words->truncate = file->f_flags & O_TRUNC;
	}
	return words;
}

static int begin(struct kt_words *words)
{
	if (!words->edit)
		words->edit = words->ops->begin(kt_node(file_inode(words->file)), words->truncate);
	return words->edit ? 0 : -ENOMEM;
}

static void end(struct kt_words *words)
{
	if (words->edit)
		words->ops->end(words->edit);
	words->edit = NULL;
	words->truncate = false;
}

static int take_word(void *data, char *word)
{
	struct kt_words *words = data;

	strscpy(words->shown, word, sizeof(words->shown));
	return fatal_signal_pending(current) ? -EINTR : words->ops->word(words->edit, word);
}

static int commit(struct kt_words *words)
{
	int err = kt_split_end(&words->splitter, take_word, words) ?:
								     words->ops->commit(words->edit);

	end(words);
	return err;
}

/* Log the outcome. After a failure, drop the edit. */
static int settle(struct kt_words *words, int err)
{
	if (err == -ENAMETOOLONG) {
		strscpy(words->shown, words->splitter.word, sizeof(words->shown));
		err = kt_refuse(kt_node(file_inode(words->file))->inst, -EINVAL,
				"a word may have at most %d characters", KT_MAX_WORD);
	}
	kt_file_result(words->file, words->shown, err);
	if (err) {
		end(words);
		words->splitter = (struct kt_splitter){};
		words->failed = words->ops->check ? err : 0;
	}
	return err;
}

ssize_t kt_words_write(struct kt_words *words, const char __user *buffer, size_t count)
{
	char *text = count > MAX_WRITE ? ERR_PTR(-E2BIG) : kt_copy_text(buffer, count);
	/* A program that writes whole blocks has cut its last word in two. */
	bool more = words->ops->check || count % 4096 == 0;
	int err;

	mutex_lock(&kt_mutex);
	if (words->failed) {
		err = words->failed;
	} else if (IS_ERR(text)) {
		err = kt_refuse_text(words->file, PTR_ERR(text), MAX_WRITE);
		end(words);
		words->failed = err;
	} else {
		bool first = !words->edit;

		err = begin(words) ?: kt_split(&words->splitter, text, take_word, words);
		if (!err && first && words->ops->check && count && text[count - 1] == '\n')
			err = words->ops->check(words->edit);
		err = settle(words, err || more ? err : commit(words));
	}
	mutex_unlock(&kt_mutex);

	if (!IS_ERR(text))
		kvfree(text);
	return err ?: count;
}

/*
 * Each close() of a descriptor comes here, and can return the error. A shell
 * closes one before it writes, so a bare O_TRUNC has to wait for the last.
 */
int kt_words_flush(struct kt_words *words)
{
	int err = 0;

	mutex_lock(&kt_mutex);
	if (words->edit)
		err = settle(words, commit(words));
	mutex_unlock(&kt_mutex);
	return err;
}

void kt_words_release(struct kt_words *words)
{
	mutex_lock(&kt_mutex);
	if (words->edit || words->truncate)
		settle(words, begin(words) ?: commit(words));
	mutex_unlock(&kt_mutex);
	kfree(words);
}
