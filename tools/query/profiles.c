// SPDX-License-Identifier: GPL-2.0-only
/* Samples and heap dumps, and the stacks that they refer to. */
#include "import.h"

#define MAX_BUILD_ID_LENGTH 64
/* In place of the row of an interned message that cannot have one. */
#define BROKEN (NONE - 1)

/* The iid 0 is the empty string. */
static uint32_t find_string(struct import *import, enum pf_interned kind, uint64_t iid)
{
	uint32_t string = interned_string(import->timeline, import->context, kind, iid);

	if (string == NONE && !iid)
		return trace_string(import->trace, "");
	if (string == NONE)
		count_stat(import, STAT_BAD_STRING_ID);
	return string;
}

static void append_path(void *data, uint64_t iid)
{
	struct import *import = data;
	uint32_t part = find_string(import, PF_INTERNED_MAPPING_PATH, iid);
	struct buf *text = &import->text;

	if (part == NONE || text->len >= MAX_NAME_LENGTH)
		return;
	buf_putc(text, '/');
	append_string(import, part);
	if (text->len > 1 && text->data[1] == '/')
		memmove(text->data, text->data + 1, --text->len);
}

/* One of 33 bytes is Breakpad's, and text already. */
static uint32_t spell_build_id(struct import *import, uint32_t raw)
{
	size_t len;
	const uint8_t *bytes = dict_key(&import->trace->strings, raw, &len);

	if (len == 33 || len > MAX_BUILD_ID_LENGTH)
		return raw;
	for (size_t i = 0; i < len; i++)
		buf_hex(&import->text, bytes[i], 2, '0');
	return take_text(import);
}

static uint32_t add_mapping(struct import *import, struct span span)
{
	struct mapping_table *mappings = &import->trace->stack_profile_mapping;
	struct field fields[PF_MAPPING_EXACT_OFFSET + 1], field;
	uint64_t key[ARRAY_SIZE(fields)];
	uint32_t build_id, *row;

	SPLIT(span, fields);
	build_id = find_string(import, PF_INTERNED_BUILD_ID, fields[PF_MAPPING_BUILD_ID].value);
	if (build_id == NONE)
		return NONE;
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		key[i] = i > PF_IID ? fields[i].value : 0;
	key[PF_MAPPING_BUILD_ID] = spell_build_id(import, build_id);
	while (next_field(&span, &field)) {
		if (field.number == PF_MAPPING_PATH)
			each_number(&field, WIRE_VARINT, append_path, import);
	}
	key[PF_MAPPING_PATH] = take_text(import);

	row = id_slot(&import->ids, ID_MAPPING, dict_add(&import->mappings, key, sizeof(key)), 0);
	if (*row != NONE)
		return *row;
	*row = table_add(&mappings->table);
	mappings->build_id[*row] = key[PF_MAPPING_BUILD_ID];
	mappings->name[*row] = key[PF_MAPPING_PATH];
	mappings->exact_offset[*row] = key[PF_MAPPING_EXACT_OFFSET];
	mappings->start_offset[*row] = key[PF_MAPPING_START_OFFSET];
	mappings->start[*row] = key[PF_MAPPING_START];
	mappings->end[*row] = key[PF_MAPPING_END];
	mappings->load_bias[*row] = key[PF_MAPPING_LOAD_BIAS];
	return *row;
}

static uint32_t add_frame(struct import *import, struct span span);
static uint32_t add_callstack(struct import *import, struct span span);

/* The row for an interned message, or NONE. Each is looked at only once. */
static uint32_t resolve(struct import *import, enum pf_interned kind, uint64_t iid)
{
	uint64_t scope = (uint64_t)import->context->generation << 32 | kind;
	uint32_t row = id_find(&import->ids, ID_INTERNED, scope, iid);
	struct field field;

	if (row != NONE)
		return row == BROKEN ? NONE : row;
	field = interned_field(import->timeline, import->context, kind, iid);
	if (!field.number) {
		count_stat(import, kind == PF_INTERNED_MAPPING ? STAT_BAD_MAPPING_ID :
				   kind == PF_INTERNED_FRAME   ? STAT_BAD_FRAME_ID :
								 STAT_BAD_CALLSTACK_ID);
		return NONE;
	}
	row = kind == PF_INTERNED_MAPPING ? add_mapping(import, field.bytes) :
	      kind == PF_INTERNED_FRAME	  ? add_frame(import, field.bytes) :
					    add_callstack(import, field.bytes);
	*id_slot(&import->ids, ID_INTERNED, scope, iid) = row == NONE ? BROKEN : row;
	return row;
}

