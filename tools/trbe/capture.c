// SPDX-License-Identifier: GPL-2.0-only
/* Reading a capture's manifest, and its copies of the code. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "symbols/kernel.h"
#include "symbols/object.h"

struct code_file {
	struct mapping mapping;
	bool tried;
	struct code_file *first; /* of those with this number: only that one has the rest */
	uint8_t *bytes;
	size_t size;
	struct object *object;
};

static int compare_tasks(const void *left, const void *right)
{
	const struct traced_task *a = left, *b = right;

	return COMPARE(a->tid, b->tid);
}

static int compare_maps(const void *left, const void *right)
{
	const struct code_map *a = left, *b = right;

	return COMPARE(a->pid, b->pid) ?: COMPARE(a->since, b->since);
}

static int read_manifest(struct capture *capture)
{
	struct strlist lines = {};
	int status = STATUS_OK, err = file_read_list(capture->dir, "manifest", "\r\n", &lines);

	if (err && err != -ENOENT)
		status = fail_errno(err, "cannot read %s/manifest", capture->path);
	else if (!lines.count || strcmp(lines.items[0], SNAPSHOT_VERSION) != 0)
		status = fail(STATUS_FAILED, "%s is not a whole capture of 'ktrail trbe record'",
			      capture->path);
	for (size_t i = 1; !status && i < lines.count; i++) {
		if (!manifest_parse(&capture->manifest, lines.items[i]))
			status = fail(STATUS_FAILED, "%s/manifest: line %zu is not valid",
				      capture->path, i + 1);
	}
	strlist_free(&lines);
	return status;
}

int capture_open(struct capture *capture, const char *path)
{
	struct manifest *manifest = &capture->manifest;
	int status;

	*capture = (struct capture){ .path = path, .dir = open(path, O_DIRECTORY | O_CLOEXEC) };
	if (capture->dir < 0)
		return fail_errno(errno, "cannot open %s", path);
	status = read_manifest(capture);
	capture->files = xzalloc(manifest->nr_maps + 1, sizeof(*capture->files));
	if (manifest->nr_tasks)
		qsort(manifest->tasks, manifest->nr_tasks, sizeof(*manifest->tasks), compare_tasks);
	if (manifest->nr_maps)
		qsort(manifest->maps, manifest->nr_maps, sizeof(*manifest->maps), compare_maps);
	kernel_use_symbols(capture->dir, "kallsyms");
	return status;
}

void capture_close(struct capture *capture)
{
	for (size_t i = 0; i < capture->manifest.nr_maps; i++) {
		object_close(capture->files[i].object);
		if (capture->files[i].bytes)
			munmap(capture->files[i].bytes, capture->files[i].size);
	}
	free(capture->files);
	manifest_free(&capture->manifest);
	if (capture->dir >= 0)
		close(capture->dir);
}

const struct traced_task *capture_task(const struct capture *capture, pid_t tid)
{
	const struct manifest *manifest = &capture->manifest;
	const struct traced_task key = { .tid = tid };

	return manifest->nr_tasks ? bsearch(&key, manifest->tasks, manifest->nr_tasks, sizeof(key),
					    compare_tasks) :
				    NULL;
}

static size_t first_map_of(const struct manifest *manifest, pid_t pid)
{
	size_t low = 0, high = manifest->nr_maps;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (manifest->maps[middle].pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* The last that was made by @time. That is the last timestamp, which lags: so, failing it, the next. */
const struct code_map *capture_map(const struct capture *capture, pid_t tid, uint64_t time,
				   uint64_t address)
{
	const struct manifest *manifest = &capture->manifest;
	const struct traced_task *task = capture_task(capture, tid);
	pid_t pid = is_kernel_address(address) ? KERNEL_PID : task ? task->pid : tid;
	const struct code_map *found = NULL;

	for (size_t i = first_map_of(manifest, pid);
	     i < manifest->nr_maps && manifest->maps[i].pid == pid; i++) {
		const struct code_map *map = &manifest->maps[i];

		if (map->start <= address && address < map->end && (!found || map->since <= time))
			found = map;
	}
	return found;
}

static void load(struct capture *capture, struct code_file *file, unsigned int number)
{
	char *path = xasprintf("%s/code/%u", capture->path, number);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat st;

	if (fd >= 0 && !fstat(fd, &st) && S_ISREG(st.st_mode)) {
		void *bytes = mmap(NULL, st.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

		file->bytes = bytes == MAP_FAILED ? NULL : bytes;
		file->size = file->bytes ? st.st_size : 0;
		file->object = object_open(path);
	}
	if (!file->bytes)
		note("cannot read %s, so the trace of that code is skipped", path);
	if (fd >= 0)
		close(fd);
	free(path);
}

static struct code_file *file_of(struct capture *capture, const struct code_map *map)
{
	const struct code_map *maps = capture->manifest.maps, *first = maps;
	struct code_file *file = &capture->files[map - maps];

	if (file->first)
		return file;
	file->mapping = (struct mapping){
		.start = map->start, .end = map->end, .offset = map->offset, .path = map->path
	};
	while (first->file != map->file)
		first++;
	file->first = &capture->files[first - maps];
	if (map->file && !file->first->tried)
		load(capture, file->first, map->file);
	file->first->tried = true;
	return file;
}

size_t capture_read(struct capture *capture, const struct code_map *map, uint64_t address,
		    void *code, size_t size)
{
	const struct code_file *file = file_of(capture, map)->first;
	uint64_t offset = address - map->start + map->offset;

	if (offset >= file->size)
		return 0;
	size = MIN(size, map->end - address);
	size = MIN(size, file->size - offset);
	memcpy(code, file->bytes + offset, size);
	return size;
}

void capture_frame(struct capture *capture, const struct code_map *map, uint64_t address,
		   struct frame *frame)
{
	struct code_file *file;
	struct object *object;
	struct symbol symbol;

	*frame = (struct frame){ .address = address };
	if (!map)
		return;
	if (map->pid == KERNEL_PID) {
		kernel_frame(address, false, frame);
		return;
	}
	file = file_of(capture, map);
	object = file->first->object;
	frame->mapping = &file->mapping;
	if (object &&
	    object_address(object, address - map->start + map->offset, &frame->relative) &&
	    object_symbol(object, frame->relative, &symbol)) {
		frame->name = symbol.name;
		frame->offset = frame->relative - symbol.start;
	}
}
