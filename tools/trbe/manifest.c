// SPDX-License-Identifier: GPL-2.0-only
/* The lines of a capture's manifest and of its indexes. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "lib/escape.h"
#include "lib/parse.h"
#include "snapshot.h"

const char *const unit_register_names[] = {
	"TRCCONFIGR", "TRCTRACEIDR", "TRCDEVARCH", "TRCIDR0",
	"TRCIDR1",    "TRCIDR2",     "TRCIDR8",	   "CNTFRQ",
};

const char *const gap_names[] = { KT_TRBE_GAP_NAMES };

/* Whether *@line starts with @prefix, which is then passed. */
static bool take(const char **line, const char *prefix)
{
	const char *rest = *line ? skip_prefix(*line, prefix) : NULL;

	*line = rest ?: *line;
	return rest;
}

/* Pass a number and the space after it, or else set *@line to NULL. */
static uint64_t take_number(const char **line, uint64_t max)
{
	uint64_t value;
	char *end;

	if (!*line || !isdigit((unsigned char)**line)) {
		*line = NULL;
		return 0;
	}
	errno = 0;
	value = strtoull(*line, &end, 0);
	*line = errno || value > max || (*end && *end != ' ') ? NULL : end + !!*end;
	return value;
}

/* Escaped, so that a name cannot forge a line. */
static const char *keep(struct manifest *manifest, const char *text)
{
	struct buf buf = {};

	escape_text(&buf, text, strlen(text));
	strlist_add(&manifest->strings, buf_str(&buf));
	buf_free(&buf);
	return manifest->strings.items[manifest->strings.count - 1];
}

#define APPEND(array, count) \
	((array) = xrealloc(array, (count) + 1, sizeof(*(array))), &(array)[(count)++])

void manifest_add_task(struct manifest *manifest, const struct traced_task *task)
{
	struct traced_task *copy = APPEND(manifest->tasks, manifest->nr_tasks);

	*copy = *task;
	copy->name = keep(manifest, task->name);
}

void manifest_add_map(struct manifest *manifest, const struct code_map *map)
{
	struct code_map *copy = APPEND(manifest->maps, manifest->nr_maps);

	*copy = *map;
	copy->path = keep(manifest, map->path);
}

static bool parse_unit(struct manifest *manifest, const char *line)
{
	struct unit unit = { .cpu = take_number(&line, MAX_CPUS - 1) };

	for (size_t i = 0; i < NR_UNIT_REGISTERS; i++) {
		if (!take(&line, unit_register_names[i]) || !take(&line, "="))
			return false;
		unit.regs[i] = take_number(&line, UINT32_MAX);
	}
	for (size_t i = 0; i < manifest->nr_units; i++) {
		if (manifest->units[i].cpu == unit.cpu)
			return false;
	}
	if (!line || *line)
		return false;
	*APPEND(manifest->units, manifest->nr_units) = unit;
	return true;
}

static bool parse_task(struct manifest *manifest, const char *line)
{
	struct traced_task task;

	task.tid = take_number(&line, INT32_MAX);
	task.pid = take_number(&line, INT32_MAX);
	task.name = line;
	if (line)
		manifest_add_task(manifest, &task);
	return line;
}

static bool parse_map(struct manifest *manifest, const char *line)
{
	struct code_map map;

	map.pid = take(&line, "kernel ") ? KERNEL_PID : (pid_t)take_number(&line, INT32_MAX);
	map.exec_time = take_number(&line, UINT64_MAX);
	map.since = take_number(&line, UINT64_MAX);
	map.start = take_number(&line, UINT64_MAX);
	map.end = take_number(&line, UINT64_MAX);
	map.offset = take_number(&line, UINT64_MAX);
	map.file = take_number(&line, UINT32_MAX);
	map.path = line;
	if (!line || map.start >= map.end)
		return false;
	manifest_add_map(manifest, &map);
	return true;
}

bool manifest_parse(struct manifest *manifest, const char *line)
{
	if (take(&line, "cpu"))
		return parse_unit(manifest, line);
	if (take(&line, "task "))
		return parse_task(manifest, line);
	return take(&line, "map ") && parse_map(manifest, line);
}

static void print_map(struct buf *buf, const struct code_map *map)
{
	if (map->pid == KERNEL_PID)
		buf_puts(buf, "map kernel");
	else
		buf_printf(buf, "map %d", map->pid);
	buf_printf(buf, " %" PRIu64 " %" PRIu64 " %#" PRIx64 " %#" PRIx64 " %#" PRIx64 " %u %s\n",
		   map->exec_time, map->since, map->start, map->end, map->offset, map->file,
		   map->path);
}

void manifest_print(struct buf *buf, const struct manifest *manifest)
{
	buf_puts(buf, SNAPSHOT_VERSION "\n");
	for (size_t i = 0; i < manifest->nr_units; i++) {
		buf_printf(buf, "cpu%u", manifest->units[i].cpu);
		for (size_t reg = 0; reg < NR_UNIT_REGISTERS; reg++)
			buf_printf(buf, " %s=%#x", unit_register_names[reg],
				   manifest->units[i].regs[reg]);
		buf_putc(buf, '\n');
	}
	for (size_t i = 0; i < manifest->nr_tasks; i++) {
		const struct traced_task *task = &manifest->tasks[i];

		buf_printf(buf, "task %d %d %s\n", task->tid, task->pid, task->name);
	}
	for (size_t i = 0; i < manifest->nr_maps; i++)
		print_map(buf, &manifest->maps[i]);
}

void manifest_free(struct manifest *manifest)
{
	free(manifest->units);
	free(manifest->tasks);
	free(manifest->maps);
	strlist_free(&manifest->strings);
	*manifest = (struct manifest){};
}

bool piece_parse(struct piece *piece, const char *line)
{
	*piece = (struct piece){};
	if (take(&line, "trace ")) {
		piece->offset = take_number(&line, INT64_MAX - UINT32_MAX);
		piece->chunk.size = take_number(&line, UINT32_MAX);
		piece->chunk.counter = take_number(&line, UINT64_MAX);
	} else if (take(&line, "gap ")) {
		for (size_t gap = 1; !piece->chunk.gap && gap < KT_TRBE_NR_GAPS; gap++)
			piece->chunk.gap = take(&line, gap_names[gap]) ? gap : 0;
		if (!piece->chunk.gap || !take(&line, " "))
			return false;
	} else {
		return false;
	}
	piece->chunk.time = take_number(&line, UINT64_MAX);
	return line && !*line;
}

void piece_print(struct buf *buf, const struct piece *piece)
{
	const struct kt_trbe_chunk *chunk = &piece->chunk;

	if (chunk->gap)
		buf_printf(buf, "gap %s %llu\n", gap_names[chunk->gap], chunk->time);
	else
		buf_printf(buf, "trace %" PRIu64 " %u %llu %llu\n", piece->offset, chunk->size,
			   chunk->counter, chunk->time);
}
