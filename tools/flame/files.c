// SPDX-License-Identifier: GPL-2.0-only
/* The files that --svg, --html and --pprof name. */
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "flame.h"
#include "lib/diag.h"
#include "lib/output.h"

static struct {
	void (*print)(struct buf *out, const struct flame *flame);
	const char *path;
} files[] = { { .print = flame_svg }, { .print = flame_html }, { .print = flame_pprof } };

const struct opt flame_options[] = {
	{ 0, "svg", "FILE", opt_string, &files[0].path, "draw a flame graph as a picture" },
	{ 0, "html", "FILE", opt_string, &files[1].path, "draw a flame graph as a web page" },
	{ 0, "pprof", "FILE", opt_string, &files[2].path, "write the stacks in pprof's format" },
	{},
};

bool flame_files_wanted(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (files[i].path)
			return true;
	}
	return false;
}

/* Returns 0 or a negative errno. */
static int check_writable(const char *path)
{
	struct stat st;
	char *copy;
	int err;

	if (!stat(path, &st)) {
		if (S_ISDIR(st.st_mode))
			return -EISDIR;
		return access(path, W_OK) ? -errno : 0;
	}
	if (errno != ENOENT || path[strlen(path) - 1] == '/')
		return -errno;
	copy = must_have(strdup(path));
	err = access(dirname(copy), W_OK | X_OK) ? -errno : 0;
	free(copy);
	return err;
}

int flame_check(const char *path)
{
	int err = strcmp(path, "-") ? check_writable(path) : 0;

	return err ? fail_errno(err, "cannot create %s", path) : STATUS_OK;
}

int flame_files_check(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		const char *path = files[i].path;

		if (path && flame_check(path))
			return STATUS_FAILED;
		for (size_t j = 0; path && j < i; j++) {
			if (files[j].path && !strcmp(files[j].path, path))
				return fail(STATUS_USAGE, "--%s and --%s both name %s",
					    flame_options[j].name, flame_options[i].name, path);
		}
	}
	return STATUS_OK;
}

static int save(const char *path, const struct buf *contents)
{
	/* Like a trace, a profile tells what other users do. */
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	FILE *file;
	int err = 0;

	if (fd < 0)
		return fail_errno(errno, "cannot create %s", path);
	file = must_have(fdopen(fd, "w"));
	if (fwrite(contents->data, 1, contents->len, file) != contents->len)
		err = errno;
	if (fclose(file) && !err)
		err = errno;
	return err ? fail_errno(err, "cannot write to %s", path) : STATUS_OK;
}

int flame_save(const char *path, void (*print)(struct buf *out, const struct flame *flame),
	       const struct flame *flame)
{
	struct buf contents = {};
	int status;

	if (!strcmp(path, "-")) {
		print(output_buf(), flame);
		return STATUS_OK;
	}
	print(&contents, flame);
	status = save(path, &contents);
	buf_free(&contents);
	return status;
}

int flame_files_write(const struct flame *flame)
{
	int status = STATUS_OK;

	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		if (files[i].path)
			status = flame_save(files[i].path, files[i].print, flame) ?: status;
	}
	return status;
}
