// SPDX-License-Identifier: GPL-2.0-only
/* ktrail trbe decode: a capture as instruction ranges, as stacks, or as slices. */
#include <inttypes.h>

#include "flame/flame.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "perfetto/file.h"
#include "trbe/calls.h"
#include "trbe/verbs.h"

#define FLUSH_BYTES (64 << 10)

static bool folded;
static const char *perfetto_path;

static const struct opt decode_options[] = {
	{ 0, "folded", NULL, opt_flag, &folded, "print folded stacks, counted in instructions" },
	{ 0, "perfetto", "FILE", opt_string, &perfetto_path, "write each call as a slice" },
	{},
};

static void print_place(struct buf *out, struct capture *capture, const struct step *step)
{
	struct frame frame;

	buf_hex(out, step->start, 0, 0);
	if (step->instructions) {
		buf_putc(out, '-');
		buf_hex(out, step->end, 0, 0);
	}
	buf_putc(out, ' ');
	capture_frame(capture, step->map, step->start, &frame);
	frame_print(out, &frame);
}

/* TIME [CPU] TID KIND ... */
static void print_step(struct buf *out, struct capture *capture, const struct step *step)
{
	static const char *const kinds[] = {
		[STEP_RUN] = "run",
		[STEP_CALL] = "call",
		[STEP_RETURN] = "return",
		[STEP_GAP] = "gap",
		[STEP_EXCEPTION] = "exception",
		[STEP_TRIGGER] = "trigger",
		[STEP_RESUME] = "resume",
		[STEP_NO_CODE] = "no_code",
	};

	buf_dec(out, step->time / NSEC_PER_SEC, 5, ' ');
	buf_putc(out, '.');
	buf_dec(out, step->time % NSEC_PER_SEC, 9, '0');
	buf_puts(out, " [");
	buf_dec(out, step->cpu, 3, '0');
	buf_puts(out, "] ");
	buf_dec(out, step->tid, 7, ' ');
	buf_putc(out, ' ');
	buf_puts(out, kinds[step->kind]);

	if (step->kind == STEP_GAP)
		buf_printf(out, " %s", flow_gap_name(step->number));
	if (step->start) {
		buf_pad(out, ' ', sizeof("exception") - strlen(kinds[step->kind]));
		print_place(out, capture, step);
	}
	if (step->kind == STEP_EXCEPTION)
		buf_printf(out, " type=%u", step->number);
	buf_putc(out, '\n');
}

static bool print_steps(void *capture, const struct step *steps, size_t count)
{
	struct buf *out = output_buf();

	for (size_t i = 0; i < count; i++) {
		print_step(out, capture, &steps[i]);
		if (out->len >= FLUSH_BYTES && !output_flush())
			return false;
	}
	return true;
}

static bool follow_calls(void *calls, const struct step *steps, size_t count)
{
	calls_take(calls, steps, count);
	return true;
}

static int decode_calls(struct capture *capture, struct flow_totals *totals)
{
	static const struct measure measure = { "instructions", "count" };
	struct pf_file *file = perfetto_path ? pf_file_open(perfetto_path, PF_PLAIN, 0) : NULL;
	struct pf_writer *writer;
	struct stacks *stacks;
	struct calls *calls;
	struct flame flame;
	uint64_t too_deep;
	int status;

	if (perfetto_path && !file)
		return STATUS_FAILED;
	writer = file ? pf_writer_new(pf_file_sink(file)) : NULL;
	stacks = stacks_new(&measure, 1);
	calls = calls_new(capture, stacks, writer);
	status = flow_decode(capture, totals, follow_calls, calls);
	too_deep = calls_finish(calls);
	if (too_deep)
		note("%" PRIu64 " calls were too deep, and took their callers' places", too_deep);
	if (file) {
		pf_writer_free(writer);
		status = pf_file_close(file) ?: status;
	}

	flame = (struct flame){ .stacks = stacks, .title = "Instructions" };
	if (!status && folded)
		flame_folded(output_buf(), &flame, NULL);
	status = status ?: flame_files_write(&flame);
	stacks_free(stacks);
	return status;
}

static void report(const struct flow_totals *totals)
{
	struct buf gaps = {};

	for (size_t gap = 0; gap < NR_FLOW_GAPS; gap++) {
		if (totals->gaps[gap])
			buf_printf(&gaps, " %s=%" PRIu64, flow_gap_name(gap), totals->gaps[gap]);
	}
	if (gaps.len)
		note("the trace has gaps:%s", buf_str(&gaps));
	buf_free(&gaps);
	if (totals->no_code)
		note("the trace led %" PRIu64 " times to code that the capture lacks",
		     totals->no_code);
	if (!totals->instructions)
		note("the capture has no instructions");
}

static int decode_main(const struct args *args)
{
	struct flow_totals totals = {};
	struct capture capture;
	int status =
		capture_open(&capture, args->nr_operands ? args->operands[0] : DEFAULT_CAPTURE);

	status = status ?: flame_files_check();
	status = status ?: output_open();
	if (!status && (folded || perfetto_path || flame_files_wanted()))
		status = decode_calls(&capture, &totals);
	else if (!status)
		status = flow_decode(&capture, &totals, print_steps, &capture);
	if (!status && output_flush())
		report(&totals);
	capture_close(&capture);
	return status;
}

const struct command trbe_decode_command = {
	.name = "trbe decode",
	.synopsis = "[FOLDER] [--folded] [--perfetto FILE] [OPTION...]",
	.summary = "Turn a capture into instruction ranges, stacks or slices",
	.options = { decode_options, flame_options, output_options },
	.max_operands = 1,
	.main = decode_main,
};
