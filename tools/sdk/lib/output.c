// SPDX-License-Identifier: MIT
/*
 * Recording in this process: a thread drains the region into a file.
 *
 * Traces can be joined end to end, so a program and the children that it
 * starts append to one file. Each holds a shared lock on it, and only a
 * process that finds no other there empties it.
 */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/futex.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "programs/convert.h"
#include "sdk.h"

#define OUTPUT_CHUNK_SIZE (256 << 10)
#define OUTPUT_PERIOD_NS (20 * NSEC_PER_MSEC)
#define FLUSH_PAUSE_NS 500000
#define FLUSH_PAUSES (10 * NSEC_PER_SEC / FLUSH_PAUSE_NS)

struct output {
	struct pf_sink sink;
	int fd;
	struct stat st;
	int error; /* of the first write that failed */
	pthread_t thread;
	struct converter converter;
};

/* How each slot's thread is asked for a round, and answers. Signal handlers use these. */
static struct rounds {
	_Atomic uint32_t asked; /* a futex */
	_Atomic uint32_t done;
	_Atomic bool running;
} output_rounds[KTRAIL_MAX_SESSIONS];

static struct ktrail_session *environment_session;
/* KTRAIL_OUTPUT, as first opened. A forked child has it too. */
static int environment_fd = -1;

static void write_chunk(struct pf_sink *sink, const void *chunk, size_t len)
{
	struct output *output = (struct output *)sink;
	struct stat st;

	/* A program that closes every descriptor may since have given ours to another file. */
	if (!output->error && (fstat(output->fd, &st) || st.st_ino != output->st.st_ino ||
			       st.st_dev != output->st.st_dev))
		output->error = EBADF;
	while (len && !output->error) {
		ssize_t done = write(output->fd, chunk, len);

		if (done < 0) {
			output->error = errno;
		} else {
			chunk = (const char *)chunk + done;
			len -= done;
		}
	}
}

static void *drain_output(void *data)
{
	const struct timespec period = { .tv_nsec = OUTPUT_PERIOD_NS };
	struct ktrail_session *session = data;
	struct rounds *rounds = &output_rounds[session->slot];
	struct converter *converter = &session->output->converter;

	for (;;) {
		uint32_t asked = atomic_load(&rounds->asked), freed = session->region->freed;
		bool last = !atomic_load(&rounds->running);

		converter_read(converter, REGION_CHUNKS);
		pf_writer_flush(converter->writer);
		atomic_store(&rounds->done, asked);
		if (last)
			return NULL;
		/* Only a long round is a sign that the writers are getting ahead. */
		if (session->region->freed - freed < REGION_CHUNKS / 16)
			syscall(SYS_futex, &rounds->asked, FUTEX_WAIT_PRIVATE, asked, &period);
	}
}

static uint32_t ask_for_round(struct rounds *rounds)
{
	uint32_t asked = atomic_fetch_add(&rounds->asked, 1) + 1;

	syscall(SYS_futex, &rounds->asked, FUTEX_WAKE_PRIVATE, 1);
	return asked;
}

void ktrail_flush(void)
{
	const struct timespec pause = { .tv_nsec = FLUSH_PAUSE_NS };
	int saved = errno;

	for (struct rounds *rounds = output_rounds; rounds < output_rounds + KTRAIL_MAX_SESSIONS;
	     rounds++) {
		uint32_t asked = atomic_load(&rounds->running) ? ask_for_round(rounds) : 0;

		for (uint64_t pauses = 0; atomic_load(&rounds->running) && pauses < FLUSH_PAUSES &&
					  (int32_t)(asked - atomic_load(&rounds->done)) > 0;
		     pauses++)
			nanosleep(&pause, NULL);
	}
	errno = saved;
}

/* Returns a descriptor, or -1. */
static int open_output(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);

	if (fd < 0)
		return -1;
	/* A pipe or a device has nothing to empty. */
	if (!flock(fd, LOCK_EX | LOCK_NB) && ftruncate(fd, 0) && errno != EINVAL) {
		close(fd);
		return -1;
	}
	flock(fd, LOCK_SH);
	return fd;
}

static void free_output(struct output *output)
{
	pf_writer_free(output->converter.writer);
	if (output->fd >= 0 && output->error != EBADF && output->fd != environment_fd)
		close(output->fd);
	free(output);
}

/* All that can fail before the file is touched. NULL, with errno set, if it does. */
static struct ktrail_session *prepare_output(const char *categories, unsigned int flags)
{
	struct output *output = xzalloc(1, sizeof(*output));
	struct ktrail_session *session = NULL;
	struct region *region;
	int fd, err;

	output->sink = (struct pf_sink){ write_chunk, OUTPUT_CHUNK_SIZE };
	output->fd = -1;
	fd = converter_open(&output->converter, pf_writer_new(&output->sink), getpid(), 0,
			    program_invocation_short_name);
	region = output->converter.drain.region;
	if (fd >= 0) {
		close(fd);
		pf_writer_number(output->converter.writer, output->converter.secret);
		region->drops = flags & KTRAIL_DROP;
		errno = E2BIG;
		if (categories_parse(region, categories ?: ""))
			session = session_open(region);
	}
	if (session) {
		session->output = output;
		return session;
	}
	err = errno;
	if (region)
		munmap(region, sizeof(*region));
	free_output(output);
	errno = err;
	return NULL;
}

