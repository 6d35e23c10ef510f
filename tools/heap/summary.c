// SPDX-License-Identifier: GPL-2.0-only
/* The ledger as a table of stacks, and that as a report. */
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "lib/escape.h"
#include "lib/json.h"
#include "shared.h"
#include "summary.h"

/* Of a stack in the text. The other outputs have them all. */
#define PRINTED_FRAMES 12

static const struct measure measures[] = {
	[HEAP_TOTAL_OBJECTS] = { "alloc_objects", "count" },
	[HEAP_TOTAL_BYTES] = { "alloc_space", "bytes" },
	[HEAP_LIVE_OBJECTS] = { "inuse_objects", "count" },
	[HEAP_LIVE_BYTES] = { "inuse_space", "bytes" },
};

/* @numbers has each frame's name so far, plus one. */
static void add_process(struct stacks *stacks, const struct heap_process *process,
			uint32_t *numbers)
{
	const struct frame *frames[HEAP_MAX_DEPTH], *first = dict_value(&process->frames, 0);
	uint32_t names[HEAP_MAX_DEPTH + 1];
	struct buf label = {};

	names[0] = stacks_name(stacks, process->name, strlen(process->name), NAME_LABEL);
	for (uint32_t i = 0; i < process->stacks.count; i++) {
		const struct heap_totals *now =
			&((struct heap_stack *)dict_value(&process->stacks, i))->now;
		const uint64_t values[] = {
			llround(now->allocated.objects),
			llround(now->allocated.bytes),
			MAX(llround(now->allocated.objects - now->freed.objects), 0),
			MAX(llround(now->allocated.bytes - now->freed.bytes), 0),
		};
		size_t count = heap_stack_frames(process, i, frames);

		for (size_t j = 0; j < count; j++) {
			uint32_t *number = &numbers[frames[j] - first];

			if (!*number) {
				label.len = 0;
				frame_label(&label, frames[j]);
				*number =
					stacks_name(stacks, label.data, label.len, NAME_PLAIN) + 1;
			}
			names[count - j] = *number - 1;
		}
		stacks_add(stacks, names, count + 1, values);
	}
	buf_free(&label);
}

struct stacks *heap_summarize(const struct ledger *ledger)
{
	struct stacks *stacks = stacks_new(measures, ARRAY_SIZE(measures));

	for (struct heap_process *process = ledger->processes; process; process = process->next) {
		uint32_t *numbers = xzalloc(process->frames.count, sizeof(*numbers));

		add_process(stacks, process, numbers);
		free(numbers);
	}
	return stacks;
}

static int more_first(const void *left, const void *right, void *measure)
{
	const struct stack *a = left, *b = right;

	return COMPARE(b->values[*(size_t *)measure], a->values[*(size_t *)measure]) ?:
		       COMPARE(b->values[HEAP_TOTAL_BYTES], a->values[HEAP_TOTAL_BYTES]);
}

/* For the caller to free. *@rows comes down to how many have any of @measure. */
static struct stack *rank_stacks(const struct stacks *stacks, size_t measure, size_t *rows)
{
	struct stack *ranked = xzalloc(stacks_count(stacks), sizeof(*ranked));
	size_t count = 0;

	for (size_t i = 0; i < stacks_count(stacks); i++) {
		ranked[count] = stacks_get(stacks, i);
		count += !!ranked[count].values[measure];
	}
	qsort_r(ranked, count, sizeof(*ranked), more_first, &measure);
	*rows = MIN(*rows, count);
	return ranked;
}

static void sum_measures(const struct stacks *stacks, uint64_t *totals)
{
	for (size_t i = 0; i < ARRAY_SIZE(measures); i++)
		totals[i] = stacks_total(stacks, i);
}

static void print_amounts(struct buf *out, const uint64_t *values)
{
	buf_printf(out,
		   "%" PRIu64 " bytes live in %" PRIu64 " objects, %" PRIu64
		   " allocated in %" PRIu64,
		   values[HEAP_LIVE_BYTES], values[HEAP_LIVE_OBJECTS], values[HEAP_TOTAL_BYTES],
		   values[HEAP_TOTAL_OBJECTS]);
}

static void print_name(struct buf *out, const char *before, struct name name)
{
	buf_puts(out, before);
	escape_text(out, name.text, name.len);
	buf_putc(out, '\n');
}

void heap_print_text(struct buf *out, const struct ledger *ledger, const struct stacks *stacks,
		     size_t measure, size_t rows)
{
	struct stack *ranked = rank_stacks(stacks, measure, &rows);
	uint64_t totals[ARRAY_SIZE(measures)];

	sum_measures(stacks, totals);
	print_amounts(out, totals);
	buf_printf(out, "\nestimated from %" PRIu64 " samples, one for each %" PRIu64 " bytes\n",
		   ledger->samples, ledger->interval);
	for (const struct stack *stack = ranked; stack < ranked + rows; stack++) {
		buf_putc(out, '\n');
		print_amounts(out, stack->values);
		print_name(out, ", by ", stacks_get_name(stacks, stack->names[0]));
		for (size_t i = 1; i < stack->depth && i <= PRINTED_FRAMES; i++)
			print_name(out, "    ",
				   stacks_get_name(stacks, stack->names[stack->depth - i]));
		if (stack->depth - 1 > PRINTED_FRAMES)
			buf_printf(out, "    and %zu more\n", stack->depth - 1 - PRINTED_FRAMES);
	}
	free(ranked);
}

static void put_amounts(struct json *json, const uint64_t *values)
{
	json_unsigned(json, "live_bytes", values[HEAP_LIVE_BYTES]);
	json_unsigned(json, "live_objects", values[HEAP_LIVE_OBJECTS]);
	json_unsigned(json, "total_bytes", values[HEAP_TOTAL_BYTES]);
	json_unsigned(json, "total_objects", values[HEAP_TOTAL_OBJECTS]);
}

static void put_name(struct json *json, const char *key, struct name name)
{
	json_text(json, key, name.text, name.len);
}

void heap_print_json(struct buf *out, const struct ledger *ledger, const struct stacks *stacks,
		     size_t measure, size_t rows)
{
	struct stack *ranked = rank_stacks(stacks, measure, &rows);
	uint64_t totals[ARRAY_SIZE(measures)];
	struct json json = { .buf = out };

	sum_measures(stacks, totals);
	json_begin(&json, NULL, '{');
	put_amounts(&json, totals);
	json_unsigned(&json, "samples", ledger->samples);
	json_unsigned(&json, "interval", ledger->interval);
	json_begin(&json, "stacks", '[');
	for (const struct stack *stack = ranked; stack < ranked + rows; stack++) {
		json_begin(&json, NULL, '{');
		put_amounts(&json, stack->values);
		put_name(&json, "program", stacks_get_name(stacks, stack->names[0]));
		json_begin(&json, "frames", '[');
		for (size_t i = stack->depth; --i;)
			put_name(&json, NULL, stacks_get_name(stacks, stack->names[i]));
		json_end(&json, ']');
		json_end(&json, '}');
	}
	json_end(&json, ']');
	json_end(&json, '}');
	free(ranked);
}
