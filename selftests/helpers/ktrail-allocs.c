// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-allocs [-w] SCENARIO [NUMBER]
 *
 * A program with a known heap, and no frame pointers. With -w it says that it
 * is ready, and waits for SIGUSR1 first.
 */
#include <err.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define FRAME [[gnu::noinline]] static
#define LEAK_SIZE 3000

static long number;
static void *volatile kept;

FRAME void leak(void)
{
	kept = malloc(LEAK_SIZE);
}

FRAME void churn(void)
{
	kept = malloc(2 * LEAK_SIZE);
	free(kept);
}

FRAME void drip(void)
{
	kept = malloc(LEAK_SIZE / 4);
}

/* Each round leaks 3,000 bytes and 750, and frees 6,000. */
FRAME void leaks(void)
{
	for (long i = 0; i < number; i++) {
		leak();
		churn();
		drip();
	}
}

#define DEFINE_USE(name, expression) \
	FRAME void *use_##name(void) \
	{                            \
		kept = (expression); \
		return kept;         \
	}

static void *aligned(size_t alignment, size_t size)
{
	void *object;

	return posix_memalign(&object, alignment, size) ? NULL : object;
}

DEFINE_USE(malloc, malloc(100))
DEFINE_USE(calloc, calloc(20, 10))
DEFINE_USE(realloc, realloc(realloc(kept = NULL, 100), 300))
DEFINE_USE(reallocarray, reallocarray(kept = NULL, 4, 100))
DEFINE_USE(memalign, memalign(16, 500))
DEFINE_USE(aligned_alloc, aligned_alloc(64, 640))
DEFINE_USE(posix_memalign, aligned(64, 700))
DEFINE_USE(valloc, valloc(800))
DEFINE_USE(pvalloc, pvalloc(900))
DEFINE_USE(large, malloc(1 << 20))

static void *free_it(void *object)
{
	free(object);
	return NULL;
}

/* Of three objects from each, one is kept, one freed here, and one freed by a new thread. */
FRAME void family(void)
{
	static void *(*const uses[])(void) = {
		use_malloc,	   use_calloc,	       use_realloc, use_reallocarray, use_memalign,
		use_aligned_alloc, use_posix_memalign, use_valloc,  use_pvalloc,      use_large,
	};
	volatile size_t too_much = SIZE_MAX / 2;
	pthread_t thread;

	for (size_t i = 0; i < sizeof(uses) / sizeof(*uses); i++) {
		uses[i]();
		free(uses[i]());
		pthread_create(&thread, NULL, free_it, uses[i]());
		pthread_join(thread, NULL);
	}
	kept = malloc(too_much);
	if (kept || errno != ENOMEM)
		errx(1, "a failed malloc() went wrong");
}

FRAME void descend(long levels)
{
	if (levels)
		descend(levels - 1);
	else
		leak();
	kept = NULL;
}

/* The pause lets the profiler learn the first stack, so that the rest are walked its way. */
FRAME void deep(void)
{
	for (int i = 0; i < 10; i++) {
		descend(number);
		usleep(10000);
	}
}

static void *slots[64];

/* Each frees what others have allocated, so that addresses pass between threads all the time. */
FRAME void *trade(void *seed)
{
	unsigned int state = (size_t)seed;

	for (long i = 0; i < number; i++)
		free(__atomic_exchange_n(&slots[rand_r(&state) % 64], malloc(LEAK_SIZE),
					 __ATOMIC_ACQ_REL));
	return NULL;
}

FRAME void trades(void)
{
	pthread_t threads[8];

	for (size_t i = 0; i < 8; i++)
		pthread_create(&threads[i], NULL, trade, (void *)i);
	for (size_t i = 0; i < 8; i++)
		pthread_join(threads[i], NULL);
}

/* The parent drips once. A child leaks once, and another does but then calls exec. */
FRAME void forks(void)
{
	drip();
	if (!fork()) {
		free(kept);
		leak();
		_exit(0);
	}
	if (!fork()) {
		leak();
		execl("/proc/self/exe", "ktrail-allocs", "drips", NULL);
	}
	while (wait(NULL) > 0)
		;
}

static void await_signal(void)
{
	sigset_t wanted;
	int got;

	sigemptyset(&wanted);
	sigaddset(&wanted, SIGUSR1);
	sigprocmask(SIG_BLOCK, &wanted, NULL);
	fputs("ready\n", stderr);
	sigwait(&wanted, &got);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenarios[] = {
		{ "leaks", leaks },   { "family", family }, { "deep", deep },
		{ "trades", trades }, { "forks", forks },   { "drips", drip },
	};

	if (argc > 1 && !strcmp(argv[1], "-w")) {
		await_signal();
		argc--;
		argv++;
	}
	number = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	for (size_t i = 0; argc > 1 && i < sizeof(scenarios) / sizeof(*scenarios); i++) {
		if (!strcmp(argv[1], scenarios[i].name)) {
			scenarios[i].run();
			return 0;
		}
	}
	errx(2, "usage: ktrail-allocs [-w] SCENARIO [NUMBER]");
}
