// SPDX-License-Identifier: GPL-2.0-only
/* Writing a capture. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lib/diag.h"
#include "snapshot.h"

#define ETE_IGNORE 0x70
#define SYNC_ZEROS 11
#define SYNC_END 0x80

struct stream {
	FILE *trace;
	FILE *index;
	uint64_t size;
	bool adrift; /* after a gap, until a packet of alignment synchronization */
	unsigned int zeros; /* of which this many bytes may have been seen */
};

static int cannot_write(const struct snapshot *snapshot)
{
	return fail_errno(errno, "cannot write to %s", snapshot->path);
}

/* A trace tells what other users do, and where the kernel is. */
static FILE *create(const struct snapshot *snapshot, const char *name)
{
	int fd = openat(snapshot->dir, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	return fd < 0 ? NULL : must_have(fdopen(fd, "w"));
}

int snapshot_create(struct snapshot *snapshot, const char *path)
{
	*snapshot = (struct snapshot){ .path = path, .dir = -1 };
	if (mkdir(path, 0700))
		return fail_errno(errno, "cannot create %s", path);
	snapshot->dir = open(path, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (snapshot->dir < 0 || mkdirat(snapshot->dir, "code", 0700))
		return cannot_write(snapshot);
	return STATUS_OK;
}

int snapshot_write(struct snapshot *snapshot, const char *name, const void *data, size_t len)
{
	FILE *file = create(snapshot, name);
	bool written = file && fwrite(data, 1, len, file) == len;

	return file && !fclose(file) && written ? STATUS_OK : cannot_write(snapshot);
}

int snapshot_add_code(struct snapshot *snapshot, const void *data, size_t len, unsigned int *file)
{
	char name[32];

	*file = ++snapshot->nr_files;
	snprintf(name, sizeof(name), "code/%u", *file);
	return snapshot_write(snapshot, name, data, len);
}

static struct stream *stream_of(struct snapshot *snapshot, unsigned int cpu)
{
	struct stream *stream;
	char name[32];

	while (snapshot->nr_streams <= cpu) {
		snapshot->streams =
			xrealloc(snapshot->streams, snapshot->nr_streams + 1, sizeof(*stream));
		snapshot->streams[snapshot->nr_streams++] = (struct stream){};
	}
	stream = &snapshot->streams[cpu];
	if (!stream->trace) {
		snprintf(name, sizeof(name), "cpu%u.bin", cpu);
		stream->trace = create(snapshot, name);
		snprintf(name, sizeof(name), "cpu%u.index", cpu);
		stream->index = stream->trace ? create(snapshot, name) : NULL;
	}
	return stream->index ? stream : NULL;
}

static void append(struct stream *stream, const void *data, size_t len)
{
	stream->size += fwrite(data, 1, len, stream->trace);
}

/*
 * Other readers have no index, so the gap is marked in their terms too: enough
 * to finish a packet that was cut short, and then an Overflow packet.
 */
static void mark_gap(struct stream *stream)
{
	uint8_t mark[20];

	memset(mark, ETE_IGNORE, sizeof(mark));
	memcpy(mark + sizeof(mark) - 2, (uint8_t[]){ 0x00, 0x05 }, 2);
	if (stream->size && !stream->adrift)
		append(stream, mark, sizeof(mark));
	stream->adrift = true;
	stream->zeros = 0;
}

/* After a gap, trace may resume within a packet. Returns how much of @data no one could decode. */
static size_t find_sync(struct stream *stream, const uint8_t *data, size_t size)
{
	static const uint8_t zeros[SYNC_ZEROS];

	for (size_t i = 0; i < size; i++) {
		if (data[i] == SYNC_END && stream->zeros >= SYNC_ZEROS) {
			append(stream, zeros, sizeof(zeros));
			stream->adrift = false;
			return i;
		}
		stream->zeros = data[i] ? 0 : stream->zeros + 1;
	}
	return size;
}

int snapshot_add(struct snapshot *snapshot, unsigned int cpu, const struct kt_trbe_chunk *chunk,
		 const uint8_t *data)
{
	struct stream *stream = stream_of(snapshot, cpu);
	struct piece piece = { .chunk = *chunk };
	struct buf line = {};

	if (!stream)
		return cannot_write(snapshot);
	piece.offset = stream->size;
	if (chunk->gap) {
		snapshot->gaps[chunk->gap]++;
		mark_gap(stream);
	} else {
		size_t skip = stream->adrift ? find_sync(stream, data, chunk->size) : 0;

		append(stream, data + skip, chunk->size - skip);
		piece.chunk.size = stream->size - piece.offset;
		snapshot->bytes += piece.chunk.size;
		snapshot->skipped += (uint64_t)chunk->size - piece.chunk.size;
	}

	piece_print(&line, &piece);
	fputs(buf_str(&line), stream->index);
	buf_free(&line);
	return ferror(stream->trace) || ferror(stream->index) ? cannot_write(snapshot) : STATUS_OK;
}

static bool is_covered_later(const struct manifest *manifest, const struct code_map *map)
{
	for (const struct code_map *other = map + 1; other < manifest->maps + manifest->nr_maps;
	     other++) {
		if (other->file && other->start < map->end && map->start < other->end)
			return true;
	}
	return false;
}

/* OpenCSD's snapshots have one address space. Where mappings collide, it gets the last. */
static void describe_memory(struct buf *ini, const struct snapshot *snapshot)
{
	const struct manifest *manifest = &snapshot->manifest;

	for (size_t i = 0; i < manifest->nr_maps; i++) {
		const struct code_map *map = &manifest->maps[i];
		uint64_t length = map->end - map->start;
		struct stat st;
		char name[32];

		snprintf(name, sizeof(name), "code/%u", map->file);
		if (is_covered_later(manifest, map) || fstatat(snapshot->dir, name, &st, 0) ||
		    map->offset >= (uint64_t)st.st_size)
			continue;
		if (length > st.st_size - map->offset)
			length = st.st_size - map->offset;
		buf_printf(ini, "\n[dump%zu]\nfile=%s\naddress=0x%" PRIx64 "\n", i, name,
			   map->start);
		buf_printf(ini, "offset=0x%" PRIx64 "\nlength=0x%" PRIx64 "\n", map->offset,
			   length - length % 4);
	}
}

/* This empties @text. */
static int save(struct snapshot *snapshot, const char *name, struct buf *text)
{
	int status = snapshot_write(snapshot, name, text->data, text->len);

	buf_free(text);
	return status;
}

static int describe_unit(struct snapshot *snapshot, const struct unit *unit, struct buf *memory)
{
	struct buf ini = {};
	char name[32];
	int status;

	buf_printf(&ini, "[device]\nname=core%u\nclass=core\ntype=ARM-AA64\n\n[regs]\n%s",
		   unit->cpu, buf_str(memory));
	snprintf(name, sizeof(name), "core%u.ini", unit->cpu);
	status = save(snapshot, name, &ini);
	if (status)
		return status;

	buf_printf(&ini, "[device]\nname=ete%u\nclass=trace_source\ntype=ETE\n\n[regs]\n",
		   unit->cpu);
	for (size_t i = 0; i < CNTFRQ; i++)
		buf_printf(&ini, "%s=0x%x\n", unit_register_names[i], unit->regs[i]);
	snprintf(name, sizeof(name), "ete%u.ini", unit->cpu);
	return save(snapshot, name, &ini);
}

/* Add @format for each unit, with its CPU in place of each "#". */
static void for_units(struct buf *ini, const struct manifest *manifest, const char *format,
		      const char *separator)
{
	for (size_t i = 0; i < manifest->nr_units; i++) {
		buf_puts(ini, i ? separator : "");
		for (const char *c = format; *c; c++) {
			if (*c == '#')
				buf_dec(ini, manifest->units[i].cpu, 0, 0);
			else
				buf_putc(ini, *c);
		}
	}
}

static int describe_buffers(struct snapshot *snapshot)
{
	const struct manifest *manifest = &snapshot->manifest;
	struct buf ini = {};
	int status;

	buf_puts(&ini, "[snapshot]\nversion=1.0\n\n[device_list]\n");
	for_units(&ini, manifest, "core#=core#.ini\nete#=ete#.ini\n", "");
	buf_puts(&ini, "\n[trace]\nmetadata=trace.ini\n");
	status = save(snapshot, "snapshot.ini", &ini);
	if (status)
		return status;

	buf_puts(&ini, "[trace_buffers]\nbuffers=");
	for_units(&ini, manifest, "buffer#", ",");
	for_units(&ini, manifest, "\n\n[buffer#]\nname=cpu#\nfile=cpu#.bin\nformat=source_data",
		  "");
	buf_puts(&ini, "\n\n[source_buffers]\n");
	for_units(&ini, manifest, "ete#=cpu#\n", "");
	buf_puts(&ini, "\n[core_trace_sources]\n");
	for_units(&ini, manifest, "core#=ete#\n", "");
	return save(snapshot, "trace.ini", &ini);
}

/* A unit that made no trace is left out. */
static int finish_streams(struct snapshot *snapshot)
{
	struct manifest *manifest = &snapshot->manifest;
	size_t kept = 0;

	for (size_t i = 0; i < manifest->nr_units; i++) {
		unsigned int cpu = manifest->units[i].cpu;

		if (cpu >= snapshot->nr_streams || !snapshot->streams[cpu].index)
			continue;
		if (fflush(snapshot->streams[cpu].trace) || fflush(snapshot->streams[cpu].index))
			return cannot_write(snapshot);
		manifest->units[kept++] = manifest->units[i];
	}
	manifest->nr_units = kept;
	return STATUS_OK;
}

int snapshot_finish(struct snapshot *snapshot)
{
	int status = finish_streams(snapshot);
	struct buf text = {};

	describe_memory(&text, snapshot);
	for (size_t i = 0; !status && i < snapshot->manifest.nr_units; i++)
		status = describe_unit(snapshot, &snapshot->manifest.units[i], &text);
	buf_free(&text);
	status = status ?: describe_buffers(snapshot);
	if (status)
		return status;

	/* Last, so that only a whole capture has one. */
	manifest_print(&text, &snapshot->manifest);
	return save(snapshot, "manifest", &text);
}

void snapshot_free(struct snapshot *snapshot)
{
	for (size_t cpu = 0; cpu < snapshot->nr_streams; cpu++) {
		if (snapshot->streams[cpu].trace)
			fclose(snapshot->streams[cpu].trace);
		if (snapshot->streams[cpu].index)
			fclose(snapshot->streams[cpu].index);
	}
	free(snapshot->streams);
	manifest_free(&snapshot->manifest);
	if (snapshot->dir >= 0)
		close(snapshot->dir);
}
