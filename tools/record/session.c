// SPDX-License-Identifier: GPL-2.0-only
/* A recording's life: one thread, which sleeps until a source, a request or a deadline is due. */
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

#include "background.h"
#include "lib/child.h"
#include "lib/diag.h"
#include "lib/run.h"
#include "lib/signals.h"
#include "remote.h"
#include "session.h"
#include "store.h"

#define NEVER UINT64_MAX
#define DAY_NS (24 * 3600 * NSEC_PER_SEC)
/* A signal that comes just before the sleep is noticed this much later. */
#define LONGEST_SLEEP_MS 1000

/* How often one of the config's triggers has fired, in the day from @since. */
struct firings {
	uint64_t since;
	uint32_t count;
};

struct session {
	const struct session_plan *plan;
	const Pf__TraceConfig *config;
	struct store store;
	struct source **sources;
	struct seen *seen;
	struct listener listener;
	struct child child;
	struct watch watch;
	struct pollfd *fds;
	int status;

	bool recording;
	bool tasks_ended;
	bool triggered;
	struct firings *firings;
	unsigned int nr_snapshots;
	struct request *stops; /* to be answered at the end */
	size_t nr_stops;

	/* Times, or NEVER. */
	uint64_t end_at;
	uint64_t give_up_at; /* trigger_timeout_ms */
	uint64_t snapshot_at;
	uint64_t stream_at;
};

const struct session_plan *session_plan(const struct session *session)
{
	return session->plan;
}

struct pf_sink *session_buffer(struct session *session, unsigned int index)
{
	return &session->store.buffers[index].sink;
}

struct pf_sink *session_stream(struct session *session)
{
	return session->config->write_into_file ? pf_file_sink(session->store.file) : NULL;
}

bool session_is_recording(const struct session *session)
{
	return session->recording;
}

pid_t session_command(const struct session *session)
{
	return session->child.pid;
}

struct seen *session_seen(struct session *session)
{
	return session->seen;
}

static uint64_t after_ms(uint32_t ms)
{
	return pf_now() + ms * NSEC_PER_MSEC;
}

/* The first failure ends the session, and is its status. */
static void keep_status(struct session *session, int status)
{
	session->status = session->status ?: status;
}

static void start_recording(struct session *session)
{
	uint64_t time = pf_now();

	keep_status(session, sources_start(session->sources));
	if (session->status)
		return;
	session->recording = true;
	store_start(&session->store, time);
	if (session->config->write_into_file)
		session->stream_at = after_ms(session->config->file_write_period_ms);
}

static bool may_fire(struct firings *firings, const Pf__TriggerRule *rule)
{
	if (!firings->count || pf_now() - firings->since >= DAY_NS)
		*firings = (struct firings){ .since = pf_now() };
	return ++firings->count <= rule->max_per_24_h || !rule->max_per_24_h;
}

static void fire(struct session *session, const Pf__TriggerRule *rule, const char *producer)
{
	Pf__Trigger packet = PF__TRIGGER__INIT;

	switch (config_trigger_mode(session->config)) {
	case PF__TRIGGER_CONFIG__MODE__CLONE_SNAPSHOT:
		session->snapshot_at = after_ms(rule->stop_delay_ms);
		break;
	case PF__TRIGGER_CONFIG__MODE__START_TRACING:
		start_recording(session);
		session->give_up_at = NEVER;
		session->end_at = rule->has_stop_delay_ms ? after_ms(rule->stop_delay_ms) : NEVER;
		break;
	default:
		session->give_up_at = NEVER;
		session->end_at = after_ms(rule->stop_delay_ms);
	}
	session->triggered = true;

	packet.trigger_name = rule->name;
	packet.producer_name = (char *)producer;
	PF_SET(&packet, stop_delay_ms, rule->stop_delay_ms);
	pf_message(session->store.writer, pf_now(), PF_PACKET_TRIGGER, &packet.base);
}

bool session_trigger(struct session *session, const char *name, const char *producer)
{
	const Pf__TriggerConfig *config = session->config->trigger_config;

	for (size_t i = 0; config && i < config->n_triggers; i++) {
		if (strcmp(name, config->triggers[i]->name) != 0)
			continue;
		/* One that comes while the last is being obeyed is covered by it. */
		if (session->triggered)
			return true;
		if (!may_fire(&session->firings[i], config->triggers[i]))
			return false;
		fire(session, config->triggers[i], producer);
		return true;
	}
	return false;
}

