/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_QUERY_INPUT_H
#define KTRAIL_QUERY_INPUT_H

#include "decode.h"
#include "store.h"

/* A trace file: a descriptor, or else bytes in memory. */
struct source {
	const char *name;
	int fd;
	struct span memory;
	uint64_t max_size; /* after decompression; 0 for a limit that follows the file's size */
	bool quiet; /* count damage, but do not say where it is */
};

typedef void packet_fn(void *data, struct span packet);

/*
 * Call @fn for each packet that is well formed, compressed or not. What is not is
 * counted in @stats. *@size becomes the size of the file.
 */
int input_read(const struct source *source, struct dict *stats, uint64_t *size, packet_fn *fn,
	       void *data);

#endif /* KTRAIL_QUERY_INPUT_H */
