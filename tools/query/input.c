// SPDX-License-Identifier: GPL-2.0-only
/* From a file to its packets: framing, decompression, and finding the way again after damage. */
#include <errno.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "input.h"
#include "lib/diag.h"
#include "progress.h"
#include "stats.h"

#define READ_SIZE (256UL << 10)
#define MAX_PACKET_SIZE (64UL << 20)
#define MAX_PACKET_FIELDS 64
#define MAX_HEADER_SIZE 11
#define MAX_NOTES 5
#define PACKET_TAG (PF_TRACE_PACKET << 3 | WIRE_BYTES)

/* Real traces shrink less than thirtyfold. */
#define SIZE_ALLOWANCE (256ULL << 20)
#define MAX_RATIO 100

struct input {
	const struct source *source;
	struct dict *stats;
	packet_fn *fn;
	void *data;
	gzFile file; /* which passes on what is not gzipped */
	bool drained;
	int error;
	uint64_t size, consumed; /* of the file */
	uint64_t unpacked;
	uint64_t offset; /* of the packet in hand */
	uint64_t nr_packets;
	unsigned int nr_notes;
	struct buf window, inflated;
	ZSTD_DCtx *zstd;
};

/* Packets end to end: the file, or what a compressed packet holds. */
struct stream {
	struct span rest;
	bool nested;
};

static void damage(struct input *input, enum stat_id id, uint64_t amount, const char *what)
{
	*stat_at(input->stats, id, NONE) += amount;
	if (input->source->quiet || input->nr_notes++ >= MAX_NOTES)
		return;
	progress_end();
	note("%s: at byte %" PRIu64 ": %s", input->source->name, input->offset, what);
}

/* How much more may be unpacked. */
static uint64_t allowance(const struct input *input)
{
	uint64_t limit = input->source->max_size ?: SIZE_ALLOWANCE + MAX_RATIO * input->consumed;

	return limit > input->unpacked ? limit - input->unpacked : 0;
}

static void give_up(struct input *input)
{
	damage(input, STAT_OVER_SIZE_LIMIT, 1,
	       "it unpacks to too much, and the rest is not read; see --max-size");
	input->drained = true;
	input->unpacked = UINT64_MAX;
}

static void read_more(struct input *input)
{
	int len = gzread(input->file, buf_reserve(&input->window, READ_SIZE), READ_SIZE), err;

	input->drained = len <= 0;
	if (input->drained) {
		gzerror(input->file, &err);
		if (err == Z_ERRNO)
			input->error = errno;
		else if (err)
			damage(input, STAT_BAD_COMPRESSION, 1,
			       "the gzip stream is damaged or cut short");
		return;
	}
	input->window.len += len;
	if (gzdirect(input->file)) {
		input->consumed += len;
	} else {
		z_off_t offset = gzoffset(input->file);

		input->consumed = offset > 0 ? (uint64_t)offset : input->consumed;
		if ((uint64_t)len > allowance(input))
			give_up(input);
		else
			input->unpacked += len;
	}
	progress_show("Reading", input->consumed, input->size);
}

/* Whether the stream has @len more bytes. It may move. */
static bool fill(struct input *input, struct stream *stream, size_t len)
{
	struct buf *window = &input->window;

	if (span_len(stream->rest) >= len || stream->nested || input->drained)
		return span_len(stream->rest) >= len;
	window->len = span_len(stream->rest);
	if (window->len)
		memmove(window->data, stream->rest.at, window->len); /* NOLINT: it is not empty */
	/* Half as much again, or damage that keeps asking for a little more would take an age. */
	while (window->len < len + len / 2 && !input->drained)
		read_more(input);
	stream->rest.at = (const uint8_t *)window->data;
	stream->rest.end = stream->rest.at + window->len;
	return window->len >= len;
}

enum framing {
	FRAME_WHOLE,
	FRAME_CUT, /* the stream ends inside it */
	FRAME_BAD,
};

