/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Printing records. Printers run in the reader's process and may sleep.
 */
#ifndef _KTRAIL_TEXT_H
#define _KTRAIL_TEXT_H

#include <linux/minmax.h>
#include <linux/string.h>
#include <ktrail/write.h>

/* The room that a printer has for one record. Text past it is cut. */
#define KT_TEXT_MAX (32 * 1024)

/**
 * struct kt_printer - where text goes
 * @pos: the next byte
 * @end: the end of the room
 * @options: the instance's options, a bit for each &enum kt_option
 * @instance: the instance being read
 * @cpu_state: &kt_tracer.reader_size zeroed bytes for the record's CPU, private to this reader
 */
struct kt_printer {
	char *pos;
	char *end;
	u64 options;
	struct kt_instance *instance;
	void *cpu_state;
};

static inline bool kt_printer_option(const struct kt_printer *p, enum kt_option option)
{
	return p->options & BIT_ULL(option);
}

static __always_inline void kt_put_bytes(struct kt_printer *p, const char *bytes, size_t len)
{
	if (likely(len <= (size_t)(p->end - p->pos))) {
		memcpy(p->pos, bytes, len);
		p->pos += len;
	}
}

/* For the tracer's own words. Text that was traced goes through kt_put_traced(). */
static __always_inline void kt_put(struct kt_printer *p, const char *string)
{
	kt_put_bytes(p, string, strlen(string));
}

static __always_inline void kt_put_char(struct kt_printer *p, char c)
{
	kt_put_bytes(p, &c, 1);
}

void kt_put_spaces(struct kt_printer *p, int count);
/* Right-aligned in @width columns of @pad; left-aligned if @width is negative. */
void kt_put_number(struct kt_printer *p, u64 value, int width, char pad);
/* Control characters become \xNN, so that the text can neither forge a line nor drive a terminal. */
void kt_put_traced(struct kt_printer *p, const char *text, size_t len);
/* Several times slower than the functions above. */
__printf(2, 3) void kt_printf(struct kt_printer *p, const char *format, ...);

enum kt_symbol_style {
	KT_SYMBOL_NAME, /* vfs_read */
	KT_SYMBOL_MODULE, /* ext4_readdir [ext4] */
	KT_SYMBOL_FULL, /* ext4_readdir+0x12/0x9c0 [ext4] */
	KT_SYMBOL_OPTIONS, /* as the sym-offset and sym-addr options say */
};

void kt_put_symbol(struct kt_printer *p, unsigned long addr, enum kt_symbol_style style);

/* The columns of a line, for a tracer that lays out its own. */
void kt_put_task_name(struct kt_printer *p, int pid, int width);
void kt_put_flags(struct kt_printer *p, const struct kt_record *record);
void kt_put_time(struct kt_printer *p, u64 time);

/* What follows those columns in a record's usual line, to the end of the line. */
void kt_put_payload(struct kt_printer *p, const struct kt_record *record);
/* A record's whole usual line. */
void kt_put_line(struct kt_printer *p, const struct kt_record *record);

/* The counts and the column headings that the trace file usually starts with. */
void kt_put_counts(struct kt_printer *p);
void kt_put_headings(struct kt_printer *p);

/*
 * Look at the record that follows the one being printed on its CPU, if there
 * is one yet, and perhaps take it. Looking invalidates the earlier record.
 */
const struct kt_record *kt_printer_peek(struct kt_printer *p);
void kt_printer_skip(struct kt_printer *p);

#endif /* _KTRAIL_TEXT_H */