static void read_source(struct session *session, struct source *source, bool last)
{
	keep_status(session, source->type->read(source, last));
	store_age(&session->store, session->sources);
}

static void read_all(struct session *session, bool last)
{
	for (struct source **source = session->sources; *source; source++)
		read_source(session, *source, last);
}

/* Closes @fd. */
static int clone_to(struct session *session, int fd, const char *name)
{
	if (!session->recording) {
		close(fd);
		return fail(STATUS_FAILED, "the session is still waiting for its trigger");
	}
	read_all(session, false);
	return store_clone(&session->store, session->sources, fd, name);
}

static void take_snapshot(struct session *session)
{
	char *path = xasprintf("%s.%u", session->plan->path, session->nr_snapshots++);
	bool created;
	int fd = pf_file_descriptor(path, &created);
	int status = fd < 0 ? STATUS_FAILED : clone_to(session, fd, path);

	if (!status)
		note("wrote %s", path);
	keep_status(session, status);
	session->snapshot_at = NEVER;
	session->triggered = false;
	free(path);
}

static int serve_clone(struct session *session, const struct request *request)
{
	int status, own = dup(STDERR_FILENO);

	if (own < 0)
		return fail_errno(errno, "cannot answer ktrail clone");
	dup2(request->messages, STDERR_FILENO);
	status = clone_to(session, request->file, request->text);
	dup2(own, STDERR_FILENO);
	close(own);
	return status;
}

static void serve(struct session *session)
{
	struct request request;

	if (!remote_accept(&session->listener, &request))
		return;
	if (request.kind == REQUEST_TRIGGER) {
		remote_answer(&request, !session_trigger(session, request.text, "ktrail trigger"));
	} else if (request.kind == REQUEST_CLONE) {
		remote_answer(&request, serve_clone(session, &request));
	} else {
		session->stops = xrealloc(session->stops, session->nr_stops + 1, sizeof(request));
		session->stops[session->nr_stops++] = request;
		session->end_at = 0;
		if (session->plan->background)
			dup2(request.messages, STDERR_FILENO);
	}
}

static void add_fds(struct session *session, size_t *count, const struct pollfd *fds, size_t more)
{
	session->fds = xrealloc(session->fds, *count + more, sizeof(*fds));
	for (size_t i = 0; i < more; i++)
		session->fds[(*count)++] = (struct pollfd){ fds[i].fd, fds[i].events, 0 };
}

/* It leaves in ->fds the socket, then each source's descriptors, then those of the watch. */
static void sleep_until_due(struct session *session)
{
	uint64_t now = pf_now(), until = now + LONGEST_SLEEP_MS * NSEC_PER_MSEC;
	size_t count = 0;

	until = MIN(until, MIN(session->end_at, session->give_up_at));
	until = MIN(until, MIN(session->snapshot_at, session->stream_at));
	add_fds(session, &count, &(struct pollfd){ session->listener.fd, POLLIN, 0 }, 1);
	for (struct source **source = session->sources; *source; source++) {
		(*source)->polled = session->recording || (*source)->before_start;
		if (!(*source)->polled)
			continue;
		add_fds(session, &count, (*source)->fds, (*source)->nr_fds);
		until = MIN(until, source_due(*source));
	}
	add_fds(session, &count, session->watch.fds, session->watch.count);
	poll(session->fds, count, until > now ? howmany(until - now, NSEC_PER_MSEC) : 0);
}

static void read_due_sources(struct session *session)
{
	const struct pollfd *fd = session->fds + 1;

	for (struct source **source = session->sources; *source; source++) {
		bool due = pf_now() >= source_due(*source);

		if (!(*source)->polled)
			continue;
		for (size_t i = 0; i < (*source)->nr_fds; i++)
			due |= !!fd++->revents;
		if (due)
			read_source(session, *source, false);
	}
}

static bool is_over(const struct session *session)
{
	return session->status || session->tasks_ended || signals_caught() ||
	       !pf_file_is_open(session->store.file) ||
	       pf_now() >= MIN(session->end_at, session->give_up_at);
}

static void follow(struct session *session)
{
	while (!is_over(session)) {
		if (pf_now() >= session->snapshot_at)
			take_snapshot(session);
		if (pf_now() >= session->stream_at) {
			store_stream(&session->store, session->sources);
			session->stream_at = after_ms(session->config->file_write_period_ms);
			continue;
		}
		sleep_until_due(session);
		read_due_sources(session);
		if (session->fds[0].revents)
			serve(session);
		session->tasks_ended = session->watch.count && watch_sleep(&session->watch, 0);
	}
}

