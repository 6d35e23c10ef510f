// SPDX-License-Identifier: GPL-2.0-only
/* A recording's buffers. */
#include <stdlib.h>
#include <sys/param.h>

#include "buffer.h"

/* Larger chunks repeat less interned data, but a ring loses more with each. */
#define CHUNKS_IN_BUFFER 16
#define MAX_CHUNK_SIZE (2 << 20)

struct chunk {
	struct chunk *next;
	size_t len;
	char data[];
};

static void drop_oldest(struct buffer *buffer)
{
	struct chunk *chunk = buffer->oldest;

	buffer->oldest = chunk->next;
	if (!buffer->oldest)
		buffer->end = &buffer->oldest;
	buffer->used -= chunk->len;
	free(chunk);
}

/* Returns false if the new chunk is not to be stored. */
static bool make_room(struct buffer *buffer, const void *data, size_t len)
{
	Pf__BufferStats *stats = &buffer->stats;

	if (buffer->spill) {
		buffer_copy(buffer, buffer->spill);
		buffer_clear(buffer);
		buffer->spill->take(buffer->spill, data, len);
		return false;
	}
	if (buffer->discards || len > stats->buffer_size) {
		PF_SET(stats, chunks_discarded, stats->chunks_discarded + 1);
		return false;
	}
	while (buffer->used + len > stats->buffer_size) {
		PF_SET(stats, chunks_overwritten, stats->chunks_overwritten + 1);
		PF_SET(stats, bytes_overwritten, stats->bytes_overwritten + buffer->oldest->len);
		drop_oldest(buffer);
	}
	return true;
}

static void take_chunk(struct pf_sink *sink, const void *data, size_t len)
{
	struct buffer *buffer = (struct buffer *)sink;
	Pf__BufferStats *stats = &buffer->stats;
	struct chunk *chunk;
	/* Once it has discarded one, a smaller one that fitted would follow a hole. */
	bool full = buffer->used + len > stats->buffer_size ||
		    (buffer->discards && stats->chunks_discarded);

	PF_SET(stats, chunks_written, stats->chunks_written + 1);
	PF_SET(stats, bytes_written, stats->bytes_written + len);
	if (full && !make_room(buffer, data, len))
		return;

	chunk = xrealloc(NULL, 1, sizeof(*chunk) + len);
	*chunk = (struct chunk){ .len = len };
	memcpy(chunk->data, data, len);
	*buffer->end = chunk;
	buffer->end = &chunk->next;
	buffer->used += len;
}

void buffer_init(struct buffer *buffer, const Pf__BufferConfig *config, struct pf_sink *spill)
{
	uint64_t size = config->size_kb * 1024ULL;

	*buffer = (struct buffer){
		.sink = { take_chunk, MIN(size / CHUNKS_IN_BUFFER, MAX_CHUNK_SIZE) },
		.spill = spill,
		.discards = config->fill_policy == PF__FILL_POLICY__DISCARD,
		.end = &buffer->oldest,
	};
	pf__buffer_stats__init(&buffer->stats);
	PF_SET(&buffer->stats, buffer_size, size);
}

void buffer_copy(const struct buffer *buffer, struct pf_sink *to)
{
	for (const struct chunk *chunk = buffer->oldest; chunk; chunk = chunk->next)
		to->take(to, chunk->data, chunk->len);
}

void buffer_clear(struct buffer *buffer)
{
	while (buffer->oldest)
		drop_oldest(buffer);
}

bool buffer_has_aged(struct buffer *buffer)
{
	const Pf__BufferStats *stats = &buffer->stats;

	if (buffer->spill || stats->bytes_written - buffer->aged_at < stats->buffer_size / 4)
		return false;
	buffer->aged_at = stats->bytes_written;
	return true;
}
