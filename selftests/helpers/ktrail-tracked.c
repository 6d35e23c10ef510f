// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-tracked SCENARIO [NUMBER]
 *
 * A program with known events, for the tests and the benchmark of libktrail.
 */
#include <err.h>
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
#include <ktrail/sdk.h>

#include "programs/region.h"

#define THREADS 16

static long number;
static atomic_bool over;

static void run_threads(void *(*run)(void *), long count, void (*meanwhile)(void))
{
	pthread_t threads[THREADS];

	for (long i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, run, (void *)i);
	if (meanwhile)
		meanwhile();
	over = true;
	for (long i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

static void slices(long count)
{
	while (count--) {
		KTRAIL_BEGIN("test", "plain");
		KTRAIL_END("test");
	}
}

static void *work(void *which)
{
	char name[16];

	snprintf(name, sizeof(name), "worker%ld", (long)which);
	pthread_setname_np(pthread_self(), name);
	for (long round = 0; round < number; round++) {
		uint64_t job = (long)which * number + round;
		KTRAIL_SCOPE("test", "round", KTRAIL_INT("int", -round), KTRAIL_UINT("uint", job),
			     KTRAIL_DOUBLE("double", 0.5), KTRAIL_BOOL("bool", round % 2),
			     KTRAIL_STRING("string", name), KTRAIL_POINTER("pointer", (void *)16));

		KTRAIL_BEGIN("test", "send", KTRAIL_FLOW(job));
		KTRAIL_BEGIN("io.disk", "request", KTRAIL_TRACK("queue", (long)which));
		KTRAIL_END("test", KTRAIL_INT("result", 1));
		KTRAIL_INSTANT("debug", "", KTRAIL_NAME(name));
		KTRAIL_BEGIN("test", "receive", KTRAIL_FLOW_END(job));
		KTRAIL_END("io.disk", KTRAIL_TRACK("queue", (long)which));
		KTRAIL_END("test");
		KTRAIL_COUNTER("test", "rounds", round);
	}
	KTRAIL_COUNTER_DOUBLE("test", "share", 0.25);
	return NULL;
}

static void threads(void)
{
	run_threads(work, THREADS, NULL);
}

static void strings(void)
{
	static char text[9000];

	for (size_t i = 0; i + 2 < sizeof(text); i += 2)
		memcpy(text + i, "\xc3\xa9", 2);
	KTRAIL_INSTANT("test", "long", KTRAIL_STRING("a", text), KTRAIL_STRING("b", text),
		       KTRAIL_STRING("c", text), KTRAIL_STRING("d", text), KTRAIL_STRING(text, ""),
		       KTRAIL_STRING("none", NULL));
}

static atomic_long handled;

static void on_alarm(int signal)
{
	KTRAIL_SCOPE("test", "handler");

	handled++;
}

/* It prints how many of each it made. */
static void signals(void)
{
	const struct itimerval often = { { 0, 50 }, { 0, 50 } };
	long made = 0;

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	for (; handled < number; made++) {
		errno = EDOM;
		slices(1);
		if (errno != EDOM)
			errx(1, "errno changed");
	}
	signal(SIGALRM, SIG_IGN);
	printf("%ld %ld\n", made, handled);
}

/* One slice of the parent's spans a child of 2, a grandchild of 3, and a new program of 4. */
static void forks(void)
{
	KTRAIL_BEGIN("test", "parent");
	if (!fork()) {
		KTRAIL_END("test");
		slices(2);
		if (!fork()) {
			slices(3);
			ktrail_flush();
			_exit(0);
		}
		wait(NULL);
		exit(0);
	}
	wait(NULL);
	if (!fork())
		execl("/proc/self/exe", "ktrail-tracked", "plain", "4", NULL);
	wait(NULL);
	KTRAIL_END("test");
}

static void plain(void)
{
	slices(number);
}

/* NUMBER is the signal. */
static void crashes(void)
{
	slices(1000);
	KTRAIL_BEGIN("test", "fatal");
	raise((int)number);
}

/* Its parent, the recorder, is stopped meanwhile. */
static void floods(void)
{
	KTRAIL_BEGIN("test", "outer");
	kill(getppid(), SIGSTOP);
	slices(number);
	kill(getppid(), SIGCONT);
}

static void *emit_once(void *unused)
{
	slices(1);
	return NULL;
}

static void *emit_until_over(void *unused)
{
	pthread_t brief;

	while (!over) {
		slices(20);
		pthread_create(&brief, NULL, emit_once, NULL);
		pthread_join(brief, NULL);
	}
	return NULL;
}

/* Into "first" and "second", which overlap. Only the second records this thread's "note". */
static void start_and_stop(void)
{
	for (long i = 0; i < number; i++) {
		struct ktrail_session *first = ktrail_start("first", "-note", 0);
		struct ktrail_session *second = ktrail_start("second", NULL, KTRAIL_DROP);

		KTRAIL_INSTANT("note", "both");
		KTRAIL_INSTANT("test", "both");
		if (!first || !second || ktrail_stop(first))
			err(1, "first");
		KTRAIL_INSTANT("test", "only second");
		if (ktrail_stop(second))
			err(1, "second");
	}
}

static void sessions(void)
{
	struct ktrail_session *full = ktrail_start("/dev/full", NULL, 0);

	slices(1);
	if (ktrail_stop(full) != -1 || errno != ENOSPC)
		errx(1, "a full disk went unnoticed");
	if (ktrail_start("no/such/file", NULL, 0) || errno != ENOENT)
		errx(1, "a bad path went unnoticed");
	run_threads(emit_until_over, 3, start_and_stop);
}

static sem_t stopped;

static void on_setup(struct ktrail_source *source, const char *config)
{
	printf("setup %s\n", config);
}

static void on_start(struct ktrail_source *source)
{
	puts("start");
	KTRAIL_INSTANT("example.sensor", "started");
	KTRAIL_INSTANT("test", "not the source's");
	ktrail_trigger("sensor is on");
}

static void on_stop(struct ktrail_source *source)
{
	puts("stop");
	KTRAIL_INSTANT("example.sensor", "stopped");
	sem_post(&stopped);
}

/* With a NUMBER, it says that it is ready, and runs until a recording has come and gone. */
static void source(void)
{
	static struct ktrail_source sensor = { "example.sensor", on_setup, on_start, on_stop,
					       NULL };

	sem_init(&stopped, 0, 0);
	if (ktrail_source_add(&sensor) || !ktrail_source_add(&sensor) || errno != EEXIST)
		err(1, "adding %s", sensor.name);
	if (number) {
		fputs("ready\n", stderr);
		sem_wait(&stopped);
	}
}

/* The category comes on only when the trigger has started the recording. */
static void triggers(void)
{
	bool on = false;

	KTRAIL_INSTANT("test", "before");
	ktrail_trigger("go");
	while (!on) {
		usleep(1000);
		KTRAIL_INSTANT("test", "after", KTRAIL_BOOL("on", on = true));
	}
}

static void *call_kernel(void *unused)
{
	for (long i = 0; i < number; i++) {
		KTRAIL_SCOPE("test", "call");

		syscall(SYS_getppid);
	}
	return NULL;
}

static void calls(void)
{
	run_threads(call_kernel, 2, NULL);
}

static void frames(void)
{
	for (long i = 0; i < number; i++) {
		KTRAIL_SCOPE("test", "frame");

		usleep(10000);
	}
}

static struct region *find_region(void)
{
	FILE *maps = fopen("/proc/self/maps", "r");
	char line[512];

	while (maps && fgets(line, sizeof(line), maps)) {
		if (strstr(line, "memfd:ktrail")) {
			fclose(maps);
			return (struct region *)strtoul(line, NULL, 16);
		}
	}
	errx(1, "nothing is recording");
}

/* It claims to be the thread NUMBER, and when that has been read, fills its buffer with noise. */
static void lies(void)
{
	struct region *region;
	uint32_t *words;

	slices(1);
	region = find_region();
	region->chunks[0].label.tid = number;
	KTRAIL_INSTANT("test", "forged");
	slices(CHUNK_ROOM / 16);
	while (!region->freed)
		usleep(1000);

	words = (uint32_t *)region->chunks;
	for (size_t i = 0; i < 200 * sizeof(struct shared_chunk) / sizeof(*words); i++)
		words[i] = random() >> random() % 32;
	for (size_t i = 0; i < 200; i++)
		region->chunks[i].used = random() % (2 * CHUNK_ROOM) | (i % 2 ? CHUNK_CLOSED : 0);
	memset(region->claimed, 0xff, sizeof(region->claimed));
	region->tickets = UINT64_MAX;
	_exit(0);
}

static void two_clocks(long count)
{
	while (count--) {
		clock_ns(CLOCK_BOOTTIME);
		clock_ns(CLOCK_BOOTTIME);
	}
}

static void with_argument(long count)
{
	while (count--) {
		KTRAIL_BEGIN("test", "plain", KTRAIL_INT("count", count));
		KTRAIL_END("test");
	}
}

static void disabled(long count)
{
	while (count--) {
		KTRAIL_BEGIN("debug", "plain");
		KTRAIL_END("debug");
	}
}

/* This thread's own nanoseconds for each round, in the best of several runs. */
static double best_time(void (*run)(long count))
{
	uint64_t best = UINT64_MAX;

	for (int i = 0; i < 9; i++) {
		uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID), took;

		run(number);
		took = clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
		best = MIN(best, took);
	}
	return (double)best / (double)number;
}

static void *print_costs(void *unused)
{
	printf("%.1f %.1f %.1f %.1f\n", best_time(two_clocks), best_time(slices),
	       best_time(with_argument), best_time(disabled));
	return NULL;
}

static void cost(void)
{
	print_costs(NULL);
}

static void shared_cost(void)
{
	run_threads(print_costs, THREADS, NULL);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "threads", threads },	  { "strings", strings }, { "signals", signals },
		{ "forks", forks },	  { "plain", plain },	  { "crashes", crashes },
		{ "floods", floods },	  { "source", source },	  { "sessions", sessions },
		{ "triggers", triggers }, { "calls", calls },	  { "lies", lies },
		{ "frames", frames },	  { "cost", cost },	  { "shared_cost", shared_cost },
	};

	number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	errx(2, "usage: ktrail-tracked SCENARIO [NUMBER]");
}