static uint32_t add_frame(struct import *import, struct span span)
{
	struct frame_table *frames = &import->trace->stack_profile_frame;
	struct field fields[PF_FRAME_REL_PC + 1];
	uint32_t mapping, name, *row;
	uint64_t iid;

	SPLIT(span, fields);
	iid = fields[PF_FRAME_FUNCTION].value;
	/* Only old readers insist on a mapping. */
	mapping = fields[PF_FRAME_MAPPING].number ?
			  resolve(import, PF_INTERNED_MAPPING, fields[PF_FRAME_MAPPING].value) :
			  add_mapping(import, (struct span){});
	name = iid ? find_string(import, PF_INTERNED_FUNCTION_NAME, iid) : NONE;
	if (mapping == NONE || (iid && name == NONE))
		return NONE;
	row = id_slot(&import->ids, ID_FRAME, (uint64_t)mapping << 32 | name,
		      fields[PF_FRAME_REL_PC].value);
	if (*row == NONE) {
		*row = table_add(&frames->table);
		frames->name[*row] = name;
		frames->mapping[*row] = mapping;
		frames->rel_pc[*row] = fields[PF_FRAME_REL_PC].value;
	}
	return *row;
}

struct descent {
	struct import *import;
	uint32_t site;
	bool broken;
};

static void descend(void *data, uint64_t iid)
{
	struct descent *descent = data;
	struct import *import = descent->import;
	struct callsite_table *sites = &import->trace->stack_profile_callsite;
	uint32_t frame = descent->broken ? NONE : resolve(import, PF_INTERNED_FRAME, iid);
	uint32_t parent = descent->site, *row;

	descent->broken = frame == NONE;
	if (descent->broken)
		return;
	row = id_slot(&import->ids, ID_CALLSITE, parent, frame);
	if (*row == NONE) {
		*row = table_add(&sites->table);
		sites->depth[*row] = parent == NONE ? 0 : sites->depth[parent] + 1;
		sites->parent_id[*row] = parent;
		sites->frame_id[*row] = frame;
	}
	descent->site = *row;
}

static uint32_t add_callstack(struct import *import, struct span span)
{
	struct descent descent = { import, .site = NONE };
	struct field field;

	while (next_field(&span, &field)) {
		if (field.number == PF_CALLSTACK_FRAME)
			each_number(&field, WIRE_VARINT, descend, &descent);
	}
	if (!descent.broken && descent.site == NONE)
		count_stat(import, STAT_EMPTY_CALLSTACK);
	return descent.broken ? NONE : descent.site;
}

static uint32_t enum_name(struct import *import, const char *const *names, size_t count,
			  uint64_t value)
{
	return trace_string(import->trace, names[value < count ? value : 0]);
}

/* Each sample also gives the count of its timebase on its CPU. Returns the session. */
static uint32_t add_timebase_count(struct import *import, uint32_t cpu, uint64_t value)
{
	uint32_t *slot = id_slot(&import->ids, ID_SESSION, import->context->sequence, 0);
	uint32_t session = *slot == NONE ? import->nr_sessions++ : *slot;
	uint32_t name = import->context->timebase;

	*slot = session;
	slot = id_slot(&import->ids, ID_SAMPLE_TRACK, session, cpu);
	if (*slot == NONE) {
		*slot = track_new(import, COUNTER_PERF, cpu,
				  name != NONE ? name : trace_string(import->trace, "cpu-clock"));
		import->trace->track.perf_session_id[*slot] = session;
	}
	counter_add(import, *slot, value);
	return session;
}

