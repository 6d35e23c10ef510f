/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_TRBE_CAPTURE_H
#define KTRAIL_TRBE_CAPTURE_H

#include "snapshot.h"
#include "symbols/frame.h"

/* A capture that is open for decoding: who ran, and what code was where. */
struct capture {
	const char *path;
	int dir;
	struct manifest manifest; /* sorted: tasks by tid, and maps by pid and then time */
	struct code_file *files; /* one for each map, opened on first use */
};

int capture_open(struct capture *capture, const char *path);
void capture_close(struct capture *capture);

/* NULL if nothing is known of it. */
const struct traced_task *capture_task(const struct capture *capture, pid_t tid);
const struct code_map *capture_map(const struct capture *capture, pid_t tid, uint64_t time,
				   uint64_t address);

/* Copy up to @size bytes of the code at @address, which is in @map. Returns how many. */
size_t capture_read(struct capture *capture, const struct code_map *map, uint64_t address,
		    void *code, size_t size);
/* @map may be NULL. */
void capture_frame(struct capture *capture, const struct code_map *map, uint64_t address,
		   struct frame *frame);

static inline bool is_kernel_address(uint64_t address)
{
	return address >> 63;
}

#endif /* KTRAIL_TRBE_CAPTURE_H */