static void finish(struct session *session)
{
	bool timed_out = pf_now() >= session->give_up_at && !session->nr_stops;

	if (session->recording) {
		keep_status(session, sources_stop(session->sources));
		read_all(session, true);
		if (session->snapshot_at != NEVER)
			take_snapshot(session);
		sources_note_losses(session->sources);
	}
	/* The last read may have brought the trigger. */
	if (session->recording && (!timed_out || session->triggered))
		keep_status(session, store_finish(&session->store, session->sources));
	else if (!session->status && !session->nr_snapshots)
		note("no trigger came, so nothing is written");
}

static void record(struct session *session, int ready)
{
	const Pf__TraceConfig *config = session->config;
	const Pf__TriggerConfig *triggers = config->trigger_config;

	if (config_trigger_mode(config) != PF__TRIGGER_CONFIG__MODE__START_TRACING)
		start_recording(session);
	/* So that a command, however short, comes after each counter's first value. */
	if (session->recording)
		read_all(session, false);
	if (config->duration_ms)
		session->end_at = after_ms(config->duration_ms);
	if (triggers && triggers->trigger_timeout_ms)
		session->give_up_at = after_ms(triggers->trigger_timeout_ms);
	if (!session->status && session->child.pid)
		keep_status(session, child_release(&session->child));
	if (session->status || !pf_file_is_open(session->store.file))
		return;

	if (ready >= 0)
		background_ready(ready);
	else if (!session->child.pid && !config->duration_ms)
		note("%s; press Ctrl-C to stop",
		     session->recording ? "recording" : "waiting for a trigger");
	follow(session);
	finish(session);
}

/* Nothing is written to the file before all of this has worked. */
static void set_up_and_record(struct session *session, int ready)
{
	const Pf__TraceConfig *config = session->config;

	session->status = store_open(&session->store, config, session->plan->path);
	if (session->status)
		return;
	session->status = sources_open(&session->sources, session, config);
	if (signals_caught())
		keep_status(session, STATUS_SIGNALLED + signals_caught());
	if (!session->status)
		record(session, ready);
	keep_status(session, sources_close(session->sources));
	keep_status(session, store_close(&session->store));
}

static int prepare_tasks(struct session *session)
{
	char **command = session->plan->command;
	int status = run_watch_tasks(&session->watch);

	if (status || !command)
		return status;
	/* The command alone decides when the recording ends. */
	watch_free(&session->watch);
	status = child_find(&session->child, command);
	status = status ?: sources_before_command(session->config);
	status = status ?: child_fork(&session->child, NULL);
	return status ?: watch_add(&session->watch, session->child.pid);
}

static int run(struct session *session, int ready)
{
	int command = STATUS_OK;

	signals_catch(-1);
	session->status =
		prepare_tasks(session) ?:
			remote_listen(&session->listener, session->config->unique_session_name);
	if (!session->status)
		set_up_and_record(session, ready);
	remote_close(&session->listener, session->status);
	for (size_t i = 0; i < session->nr_stops; i++)
		remote_answer(&session->stops[i], session->status);
	signals_restore();
	if (session->child.pid)
		command = child_conclude(&session->child, session->tasks_ended);
	return session->status ?: command;
}

int session_run(const struct session_plan *plan)
{
	const Pf__TriggerConfig *triggers = plan->config->trigger_config;
	struct session session = {
		.plan = plan,
		.config = plan->config,
		.listener.fd = -1,
		.end_at = NEVER,
		.give_up_at = NEVER,
		.snapshot_at = NEVER,
		.stream_at = NEVER,
	};
	int ready = -1, status;

	/* If our parent ignores it, our children's statuses would be thrown away. */
	signal(SIGCHLD, SIG_DFL);
	if (plan->background) {
		status = background_fork(plan->config->unique_session_name, &ready);
		if (ready < 0)
			return status;
	}

	session.seen = xzalloc(1, sizeof(*session.seen));
	session.firings = xzalloc(triggers ? triggers->n_triggers : 0, sizeof(*session.firings));
	status = run(&session, ready);
	watch_free(&session.watch);
	free(session.child.path);
	free(session.firings);
	free(session.stops);
	free(session.seen);
	free(session.fds);
	return status;
}
