// SPDX-License-Identifier: GPL-2.0-only
/* Following the text that the kernel prints. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "diag.h"
#include "escape.h"
#include "output.h"
#include "text.h"

#define READ_SIZE 65536

struct text_reader {
	struct reader reader;
	int fd;
	struct buf unfinished; /* the start of a line whose end is yet to be read */
};

static void pass_on(struct buf *text, size_t len)
{
	escape_lines(output_buf(), text->data, len);
	text->len -= len;
	memmove(text->data, text->data + len, text->len);
}

static enum progress text_read(struct reader *reader, bool last)
{
	struct text_reader *text = (struct text_reader *)reader;
	struct buf *in = &text->unfinished;
	ssize_t len = read(text->fd, buf_reserve(in, READ_SIZE), READ_SIZE);
	const char *newline;

	if (len < 0 && errno == EINTR)
		return READ_BUSY;
	if (len < 0 && errno != EAGAIN) {
		fail_errno(errno, "cannot read trace_pipe");
		return READ_FAILED;
	}
	if (len <= 0) {
		if (last)
			pass_on(in, in->len);
		return READ_IDLE;
	}

	in->len += len;
	newline = memrchr(in->data, '\n', in->len);
	if (newline)
		pass_on(in, newline + 1 - in->data);
	return READ_BUSY;
}

static void text_close(struct reader *reader)
{
	struct text_reader *text = (struct text_reader *)reader;

	close(text->fd);
	buf_free(&text->unfinished);
	free(text);
}

struct reader *text_reader_open(int root, int dir)
{
	int fd = openat(dir, "trace_pipe", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct text_reader *text;

	if (fd < 0) {
		fail_errno(errno, "cannot open trace_pipe");
		return NULL;
	}
	text = xzalloc(1, sizeof(*text));
	text->reader = (struct reader){ .read = text_read, .close = text_close };
	text->fd = fd;
	return &text->reader;
}
