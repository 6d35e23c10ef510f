/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RUN_H
#define KTRAIL_RUN_H

#include "options.h"
#include "tasks.h"

/* -p, -a, -C, -d and -b */
extern const struct opt run_options[];
/* -t, and perf's names for the others: --pids and -m */
extern const struct opt run_sampling_options[];

/* What a reader found. */
enum progress {
	READ_IDLE, /* nothing more for now */
	READ_BUSY, /* call again at once */
	READ_FAILED, /* and it has said why */
};

/* Turns an instance's records into output. Embed it in the reader's own state. */
struct reader {
	/* Do a bounded amount of work. With @last, recording is off for good. */
	enum progress (*read)(struct reader *reader, bool last);
	/* Add any summary to the output, close every file and free the reader. */
	void (*close)(struct reader *reader);
};

/* All that one tracing subcommand does differently from another. */
struct run_ops {
	const char *plugin; /* the module that it needs, if any */
	const char *feature; /* its line in the kernel's "features" file */
	const struct pid_filter *pid_filter;
	/* Configure the instance @dir. Recording is off, and the tasks are chosen. */
	int (*setup)(int dir, const struct args *args);
	/* Returns NULL after saying why. Leave it out if there is nothing to read meanwhile. */
	struct reader *(*open_reader)(int root, int dir);
	/* Optional: recording has just been switched on. */
	int (*started)(void);
	/* Optional: the last look at the instance. A command that has ended has been reaped. */
	int (*conclude)(int dir, const struct args *args);
	bool ringless; /* the tracer writes no records, so the ring can stay small */
	const char *size_file; /* what --buffer sets, if the tracer has buffers of its own */
	/* More instances, each set up in turn after the first, and recording along with it. */
	size_t nr_companions;
	unsigned int linger_ms; /* record for this long after the traced tasks have ended */
};

/*
 * Trace in a private instance until the command or the chosen processes end,
 * time is up or a signal comes. Returns the exit status.
 */
int run_trace(const struct run_ops *ops, const struct args *args);

/* What run_options ask for, for a subcommand that has a loop of its own. */
uint64_t run_duration(void);
/* That of --buffer, or else the default, but no more than @most. */
uint64_t run_ring_size(uint64_t most);
/* Set an instance's CPUs, and the bytes of each one's ring. */
int run_set_up_ring(int dir, uint64_t size);
/* @command is the PID of CMD, or 0. */
int run_choose_tasks(int dir, const struct pid_filter *filter, pid_t command);
int run_watch_tasks(struct watch *watch);

#endif /* KTRAIL_RUN_H */
