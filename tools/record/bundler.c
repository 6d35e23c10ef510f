// SPDX-License-Identifier: GPL-2.0-only
/*
 * Bundles of events. Switches and wakings, which are most of a usual trace, go
 * into compact columns. Those leave out the task that was running, which a
 * reader takes from the CPU's last switch. So an event is written in full
 * whenever that would give another task, or the last switch may be lost.
 */
#include <stdlib.h>

#include "bundler.h"
#include "markers.h"
#include "perfetto/wire.h"
#include "session.h"

#define COMM_SIZE 16
#define NAME_SLOT_BITS 10
#define NO_TASK (-1)
#define NO_EVENT UINT32_MAX

/* A bundle ends with the page that takes it to either of these. */
#define FULL_PAGES 32
#define FULL_BYTES (16 << 10)
/* No record is as small as this, and no value of a column as large. */
#define COLUMN_SIZE (FULL_PAGES * FEED_PAGE_SIZE / COMM_SIZE * WIRE_MAX_VARINT)
#define NR_COLUMNS (PF_WAKING_FLAGS + 1)

/* Where an event has its fields. All but the name and the state are ints. */
struct layout {
	uint32_t id;
	uint32_t comm;
	uint32_t pid;
	uint32_t prio;
	uint32_t other; /* prev_state, or target_cpu */
};

struct name_slot {
	uint64_t words[COMM_SIZE / sizeof(uint64_t)];
	uint32_t bundle;
	uint32_t index;
};

struct cpu_state {
	int running; /* as a reader will believe; or NO_TASK */
	uint64_t chunk; /* in which that was written */
};

struct bundler {
	struct pf_writer *writer;
	struct encoder *encoder;
	struct seen *seen;
	struct layout on_switch;
	struct layout on_waking;
	uint32_t rename_id;
	uint32_t newtask_id;
	uint32_t newtask_pid; /* an offset */
	struct cpu_state *cpus;
	struct markers markers;

	/* The open bundle. */
	struct buf *out; /* NULL if there is none */
	uint32_t serial;
	unsigned int cpu;
	unsigned int nr_pages;
	size_t start;
	uint64_t last_switch;
	uint64_t last_waking;
	uint32_t nr_names;
	struct buf names;
	uint8_t *ends[NR_COLUMNS];

	struct name_slot slots[1 << NAME_SLOT_BITS];
	uint8_t columns[NR_COLUMNS][COLUMN_SIZE];
};

static bool find_field(struct tep_event *event, const char *name, int size, uint32_t *offset)
{
	const struct tep_format_field *field = tep_find_field(event, name);

	*offset = field ? field->offset : 0;
	return field && field->size == size;
}

/* A kernel that has changed the event gets it in full. */
static struct layout find_layout(struct tep_event *event, const char *const names[], int other_size)
{
	struct layout layout = { .id = NO_EVENT };

	if (event && find_field(event, names[0], COMM_SIZE, &layout.comm) &&
	    find_field(event, names[1], sizeof(int), &layout.pid) &&
	    find_field(event, names[2], sizeof(int), &layout.prio) &&
	    find_field(event, names[3], other_size, &layout.other))
		layout.id = event->id;
	return layout;
}

struct bundler *bundler_new(struct source *source, struct encoder *encoder, unsigned int nr_cpus,
			    bool compact)
{
	static const char *const switch_fields[] = { "next_comm", "next_pid", "next_prio",
						     "prev_state" };
	static const char *const waking_fields[] = { "comm", "pid", "prio", "target_cpu" };
	const struct tep_event *rename = encoder_format(encoder, PF_FTRACE_TASK_RENAME);
	struct tep_event *newtask = encoder_format(encoder, PF_FTRACE_TASK_NEWTASK);
	struct bundler *b = xzalloc(1, sizeof(*b));

	b->rename_id = rename ? (uint32_t)rename->id : NO_EVENT;
	b->newtask_id = NO_EVENT;
	if (rename && newtask && find_field(newtask, "pid", sizeof(int), &b->newtask_pid))
		b->newtask_id = newtask->id;
	b->writer = source->writer;
	b->encoder = encoder;
	b->seen = session_seen(source->session);
	b->cpus = xzalloc(nr_cpus, sizeof(*b->cpus));
	b->markers.beside_graph = encoder_format(encoder, PF_FTRACE_GRAPH_ENTRY);
	b->on_switch = find_layout(compact ? encoder_format(encoder, PF_FTRACE_SCHED_SWITCH) : NULL,
				   switch_fields, sizeof(int64_t));
	b->on_waking = find_layout(encoder_format(encoder, PF_FTRACE_SCHED_WAKING), waking_fields,
				   sizeof(int));
	return b;
}

void bundler_free(struct bundler *b)
{
	if (!b)
		return;
	markers_free(&b->markers);
	buf_free(&b->names);
	free(b->cpus);
	free(b);
}

