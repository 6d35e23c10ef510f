// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writing pprof's format. Protobuf messages that follow each other read as one,
 * so each sample and each name is packed, and compressed, as a profile of its own.
 * Name N is string N + 1, function N + 1 and location N + 1.
 */
#define ZLIB_CONST
#include <stdlib.h>
#include <zlib.h>

#include "flame.h"
#include "flame/pprof.pb-c.h"
#include "lib/escape.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define MEMORY_LEVEL 8
#define CHUNK (1 << 16)
#define MAPPING_ID 1

struct writer {
	const struct flame *flame;
	struct buf *out;
	struct buf packed;
	z_stream gzip;
	uint64_t nr_strings;
	bool timed; /* samples are also given as time */
};

static void compress_packed(struct writer *writer, int flush)
{
	writer->gzip.next_in = (const Bytef *)writer->packed.data;
	writer->gzip.avail_in = writer->packed.len;
	do {
		writer->gzip.next_out = (Bytef *)buf_reserve(writer->out, CHUNK);
		writer->gzip.avail_out = CHUNK;
		deflate(&writer->gzip, flush);
		writer->out->len += CHUNK - writer->gzip.avail_out;
	} while (!writer->gzip.avail_out);
	writer->packed.len = 0;
}

static void put(struct writer *writer, const Pprof__Profile *part)
{
	char *to = buf_reserve(&writer->packed, pprof__profile__get_packed_size(part));

	writer->packed.len += pprof__profile__pack(part, (uint8_t *)to);
	if (writer->packed.len >= CHUNK)
		compress_packed(writer, Z_NO_FLUSH);
}

/* Escaped, since a string must be UTF-8, and pprof prints it. Returns its index. */
static uint64_t put_text(struct writer *writer, const char *text, size_t len)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	struct buf safe = {};

	escape_text(&safe, text, len);
	part.n_strings = 1;
	part.strings = (char *[]){ buf_str(&safe) };
	put(writer, &part);
	buf_free(&safe);
	return writer->nr_strings++;
}

static uint64_t put_string(struct writer *writer, const char *str)
{
	return put_text(writer, str, strlen(str));
}

static void put_name(struct writer *writer, struct name name)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Function function = PPROF__FUNCTION__INIT;
	Pprof__Location location = PPROF__LOCATION__INIT;
	Pprof__Line line = PPROF__LINE__INIT;

	function.name = put_text(writer, name.text, name.len);
	function.id = location.id = line.function = function.name;
	location.mapping = MAPPING_ID;
	location.line = &line;
	part.n_functions = part.n_locations = 1;
	part.functions = (Pprof__Function *[]){ &function };
	part.locations = (Pprof__Location *[]){ &location };
	put(writer, &part);
}

static void put_sample(struct writer *writer, struct stack stack, size_t nr_measures)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Sample sample = PPROF__SAMPLE__INIT;
	uint64_t values[MAX_MEASURES + 1];

	memcpy(values, stack.values, nr_measures * sizeof(*values));
	values[nr_measures] = stack.values[writer->flame->measure] * writer->flame->period_ns;
	sample.values = values;
	sample.n_values = nr_measures + writer->timed;
	sample.locations = xzalloc(stack.depth, sizeof(*sample.locations));
	while (stack.depth)
		sample.locations[sample.n_locations++] = stack.names[--stack.depth] + 1;

	part.n_samples = 1;
	part.samples = (Pprof__Sample *[]){ &sample };
	put(writer, &part);
	free(sample.locations);
}

static Pprof__ValueType put_sample_type(struct writer *writer, const char *name, const char *unit)
{
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;

	type.name = put_string(writer, name);
	type.unit = put_string(writer, unit);
	part.n_sample_types = 1;
	part.sample_types = (Pprof__ValueType *[]){ &type };
	put(writer, &part);
	return type;
}

static void put_summary(struct writer *writer, const struct measure *measures, size_t nr_measures)
{
	const struct flame *flame = writer->flame;
	bool fractions = stacks_have_fractions(flame->stacks);
	Pprof__Profile part = PPROF__PROFILE__INIT;
	Pprof__Mapping mapping = PPROF__MAPPING__INIT;
	Pprof__ValueType type;
	uint64_t comment;

	for (size_t i = 0; i < nr_measures; i++) {
		type = put_sample_type(writer, measures[i].name,
				       fractions ? "millionths" : measures[i].unit);
		if (i == flame->measure)
			part.default_sample_type = type.name;
	}
	if (writer->timed) {
		type = put_sample_type(writer, flame->wall_clock ? "wall" : "cpu", "nanoseconds");
		part.default_sample_type = type.name;
		part.period_type = &type;
		part.period = flame->period_ns;
	}
	if (flame->subtitle) {
		comment = put_string(writer, flame->subtitle);
		part.n_comments = 1;
		part.comments = &comment;
	}
	part.start_ns = flame->start_ns;
	part.duration_ns = flame->duration_ns;
	part.has_default_sample_type = part.has_period = true;
	part.has_start_ns = part.has_duration_ns = true;

	/* This keeps pprof from looking for a binary. */
	mapping.id = MAPPING_ID;
	mapping.has_functions = true;
	part.n_mappings = 1;
	part.mappings = (Pprof__Mapping *[]){ &mapping };
	put(writer, &part);
}

void flame_pprof(struct buf *out, const struct flame *flame)
{
	const struct measure *measures;
	size_t nr_measures = stacks_measures(flame->stacks, &measures);
	struct writer writer = {
		.flame = flame,
		.out = out,
		.timed = flame->period_ns && !strcmp(measures[flame->measure].unit, "count"),
	};

	if (deflateInit2(&writer.gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY) != Z_OK)
		must_have(NULL);
	put_string(&writer, "");
	for (size_t i = 0; i < stacks_nr_names(flame->stacks); i++)
		put_name(&writer, stacks_get_name(flame->stacks, i));
	for (size_t i = 0; i < stacks_count(flame->stacks); i++)
		put_sample(&writer, stacks_get(flame->stacks, i), nr_measures);
	put_summary(&writer, measures, nr_measures);
	compress_packed(&writer, Z_FINISH);
	deflateEnd(&writer.gzip);
	buf_free(&writer.packed);
}
