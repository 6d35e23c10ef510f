// SPDX-License-Identifier: GPL-2.0-only
/* track_event, and the data sources that programs add: what they write with libktrail. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "lib/diag.h"
#include "lib/file.h"
#include "programs/convert.h"
#include "programs/records.h"
#include "programs/lobby.h"
#include "session.h"

#define READ_PERIOD_MS 20
/* From each program in turn, so that none keeps the others or the kernel's buffers waiting. */
#define CHUNKS_AT_ONCE 64
/* For programs to run their stop callbacks. */
#define STOP_PATIENCE_NS (2 * NSEC_PER_SEC)
#define START_TIME_FIELD 19 /* of /proc/PID/stat, after the name's */

struct track_event {
	struct source source;
	struct lobby lobby;
	struct period period;
	struct region *model; /* only its categories are used */
	bool started;
	uint64_t dropped;
};

struct producer {
	struct program program;
	struct converter converter;
	struct track_event *owner;
	char *name;
	uint32_t own_pid; /* in its PID namespace */
	struct dict tids; /* if that is not ours: its threads, by their numbers there */
};

#define producer_of(converter) \
	((struct producer *)((char *)(converter)-offsetof(struct producer, converter)))

static char *read_task_file(pid_t pid, pid_t tid, const char *name)
{
	char *path = xasprintf("/proc/%d/task/%d/%s", pid, tid, name);
	char *text = file_read(AT_FDCWD, path);

	free(path);
	return text ?: must_have(strdup(""));
}

/* The number that the thread knows itself by. 0 if it has gone. */
static uint32_t innermost_tid(pid_t pid, pid_t tid)
{
	char *status = read_task_file(pid, tid, "status"), *end;
	const char *list = find_line(status, "NSpid:");
	uint32_t number = 0;

	for (; list && *list == '\t'; list = end)
		number = strtoul(list, &end, 10);
	free(status);
	return number;
}

static uint64_t start_time(pid_t pid)
{
	char *stat = read_task_file(pid, pid, "stat"), *field = strrchr(stat, ')');
	uint64_t time;

	for (int i = 0; field && i <= START_TIME_FIELD; i++)
		field = strchr(field + 1, ' ');
	time = field ? strtoull(field, NULL, 10) : 0;
	free(stat);
	return time;
}

static void list_threads(struct producer *producer)
{
	pid_t pid = producer->program.peer.pid;
	char *path = xasprintf("/proc/%d/task", pid);
	struct strlist names = {};

	file_list(AT_FDCWD, path, &names);
	for (size_t i = 0; i < names.count; i++) {
		pid_t tid = (pid_t)strtol(names.items[i], NULL, 10);
		uint32_t own = innermost_tid(pid, tid);

		*(pid_t *)dict_get(&producer->tids, &own, sizeof(own)) = tid;
	}
	strlist_free(&names);
	free(path);
}

static pid_t translate_tid(struct producer *producer, uint32_t own)
{
	if (own == producer->own_pid)
		return producer->program.peer.pid;
	if (dict_find(&producer->tids, &own, sizeof(own)) == DICT_NONE)
		list_threads(producer);
	return *(pid_t *)dict_get(&producer->tids, &own, sizeof(own));
}

static bool exists(int result)
{
	return !result || errno == EPERM;
}

/*
 * A program's events go to its own process whatever it says. This keeps it from
 * also taking over a thread of another. One that has exited cannot be checked.
 */
static int find_thread(struct converter *converter, uint32_t own)
{
	struct producer *producer = producer_of(converter);
	pid_t pid = producer->program.peer.pid, tid = (pid_t)own;

	if (!own || own >= SEEN_TASKS)
		return 0;
	if (producer->own_pid != (uint32_t)pid)
		tid = translate_tid(producer, own);
	if (!tid || (tid != pid && !exists(tgkill(pid, tid, 0)) && exists(kill(tid, 0))))
		return 0;
	seen_add(session_seen(producer->owner->source.session), tid);
	return tid;
}

static void take_trigger(struct converter *converter, const char *name)
{
	struct producer *producer = producer_of(converter);

	session_trigger(producer->owner->source.session, name, producer->name);
}

static void welcome(struct track_event *own, struct producer *producer)
{
	const Pf__DataSourceConfig *config = own->source.config;
	pid_t pid = producer->program.peer.pid;
	struct region *region;
	int fd;

	producer->owner = own;
	producer->name = read_task_file(pid, pid, "cmdline");
	producer->own_pid = innermost_tid(pid, pid);
	producer->tids.value_size = sizeof(pid_t);
	producer->converter.find_thread = find_thread;
	producer->converter.trigger = take_trigger;
	fd = converter_open(&producer->converter, own->source.writer, pid, start_time(pid),
			    producer->name);
	if (fd < 0) {
		fail_errno(errno, "cannot make a buffer for process %d", pid);
		free(producer->name);
		lobby_remove(&own->lobby, &producer->program);
		return;
	}
	region = producer->converter.drain.region;
	region->drops = config->buffer_exhausted_policy ==
			PF__BUFFER_EXHAUSTED_POLICY__BUFFER_EXHAUSTED_DROP;
	memcpy(region->categories, own->model->categories, sizeof(region->categories));
	program_set_up(&producer->program, fd, own->started, config->legacy_config);
}

