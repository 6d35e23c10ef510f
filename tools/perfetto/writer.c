// SPDX-License-Identifier: MIT
/* A sequence of packets, cut into chunks that each stand alone. */
#include <stdlib.h>

#include "lib/dict.h"
#include "wire.h"
#include "writer.h"

/* Perfetto keeps sequence 1 for its service. */
#define FIRST_SEQUENCE 2

struct pf_writer {
	struct pf_sink *sink;
	uint32_t sequence;
	uint64_t chunk;
	struct buf out; /* the chunk so far */
	size_t packet; /* where in it the open packet starts */
	struct dict tables[PF_INTERNED_END];
	struct buf interned; /* the items that the next packet must define */
	struct buf scratch;
};

struct pf_writer *pf_writer_new(struct pf_sink *sink)
{
	static uint32_t next_sequence = FIRST_SEQUENCE;
	struct pf_writer *writer = xzalloc(1, sizeof(*writer));

	writer->sink = sink;
	writer->sequence = next_sequence++;
	writer->chunk = 1;
	return writer;
}

void pf_writer_number(struct pf_writer *writer, uint32_t sequence)
{
	writer->sequence = MAX(sequence, FIRST_SEQUENCE);
}

void pf_writer_flush(struct pf_writer *writer)
{
	if (writer->out.len)
		writer->sink->take(writer->sink, writer->out.data, writer->out.len);
	writer->out.len = 0;
	writer->interned.len = 0;
	writer->chunk++;
	for (size_t i = 0; i < ARRAY_SIZE(writer->tables); i++)
		dict_free(&writer->tables[i]);
}

void pf_writer_free(struct pf_writer *writer)
{
	pf_writer_flush(writer);
	buf_free(&writer->out);
	buf_free(&writer->interned);
	buf_free(&writer->scratch);
	free(writer);
}

uint64_t pf_writer_chunk(const struct pf_writer *writer)
{
	return writer->chunk;
}

struct buf *pf_packet_begin(struct pf_writer *writer, uint64_t time)
{
	struct buf *out = &writer->out;
	bool first = !out->len;

	writer->packet = wire_begin(out, PF_TRACE_PACKET);
	if (time)
		wire_number(out, PF_PACKET_TIMESTAMP, time);
	wire_number(out, PF_PACKET_SEQUENCE_ID, writer->sequence);
	if (first)
		wire_number(out, PF_PACKET_SEQUENCE_FLAGS, PF_STATE_CLEARED);
	return out;
}

void pf_packet_end_early(struct pf_writer *writer)
{
	struct buf *interned = &writer->interned;

	if (interned->len)
		wire_bytes(&writer->out, PF_PACKET_INTERNED_DATA, interned->data, interned->len);
	interned->len = 0;
	wire_end(&writer->out, writer->packet);
}

void pf_packet_end(struct pf_writer *writer)
{
	pf_packet_end_early(writer);
	if (writer->out.len >= writer->sink->chunk_size)
		pf_writer_flush(writer);
}

/* @key is a string's text, or else the fields of the item that follow its ID. */
static uint64_t intern(struct pf_writer *writer, enum pf_interned kind, const char *key, size_t len,
		       bool is_string)
{
	struct dict *table = &writer->tables[kind];
	size_t known = table->count, id = dict_add(table, key, len) + 1;
	struct buf *out = &writer->interned;
	size_t item;

	if (id <= known)
		return id;
	item = wire_begin(out, kind);
	wire_number(out, PF_IID, id);
	if (is_string)
		wire_bytes(out, PF_STRING_TEXT, key, len);
	else
		buf_add(out, key, len);
	wire_end(out, item);
	return id;
}

uint64_t pf_intern(struct pf_writer *writer, enum pf_interned kind, const char *text, size_t len)
{
	return intern(writer, kind, text, len, true);
}

/* Intern the fields that have been added to the scratch buffer since @start, and remove them. */
static uint64_t intern_scratch(struct pf_writer *writer, enum pf_interned kind, size_t start)
{
	struct buf *scratch = &writer->scratch;
	uint64_t id = intern(writer, kind, scratch->data + start, scratch->len - start, false);

	scratch->len = start;
	return id;
}

static uint64_t intern_mapping(struct pf_writer *writer, const struct pf_frame *frame)
{
	const char *path = frame->file + (frame->file[0] == '/');
	struct buf *out = &writer->scratch;
	size_t start = out->len;

	wire_number(out, PF_MAPPING_BUILD_ID,
		    pf_intern(writer, PF_INTERNED_BUILD_ID, frame->build_id ?: "",
			      frame->build_id_len));
	wire_number(out, PF_MAPPING_PATH,
		    pf_intern(writer, PF_INTERNED_MAPPING_PATH, path, strlen(path)));
	return intern_scratch(writer, PF_INTERNED_MAPPING, start);
}

static uint64_t intern_frame(struct pf_writer *writer, const struct pf_frame *frame)
{
	const char *name = frame->function ?: "";
	uint64_t mapping = intern_mapping(writer, frame);
	struct buf *out = &writer->scratch;
	size_t start = out->len;

	wire_number(out, PF_FRAME_FUNCTION,
		    pf_intern(writer, PF_INTERNED_FUNCTION_NAME, name, strlen(name)));
	wire_number(out, PF_FRAME_MAPPING, mapping);
	wire_number(out, PF_FRAME_REL_PC, frame->offset);
	return intern_scratch(writer, PF_INTERNED_FRAME, start);
}

uint64_t pf_callstack(struct pf_writer *writer, const struct pf_frame *frames, size_t count)
{
	while (count--)
		wire_number(&writer->scratch, PF_CALLSTACK_FRAME,
			    intern_frame(writer, &frames[count]));
	return intern_scratch(writer, PF_INTERNED_CALLSTACK, 0);
}

void pf_sample(struct pf_writer *writer, const struct pf_sample *sample)
{
	struct buf *out = pf_packet_begin(writer, sample->time);
	size_t start = wire_begin(out, PF_PACKET_PERF_SAMPLE);

	wire_number(out, PF_SAMPLE_CPU, sample->cpu);
	wire_number(out, PF_SAMPLE_PID, sample->pid);
	wire_number(out, PF_SAMPLE_TID, sample->tid);
	if (sample->callstack)
		wire_number(out, PF_SAMPLE_CALLSTACK, sample->callstack);
	wire_number(out, PF_SAMPLE_CPU_MODE, sample->in_kernel ? PF_MODE_KERNEL : PF_MODE_USER);
	wire_end(out, start);
	pf_packet_end(writer);
}

uint64_t pf_now(void)
{
	return clock_ns(CLOCK_BOOTTIME);
}
