// SPDX-License-Identifier: GPL-2.0-only
/* From the profile tracer's records to whole samples. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "../../include/ktrail/profile.h"
#include "counts.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/pages.h"
#include "lib/parse.h"
#include "symbols/kernel.h"
#include "symbols/unwind.h"
#include "teach.h"

#define DEFAULT_STACK_BYTES (128 << 10)
#define MIN_COPIES_PER_BUFFER 8
#define HISTORY_NS (5 * NSEC_PER_SEC)
#define RECORDS_PER_READ 1024
#define MAX_FRAMES (UINT8_MAX + KT_PROFILE_USER_DEPTH)
#define REGS_BYTES (KT_PROFILE_REGS * sizeof(uint64_t))

/* A record starts with ftrace's common fields: its type, two bytes of flags, and a PID. */
#define RAW_DATA_TYPE 18
#define COMMON_BYTES 8

#define RATE_LIMIT "/proc/sys/kernel/perf_event_max_sample_rate"

static_assert((int)KT_PROFILE_BLOCKED == SAMPLE_BLOCKED, "the states are the kernel's");

struct sampler {
	struct sampler_config config;
	int dir;
	char *source;
	struct pages *pages;
	bool in_round;
	bool modules_checked; /* in this round */
	uint64_t forgotten; /* the spaces know nothing of before this time */
	struct spaces *spaces;
	struct teacher teacher;
	struct counts counts;
	/* The pieces so far of each CPU's sample of each kind. */
	struct buf (*partial)[KT_PROFILE_SLEEP + 1];
	uint64_t addresses[MAX_FRAMES];
	struct frame frames[MAX_FRAMES];
};

static size_t nr_frames_of(const struct kt_profile_sample *raw)
{
	return raw->key.nr_kernel + raw->key.nr_user;
}

static const uint64_t *frames_of(const struct kt_profile_sample *raw)
{
	return (const uint64_t *)(raw + 1);
}

static size_t size_of(const struct kt_profile_sample *raw)
{
	return sizeof(*raw) + nr_frames_of(raw) * sizeof(uint64_t) +
	       (raw->copied ? REGS_BYTES + raw->copied : 0);
}

static enum sample_mode mode_of(unsigned int flags)
{
	if (flags & KT_PROFILE_IN_USER)
		return SAMPLE_USER;
	if (flags & KT_PROFILE_IN_HARDIRQ)
		return SAMPLE_HARDIRQ;
	if (flags & KT_PROFILE_IN_SOFTIRQ)
		return SAMPLE_SOFTIRQ;
	return flags & KT_PROFILE_IN_GUEST ? SAMPLE_GUEST : SAMPLE_KERNEL;
}

/* Carry on from the last user frame that the kernel found, and teach it to do so next time. */
static void unwind_copy(struct sampler *sampler, const struct kt_profile_sample *raw,
			struct sample *sample)
{
	const char *regs = (const char *)&frames_of(raw)[nr_frames_of(raw)];
	uint64_t *rest = &sampler->addresses[sample->nr_user - 1], known = *rest;
	struct user_stack stack = {
		.data = regs + REGS_BYTES,
		.size = raw->copied,
		.below = KT_PROFILE_RED_ZONE,
	};
	enum unwind_end end;
	size_t count;

	memcpy(&stack.regs, regs, REGS_BYTES);
	count = unwind_user(sampler->spaces, sample->pid, sample->time, &stack, rest,
			    KT_PROFILE_USER_DEPTH - (sample->nr_user - 1), &end);
	*rest = known;
	sample->nr_user += count ? count - 1 : 0;
	sample->truncated = end != UNWIND_WHOLE;

	for (size_t i = 0; i < count; i++)
		teach_frame(&sampler->teacher, sampler->spaces, sample->pid, sample->time,
			    raw->key.space, rest[i]);
}

static void name_kernel_frame(struct sampler *sampler, uint64_t address, bool returns,
			      struct frame *frame)
{
	kernel_frame(address, returns, frame);
	if (sampler->modules_checked ||
	    (frame->name && !strcmp(frame->mapping->path, "[kernel.kallsyms]")))
		return;
	/* It may be in a module that is new. */
	sampler->modules_checked = true;
	kernel_read_symbols();
	kernel_frame(address, returns, frame);
}

static void name_frames(struct sampler *sampler, const struct kt_profile_sample *raw,
			struct sample *sample)
{
	struct frame *frame = sampler->frames;

	for (size_t i = 0; i < raw->key.nr_kernel; i++) {
		name_kernel_frame(sampler, frames_of(raw)[i], i || sample->state != SAMPLE_RUNNING,
				  frame);
		/* A tracepoint calls its probes from here only while it has several. */
		if (i || !frame->name || strcmp(frame->name, "__traceiter_sched_switch") != 0)
			frame++;
	}
	sample->nr_kernel = frame - sampler->frames;

