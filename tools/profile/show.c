// SPDX-License-Identifier: GPL-2.0-only
/* A sample as text, and as a stack of a flame graph. */
#include <inttypes.h>
#include <stdlib.h>

#include "lib/escape.h"
#include "show.h"

#define COMM_WIDTH 16

/* A task's name, its state, its mode, and a mark for missing frames. */
#define MAX_LABELS 4

static const char *const state_labels[] = {
	[SAMPLE_RUNNING] = "[running]",
	[SAMPLE_RUNNABLE] = "[runnable]",
	[SAMPLE_BLOCKED] = "[blocked]",
};

static const char *const mode_labels[] = {
	[SAMPLE_SOFTIRQ] = "[softirq]",
	[SAMPLE_HARDIRQ] = "[hardirq]",
	[SAMPLE_GUEST] = "[guest]",
};

void put_date(struct buf *out, uint64_t ns, char separator)
{
	time_t seconds = ns / NSEC_PER_SEC;
	struct tm tm = {};

	localtime_r(&seconds, &tm);
	buf_printf(out, "%04d-%02d-%02d%c%02d:%02d:%02d", tm.tm_year + 1900, tm.tm_mon + 1,
		   tm.tm_mday, separator, tm.tm_hour, tm.tm_min, tm.tm_sec);
}

static void put_microseconds(struct buf *out, uint64_t ns)
{
	buf_putc(out, '.');
	buf_dec(out, ns % NSEC_PER_SEC / NSEC_PER_USEC, 6, '0');
}

void sample_print(struct buf *out, const struct sample *sample, uint64_t date)
{
	size_t len = strlen(sample->comm);

	put_date(out, date, ' ');
	put_microseconds(out, date);
	buf_pad(out, ' ', 1 + COMM_WIDTH - len);
	escape_text(out, sample->comm, len);
	buf_printf(out, " %6d [%03u] %llu", sample->tid, sample->cpu, sample->time / NSEC_PER_SEC);
	put_microseconds(out, sample->time);
	buf_printf(out, ": profile: %" PRIu64 " cpu-cycles\n", sample->period);

	for (size_t i = 0; i < sample->nr_kernel + sample->nr_user; i++) {
		buf_pad(out, ' ', 4);
		buf_hex(out, sample->frames[i].address, 16, '0');
		buf_putc(out, ' ');
		frame_print(out, &sample->frames[i]);
		buf_putc(out, '\n');
	}
}

static uint32_t label(struct stacks *stacks, const char *text)
{
	return stacks_name(stacks, text, strlen(text), NAME_LABEL);
}

static enum name_kind kind_of(const struct sample *sample, size_t index)
{
	const struct mapping *mapping = sample->frames[index].mapping;

	if (index < sample->nr_kernel)
		return NAME_KERNEL;
	return mapping && mapping->kind == MAPPING_JIT ? NAME_JIT : NAME_PLAIN;
}

void sample_fold(struct stacks *stacks, const struct sample *sample, bool wall, uint64_t value)
{
	size_t depth = 0, nr_frames = sample->nr_kernel + sample->nr_user;
	uint32_t *names = xrealloc(NULL, MAX_LABELS + nr_frames, sizeof(*names));
	struct buf text = {};

	names[depth++] = label(stacks, sample->comm);
	if (wall)
		names[depth++] = label(stacks, state_labels[sample->state]);
	if (mode_labels[sample->mode])
		names[depth++] = label(stacks, mode_labels[sample->mode]);
	if (sample->truncated)
		names[depth++] = label(stacks, "[truncated]");
	for (size_t i = nr_frames; i--; text.len = 0) {
		frame_label(&text, &sample->frames[i]);
		names[depth++] = stacks_name(stacks, text.data, text.len, kind_of(sample, i));
	}
	stacks_add(stacks, names, depth, &value);
	buf_free(&text);
	free(names);
}