static void dismiss(struct track_event *own, struct producer *producer)
{
	struct converter *converter = &producer->converter;

	if (converter->malformed)
		note("process %d spoilt its buffer, and some of its events are left out",
		     producer->program.peer.pid);
	own->dropped += converter->drain.dropped;
	drain_abandon(&converter->drain);
	munmap(converter->drain.region, sizeof(struct region));
	dict_free(&producer->tids);
	free(producer->name);
	lobby_remove(&own->lobby, &producer->program);
}

static void order_all(struct track_event *own, enum order_kind kind)
{
	for (struct program *program = own->lobby.programs; program; program = program->next)
		program_order(program, kind);
}

/* Returns whether any has more. One that has gone is read to its end, but only once. */
static bool read_programs(struct track_event *own)
{
	struct program *program, *next;
	bool more = false;

	for (program = own->lobby.programs; program; program = next) {
		struct producer *producer = (struct producer *)program;

		next = program->next;
		more |= converter_read(&producer->converter,
				       program->gone ? REGION_CHUNKS : CHUNKS_AT_ONCE);
		if (program->gone)
			dismiss(own, producer);
	}
	return more;
}

static void finish(struct track_event *own)
{
	uint64_t deadline = pf_now() + STOP_PATIENCE_NS;
	const char *name = own->source.config->name;

	lobby_shut(&own->lobby);
	order_all(own, ORDER_STOP);
	for (bool more = true; own->lobby.programs && pf_now() < deadline;) {
		lobby_poll(&own->lobby, more ? 0 : READ_PERIOD_MS);
		more = read_programs(own);
	}
	for (struct program *program = own->lobby.programs; program; program = program->next)
		program->gone = true;
	read_programs(own);

	if (own->dropped)
		note("%s: programs dropped %" PRIu64 " events, for want of room", name,
		     own->dropped);
	if (!own->lobby.served && strcmp(name, TRACK_EVENT_SOURCE) != 0)
		note("the data source %s is not ktrail's, and no program had it", name);
}

static int track_event_read(struct source *source, bool last)
{
	struct track_event *own = (struct track_event *)source;
	struct program *program;

	if (last) {
		finish(own);
		return STATUS_OK;
	}
	period_is_due(&own->period, true);
	lobby_poll(&own->lobby, 0);
	if (read_programs(own))
		own->period.due = 0;
	if (!own->started && session_is_recording(source->session)) {
		own->started = true;
		order_all(own, ORDER_START);
	}
	program = lobby_accept(&own->lobby, sizeof(struct producer));
	if (program)
		welcome(own, (struct producer *)program);
	return STATUS_OK;
}

static bool add_categories(struct region *model, char sign, char **globs, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (!categories_add(model, sign, globs[i], strlen(globs[i])))
			return false;
	}
	return true;
}

static bool choose_categories(struct region *model, const Pf__DataSourceConfig *config)
{
	const Pf__TrackEventConfig *events = config->track_event_config;

	if (strcmp(config->name, TRACK_EVENT_SOURCE) != 0)
		return categories_parse(model, config->name);
	return !events || (add_categories(model, '+', events->enabled_categories,
					  events->n_enabled_categories) &&
			   add_categories(model, '-', events->disabled_categories,
					  events->n_disabled_categories));
}

static int track_event_open(struct source *source)
{
	struct track_event *own = (struct track_event *)source;
	const Pf__DataSourceConfig *config = source->config;
	int status = lobby_open(&own->lobby, config->name);

	own->model = xzalloc(1, sizeof(*own->model));
	if (!choose_categories(own->model, config))
		return fail(STATUS_USAGE, "the categories take more than %d bytes",
			    REGION_CATEGORIES_SIZE);
	if (config->legacy_config && strlen(config->legacy_config) >= MAX_SOURCE_CONFIG)
		return fail(STATUS_USAGE, "legacy_config has at most %d bytes",
			    MAX_SOURCE_CONFIG - 1);
	source->before_start = true;
	source_poll(source, own->lobby.events);
	source_add_period(source, &own->period, READ_PERIOD_MS);
	return status;
}

static void track_event_close(struct source *source)
{
	struct track_event *own = (struct track_event *)source;

	while (own->lobby.programs)
		dismiss(own, (struct producer *)own->lobby.programs);
	lobby_close(&own->lobby);
	free(own->model);
}

const struct source_type track_event_source = {
	.name = TRACK_EVENT_SOURCE,
	.size = sizeof(struct track_event),
	.open = track_event_open,
	.read = track_event_read,
	.close = track_event_close,
};
