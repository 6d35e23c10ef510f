/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_HEAP_BPF_H
#define KTRAIL_HEAP_BPF_H

#include "lib/util.h"

/*
 * The programs behind the uprobes. They choose the samples, so that a stack is
 * copied only for those, and pass on a few words about every other call.
 */

#define NO_ARGUMENT 0

/* One of the malloc family. Its arguments are numbered from 1. */
struct allocator_call {
	const char *name;
	int size; /* NO_ARGUMENT for free() */
	int count; /* the size is multiplied by it */
	int freed;
	int result; /* the address is stored through it, and not returned */
};

enum {
	CALL_ENTERS,
	CALL_RETURNS,
	CALL_FREES
};

struct call_report {
	uint64_t kind;
	uint64_t address; /* what it frees, or for a return what it gives */
	uint64_t size;
};

struct probe_maps {
	int reports; /* an array of perf events, by CPU */
	int samples; /* the same, for events that also take the stack */
	int results; /* by thread, where the address will be stored */
};

/* These return descriptors, or -1 with errno set. */
int probe_map_of_events(unsigned int nr_cpus);
int probe_map_of_threads(void);
int probe_entry_program(const struct allocator_call *call, const struct probe_maps *maps,
			uint32_t interval);
int probe_return_program(const struct allocator_call *call, const struct probe_maps *maps);

int probe_map_set(int map, uint32_t cpu, int event);

#endif /* KTRAIL_HEAP_BPF_H */
