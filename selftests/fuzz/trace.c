// SPDX-License-Identifier: GPL-2.0-only
/*
 * Whatever a trace file holds, its tables refer only to rows that they have,
 * and building more of them changes none.
 */
#include "../helpers/notation.h"
#include "fuzzer.h"
#include "query/input.h"
#include "query/timeline.h"

/* The input is read as it is, and as notation.h spells it, which reaches much further in. */
const char *const fuzz_tokens[] = {
	"1{10=1 13=1 8=5 6{1{1=6 2=9}1{1=4 2=1}1{1=64 2=3 3=1 4=2}}59{58=64 11{11=2}}}",
	"1{10=1 60{1=2 5=3 4{1=1 2=2 5\"t\"}}}1{10=1 60{1=3 5=2 3{1=1}}}",
	"1{10=1 60{1=4 5=2 8{3=1 5=1}}}1{10=1 8=4 11{9=4 11=4 30=7}}",
	"1{10=1 8=7 11{9=1 23\"a\"3=1 22\"c\"47:1 4{10\"k\"12{4=1}12{11{1=1 17=1}}}}}",
	"1{10=1 8=8 11{9=1 23\"b\"}}",
	"1{10=1 8=9 11{9=2 23\"a\"48:1 4{10\"k\"6\"v\"}}}",
	"1{10=1 8=99 11{9=2}}",
	"1{10=1 12{3{1=1 2\"n\"}29{1=1 2\"s\"}5{1=1 2\"f\"}17{1=1 2\"/p\"}19{1=1 7=1}6{1=1 2=1 3=1}7{1=1 2=1 2=1}}}",
	"1{10=1 8=6 66{1=0 2=1 3=2 4=1 5=1 16=2}}",
	"1{10=1 8=6 37{5{1=1 9=5 2{1=1 2=9 3=4 5=2 6=1}}}}",
	"1{10=2 1{1=1 4{5\"a\"1{,3,4,2}2{,0,1,256}3{,1,2,0}4{,1,1,1}6{,0,0,0}7{,4}8{,2}9{,0}10{,1}11{,0}}}}",
	"1{10=2 1{1=0 5=2 6=1 7=2 2{1=5 2=1 4{1\"a\"2=1 4=2 5\"b\"6=2}}2{1=6 2=2 20{1\"a\"2=1}}}}",
	"1{10=2 1{1=0 2{1=5 2=1 235{1=2 2\"c\"3=65536}}2{1=7 2=2 235{1=1 2\"d\"}}}}",
	"1{10=2 1{1=0 2{1=6 2=2 240{2=1}}2{1=6 2=1 236{1=2 3\"e\"}}2{1=6 2=2 313{1=1 2=5 4=1}}}}",
	"1{10=2 1{1=0 2{1=5 2=1 3{2\"B|1|x\"}}2{1=8 2=1 3{2\"E\"}}2{1=6 2=2 3{2\"H|1|t|n|4\"}}}}",
	"1{10=2 1{1=0 11{1=900 2{1\"e\"2{1\"f\"3=1}}}2{1=5 2=0 437{2=1}}2{1=6 2=0 900{1=1}}2{1=6 2=0 327{1\"g\"2{4=1}}}}}",
	"1{10=3 8=5 2{1{1=1 2=2 3\"a b\"7=4}2{1=2 3=1 2\"n\"}}}",
	"1{10=3 8=7 2{1{1=2 2=1 3\"\"}2{1=1 3=2}}}",
	"1{10=3 8=5 9{1{1=1 3=4 11{1=2}}}}1{8=5 7{1{1=2}2{1=9}3{1=0}14{1=2}}}",
	"1{34{1=2 2{1=0 3=4}}}1{45{1{3\"4.9\"}}}1{35{1{3=1}}}1{46{1\"t\"}}",
	"1{45{1{4\"m\"}}}1{1{1=0 2{1=4 2=1 329{1=1 2=3 2{,4}}}2{1=9 2=1 330{1=1 2=0}}}}",
	"1{50z{",
	"1{133Z{",
	"}}",
	"1{10=1 42=1}",
	",10,255",
	NULL,
};

const char *syscall_name(uint64_t number)
{
	return number == 1 ? "write" : NULL;
}

bool is_this_machine(const char *machine)
{
	return true;
}

static bool all_below(const uint32_t *ids, const struct table *table, const struct table *target)
{
	for (uint32_t row = 0; row < table->count; row++) {
		if (ids[row] != NONE && ids[row] >= target->count)
			return false;
	}
	return true;
}

#define REFERS(from, column, to) \
	CHECK(all_below(trace->from.column, &trace->from.table, &trace->to.table))

static void check_tables(struct trace *trace)
{
	const struct table strings = { .count = trace->strings.count };
	const struct slice_table *slices = &trace->slice;

	for (const struct table_type *type = table_types; type->name; type++) {
		const struct table *table = trace_table(trace, type);

		for (size_t i = 0; i < type->nr_columns; i++)
			CHECK(type->columns[i].type != COLUMN_TEXT ||
			      all_below(column_data(table, &type->columns[i]), table, &strings));
	}
	REFERS(thread, upid, process);
	REFERS(process, parent_upid, process);
	REFERS(sched_slice, utid, thread);
	REFERS(thread_state, waker_id, thread_state);
	REFERS(track, utid, thread);
	REFERS(track, upid, process);
	REFERS(slice, track_id, track);
	REFERS(counter, track_id, track);
	REFERS(flow, slice_out, slice);
	REFERS(perf_sample, callsite_id, stack_profile_callsite);
	REFERS(stack_profile_callsite, frame_id, stack_profile_frame);
	for (uint32_t row = 0; row < slices->table.count; row++) {
		uint32_t parent = slices->parent_id[row];

		CHECK(slices->dur[row] >= -1 && (!row || slices->ts[row] >= slices->ts[row - 1]));
		CHECK(parent == NONE ||
		      (parent < row && slices->depth[parent] + 1 == slices->depth[row]));
	}
}

static void load(const void *data, size_t size)
{
	uint8_t *copy = memcpy(must_have(malloc(size)), data, size);
	struct source source = { "input", -1, { copy, copy + size }, 1 << 20, true };
	struct trace *trace = trace_new();

	if (!trace_read(trace, &source)) {
		uint32_t threads, tracks;

		trace_build(trace, LAYER_BASE);
		threads = trace->thread.table.count;
		tracks = trace->track.table.count;
		trace_build(trace, LAYER_SCHED | LAYER_STATES | LAYER_EVENTS);
		CHECK(threads == trace->thread.table.count && tracks == trace->track.table.count);
		check_tables(trace);
	}
	trace_free(trace);
	free(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct buf spelt = {};

	load(data, size);
	notation_encode(&spelt, text, 0);
	load(buf_str(&spelt), spelt.len);
	/* And with a byte of that changed. */
	if (size > 2 && spelt.len) {
		spelt.data[(data[size / 2] << 8 | data[size / 3]) % spelt.len] ^= data[size - 1];
		load(spelt.data, spelt.len);
	}
	buf_free(&spelt);
	free(text);
	return 0;
}
