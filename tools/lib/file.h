/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FILE_H
#define KTRAIL_FILE_H

#include "util.h"

/* Paths are relative to the folder @dir, which may be AT_FDCWD. None of these prints anything. */

/* The whole file, for the caller to free, or NULL with errno set. */
char *file_read(int dir, const char *path);

/* These return 0 or a negative errno. */
int file_read_list(int dir, const char *path, const char *separators, struct strlist *list);
/* @flags is O_TRUNC or O_APPEND. An error from close() counts. */
int file_write(int dir, const char *path, int flags, const char *text);
/* The names in a folder, sorted. */
int file_list(int dir, const char *path, struct strlist *names);

/* What follows @key on the first line of @text that starts with it, or NULL. */
const char *find_line(const char *text, const char *key);
/* The number that follows @key there, or 0. */
uint64_t find_number(const char *text, const char *key);

#endif /* KTRAIL_FILE_H */