/* Find what the stream's next packet holds, without taking it. */
static enum framing frame(struct input *input, struct stream *stream, struct span *packet)
{
	bool room = fill(input, stream, MAX_HEADER_SIZE);
	struct span rest = stream->rest;
	size_t header;
	uint64_t len;

	*packet = (struct span){};
	if (*rest.at++ != PACKET_TAG)
		return FRAME_BAD;
	if (!read_varint(&rest, &len))
		return room ? FRAME_BAD : FRAME_CUT;
	if (len > MAX_PACKET_SIZE)
		return FRAME_BAD;
	header = rest.at - stream->rest.at;
	room = fill(input, stream, header + len);
	packet->at = stream->rest.at + header; /* NOLINT: a stream with a header has bytes */
	packet->end = room ? packet->at + len : stream->rest.end;
	return room ? FRAME_WHOLE : FRAME_CUT;
}

/*
 * Whether the packet is well formed. After damage it must also look like a packet, since
 * other messages are lists of field 1 too. *@compressed is set if it holds others.
 */
static bool inspect(struct span packet, bool wary, struct field *compressed)
{
	bool sequence = false, payload = false;
	struct field field;

	*compressed = (struct field){};
	for (int i = 0; (!wary || i < MAX_PACKET_FIELDS) && next_field(&packet, &field); i++) {
		sequence |= field.number == PF_PACKET_SEQUENCE_ID && field.type == WIRE_VARINT;
		payload |= field.type == WIRE_BYTES;
		if (field.number == PF_PACKET_DEFLATED || field.number == PF_PACKET_ZSTD)
			*compressed = field;
	}
	return packet.at == packet.end &&
	       (!wary || (sequence && payload) || span_len(compressed->bytes));
}

/* These add up to a little over @limit bytes to ->inflated, and say whether all went well. */

static bool inflate_zlib(struct input *input, struct span packed, size_t limit)
{
	z_stream z = { .next_in = (uint8_t *)packed.at, .avail_in = span_len(packed) };
	struct buf *out = &input->inflated;
	int err = inflateInit(&z);

	while (err == Z_OK && out->len <= limit) {
		z.next_out = (uint8_t *)buf_reserve(out, READ_SIZE);
		z.avail_out = READ_SIZE;
		err = inflate(&z, Z_NO_FLUSH);
		out->len += READ_SIZE - z.avail_out;
	}
	inflateEnd(&z);
	return err == Z_STREAM_END;
}

static bool inflate_zstd(struct input *input, struct span packed, size_t limit)
{
	ZSTD_inBuffer from = { packed.at, span_len(packed), 0 };
	struct buf *out = &input->inflated;

	input->zstd = input->zstd ?: must_have(ZSTD_createDCtx());
	ZSTD_DCtx_reset(input->zstd, ZSTD_reset_session_only);
	while (out->len <= limit) {
		ZSTD_outBuffer to = { buf_reserve(out, READ_SIZE), READ_SIZE, 0 };
		size_t more = ZSTD_decompressStream(input->zstd, &to, &from);

		out->len += to.pos;
		if (ZSTD_isError(more) || (from.pos == from.size && (!more || to.pos < to.size)))
			return !more;
	}
	return false;
}

static void read_stream(struct input *input, struct stream *stream);

/* What comes out of a part that is @cut short is good. A bad checksum casts doubt on all of it. */
static void read_compressed(struct input *input, const struct field *field, bool cut)
{
	size_t limit = allowance(input) < MAX_PACKET_SIZE ? allowance(input) : MAX_PACKET_SIZE;
	struct buf *out = &input->inflated;
	struct stream stream = { .nested = true };
	bool whole;

	out->len = 0;
	whole = field->number == PF_PACKET_ZSTD ? inflate_zstd(input, field->bytes, limit) :
						  inflate_zlib(input, field->bytes, limit);
	if (out->len > allowance(input)) {
		give_up(input);
		return;
	}
	input->unpacked += out->len;
	if (out->len > limit) {
		damage(input, STAT_OVER_SIZE_LIMIT, 1, "a packet unpacks to more than 64 MiB");
	} else if (!whole && !cut) {
		damage(input, STAT_BAD_COMPRESSION, 1, "a compressed packet is damaged");
	} else {
		stream.rest.at = (const uint8_t *)out->data;
		stream.rest.end = stream.rest.at + out->len;
		read_stream(input, &stream);
	}
}

