/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_LEDGER_H
#define KTRAIL_LEDGER_H

#include "lib/dict.h"
#include "symbols/spaces.h"

/* The sampled objects of some processes, and from those, estimates for each stack. */

struct heap_amount {
	double objects;
	double bytes;
};

struct heap_totals {
	struct heap_amount allocated;
	struct heap_amount freed;
};

struct heap_stack {
	struct heap_totals now;
	struct heap_totals dumped; /* for the writer of dumps */
};

struct live_object {
	uint64_t address; /* 0 if the entry is free */
	uint64_t size;
	uint32_t stack;
};

/* One process, up to any exec. */
struct heap_process {
	pid_t pid;
	char *name;
	/* The chance that an object of @size bytes is sampled. */
	double (*chance)(uint64_t size, uint64_t interval);
	struct dict stacks; /* struct heap_stack, by its places */
	struct dict frames; /* struct frame, by place */
	struct live_object *objects; /* a hash table */
	size_t nr_objects;
	size_t room;
	struct heap_process *next;
};

struct ledger {
	uint64_t interval;
	struct spaces *spaces;
	struct heap_process *processes;
	uint64_t samples;
	struct buf waiting; /* changes that have yet to be put in order */
};

struct heap_process *ledger_add_process(struct ledger *ledger, pid_t pid,
					double (*chance)(uint64_t size, uint64_t interval));
/* The number of a stack. A place is a return address; bits above the 48th tell uses of it apart. */
uint32_t ledger_stack(struct ledger *ledger, struct heap_process *process, uint64_t time,
		      const uint64_t *places, size_t depth);
/* A sample, or with a @size of 0 a free of any object. They may come in any order. */
void ledger_change(struct ledger *ledger, struct heap_process *process, uint64_t time,
		   const struct live_object *object);
/* No change from before @time is still to come. */
void ledger_settle(struct ledger *ledger, uint64_t time);
/* The process has called exec, and its heap has gone. */
void ledger_wipe(struct ledger *ledger, struct heap_process *process, uint64_t time);
void ledger_free(struct ledger *ledger);

/* A stack's frames, innermost first, without the profiler's own. Returns how many. */
size_t heap_stack_frames(const struct heap_process *process, uint32_t stack,
			 const struct frame **frames);

#endif /* KTRAIL_LEDGER_H */
