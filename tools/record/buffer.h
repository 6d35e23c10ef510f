/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RECORD_BUFFER_H
#define KTRAIL_RECORD_BUFFER_H

#include "config.h"
#include "perfetto/writer.h"

/* One of a config's buffers: a queue of chunks that never holds more than its size. */
struct buffer {
	struct pf_sink sink;
	struct pf_sink *spill; /* if set, a full buffer is emptied into this, and loses nothing */
	bool discards; /* when full, it loses the newest chunks and not the oldest */
	uint64_t used;
	struct chunk *oldest;
	struct chunk **end;
	uint64_t aged_at; /* stats.bytes_written, when buffer_has_aged() was last true */
	Pf__BufferStats stats;
};

void buffer_init(struct buffer *buffer, const Pf__BufferConfig *config, struct pf_sink *spill);
void buffer_copy(const struct buffer *buffer, struct pf_sink *to);
void buffer_clear(struct buffer *buffer);

/* True once for each quarter of its size that has been written, if it can lose chunks. */
bool buffer_has_aged(struct buffer *buffer);

#endif /* KTRAIL_RECORD_BUFFER_H */
