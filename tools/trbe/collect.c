// SPDX-License-Identifier: GPL-2.0-only
/* Copying the traced code into a capture. */
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect.h"
#include "lib/diag.h"
#include "lib/dict.h"
#include "lib/file.h"
#include "symbols/object.h"

/* No function is longer than this. Symbols twice as far apart are in separate runs of text. */
#define MAX_FUNCTION (128 << 10)

struct collection {
	struct snapshot *snapshot;
	pid_t pid;
	struct dict files; /* unsigned int, by the object's address */
	int status;
};

static unsigned int save_object(struct collection *collection, struct object *object)
{
	size_t known = collection->files.count;
	unsigned int *file = dict_get(&collection->files, &object, sizeof(object));
	struct buf bytes = {};

	if (collection->files.count > known && !collection->status && object_copy(object, &bytes))
		collection->status =
			snapshot_add_code(collection->snapshot, bytes.data, bytes.len, file);
	buf_free(&bytes);
	return *file;
}

static void add_mapping(void *context, const struct past_mapping *past)
{
	struct collection *collection = context;
	const struct code_map map = {
		.pid = collection->pid,
		.file = past->object ? save_object(collection, past->object) : 0,
		.exec_time = past->exec_time,
		.since = past->since,
		.start = past->mapping->start,
		.end = past->mapping->end,
		.offset = past->mapping->offset,
		.path = past->mapping->path,
	};

	manifest_add_map(&collection->snapshot->manifest, &map);
}

int collect_tasks(struct snapshot *snapshot, struct spaces *spaces, const struct strlist *tids)
{
	struct collection collection = { snapshot, .files.value_size = sizeof(unsigned int) };
	struct dict processes = { .value_size = sizeof(bool) };

	spaces_update(spaces);
	for (size_t i = 0; i < tids->count; i++) {
		struct traced_task task = { .tid = strtol(tids->items[i], NULL, 10) };
		bool *seen;

		task.pid = spaces_process(spaces, task.tid);
		task.name = spaces_comm(spaces, task.tid, SPACES_LATEST);
		if (task.name)
			manifest_add_task(&snapshot->manifest, &task);

		collection.pid = task.pid;
		seen = dict_get(&processes, &task.pid, sizeof(task.pid));
		if (!*seen)
			spaces_each_mapping(spaces, task.pid, add_mapping, &collection);
		*seen = true;
	}
	dict_free(&processes);
	dict_free(&collection.files);
	return collection.status;
}

static int compare_addresses(const void *left, const void *right)
{
	return COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Add the addresses of the functions to @addresses, in order, and return how many there are. */
static size_t find_functions(const char *kallsyms, struct buf *addresses)
{
	for (const char *line = kallsyms; *line; line = strchrnul(line, '\n'), line += !!*line) {
		char *type;
		uint64_t address = strtoull(line, &type, 16);

		if (address && (skip_prefix(type, " t ") || skip_prefix(type, " T ")))
			buf_add(addresses, &address, sizeof(address));
	}
	if (addresses->len)
		qsort(addresses->data, addresses->len / sizeof(uint64_t), sizeof(uint64_t),
		      compare_addresses);
	return addresses->len / sizeof(uint64_t);
}

/* Save what the segment of /proc/kcore that holds @start has, up to @end. */
static int save_text(struct snapshot *snapshot, int fd, Elf *core, uint64_t start, uint64_t end)
{
	struct code_map map = { .pid = KERNEL_PID, .start = start, .path = "[kernel.kallsyms]" };
	GElf_Phdr segment;
	int status, index = 0;
	char *text;

	do {
		if (!gelf_getphdr(core, index++, &segment))
			return STATUS_OK;
	} while (segment.p_type != PT_LOAD || start - segment.p_vaddr >= segment.p_memsz);

	map.end = start + MIN(end - start, segment.p_memsz - (start - segment.p_vaddr));
	text = xrealloc(NULL, map.end - start, 1);
	if (pread(fd, text, map.end - start, segment.p_offset + start - segment.p_vaddr) !=
	    (ssize_t)(map.end - start))
		status = fail_errno(errno, "cannot read the kernel's code from /proc/kcore");
	else
		status = snapshot_add_code(snapshot, text, map.end - start, &map.file);
	manifest_add_map(&snapshot->manifest, &map);
	free(text);
	return status;
}

static int save_runs(struct snapshot *snapshot, int fd, const uint64_t *functions, size_t count)
{
	int status = STATUS_OK;
	Elf *core;

	elf_version(EV_CURRENT);
	core = elf_begin(fd, ELF_C_READ, NULL);
	for (size_t first = 0, next = 1; !status && next <= count; next++) {
		if (next < count && functions[next] - functions[next - 1] < 2 * MAX_FUNCTION)
			continue;
		status = save_text(snapshot, fd, core, functions[first] & ~3ULL,
				   (functions[next - 1] & ~3ULL) + MAX_FUNCTION);
		first = next;
	}
	elf_end(core);
	return status;
}

int collect_kernel(struct snapshot *snapshot)
{
	char *kallsyms = file_read(AT_FDCWD, "/proc/kallsyms");
	int status = STATUS_OK, fd = open("/proc/kcore", O_RDONLY | O_CLOEXEC);
	struct buf functions = {};
	size_t count = find_functions(kallsyms ?: "", &functions);

	/* The trace of user code is still worth keeping. */
	if (fd < 0 || !count) {
		note("the kernel's trace cannot be decoded: %s",
		     fd < 0 ? "/proc/kcore cannot be opened" : "/proc/kallsyms gives no addresses");
	} else {
		status = snapshot_write(snapshot, "kallsyms", kallsyms, strlen(kallsyms));
		status = status ?: save_runs(snapshot, fd, (uint64_t *)functions.data, count);
	}
	if (fd >= 0)
		close(fd);
	buf_free(&functions);
	free(kallsyms);
	return status;
}