	sample->nr_user = raw->key.nr_user;
	for (size_t i = 0; i < sample->nr_user; i++)
		sampler->addresses[i] = frames_of(raw)[raw->key.nr_kernel + i] |
					(i ? FRAME_RETURN : 0);
	if (raw->copied && sample->nr_user)
		unwind_copy(sampler, raw, sample);
	for (size_t i = 0; i < sample->nr_user; i++)
		spaces_frame(sampler->spaces, sample->pid, sample->time, sampler->addresses[i],
			     frame++);
}

static void take_sample(struct sampler *sampler, const struct tep_record *record,
			enum kt_profile_kind kind, const struct kt_profile_sample *raw)
{
	struct sample sample = {
		.time = record->ts,
		.period = raw->period,
		.count = 1,
		.cpu = record->cpu,
		.pid = raw->key.pid,
		.tid = raw->tid,
		.state = kind == KT_PROFILE_TICK ? SAMPLE_RUNNING : SAMPLE_BLOCKED,
		.mode = mode_of(raw->key.flags),
		.truncated = raw->key.flags & KT_PROFILE_TRUNCATED,
		.frames = sampler->frames,
	};

	if (sample.time > sampler->forgotten + 2 * HISTORY_NS) {
		sampler->forgotten = sample.time - HISTORY_NS;
		spaces_forget(sampler->spaces, sampler->forgotten);
	}
	memcpy(sample.comm, raw->key.comm, sizeof(sample.comm) - 1);
	name_frames(sampler, raw, &sample);
	if (raw->id)
		counts_define(&sampler->counts, raw->id, &sample);
	else if (kind == KT_PROFILE_SLEEP)
		counts_define_sleep(&sampler->counts, &sample);
	else
		sampler->config.deliver(&sample, sampler->config.data);
}

/* A sample that lacks a piece has been counted as lost, and gives way to the next. */
static void take_piece(struct sampler *sampler, const struct tep_record *record,
		       const struct kt_profile_piece *piece, size_t size)
{
	struct buf *partial = &sampler->partial[record->cpu][piece->kind];
	const struct kt_profile_sample *raw;

	if (!piece->offset)
		partial->len = 0;
	if (piece->offset != partial->len)
		return;
	buf_add(partial, piece->data, size - sizeof(*piece));
	raw = (const void *)partial->data;
	if (partial->len >= sizeof(*raw) && partial->len == size_of(raw) &&
	    raw->key.nr_user <= KT_PROFILE_USER_DEPTH)
		take_sample(sampler, record, piece->kind, raw);
}

static void take_record(struct sampler *sampler, const struct tep_record *record)
{
	const struct kt_profile_piece *piece = record->data + COMMON_BYTES;
	size_t size = record->size - COMMON_BYTES;
	struct kt_profile_wait wait;

	if (*(const uint16_t *)record->data != RAW_DATA_TYPE || size < sizeof(*piece))
		return;
	if (piece->kind <= KT_PROFILE_SLEEP && record->cpu < MAX_CPUS) {
		take_piece(sampler, record, piece, size);
	} else if (piece->kind == KT_PROFILE_WAIT && size == sizeof(wait)) {
		memcpy(&wait, piece, sizeof(wait));
		counts_add_sleep(&sampler->counts, wait.tid, wait.state, wait.ns);
	}
}

enum progress sampler_read(struct sampler *sampler, bool last)
{
	/* Counts add up in any order, and waiting for it costs more than the rest of a round. */
	bool ordered = !sampler->config.counted || sampler->config.wall;
	struct tep_record *record = NULL;
	int status = STATUS_OK;

	if (!sampler->in_round || last) {
		sampler->modules_checked = false;
		spaces_update(sampler->spaces);
		status = pages_begin_round(sampler->pages, last || !ordered);
	}
	for (int i = 0; !status && i < RECORDS_PER_READ; i++) {
		status = pages_next(sampler->pages, &record);
		if (!record)
			break;
		take_record(sampler, record);
	}
	sampler->in_round = record;
	if (status || teach_flush(&sampler->teacher))
		return READ_FAILED;
	return record ? READ_BUSY : READ_IDLE;
}

/* The time of a sleeper whose stack only we have comes as a record, so recording must be on. */
static int settle_at_end(struct sampler *sampler)
{
	int status = control_set(sampler->dir, "tracing_on", "1");
	enum progress progress = READ_BUSY;

	status = status ?: control_set(sampler->dir, "profile/settle", "1");
	status = control_set(sampler->dir, "tracing_on", "0") ?: status;
	while (!status && progress == READ_BUSY)
		progress = sampler_read(sampler, true);
	return progress == READ_FAILED ? STATUS_FAILED : status;
}

int sampler_collect(struct sampler *sampler, bool last)
{
	int status = STATUS_OK;
	char *text;

	if (sampler->config.wall)
		status = last ? settle_at_end(sampler) :
				control_set(sampler->dir, "profile/settle", "1");
	if (status || !sampler->config.counted)
		return status;

	text = file_read(sampler->dir, "profile/counts");
	if (!text)
		return fail_errno(errno, "cannot read profile/counts");
	counts_update(&sampler->counts, text, last);
	free(text);
	return STATUS_OK;
}