void import_sample(struct import *import, struct span span)
{
	static const char *const modes[] = {
		"unknown", "kernel", "user", "hypervisor", "guest_kernel", "guest_user",
	};
	/* clang-format off */
	static const char *const errors[] = {
		"unknown", "none", "memory_invalid", "unwind_info", "unsupported", "invalid_map",
		"max_frames_exceeded", "repeated_frame", "invalid_elf", "system_call",
		"thread_timeout", "thread_does_not_exist", "bad_arch", "maps_parse",
		"invalid_parameter", "ptrace_call",
	};
	/* clang-format on */
	struct sample_table *samples = &import->trace->perf_sample;
	struct field fields[PF_SAMPLE_PRODUCER_EVENT + 1];
	uint32_t cpu, row, site = NONE;

	if (!SPLIT(span, fields))
		count_stat(import, STAT_MALFORMED);
	cpu = fields[PF_SAMPLE_CPU].value;
	if (fields[PF_SAMPLE_RECORDS_LOST].value) {
		*stat_at(&import->stats, STAT_SAMPLES_LOST, cpu) +=
			fields[PF_SAMPLE_RECORDS_LOST].value;
		return;
	}
	if (fields[PF_SAMPLE_SKIPPED].number)
		count_stat(import, STAT_SAMPLES_SKIPPED);
	if (fields[PF_SAMPLE_SKIPPED].number || fields[PF_SAMPLE_PRODUCER_EVENT].number)
		return;

	if (fields[PF_SAMPLE_CALLSTACK].number)
		site = resolve(import, PF_INTERNED_CALLSTACK, fields[PF_SAMPLE_CALLSTACK].value);
	row = table_add(&samples->table);
	samples->ts[row] = import->ts;
	samples->cpu[row] = cpu;
	samples->callsite_id[row] = site;
	samples->perf_session_id[row] =
		add_timebase_count(import, cpu, fields[PF_SAMPLE_TIMEBASE_COUNT].value);
	samples->utid[row] =
		thread_get_in(import, fields[PF_SAMPLE_TID].value, fields[PF_SAMPLE_PID].value);
	samples->cpu_mode[row] =
		enum_name(import, modes, ARRAY_SIZE(modes), fields[PF_SAMPLE_CPU_MODE].value);
	if (fields[PF_SAMPLE_UNWIND_ERROR].number)
		samples->unwind_error[row] = enum_name(import, errors, ARRAY_SIZE(errors),
						       fields[PF_SAMPLE_UNWIND_ERROR].value);
}

struct heap_key {
	uint64_t iid;
	uint32_t sequence, upid, heap, site;
};

struct heap_totals {
	uint64_t count, size;
};

static void add_heap_row(struct import *import, int64_t ts, const struct heap_key *key,
			 uint64_t count, uint64_t size)
{
	struct heap_table *heap = &import->trace->heap_profile_allocation;
	uint32_t row;

	if (!count && !size)
		return;
	row = table_add(&heap->table);
	heap->ts[row] = ts;
	heap->upid[row] = key->upid;
	heap->heap_name[row] = key->heap;
	heap->callsite_id[row] = key->site;
	heap->count[row] = count;
	heap->size[row] = size;
	cover(import, ts);
}

/* A dump has totals. The table has what was allocated since the last, and what was freed. */
static void add_heap_sample(struct import *import, int64_t ts, const struct heap_key *key,
			    const Pf__HeapSample *sample)
{
	struct heap_totals now[] = { { sample->alloc_count, sample->self_allocated },
				     { sample->free_count, sample->self_freed } };
	struct heap_totals *before;

	if (sample->has_self_max)
		now[0] = (struct heap_totals){ sample->self_max_count, sample->self_max };
	import->heap_totals.value_size = sizeof(now);
	before = dict_get(&import->heap_totals, key, sizeof(*key));
	for (size_t i = 0; i < ARRAY_SIZE(now); i++) {
		if (now[i].count < before[i].count || now[i].size < before[i].size) {
			++*stat_at(&import->stats, STAT_BAD_DUMP, key->upid);
			return;
		}
	}
	add_heap_row(import, ts, key, now[0].count - before[0].count, now[0].size - before[0].size);
	add_heap_row(import, ts, key, before[1].count - now[1].count, before[1].size - now[1].size);
	memcpy(before, now, sizeof(now));
}

static void add_dump(struct import *import, const Pf__HeapDump *dump)
{
	struct clock *clock =
		clock_find(&import->timeline->clocks, 0, PF__CLOCK_ID__MONOTONIC_COARSE);
	int64_t ts = clock_convert(clock, dump->timestamp);
	struct heap_key key = { .sequence = import->context->sequence };

	if (ts < 0) {
		count_stat(import, STAT_CLOCK_FAILURE);
		return;
	}
	key.heap = trace_string(import->trace,
				dump->heap_name && *dump->heap_name ? dump->heap_name : "unknown");
	for (size_t i = 0; i < dump->n_samples; i++) {
		key.upid = process_get(import, dump->pid);
		key.iid = dump->samples[i]->callstack_id;
		key.site = resolve(import, PF_INTERNED_CALLSTACK, key.iid);
		if (key.site != NONE)
			add_heap_sample(import, ts, &key, dump->samples[i]);
	}
}

void import_heap_dumps(struct import *import, struct span span)
{
	Pf__ProfilePacket *packet = unpack(&import->stats, &pf__profile_packet__descriptor, span);
	uint32_t *last = id_slot(&import->ids, ID_DUMP_INDEX, import->context->sequence, 0);

	if (!packet)
		return;
	if ((uint32_t)packet->index != *last + 1)
		count_stat(import, STAT_MISSING_DUMP);
	*last = packet->index;
	for (size_t i = 0; i < packet->n_process_dumps; i++)
		add_dump(import, packet->process_dumps[i]);
	unpacked_free(packet);
}
