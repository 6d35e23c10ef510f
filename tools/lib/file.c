// SPDX-License-Identifier: GPL-2.0-only
/* Small text files, as found in ktrailfs, procfs and sysfs. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "buf.h"
#include "file.h"

#define READ_SIZE 65536

char *file_read(int dir, const char *path)
{
	struct buf buf = {};
	ssize_t len;
	int fd, err;

	fd = openat(dir, path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	do {
		len = read(fd, buf_reserve(&buf, READ_SIZE), READ_SIZE);
		if (len > 0)
			buf.len += len;
	} while (len > 0 || (len && errno == EINTR));
	err = errno;
	close(fd);

	if (!len)
		return buf_str(&buf);
	buf_free(&buf);
	errno = err;
	return NULL;
}

int file_read_list(int dir, const char *path, const char *separators, struct strlist *list)
{
	char *text = file_read(dir, path);

	if (!text)
		return -errno;
	strlist_split(list, text, separators);
	free(text);
	return 0;
}

int file_write(int dir, const char *path, int flags, const char *text)
{
	size_t left = strlen(text);
	int fd, err = 0;

	fd = openat(dir, path, O_WRONLY | O_CLOEXEC | flags);
	if (fd < 0)
		return -errno;

	/* A file that holds a list may take one item at a time. */
	while (left && !err) {
		ssize_t len = write(fd, text, left);

		if (len > 0) {
			text += len;
			left -= len;
		} else if (!len || errno != EINTR) {
			err = len ? -errno : -EIO;
		}
	}
	if (close(fd) && !err)
		err = -errno;
	return err;
}

int file_list(int dir, const char *path, struct strlist *names)
{
	struct dirent **entries;
	int count;

	count = scandirat(dir, path, &entries, NULL, NULL);
	if (count < 0)
		return -errno;
	for (int i = 0; i < count; i++) {
		const char *name = entries[i]->d_name;

		if (strcmp(name, ".") && strcmp(name, ".."))
			strlist_add(names, name);
		free(entries[i]);
	}
	free(entries);
	strlist_sort(names);
	return 0;
}

const char *find_line(const char *text, const char *key)
{
	while (*text) {
		const char *value = skip_prefix(text, key);

		if (value)
			return value;
		text = strchrnul(text, '\n');
		text += !!*text;
	}
	return NULL;
}

uint64_t find_number(const char *text, const char *key)
{
	const char *value = find_line(text, key);

	return value ? strtoull(value, NULL, 10) : 0;
}
