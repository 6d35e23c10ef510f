/* SPDX-License-Identifier: MIT */
#ifndef KTRAIL_CONVERT_H
#define KTRAIL_CONVERT_H

#include "drain.h"
#include "lib/dict.h"
#include "perfetto/writer.h"

/* Turns what one program writes with libktrail into Perfetto's packets. */
struct converter {
	struct drain drain;
	struct pf_writer *writer;
	/* Optional: the thread that the program calls @tid, as the trace knows it; 0 if none of its. */
	int (*find_thread)(struct converter *converter, uint32_t tid);
	/* Optional. */
	void (*trigger)(struct converter *converter, const char *name);
	uint64_t malformed; /* batches of which some was left out */

	/* Private. */
	uint64_t secret; /* in each track's number, so that no program can choose another's */
	struct pf_track process;
	struct pf_track thread;
	struct dict tracks;
};

/* Returns as drain_open(). @birth tells processes with one @pid apart. @name must last. */
int converter_open(struct converter *converter, struct pf_writer *writer, int pid, uint64_t birth,
		   const char *name);
/* As drain_read(). Dropped events are marked on the process's timeline. */
bool converter_read(struct converter *converter, size_t limit);
/* A batch_fn. */
void converter_take(void *converter, const struct batch *batch);

#endif /* KTRAIL_CONVERT_H */
