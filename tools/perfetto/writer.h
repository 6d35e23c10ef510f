/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_PERFETTO_WRITER_H
#define KTRAIL_PERFETTO_WRITER_H

#include "fields.h"
#include "lib/buf.h"

/*
 * A writer is one sequence of packets. It gathers them into chunks, and starts
 * its interned data and its track descriptors afresh in each, so that a chunk
 * can be read whichever others are lost. Times are on CLOCK_BOOTTIME, in ns.
 *
 *	struct pf_track cpu = { .name = "CPU 0" };
 *	struct pf_file *file = pf_file_open(path, PF_PLAIN, 0);
 *	struct pf_writer *writer = pf_writer_new(pf_file_sink(file));
 *
 *	pf_begin(writer, &cpu, 1000, &(struct pf_event){ .name = "vfs_read" });
 *	pf_end(writer, &cpu, 2000);
 *	pf_writer_free(writer);
 *	return pf_file_close(file);
 */
struct pf_writer;

/* Where chunks go: a file, or one of a recording's buffers. */
struct pf_sink {
	void (*take)(struct pf_sink *sink, const void *chunk, size_t len);
	size_t chunk_size; /* a chunk ends with the packet that takes it past this */
};

struct pf_writer *pf_writer_new(struct pf_sink *sink);
/* Before its first packet: choose its sequence, where several processes write one file. */
void pf_writer_number(struct pf_writer *writer, uint32_t sequence);
/* End the chunk now. */
void pf_writer_flush(struct pf_writer *writer);
/* Flushes too. */
void pf_writer_free(struct pf_writer *writer);
/* A number that changes with each chunk. A cache of interned IDs lasts as long as it does. */
uint64_t pf_writer_chunk(const struct pf_writer *writer);

/* Tracks */

/* From PF_NUMBERS on, these are in the order of Perfetto's units. */
enum pf_counts {
	PF_SLICES,
	PF_NUMBERS,
	PF_NANOSECONDS,
	PF_THINGS,
	PF_BYTES,
};

/* The caller keeps it, for one writer, and @name with it. With neither @pid nor @parent it is system-wide. */
struct pf_track {
	const char *name;
	struct pf_track *parent;
	int pid; /* the track of this process, or with @tid of that thread */
	int tid;
	enum pf_counts counts;
	uint64_t uuid; /* if 0, one below 2^62 is chosen */
	uint64_t chunk; /* private, and zero at first */
};

struct pf_arg {
	const char *name;
	int type; /* PF_ARG_BOOL, _UINT, _INT, _DOUBLE, _STRING or _POINTER */
	union {
		uint64_t number;
		double real;
		const char *string;
	};
};

/* clang-format off */
#define PF_ARG_NUMBER(name, value) { name, PF_ARG_INT, .number = (value) }
#define PF_ARG_TEXT(name, value) { name, PF_ARG_STRING, .string = (value) }
/* clang-format on */

/* An event is linked to the others that have this number. */
struct pf_flow {
	uint64_t number;
	bool ends;
};

struct pf_event {
	const char *category; /* may be NULL */
	const char *name; /* may be NULL for an end */
	const struct pf_arg *args; /* one whose string is NULL is left out */
	size_t nr_args;
	const struct pf_flow *flows;
	size_t nr_flows;
};

/* The slices of one track must nest. */
void pf_begin(struct pf_writer *writer, struct pf_track *track, uint64_t time,
	      const struct pf_event *event);
void pf_end(struct pf_writer *writer, struct pf_track *track, uint64_t time);
/* The same, with more arguments and flows for the slice. */
void pf_end_with(struct pf_writer *writer, struct pf_track *track, uint64_t time,
		 const struct pf_event *event);
/* Both ends at once, and in one chunk. */
void pf_slice(struct pf_writer *writer, struct pf_track *track, uint64_t begin, uint64_t end,
	      const struct pf_event *event);
void pf_instant(struct pf_writer *writer, struct pf_track *track, uint64_t time,
		const struct pf_event *event);
void pf_count(struct pf_writer *writer, struct pf_track *track, uint64_t time, int64_t value);
void pf_count_real(struct pf_writer *writer, struct pf_track *track, uint64_t time, double value);
/* For a process that has no track, in a trace that has no tree of processes. */
void pf_name_process(struct pf_writer *writer, int pid, const char *name);

/* Interned data. An ID holds until the end of the next packet, which may be under way. */

uint64_t pf_intern(struct pf_writer *writer, enum pf_interned kind, const char *text, size_t len);

struct pf_frame {
	const char *function;
	const char *file; /* a path, "kernel" or a module's name */
	uint64_t offset; /* what tells one place in the function from another */
	const void *build_id; /* may be NULL */
	size_t build_id_len;
};

/* @frames are innermost first, and there is at least one. A writer's first ID is 1, and so on. */
uint64_t pf_callstack(struct pf_writer *writer, const struct pf_frame *frames, size_t count);

struct pf_sample {
	uint64_t time;
	unsigned int cpu;
	int pid;
	int tid;
	bool in_kernel;
	uint64_t callstack; /* 0 if there is none */
};

void pf_sample(struct pf_writer *writer, const struct pf_sample *sample);

/* Tie the clocks together. Returns the time that it gave for CLOCK_MONOTONIC_COARSE. */
uint64_t pf_clocks(struct pf_writer *writer);
/* The time on the trace's clock. */
uint64_t pf_now(void);

/* Any other packet */

/* Returns where to add its fields, with wire.h. A @time of 0 is left out. */
struct buf *pf_packet_begin(struct pf_writer *writer, uint64_t time);
void pf_packet_end(struct pf_writer *writer);
/* The same, but the chunk goes on: the next packet needs this one. */
void pf_packet_end_early(struct pf_writer *writer);

/* A packet whose @field is a message of trace.proto. */
struct ProtobufCMessage;
void pf_message(struct pf_writer *writer, uint64_t time, unsigned int field,
		const struct ProtobufCMessage *message);
/* Just the field. */
void pf_put_message(struct buf *out, unsigned int field, const struct ProtobufCMessage *message);

/* Set an optional number of such a message. */
#define PF_SET(message, field, value) ((message)->has_##field = true, (message)->field = (value))

#endif /* KTRAIL_PERFETTO_WRITER_H */
