/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_SNAPSHOT_H
#define KTRAIL_TRBE_SNAPSHOT_H

#include <sys/types.h>

#include "../../include/ktrail/trbe.h"
#include "lib/buf.h"

/*
 * A capture is a folder in OpenCSD's snapshot format, with more beside it:
 *
 *   *.ini		OpenCSD's description of the rest
 *   cpuN.bin		a CPU's trace
 *   code/N		a copy of a mapped file, or of some of the kernel
 *   cpuN.index		"trace OFFSET SIZE COUNTER TIME" and "gap CAUSE TIME"
 *   manifest		the units, tasks and mappings
 *   kallsyms		if the kernel was traced
 */

#define SNAPSHOT_VERSION "ktrail-trbe 1"
#define KERNEL_PID (-1)

/* The registers of a line of trbe/units, in its order. */
enum unit_register {
	TRCCONFIGR,
	TRCTRACEIDR,
	TRCDEVARCH,
	TRCIDR0,
	TRCIDR1,
	TRCIDR2,
	TRCIDR8,
	CNTFRQ,
	NR_UNIT_REGISTERS
};

struct unit {
	unsigned int cpu;
	uint32_t regs[NR_UNIT_REGISTERS];
};

struct traced_task {
	pid_t tid;
	pid_t pid;
	const char *name;
};

/* Code that a process, or the kernel, had mapped. */
struct code_map {
	pid_t pid;
	unsigned int file; /* N of code/N, or 0 if there is no copy */
	uint64_t exec_time; /* of the process; it tells one program from the next */
	uint64_t since;
	uint64_t start;
	uint64_t end;
	uint64_t offset;
	const char *path;
};

struct manifest {
	struct unit *units;
	size_t nr_units;
	struct traced_task *tasks;
	size_t nr_tasks;
	struct code_map *maps;
	size_t nr_maps;
	struct strlist strings;
};

/* A line of an index. */
struct piece {
	uint64_t offset;
	struct kt_trbe_chunk chunk;
};

/* manifest.c. Those that parse return false if @line is not valid, and print nothing. */
extern const char *const unit_register_names[NR_UNIT_REGISTERS];
extern const char *const gap_names[KT_TRBE_NR_GAPS];

/* These copy the strings. */
void manifest_add_task(struct manifest *manifest, const struct traced_task *task);
void manifest_add_map(struct manifest *manifest, const struct code_map *map);
/* Any line after the first. Those of trbe/units are such lines. */
bool manifest_parse(struct manifest *manifest, const char *line);
void manifest_print(struct buf *buf, const struct manifest *manifest);
void manifest_free(struct manifest *manifest);
bool piece_parse(struct piece *piece, const char *line);
void piece_print(struct buf *buf, const struct piece *piece);

/* snapshot.c: writing one. Each function says why it fails, and returns a status. */
struct snapshot {
	const char *path;
	int dir;
	struct manifest manifest;
	struct stream *streams; /* by CPU */
	size_t nr_streams;
	unsigned int nr_files;
	uint64_t bytes;
	uint64_t skipped; /* those between a gap and the next place where decoding can start */
	uint64_t gaps[KT_TRBE_NR_GAPS];
};

int snapshot_create(struct snapshot *snapshot, const char *path);
int snapshot_add(struct snapshot *snapshot, unsigned int cpu, const struct kt_trbe_chunk *chunk,
		 const uint8_t *data);
int snapshot_write(struct snapshot *snapshot, const char *name, const void *data, size_t len);
/* Save some code, and give its number for struct code_map. */
int snapshot_add_code(struct snapshot *snapshot, const void *data, size_t len, unsigned int *file);
/* Describe what has been added, as the manifest now stands. */
int snapshot_finish(struct snapshot *snapshot);
void snapshot_free(struct snapshot *snapshot);

#endif /* KTRAIL_TRBE_SNAPSHOT_H */
