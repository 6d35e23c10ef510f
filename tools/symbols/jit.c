// SPDX-License-Identifier: GPL-2.0-only
/* perf-PID.map: lines of "START SIZE NAME", in hexadecimal. Later lines replace earlier ones. */
#include <fcntl.h>
#include <stdlib.h>

#include "jit.h"
#include "lib/file.h"
#include "symtab.h"
#include "untrusted.h"

#define MAX_MAP_SIZE (256 << 20)

struct jit {
	char *path;
	int folder; /* its /tmp, held so that it outlasts the container; -1 if that is ours */
	uid_t owner;
	off_t done; /* how much of the file has been read */
	uint64_t read_at;
	uint64_t nr_lines;
	struct symtab symtab;
	struct strlist names;
};

/* The last number on a line of /proc/PID/status. */
static unsigned long last_number(const char *status, const char *key, unsigned long otherwise)
{
	const char *line = status ? find_line(status, key) : NULL;
	const char *tab = line ? memrchr(line, '\t', strcspn(line, "\n")) : NULL;

	return tab ? strtoul(tab, NULL, 10) : otherwise;
}

/* In a container, the process has a /tmp of its own, and knows itself by another number. */
struct jit *jit_open(pid_t pid)
{
	struct jit *jit = xzalloc(1, sizeof(*jit));
	int root = open_root(pid), folder = find_in_root(root, "/tmp", O_DIRECTORY);
	char *path = xasprintf("/proc/%d/status", pid);
	char *status = file_read(AT_FDCWD, path);
	pid_t own_pid = last_number(status, "NStgid:", pid);

	jit->folder = is_our_file(folder, "", "/tmp") ? -1 : keep_descriptor(folder);
	jit->owner = last_number(status, "Uid:", geteuid());
	/* If it has just exited, its own number would name a stranger's file in our /tmp. */
	jit->path = xasprintf("/tmp/perf-%d.map", root < 0 ? pid : own_pid);
	close_if_open(folder);
	close_if_open(root);
	free(status);
	free(path);
	return jit;
}

void jit_close(struct jit *jit)
{
	close_if_open(jit->folder);
	symtab_free(&jit->symtab);
	strlist_free(&jit->names);
	free(jit->path);
	free(jit);
}

const char *jit_path(const struct jit *jit)
{
	return jit->path;
}

static void add_line(struct jit *jit, char *line)
{
	struct symtab_entry entry = { .start = strtoull(line, &line, 16), .rank = jit->nr_lines++ };

	entry.end = entry.start + strtoull(line, &line, 16);
	if (*line++ != ' ' || !*line || entry.end <= entry.start)
		return;
	strlist_add(&jit->names, line);
	entry.name = jit->names.items[jit->names.count - 1];
	symtab_add(&jit->symtab, &entry);
}

/* A last line with no newline is still being written. */
static void read_lines(struct jit *jit, int fd, size_t size)
{
	char *text = xzalloc(size, 1), *line = text, *end;
	ssize_t len = pread(fd, text, size, jit->done);

	for (; len > 0 && (end = memchr(line, '\n', text + len - line)); line = end + 1) {
		*end = '\0';
		add_line(jit, line);
	}
	jit->done += line - text;
	symtab_sort(&jit->symtab);
	free(text);
}

void jit_update(struct jit *jit, uint64_t time, uint64_t now)
{
	struct stat st;
	int fd;

	if (time <= jit->read_at)
		return;
	jit->read_at = now;
	fd = openat(jit->folder, jit->folder < 0 ? jit->path : basename(jit->path),
		    O_PATH | O_NOFOLLOW | O_CLOEXEC);
	fd = open_found(fd, &st);
	if (fd < 0)
		return;
	/* Anyone can make a file of that name, or link one of root's to it. */
	if ((st.st_uid == jit->owner || !st.st_uid) && st.st_nlink == 1 &&
	    MIN(st.st_size, MAX_MAP_SIZE) > jit->done)
		read_lines(jit, fd, MIN(st.st_size, MAX_MAP_SIZE) - jit->done);
	close(fd);
}

bool jit_symbol(struct jit *jit, uint64_t address, struct symbol *symbol)
{
	return symtab_symbol(&jit->symtab, address, symbol);
}
