/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_SAMPLER_H
#define KTRAIL_SAMPLER_H

#include <time.h>

#include "lib/run.h"
#include "symbols/frame.h"

/*
 * The profile tracer's samples, unwound and symbolised. A sampler needs an
 * instance to itself. The caller chooses that instance's CPUs, its tasks (with
 * function_pid_filter) and any filter in profile/, and switches recording on.
 */
struct sampler;

#define SAMPLER_PLUGIN "ktrail_profile"

enum sample_state {
	SAMPLE_RUNNING,
	SAMPLE_RUNNABLE,
	SAMPLE_BLOCKED,
	NR_SAMPLE_STATES
};

enum sample_mode {
	SAMPLE_USER,
	SAMPLE_KERNEL,
	SAMPLE_SOFTIRQ,
	SAMPLE_HARDIRQ,
	SAMPLE_GUEST,
};

/* It is good until the callback returns, and its frames' pointers as long as the sampler. */
struct sample {
	uint64_t time;
	uint64_t period; /* the cycles, or the CPU clock's nanoseconds, since the last sample */
	uint64_t count; /* samples; nanoseconds unless SAMPLE_RUNNING */
	unsigned int cpu;
	pid_t pid;
	pid_t tid;
	char comm[16];
	enum sample_state state;
	enum sample_mode mode;
	bool truncated; /* the user stack lacks its outermost frames */
	const struct frame *frames; /* innermost first: the kernel's, then the user's */
	size_t nr_kernel;
	size_t nr_user;
};

struct sampler_config {
	unsigned int frequency; /* in Hz */
	clockid_t clock; /* of the times: CLOCK_MONOTONIC or CLOCK_BOOTTIME */
	bool stacks; /* or else a sample has one frame */
	uint64_t stack_bytes; /* the most that is copied of a user stack; 0 for the default */
	/*
	 * Have the kernel count the samples that repeat. They come, as one,
	 * from sampler_collect(), with the time, CPU and thread of the first.
	 */
	bool counted;
	bool wall; /* with counted: also time the tasks while they do not run */
	void (*deliver)(const struct sample *sample, void *data);
	void *data;
};

/* Select the tracer in the instance @dir, where recording is off. Returns NULL after saying why. */
struct sampler *sampler_open(int dir, const struct sampler_config *config);
void sampler_close(struct sampler *sampler);

/* Call it about every 50 ms, as a reader's read(). Unless counted, samples come in order of time. */
enum progress sampler_read(struct sampler *sampler, bool last);

/*
 * Deliver what has been counted since the last call. With wall, also call it
 * as soon as recording is on, so that tasks that are already asleep are timed.
 */
int sampler_collect(struct sampler *sampler, bool last);

/* Such as "the CPU clock at 997 Hz". */
const char *sampler_source(const struct sampler *sampler);
/* Say what has been lost, if anything. The caller reports the ring's own losses. */
void sampler_note_losses(const struct sampler *sampler);

#endif /* KTRAIL_SAMPLER_H */
