/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_STORE_H
#define KTRAIL_RECORD_STORE_H

#include "buffer.h"
#include "perfetto/file.h"
#include "source.h"

/* What a recording has gathered, and the making of files from it. */
struct store {
	const Pf__TraceConfig *config;
	struct pf_file *file;
	struct buffer *buffers;
	struct pf_writer *writer; /* for the session's own packets */
	uint64_t started;
};

int store_open(struct store *store, const Pf__TraceConfig *config, const char *path);
int store_close(struct store *store);

/* Recording has begun, no earlier than @time. */
void store_start(struct store *store, uint64_t time);
/* After @sources have been read: keep the slow ones' data as old as the others'. */
void store_age(struct store *store, struct source **sources);
/* With write_into_file, write out all that there is. */
void store_stream(struct store *store, struct source **sources);
/* Write all that there is to @fd, which it closes, and keep it. */
int store_clone(struct store *store, struct source **sources, int fd, const char *name);
/* Complete the output. */
int store_finish(struct store *store, struct source **sources);

#endif /* KTRAIL_RECORD_STORE_H */
