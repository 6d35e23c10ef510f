// SPDX-License-Identifier: GPL-2.0-only
/* ktrail trbe record: save each CPU's instruction trace, and the code that it ran. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/control.h"
#include "lib/diag.h"
#include "lib/file.h"
#include "lib/run.h"
#include "trbe/collect.h"
#include "trbe/verbs.h"

#define READ_BYTES (1 << 20)

static const char *folder = DEFAULT_CAPTURE;
static bool with_kernel, without_user;
static uint64_t trigger_bytes;

/* The kernel checks these. */
static struct {
	const char *file;
	const char *value;
} settings[] = {
	{ .file = "trbe/mode" },	 { .file = "trbe/range" },
	{ .file = "trbe/timestamp" },	 { .file = "trbe/trigger_address" },
	{ .file = "trbe/trigger_mode" },
};

static const struct opt record_options[] = {
	{ 'o', "output", "FILE", opt_string, &folder,
	  "the folder to create, in place of " DEFAULT_CAPTURE },
	{ 'k', "kernel", NULL, opt_flag, &with_kernel, "trace the kernel too" },
	{ 0, "kernel-only", NULL, opt_flag, &without_user, "trace the kernel, and no user code" },
	{ 0, "mode", "MODE", opt_string, &settings[0].value,
	  "fill, wrap, or circular to keep only the last" },
	{ 0, "range", "START-END", opt_string, &settings[1].value, "trace only these addresses" },
	{ 0, "timestamp", "SOURCE", opt_string, &settings[2].value,
	  "virtual, physical, guest_physical or none" },
	{ 0, "trigger", "ADDRESS", opt_string, &settings[3].value,
	  "the instruction that is the trigger" },
	{ 0, "on-trigger", "ACTION", opt_string, &settings[4].value, "stop, interrupt or ignore" },
	{ 0, "after-trigger", "SIZE", opt_size, &trigger_bytes, "capture SIZE more first" },
	{},
};

struct raw {
	unsigned int cpu;
	int fd;
};

static struct {
	struct reader reader;
	struct snapshot snapshot;
	struct spaces *spaces;
	struct raw *raws;
	size_t nr_raws;
	uint8_t *buffer;
} recording = { .snapshot.dir = -1 };

static int record_setup(int dir, const struct args *args)
{
	int status = control_set(dir, "trace_clock", "boot");

	status = status ?: control_set(dir, "trbe/el0", "%d", !without_user);
	status = status ?: control_set(dir, "trbe/el1", "%d", with_kernel || without_user);
	status = status ?: control_set(dir, "trbe/trigger_bytes", "%" PRIu64, trigger_bytes);
	for (size_t i = 0; !status && i < ARRAY_SIZE(settings); i++) {
		if (settings[i].value)
			status = control_set(dir, settings[i].file, "%s", settings[i].value);
	}
	return status ?: control_set(dir, "current_tracer", "trbe");
}

static enum progress read_cpu(const struct raw *raw)
{
	ssize_t len = read(raw->fd, recording.buffer, READ_BYTES);
	struct kt_trbe_chunk chunk;

	if (len < 0 && errno != EAGAIN && errno != EINTR) {
		fail_errno(errno, "cannot read the trace of CPU %u", raw->cpu);
		return READ_FAILED;
	}
	for (ssize_t at = 0; at < len; at += sizeof(chunk) + chunk.size) {
		memcpy(&chunk, recording.buffer + at, sizeof(chunk));
		if (snapshot_add(&recording.snapshot, raw->cpu, &chunk,
				 recording.buffer + at + sizeof(chunk)))
			return READ_FAILED;
	}
	return len > 0 ? READ_BUSY : READ_IDLE;
}

static enum progress record_read(struct reader *reader, bool last)
{
	enum progress progress = READ_IDLE;

	spaces_update(recording.spaces);
	for (size_t i = 0; progress != READ_FAILED && i < recording.nr_raws; i++)
		progress = read_cpu(&recording.raws[i]) ?: progress;
	return progress;
}

static void record_close(struct reader *reader)
{
	while (recording.nr_raws)
		close(recording.raws[--recording.nr_raws].fd);
	free(recording.raws);
	free(recording.buffer);
}