/* Zero if it cannot be read. */
static uint64_t read_number(int dir, const char *path)
{
	char *text = file_read(dir, path);
	uint64_t number = text ? strtoull(text, NULL, 10) : 0;

	free(text);
	return number;
}

/* The kernel would not refuse a module's counter, but throttle it. */
static int check_frequency(unsigned int frequency)
{
	unsigned long limit = read_number(AT_FDCWD, RATE_LIMIT);

	if (limit && frequency > limit)
		return fail(STATUS_FAILED, "%u Hz could stall this machine: %s is %lu", frequency,
			    RATE_LIMIT, limit);
	return STATUS_OK;
}

/* A copy that the buffer could not hold would be lost each time, and never teach the kernel. */
static uint64_t default_stack_bytes(int dir)
{
	uint64_t buffer = read_number(dir, "buffer_size_kb") << 10;

	return MIN(buffer / MIN_COPIES_PER_BUFFER, DEFAULT_STACK_BYTES);
}

static int select_tracer(int dir, const struct sampler_config *config)
{
	const struct {
		const char *file;
		uint64_t value;
	} settings[] = {
		{ "options/overwrite", false },
		{ "profile/frequency", config->frequency },
		{ "profile/call_graph", config->stacks },
		{ "profile/count", config->counted },
		{ "profile/wall", config->wall },
		{ "profile/stack_bytes", config->stack_bytes ?: default_stack_bytes(dir) },
	};
	int status = check_frequency(config->frequency);

	for (size_t i = 0; !status && i < ARRAY_SIZE(settings); i++)
		status = control_set(dir, settings[i].file, "%" PRIu64, settings[i].value);
	status = status ?:
			  control_set(dir, "trace_clock",
				      config->clock == CLOCK_BOOTTIME ? "boot" : "mono");
	return status ?: control_set(dir, "current_tracer", "profile");
}

static char *describe_source(int dir, unsigned int frequency)
{
	char *summary = file_read(dir, "profile/summary"), *text;
	const char *name = "the CPU clock";

	if (summary && find_line(summary, "source: ref-cycles"))
		name = "reference cycles";
	else if (summary && find_line(summary, "source: cycles"))
		name = "cycles";
	text = xasprintf("%s at %u Hz%s", name, frequency,
			 summary && find_number(summary, "sees_irqs_off:") ?
				 "" :
				 ", which cannot see code that has interrupts off");
	free(summary);
	return text;
}

static void on_replaced(pid_t pid, void *teacher)
{
	teach_forget(teacher, pid);
}

struct sampler *sampler_open(int dir, const struct sampler_config *config)
{
	struct pages *pages = select_tracer(dir, config) ? NULL : pages_open(dir);
	struct sampler *sampler;

	if (!pages)
		return NULL;
	sampler = xzalloc(1, sizeof(*sampler));
	sampler->config = *config;
	sampler->dir = sampler->teacher.dir = dir;
	counts_init(&sampler->counts, &sampler->config);
	sampler->source = describe_source(dir, config->frequency);
	sampler->pages = pages;
	sampler->partial = xzalloc(MAX_CPUS, sizeof(*sampler->partial));
	/* Now, rather than in competition with what is being sampled. */
	if (!read_number(dir, "profile/exclude_kernel"))
		kernel_read_symbols();
	sampler->spaces = spaces_open(0, config->clock);
	spaces_watch(sampler->spaces, on_replaced, &sampler->teacher);
	return sampler;
}

void sampler_close(struct sampler *sampler)
{
	for (size_t i = 0; i < MAX_CPUS; i++) {
		buf_free(&sampler->partial[i][KT_PROFILE_TICK]);
		buf_free(&sampler->partial[i][KT_PROFILE_SLEEP]);
	}
	free(sampler->partial);
	counts_free(&sampler->counts);
	buf_free(&sampler->teacher.lines);
	spaces_close(sampler->spaces);
	pages_close(sampler->pages);
	free(sampler->source);
	free(sampler);
}

const char *sampler_source(const struct sampler *sampler)
{
	return sampler->source;
}

void sampler_note_losses(const struct sampler *sampler)
{
	static const struct {
		const char *key;
		const char *text;
	} losses[] = {
		{ "throttled:", "times, the kernel paused sampling as too frequent" },
		{ "cpus_missed:", "times, a CPU came online that could not be sampled" },
		{ "not_timed:", "sleeps were not timed, as too many tasks were asleep" },
	};
	char *summary = file_read(sampler->dir, "profile/summary");

	for (size_t i = 0; summary && i < ARRAY_SIZE(losses); i++) {
		if (find_number(summary, losses[i].key))
			note("%" PRIu64 " %s", find_number(summary, losses[i].key), losses[i].text);
	}
	if (summary && !find_number(summary, "samples:") && !sampler->config.wall)
		note("no samples: the filters left out %" PRIu64
		     ", and the CPUs were otherwise idle",
		     find_number(summary, "filtered:"));
	if (spaces_lost(sampler->spaces))
		note("%" PRIu64 " changes of address spaces were lost, so some frames may be wrong",
		     spaces_lost(sampler->spaces));
	free(summary);
}
