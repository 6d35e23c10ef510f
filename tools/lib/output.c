// SPDX-License-Identifier: GPL-2.0-only
/* Where results go. */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "diag.h"
#include "output.h"
#include "signals.h"

static struct buf pending;
static const char *path;
static int fd = STDOUT_FILENO;
static int write_error;
static bool json;

const struct opt output_options[] = {
	{ 'o', "output", "FILE", opt_string, &path, "write to FILE, not to standard output" },
	{},
};

const struct opt json_options[] = {
	{ 0, "json", NULL, opt_flag, &json, "write JSON" },
	{},
};

bool output_is_json(void)
{
	return json;
}

bool output_is_terminal(void)
{
	return isatty(fd);
}

struct buf *output_buf(void)
{
	return &pending;
}

const char *opt_output(const char *arg, void *unused)
{
	return opt_string(arg, &path);
}

int output_spare(const char *input)
{
	struct stat in, out;

	if (path && !stat(input, &in) && !stat(path, &out) && S_ISREG(in.st_mode) &&
	    in.st_dev == out.st_dev && in.st_ino == out.st_ino)
		return fail(STATUS_FAILED, "the output would replace %s", input);
	return STATUS_OK;
}

int output_open(void)
{
	int file;

	if (!path || !strcmp(path, "-"))
		return STATUS_OK;
	/* A trace tells what other users do, and where the kernel is. */
	file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	if (file < 0)
		return fail_errno(errno, "cannot create %s", path);
	fd = file;
	return STATUS_OK;
}

bool output_flush(void)
{
	size_t done = 0;

	while (done < pending.len && !write_error) {
		ssize_t len = write(fd, pending.data + done, pending.len - done);

		if (len >= 0)
			done += len;
		else if (errno != EINTR)
			write_error = errno;
		if (signals_insistent())
			write_error = EINTR;
	}
	pending.len = 0;
	return !write_error;
}

int output_close(void)
{
	output_flush();
	buf_free(&pending);
	if (fd != STDOUT_FILENO && close(fd) && !write_error)
		write_error = errno;

	/* A reader such as head(1) leaves when it has seen enough. */
	if (!write_error || write_error == EPIPE)
		return STATUS_OK;
	return fail_errno(write_error, "cannot write to %s", path ?: "standard output");
}
