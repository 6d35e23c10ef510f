// SPDX-License-Identifier: GPL-2.0-only
/*
 * Printing a buffer, a batch of lines at a time.
 */
#include <linux/slab.h>

#include "events/events.h"

struct kt_text *kt_text_create(struct kt_instance *inst, int which, enum kt_read_mode mode)
{
	struct kt_text *text = kzalloc(sizeof(*text), GFP_KERNEL);
	struct kt_reader *reader = ERR_PTR(-ENOMEM);

	if (text && zalloc_cpumask_var(&text->started, GFP_KERNEL))
		reader = kt_reader_create(inst, which, mode);
	if (IS_ERR(reader)) {
		if (text)
			free_cpumask_var(text->started);
		kfree(text);
		return ERR_CAST(reader);
	}
	text->reader = reader;
	text->printer.instance = inst;
	return text;
}

void kt_text_destroy(struct kt_text *text)
{
	kt_reader_destroy(text->reader);
	kt_symbols_free(&text->symbols);
	kt_event_printer_free(text->events);
	free_cpumask_var(text->started);
	kvfree(text->cpu_states);
	kfree(text);
}

void kt_text_rewind(struct kt_text *text)
{
	kt_reader_rewind(text->reader);
	cpumask_clear(text->started);
	text->tracer = NULL;
}

const struct kt_record *kt_printer_peek(struct kt_printer *p)
{
	const struct kt_record *record = kt_ring_peek(kt_reader_ring(kt_text_of(p)->reader));

	/* A gap must get its own line. */
	return record && !record->lost ? record : NULL;
}
EXPORT_SYMBOL_GPL(kt_printer_peek);

void kt_printer_skip(struct kt_printer *p)
{
	kt_reader_consume(kt_text_of(p)->reader);
}
EXPORT_SYMBOL_GPL(kt_printer_skip);

/* Begin a batch, and pick up the settings for it. End it even if this fails. */
int kt_text_begin(struct kt_text *text)
{
	struct kt_instance *inst = text->reader->inst;

	kt_reader_begin(text->reader);
	text->printer.options = READ_ONCE(inst->sink.options);
	text->in_ns = inst->clock->in_ns;
	text->task.pid = -1;
	kt_symbols_refresh(&text->symbols);

	if (text->tracer != inst->tracer) {
		kvfree(text->cpu_states);
		text->cpu_states = kvcalloc(nr_cpu_ids, inst->tracer->reader_size, GFP_KERNEL);
		text->tracer = text->cpu_states ? inst->tracer : NULL;
	}
	return text->tracer ? 0 : -ENOMEM;
}

void kt_text_end(struct kt_text *text)
{
	kt_reader_end(text->reader);
}

static noinline void start_cpu(struct kt_text *text, const struct kt_record *record)
{
	if (cpumask_empty(text->started))
		text->origin = record->time;
	else if (text->annotate)
		kt_printf(&text->printer, "##### CPU %u buffer started ####\n", record->cpu);
	__cpumask_set_cpu(record->cpu, text->started);
}

/* In the latency format, a line is marked with how long it was until the next. */
static noinline void mark_delay(struct kt_text *text, u64 time)
{
	const struct kt_record *next = kt_reader_peek(text->reader);
	const char *mark = " +!#*@$";
	u64 limit;

	for (limit = 10 * NSEC_PER_USEC; next && mark[1] && next->time > time + limit; limit *= 10)
		mark++;
	*text->delay_mark = *mark;
	text->delay_mark = NULL;
}

static void put_record(struct kt_text *text, const struct kt_record *record)
{
	struct kt_printer *p = &text->printer;
	u64 time = record->time;

	if (unlikely(!cpumask_test_cpu(record->cpu, text->started)))
		start_cpu(text, record);
	if (unlikely(record->lost)) {
		kt_printf(p, "CPU:%u [LOST %llu EVENTS]\n", record->cpu, record->lost);
		if (record->type == KT_TYPE_LOST)
			return;
	}

	if (text->tracer->print_line) {
		p->cpu_state = text->cpu_states + record->cpu * text->tracer->reader_size;
		text->tracer->print_line(p, record);
	} else {
		kt_put_line(p, record);
	}
	if (unlikely(text->delay_mark))
		mark_delay(text, time);
}

/**
 * kt_text_fill() - print the next lines
 * @text: the reader
 * @buffer: has room for @wanted + %KT_TEXT_MAX bytes
 * @wanted: stop at the first line that reaches this far
 *
 * Return: how many bytes were printed, zero if there is nothing for now, or an error.
 */
ssize_t kt_text_fill(struct kt_text *text, char *buffer, size_t wanted)
{
	struct kt_reader *reader = text->reader;
	bool header = !reader->buffer && reader->mode != KT_READ_CONSUME;
	const struct kt_record *record;
	int err = kt_text_begin(text);

	text->printer.pos = buffer;
	text->printer.end = buffer + wanted + KT_TEXT_MAX;
	if (err && header)
		kt_reader_rewind(reader);
	else if (header)
		kt_put_header(text);

	while (!err && text->printer.pos < buffer + wanted && (record = kt_reader_peek(reader))) {
		kt_reader_consume(reader);
		put_record(text, record);
	}
	kt_text_end(text);
	return err ?: text->printer.pos - buffer;
}
