// SPDX-License-Identifier: GPL-2.0-only
/* Whatever a program puts in a chunk, the converter stays inside it, and writes a bounded amount. */
#include <string.h>
#include <unistd.h>

#include "fuzzer.h"
#include "programs/convert.h"
#include "programs/records.h"

/* Details, with '.' for a NUL: a string, an integer and a track. */
const char *const fuzz_tokens[] = {
	"........\x05.\x02.\x03.\x18.n.ab....",
	"........\x03.\x02...\x18.n.......",
	"........\x08.\x02...\x18.t.......",
	"",
	"\xff",
	NULL,
};

static size_t written;

static void count_chunk(struct pf_sink *sink, const void *chunk, size_t len)
{
	written += len;
}

static void convert(struct batch *batch)
{
	static struct pf_sink sink = { count_chunk, 4096 };
	static struct converter converter;

	if (!converter.writer) {
		close(converter_open(&converter, pf_writer_new(&sink), 1, 0, "fuzzer"));
		memset(converter.drain.region->names + REGION_NAMES_SIZE - 300, 'x', 300);
	}
	written = 0;
	converter_take(&converter, batch);
	converter_read(&converter, 0);
	pf_writer_flush(converter.writer);
	CHECK(written <= 1024 + 64 * batch->len);
}

/* As it is, and then as the details of one record, which random bytes would seldom make. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct batch batch = { .label.tid = 1 };
	struct event_record *record = (struct event_record *)batch.data;

	size = MIN(size, CHUNK_ROOM - sizeof(*record));
	batch.len = size;
	memcpy(batch.data, data, size);
	convert(&batch);

	batch.len += sizeof(*record);
	for (size_t i = 0; i < size; i++)
		batch.data[sizeof(*record) + i] = (char)(data[i] == '.' ? 0 : data[i]);
	*record = (struct event_record){ .names = size % 7 ? 0 : REGION_NAMES_SIZE - size,
					 .size = batch.len & ~7,
					 .type = size / 8 % 7,
					 .nr_details = size / 24 };
	convert(&batch);
	return 0;
}
