/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reading the rings of a buffer, merged in time order. None of this needs kt_mutex.
 */
#ifndef _KT_READER_H
#define _KT_READER_H

#include "core/core.h"

enum kt_read_mode {
	KT_READ_LIVE, /* what the live buffer held at the first batch */
	KT_READ_SNAPSHOT, /* likewise for the spare buffer */
	KT_READ_CONSUME, /* whichever buffer is live, taking the records */
};

/**
 * struct kt_reader - a pass over a buffer
 * @inst: whose buffer
 * @mode: which, and how
 * @which: a CPU, or %KT_ALL_CPUS
 * @buffer: the buffer that @rings read
 * @generation: its generation then
 * @taken: the top of the heap has been consumed, and is out of place
 * @nr_rings: how many CPUs it reads
 * @nr_heap: how many of them have a record ready
 * @heap: those, earliest first
 * @rings: each CPU's reader
 */
struct kt_reader {
	struct kt_instance *inst;
	enum kt_read_mode mode;
	int which;
	struct kt_buffer *buffer;
	unsigned long generation;
	bool taken;
	unsigned int nr_rings;
	unsigned int nr_heap;
	struct kt_ring_reader **heap;
	struct kt_ring_reader rings[];
};

struct kt_reader *kt_reader_create(struct kt_instance *inst, int which, enum kt_read_mode mode);
void kt_reader_destroy(struct kt_reader *reader);
void kt_reader_rewind(struct kt_reader *reader);

/* Records are read in batches, during which the buffer cannot be cleared or resized. */
void kt_reader_begin(struct kt_reader *reader);
const struct kt_record *kt_reader_peek(struct kt_reader *reader);
void kt_reader_consume(struct kt_reader *reader);
void kt_reader_end(struct kt_reader *reader);

/* The ring of the last record that was peeked at. */
static inline struct kt_ring_reader *kt_reader_ring(struct kt_reader *reader)
{
	return reader->heap[0];
}

void kt_get_tail(struct kt_instance *inst, struct kt_cpu_buffer *cpu_buffer,
		 struct kt_cursor *tail);

/* Needs a batch, buffer_sem or kt_mutex. */
void kt_buffer_stats(struct kt_instance *inst, struct kt_buffer *buffer, int which,
		     struct kt_ring_stats *total);

#endif /* _KT_READER_H */