static void release_output(struct ktrail_session *session)
{
	drain_abandon(&session->output->converter.drain);
	free_output(session->output);
	session_put(session);
}

/* @fd is an open file for @path, or -1. */
static struct ktrail_session *start_output(const char *path, int fd, const char *categories,
					   unsigned int flags)
{
	struct ktrail_session *session = prepare_output(categories, flags);
	struct output *output = session ? session->output : NULL;
	int err;

	if (!session)
		return NULL;
	output->fd = fd >= 0 ? fd : open_output(path);
	atomic_store(&output_rounds[session->slot].running, true);
	err = output->fd < 0 || fstat(output->fd, &output->st) ?
		      errno :
		      sdk_thread(&output->thread, "ktrail-output", drain_output, session);
	if (err) {
		atomic_store(&output_rounds[session->slot].running, false);
		session_close(session);
		release_output(session);
		errno = err;
		return NULL;
	}
	sites_start(session);
	outputs_start_sources();
	return session;
}

struct ktrail_session *ktrail_start(const char *path, const char *categories, unsigned int flags)
{
	struct ktrail_session *session = NULL;

	sdk_wake();
	pthread_mutex_lock(&sdk_lock);
	if (path && !(flags & ~KTRAIL_DROP))
		session = start_output(path, -1, categories, flags);
	else
		errno = EINVAL;
	pthread_mutex_unlock(&sdk_lock);
	return session;
}

int64_t ktrail_stop(struct ktrail_session *session)
{
	struct output *output = session ? session->output : NULL;
	int64_t result;
	int err;

	/* A forked child has none of its parent's. */
	if (!output)
		return 0;
	pthread_mutex_lock(&sdk_lock);
	sources_stop_all(session);
	session_close(session);
	atomic_store(&output_rounds[session->slot].running, false);
	ask_for_round(&output_rounds[session->slot]);
	pthread_join(output->thread, NULL);

	err = output->error;
	result = err ? -1 : (int64_t)output->converter.drain.dropped;
	release_output(session);
	pthread_mutex_unlock(&sdk_lock);
	errno = err ?: errno;
	return result;
}

#define for_each_output(session)                                                                   \
	for (int slot = 0; slot < KTRAIL_MAX_SESSIONS; slot++)                                     \
		for (struct ktrail_session *session = sdk_slots[slot]; session && session->output; \
		     session = NULL)

void outputs_start_sources(void)
{
	for_each_output(session) {
		sources_setup_wanted(session);
		sources_start_all(session);
	}
}

static void flush_and_die(int number)
{
	ktrail_flush();
	raise(number);
}

/* Only where the program would die anyway. A handler of its own can call ktrail_flush(). */
static void flush_on_fatal_signals(void)
{
	static const int fatal[] = { SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV };
	const struct sigaction ours = { .sa_handler = flush_and_die,
					.sa_flags = SA_RESETHAND | SA_ONSTACK };
	struct sigaction theirs;

	for (size_t i = 0; i < ARRAY_SIZE(fatal); i++) {
		if (!sigaction(fatal[i], NULL, &theirs) && theirs.sa_handler == SIG_DFL)
			sigaction(fatal[i], &ours, NULL);
	}
}

void output_from_environment(void)
{
	const char *path = secure_getenv("KTRAIL_OUTPUT"), *policy = getenv("KTRAIL_WHEN_FULL");
	bool drops = policy && !strcmp(policy, "drop");

	if (!path || !*path)
		return;
	if (policy && *policy && !drops && strcmp(policy, "wait") != 0) {
		fputs("ktrail: KTRAIL_WHEN_FULL must be wait or drop; nothing is recorded\n",
		      stderr);
		return;
	}
	environment_session = start_output(path, environment_fd, getenv("KTRAIL_CATEGORIES"),
					   drops ? KTRAIL_DROP : 0);
	if (!environment_session) {
		fprintf(stderr, "ktrail: cannot record to %s: %m\n", path);
		return;
	}
	environment_fd = environment_session->output->fd;
	flush_on_fatal_signals();
}

/* The program may still hold the sessions that it started, so they are flushed and not freed. */
void outputs_finish(void)
{
	int64_t dropped = ktrail_stop(environment_session);

	environment_session = NULL;
	if (dropped < 0)
		fprintf(stderr, "ktrail: cannot write to KTRAIL_OUTPUT: %m\n");
	else if (dropped)
		fprintf(stderr, "ktrail: %" PRId64 " events were dropped\n", dropped);
	ktrail_flush();
}

/* Their threads may have been in the middle of anything, so their memory is left alone. */
void outputs_forget(void)
{
	for_each_output(session) {
		if (session != environment_session)
			close(session->output->fd);
		atomic_store(&output_rounds[slot].running, false);
	}
	environment_session = NULL;
}