static int open_streams(int dir)
{
	struct strlist names = {};
	int err = file_list(dir, "trbe/raw", &names);

	recording.raws = xzalloc(names.count + 1, sizeof(*recording.raws));
	for (size_t i = 0; !err && i < names.count; i++) {
		char *path = xasprintf("trbe/raw/%s", names.items[i]);
		struct raw raw = { strtoul(names.items[i] + strlen("cpu"), NULL, 10),
				   openat(dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) };

		if (raw.fd < 0)
			err = errno;
		else
			recording.raws[recording.nr_raws++] = raw;
		free(path);
	}
	strlist_free(&names);
	return err ? fail_errno(err, "cannot open trbe/raw") : STATUS_OK;
}

static struct reader *record_open(int root, int dir)
{
	if (open_streams(dir) || snapshot_create(&recording.snapshot, folder)) {
		record_close(NULL);
		return NULL;
	}
	recording.spaces = spaces_open(0, CLOCK_BOOTTIME);
	recording.buffer = xrealloc(NULL, READ_BYTES, 1);
	recording.reader = (struct reader){ record_read, record_close };
	return &recording.reader;
}

static void report(int dir, const struct snapshot *snapshot)
{
	struct strlist states = {};
	struct buf gaps = {};

	/* A CPU that is off or faulted has its reason after a colon. */
	file_read_list(dir, "trbe/state", "\n", &states);
	for (size_t i = 0; i < states.count; i++) {
		if (strchr(states.items[i], ':'))
			note("%s", states.items[i]);
	}
	strlist_free(&states);

	note("%" PRIu64 " bytes of trace are in %s", snapshot->bytes, folder);
	for (size_t gap = 0; gap < KT_TRBE_NR_GAPS; gap++) {
		if (snapshot->gaps[gap])
			buf_printf(&gaps, " %s=%" PRIu64, gap_names[gap], snapshot->gaps[gap]);
	}
	if (gaps.len)
		note("gaps:%s; %" PRIu64 " bytes after them cannot be decoded", buf_str(&gaps),
		     snapshot->skipped);
	buf_free(&gaps);
	if (snapshot->gaps[KT_TRBE_GAP_FULL])
		note("the trace came faster than it was saved; trace less, or use a larger --buffer");
	if (!snapshot->bytes)
		note("'ktrail trbe status' has a checklist for an empty buffer");
	if (spaces_lost(recording.spaces))
		note("%" PRIu64 " changes of mappings were lost", spaces_lost(recording.spaces));
}

static int record_conclude(int dir, const struct args *args)
{
	struct snapshot *snapshot = &recording.snapshot;
	struct strlist units = {}, tids = {};
	int status = control_get_list(dir, "trbe/units", "\n", &units);

	for (size_t i = 0; !status && i < units.count; i++) {
		if (!manifest_parse(&snapshot->manifest, units.items[i]))
			status = fail(STATUS_FAILED, "trbe/units is of another version of ktrail");
	}
	status = status ?: control_get_list(dir, "trbe/tasks", "\n", &tids);
	status = status ?: collect_tasks(snapshot, recording.spaces, &tids);
	if (!status && (with_kernel || without_user))
		status = collect_kernel(snapshot);
	status = status ?: snapshot_finish(snapshot);
	if (!status)
		report(dir, snapshot);
	strlist_free(&tids);
	strlist_free(&units);
	return status;
}

static int record_main(const struct args *args)
{
	static const struct run_ops ops = {
		.plugin = "ktrail_trbe",
		.feature = "trbe",
		.pid_filter = &function_pid_filter,
		.setup = record_setup,
		.open_reader = record_open,
		.conclude = record_conclude,
		.ringless = true,
		.size_file = "trbe/buffer_size_kb",
	};
	int status = run_trace(&ops, args);

	spaces_close(recording.spaces);
	snapshot_free(&recording.snapshot);
	return status;
}

const struct command trbe_record_command = {
	.name = "trbe record",
	.synopsis = "[-o FOLDER] [-k] [OPTION...] [-- CMD...]",
	.summary = "Save instruction trace as an OpenCSD snapshot",
	.options = { record_options, run_options },
	.runs = COMMAND_OPTIONAL,
	.main = record_main,
};
