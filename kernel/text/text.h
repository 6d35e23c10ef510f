/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records as ftrace's text. None of this needs kt_mutex.
 */
#ifndef _KT_TEXT_H
#define _KT_TEXT_H

#include "core/reader.h"

/* Names that this reader has looked up: kallsyms costs more than the rest of a line. */
struct kt_symbols {
	struct kt_symbol **slots;
	u32 mask;
	u32 used;
	struct kt_symbol_chunk *chunks;
	int generation;
};

/* The task column, which rarely changes from line to line. */
struct kt_task_column {
	int pid;
	u32 len;
	char text[4 * TASK_COMM_LEN + 32];
};

/**
 * struct kt_text - a reader that prints
 * @printer: what plugins see
 * @reader: the records
 * @symbols: see above
 * @task: see above
 * @tracer: the tracer that @cpu_states are for
 * @cpu_states: its state for each CPU
 * @started: the CPUs that have had a line
 * @annotate: records have been overwritten, so CPUs start at different times
 * @in_ns: times are nanoseconds
 * @origin: the first record's time
 * @delay_mark: the byte of this line that shows how long until the next
 * @layouts: the events last seen
 * @events: what it takes to print events; NULL until the first
 */
struct kt_text {
	struct kt_printer printer;
	struct kt_reader *reader;
	struct kt_symbols symbols;
	struct kt_task_column task;
	const struct kt_tracer *tracer;
	void *cpu_states;
	cpumask_var_t started;
	bool annotate;
	bool in_ns;
	u64 origin;
	char *delay_mark;
	const struct kt_layout *layouts[16];
	struct kt_event_printer *events;
};

static inline struct kt_text *kt_text_of(struct kt_printer *p)
{
	return container_of(p, struct kt_text, printer);
}

/* text.c */
struct kt_text *kt_text_create(struct kt_instance *inst, int which, enum kt_read_mode mode);
void kt_text_destroy(struct kt_text *text);
void kt_text_rewind(struct kt_text *text);
int kt_text_begin(struct kt_text *text);
void kt_text_end(struct kt_text *text);
ssize_t kt_text_fill(struct kt_text *text, char *buffer, size_t wanted);

/* header.c */
void kt_put_header(struct kt_text *text);

/* columns.c */
void kt_put_columns(struct kt_printer *p, const struct kt_record *record);

/* symbols.c */
void kt_symbols_invalidate(void);
void kt_symbols_refresh(struct kt_symbols *symbols);
void kt_symbols_free(struct kt_symbols *symbols);

#endif /* _KT_TEXT_H */