/* The file ends inside @packet. If that is compressed, it may hold thousands that are whole. */
static void salvage(struct input *input, struct span packet)
{
	struct field field;
	uint64_t tag, len;

	while (next_field(&packet, &field))
		;
	if (!read_varint(&packet, &tag) || !read_varint(&packet, &len))
		return;
	field = (struct field){ .number = tag >> 3, .bytes = packet };
	if (field.number == PF_PACKET_DEFLATED || field.number == PF_PACKET_ZSTD)
		read_compressed(input, &field, true);
}

/* Move on to the next thing that looks like a packet. Returns the bytes passed over. */
static uint64_t skip_damage(struct input *input, struct stream *stream)
{
	struct field compressed;
	struct span packet;
	uint64_t skipped = 0;

	do {
		stream->rest.at++;
		skipped++;
	} while (fill(input, stream, 1) && (frame(input, stream, &packet) != FRAME_WHOLE ||
					    !inspect(packet, true, &compressed)));
	return skipped;
}

static void read_stream(struct input *input, struct stream *stream)
{
	while (input->unpacked != UINT64_MAX && fill(input, stream, 1)) {
		struct field compressed;
		struct span packet;
		enum framing framing = frame(input, stream, &packet);
		uint64_t len;

		if (framing == FRAME_WHOLE && inspect(packet, false, &compressed)) {
			len = packet.end - stream->rest.at;
			stream->rest.at = packet.end;
			if (!compressed.number) {
				input->nr_packets++;
				input->fn(input->data, packet);
			} else if (stream->nested) {
				damage(input, STAT_BAD_COMPRESSION, 1,
				       "a compressed packet holds another");
			} else {
				read_compressed(input, &compressed, false);
			}
		} else {
			/* A stream that has been found short does not move again. */
			len = skip_damage(input, stream);
			if (framing != FRAME_CUT || span_len(stream->rest)) {
				damage(input, STAT_CORRUPT_BYTES, len, "it is corrupt");
			} else if (stream->nested) {
				*stat_at(input->stats, STAT_TRUNCATED_BYTES, NONE) += len;
			} else {
				damage(input, STAT_TRUNCATED_BYTES, len, "it ends inside a packet");
				salvage(input, packet);
			}
		}
		input->offset += stream->nested ? 0 : len;
	}
}

int input_read(const struct source *source, struct dict *stats, uint64_t *size, packet_fn *fn,
	       void *data)
{
	struct input input = { source, stats, fn, data, .drained = source->fd < 0 };
	struct stream stream = { .rest = source->memory };
	struct stat status;

	input.consumed = span_len(source->memory);
	if (source->fd >= 0) {
		input.size = fstat(source->fd, &status) ? 0 : status.st_size;
		input.file = must_have(gzdopen(dup(source->fd), "r"));
		gzbuffer(input.file, READ_SIZE / 4);
	}
	read_stream(&input, &stream);
	progress_end();
	*size = input.size ?: input.consumed;

	if (input.file)
		gzclose(input.file);
	ZSTD_freeDCtx(input.zstd);
	buf_free(&input.inflated);
	buf_free(&input.window);
	if (input.error)
		return fail_errno(input.error, "cannot read %s", source->name);
	if (input.nr_packets)
		return STATUS_OK;
	if (source->quiet)
		return STATUS_FAILED;
	return fail(STATUS_FAILED, "%s: %s", source->name,
		    *size ? "no packet of a Perfetto trace can be read from it" : "it is empty");
}
