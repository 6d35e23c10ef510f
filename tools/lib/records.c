// SPDX-License-Identifier: GPL-2.0-only
/* A line for each binary record. */
#include <stdlib.h>

#include "comms.h"
#include "diag.h"
#include "escape.h"
#include "fields.h"
#include "formats.h"
#include "output.h"
#include "pages.h"
#include "records.h"
#include "symbols/kernel.h"

#define BATCH 1024
#define COMM_WIDTH 16
#define PID_WIDTH 7

/* How every record starts. */
struct common_fields {
	uint16_t type;
	uint8_t flags;
	uint8_t preempt_count;
	int32_t pid;
};

struct record_reader {
	struct reader reader;
	struct pages *pages;
	struct formats *formats;
	struct comms *comms;
	struct buf scratch;
	enum {
		NO_ROUND,
		IN_ROUND,
		IN_LAST_ROUND
	} round;
};

/* A record, and what is known about it. */
struct line {
	struct tep_record *record;
	struct format *format;
	const char *comm;
	int pid;
};

static bool is_stack(const struct line *line)
{
	return line->format->event->flags & TEP_EVENT_FL_ISFTRACE;
}

/* The functions of a stack trace, innermost first. */
static void read_stack(const struct line *line, struct strlist *frames)
{
	const struct tep_format_field *size = tep_find_field(line->format->event, "size");
	const struct tep_format_field *callers = tep_find_field(line->format->event, "caller");
	const struct tep_record *record = line->record;

	if (!size || !callers)
		return;
	for (size_t i = 0, count = field_number(size, record); i < count; i++) {
		size_t offset = callers->offset + i * sizeof(long);
		unsigned long long start;
		unsigned long address;
		char *name, *module;

		if (offset + sizeof(address) > (size_t)record->size)
			break;
		memcpy(&address, record->data + offset, sizeof(address));
		start = address;
		name = symbols_resolve(NULL, &start, &module);
		if (name) {
			strlist_add(frames, name);
		} else {
			name = xasprintf("0x%lx", address);
			strlist_add(frames, name);
			free(name);
		}
	}
}

/* "COMM-PID [CPU] SECONDS: ", in ftrace's columns */
static void print_prefix(struct buf *out, const struct line *line)
{
	uint64_t us = (line->record->ts + NSEC_PER_USEC / 2) / NSEC_PER_USEC;
	long len = strlen(line->comm), column;

	buf_pad(out, ' ', COMM_WIDTH - len);
	escape_text(out, line->comm, len);
	buf_putc(out, '-');
	column = out->len + PID_WIDTH;
	buf_signed(out, line->pid);
	buf_pad(out, ' ', column - (long)out->len);
	buf_puts(out, " [");
	buf_dec(out, line->record->cpu, 3, '0');
	buf_puts(out, "] ");
	buf_dec(out, us / 1000000, 5, ' ');
	buf_putc(out, '.');
	buf_dec(out, us % 1000000, 6, '0');
	buf_puts(out, ": ");
}

static void print_text(struct buf *out, const struct line *line, struct buf *scratch)
{
	print_prefix(out, line);
	if (is_stack(line)) {
		struct strlist frames = {};

		read_stack(line, &frames);
		buf_puts(out, "<stack trace>\n");
		for (size_t i = 0; i < frames.count; i++)
			buf_printf(out, " => %s\n", frames.items[i]);
		strlist_free(&frames);
		return;
	}

	scratch->len = 0;
	format_print(line->format, line->record, scratch);
	if (scratch->len && scratch->data[scratch->len - 1] == '\n')
		scratch->len--;
	buf_puts(out, line->format->event->name);
	buf_puts(out, ": ");
	escape_text(out, buf_str(scratch), scratch->len);
	buf_putc(out, '\n');
}

static void print_json(struct buf *out, const struct line *line)
{
	struct json json = { .buf = out };

	json_begin(&json, NULL, '{');
	json_unsigned(&json, "time_ns", line->record->ts);
	json_unsigned(&json, "cpu", line->record->cpu);
	json_signed(&json, "pid", line->pid);
	json_string(&json, "comm", line->comm);
	json_string(&json, "event", line->format->name);
	if (is_stack(line)) {
		struct strlist frames = {};

		read_stack(line, &frames);
		json_strings(&json, "stack", &frames);
		strlist_free(&frames);
	} else {
		fields_to_json(&json, "fields", line->format->event, line->record);
	}
	json_end(&json, '}');
}

/* A page that has no room for the count says -1. */
static void print_gap(struct buf *out, const struct tep_record *record)
{
	struct json json = { .buf = out };

	if (output_is_json()) {
		json_begin(&json, NULL, '{');
		json_unsigned(&json, "time_ns", record->ts);
		json_unsigned(&json, "cpu", record->cpu);
		json_signed(&json, "lost", record->missed_events);
		json_end(&json, '}');
	} else if (record->missed_events < 0) {
		buf_printf(out, "CPU:%d [LOST EVENTS]\n", record->cpu);
	} else {
		buf_printf(out, "CPU:%d [LOST %lld EVENTS]\n", record->cpu, record->missed_events);
	}
}

static void print_record(struct record_reader *records, struct tep_record *record)
{
	struct line line = { .record = record };
	struct common_fields common;

	if (record->missed_events)
		print_gap(output_buf(), record);
	/* Others can write to the instance too, through trace_marker for one. */
	line.format = formats_find(records->formats, record);
	if (!line.format)
		return;

	memcpy(&common, record->data, sizeof(common));
	line.pid = common.pid;
	line.comm = comms_find(records->comms, common.pid);
	if (output_is_json())
		print_json(output_buf(), &line);
	else
		print_text(output_buf(), &line, &records->scratch);
}

static enum progress records_read(struct reader *reader, bool last)
{
	struct record_reader *records = (struct record_reader *)reader;

	if (records->round == NO_ROUND || (last && records->round != IN_LAST_ROUND)) {
		if (pages_begin_round(records->pages, last))
			return READ_FAILED;
		records->round = last ? IN_LAST_ROUND : IN_ROUND;
		comms_expire(records->comms);
	}

	for (int i = 0; i < BATCH; i++) {
		struct tep_record *record;

		if (pages_next(records->pages, &record))
			return READ_FAILED;
		if (!record) {
			records->round = NO_ROUND;
			return READ_IDLE;
		}
		print_record(records, record);
	}
	return READ_BUSY;
}

static void records_close(struct reader *reader)
{
	struct record_reader *records = (struct record_reader *)reader;

	buf_free(&records->scratch);
	comms_free(records->comms);
	pages_close(records->pages);
	formats_free(records->formats);
	free(records);
}

struct reader *record_reader_open(int root, int dir)
{
	struct formats *formats = formats_load(root, dir);
	struct record_reader *records;
	struct pages *pages;

	if (!formats)
		return NULL;
	pages = pages_open(dir);
	if (!pages) {
		formats_free(formats);
		return NULL;
	}

	records = xzalloc(1, sizeof(*records));
	records->reader = (struct reader){ .read = records_read, .close = records_close };
	records->formats = formats;
	records->pages = pages;
	records->comms = comms_new(root);
	return &records->reader;
}