static void begin_bundle(struct bundler *b, const struct feed_page *page)
{
	struct cpu_state *cpu = &b->cpus[page->cpu];

	if (page->lost || cpu->chunk != pf_writer_chunk(b->writer))
		*cpu = (struct cpu_state){ NO_TASK, pf_writer_chunk(b->writer) };
	b->serial++;
	b->cpu = page->cpu;
	b->nr_pages = b->nr_names = 0;
	b->names.len = b->last_switch = b->last_waking = 0;
	for (size_t i = 0; i < NR_COLUMNS; i++)
		b->ends[i] = b->columns[i];

	b->out = pf_packet_begin(b->writer, 0);
	b->start = wire_begin(b->out, PF_PACKET_FTRACE_EVENTS);
	wire_number(b->out, PF_BUNDLE_CPU, page->cpu);
	if (page->lost)
		wire_number(b->out, PF_BUNDLE_LOST_EVENTS, true);
}

static void put_columns(struct bundler *b)
{
	size_t start = wire_begin(b->out, PF_BUNDLE_COMPACT_SCHED);

	buf_add(b->out, b->names.data, b->names.len);
	for (size_t i = 0; i < NR_COLUMNS; i++) {
		if (b->ends[i] != b->columns[i])
			wire_bytes(b->out, i, b->columns[i], b->ends[i] - b->columns[i]);
	}
	wire_end(b->out, start);
}

void bundler_flush(struct bundler *b)
{
	if (!b->out)
		return;
	if (b->nr_names)
		put_columns(b);
	wire_end(b->out, b->start);
	pf_packet_end(b->writer);
	b->out = NULL;
	markers_write(&b->markers, b->writer);
}

/* Names that share a slot are stored again, which is harmless. */
static inline uint32_t name_index(struct bundler *b, const char *comm)
{
	struct name_slot *slot;
	uint64_t words[ARRAY_SIZE(slot->words)];

	memcpy(words, comm, sizeof(words));
	slot = &b->slots[(words[0] + 31 * words[1]) * 0x9e3779b97f4a7c15 >> (64 - NAME_SLOT_BITS)];
	if (slot->bundle != b->serial || slot->words[0] != words[0] || slot->words[1] != words[1]) {
		*slot = (struct name_slot){ { words[0], words[1] }, b->serial, b->nr_names++ };
		wire_bytes(&b->names, PF_COMPACT_NAMES, comm, strnlen(comm, COMM_SIZE));
	}
	return slot->index;
}

static inline void append(struct bundler *b, unsigned int column, uint64_t value)
{
	b->ends[column] = wire_varint(b->ends[column], value);
}

static inline int int_at(const struct feed_record *record, uint32_t offset)
{
	return *(const int *)((const char *)record->common + offset);
}

static inline void put_switch(struct bundler *b, const struct feed_record *record, int next)
{
	const char *data = (const char *)record->common;
	int64_t state;

	memcpy(&state, data + b->on_switch.other, sizeof(state));
	append(b, PF_SWITCH_TIMESTAMP, record->time - b->last_switch);
	append(b, PF_SWITCH_PREV_STATE, state);
	append(b, PF_SWITCH_NEXT_PID, next);
	append(b, PF_SWITCH_NEXT_PRIO, int_at(record, b->on_switch.prio));
	append(b, PF_SWITCH_NEXT_COMM, name_index(b, data + b->on_switch.comm));
	b->last_switch = record->time;
}

static inline void put_waking(struct bundler *b, const struct feed_record *record)
{
	const char *data = (const char *)record->common;

	append(b, PF_WAKING_TIMESTAMP, record->time - b->last_waking);
	append(b, PF_WAKING_PID, int_at(record, b->on_waking.pid));
	append(b, PF_WAKING_TARGET_CPU, int_at(record, b->on_waking.other));
	append(b, PF_WAKING_PRIO, int_at(record, b->on_waking.prio));
	append(b, PF_WAKING_COMM, name_index(b, data + b->on_waking.comm));
	append(b, PF_WAKING_FLAGS, record->common->flags);
	b->last_waking = record->time;
}

/* By value, so that the caller's copy can stay in registers. */
static void put_in_full(struct bundler *b, struct feed_record record)
{
	/* After an exec, a process has other arguments too. */
	if (record.common->id == b->rename_id)
		seen_renew(b->seen, record.common->pid);
	else if (record.common->id == b->newtask_id)
		seen_birth(b->seen, int_at(&record, b->newtask_pid));
	seen_add(b->seen, record.common->pid);
	if (!markers_hold(&b->markers, &record))
		encoder_put(b->encoder, b->out, &record);
}

void bundler_take(struct feed_page *page, void *bundler)
{
	struct bundler *b = bundler;
	struct feed_page rest = *page;
	struct feed_record record;
	int running;

	if (page->cpu != b->cpu || page->lost)
		bundler_flush(b);
	if (!b->out)
		begin_bundle(b, page);

	for (running = b->cpus[page->cpu].running; feed_next(&rest, &record);) {
		bool implied = record.common->pid == running;

		if (record.common->id == b->on_switch.id) {
			running = int_at(&record, b->on_switch.pid);
			seen_add(b->seen, running);
			if (implied) {
				put_switch(b, &record, running);
				continue;
			}
		} else if (record.common->id == b->on_waking.id && implied) {
			put_waking(b, &record);
			continue;
		}
		put_in_full(b, record);
	}
	b->cpus[page->cpu].running = running;
	page->last = rest.last;

	if (++b->nr_pages == FULL_PAGES || b->out->len - b->start >= FULL_BYTES)
		bundler_flush(b);
}
