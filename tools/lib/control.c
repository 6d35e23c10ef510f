// SPDX-License-Identifier: GPL-2.0-only
/* Reading and writing an instance's control files. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>

#include "buf.h"
#include "control.h"
#include "diag.h"
#include "file.h"

/*
 * An entry of error_log starts "[TIME] WHERE: error: REASON", and goes on in
 * indented lines that show the text and a caret. Return the last, less its time
 * and the word "error".
 */
static char *last_logged_error(const char *log)
{
	const char *entry = NULL, *reason;
	int len;

	while ((log = find_line(log, "["))) {
		entry = strstr(log, "] ");
		log = strchrnul(log, '\n');
	}
	reason = entry ? strstr(entry, ": error: ") : NULL;
	if (!reason)
		return NULL;

	entry += strlen("] ");
	len = reason - entry;
	reason += strlen(": error: ");
	return xasprintf("%.*s: %.*s", len, entry, (int)strlen(reason) - 1, reason);
}

static char *try_write(int dir, const char *file, int flags, const char *value, int *err)
{
	char *line = xasprintf("%s\n", value);
	char *log, *report = NULL;

	*err = file_write(dir, file, flags, line);
	free(line);
	if (!*err)
		return NULL;

	log = file_read(dir, "error_log");
	if (log) {
		report = last_logged_error(log);
		free(log);
		/* Or a later failure that logs nothing would be given this reason. */
		file_write(dir, "error_log", O_TRUNC, "");
	}
	return report ?: xasprintf("cannot write '%s' to %s: %s", value, file, strerror(-*err));
}

char *control_try_set(int dir, const char *file, const char *value)
{
	return try_write(dir, file, O_TRUNC, value, &(int){ 0 });
}

char *control_try_add(int dir, const char *file, const char *value, int *err)
{
	return try_write(dir, file, O_APPEND, value, err);
}

/* Frees @value. */
static int write_or_report(int dir, const char *file, int flags, char *value)
{
	char *report = try_write(dir, file, flags, value, &(int){ 0 });
	int status = report ? fail(STATUS_FAILED, "%s", report) : STATUS_OK;

	free(report);
	free(value);
	return status;
}

int control_set(int dir, const char *file, const char *fmt, ...)
{
	struct buf value = {};
	va_list args;

	va_start(args, fmt);
	buf_vprintf(&value, fmt, args);
	va_end(args);
	return write_or_report(dir, file, O_TRUNC, buf_str(&value));
}

int control_set_list(int dir, const char *file, const struct strlist *list)
{
	return list->count ? write_or_report(dir, file, O_TRUNC, strlist_join(list, " ")) : 0;
}

int control_add_list(int dir, const char *file, const struct strlist *list)
{
	return list->count ? write_or_report(dir, file, O_APPEND, strlist_join(list, " ")) : 0;
}

int control_get_list(int dir, const char *file, const char *separators, struct strlist *list)
{
	int err = file_read_list(dir, file, separators, list);

	return err ? fail_errno(err, "cannot read %s", file) : STATUS_OK;
}

static int add_cpu_stats(int dir, const char *cpu, struct ring_stats *stats)
{
	char *path = xasprintf("per_cpu/%s/stats", cpu);
	char *text = file_read(dir, path);
	int err = text ? 0 : -errno;

	if (text) {
		stats->entries += find_number(text, "entries:");
		stats->read += find_number(text, "read events:");
		stats->overrun += find_number(text, "overrun:");
		stats->dropped +=
			find_number(text, "commit overrun:") + find_number(text, "dropped events:");
	}
	free(text);
	free(path);
	return err;
}

int control_stats(int dir, struct ring_stats *stats)
{
	struct strlist cpus = {};
	int err;

	*stats = (struct ring_stats){};
	err = file_list(dir, "per_cpu", &cpus);
	for (size_t i = 0; !err && i < cpus.count; i++)
		err = add_cpu_stats(dir, cpus.items[i], stats);
	strlist_free(&cpus);
	return err;
}
