// SPDX-License-Identifier: GPL-2.0-only
/*
 * A writer under nested signals, and a consumer on another CPU.
 */
#include <pthread.h>
#include <signal.h>
#include <time.h>

#include "ring_fixture.h"

#define LEVELS 4
#define RECORDS 1500000

static struct kt_ring ring;
static struct kt_ring_reader consumer;
static u32 written[LEVELS];
static bool done;

/* Each level numbers its own records. Their size follows from the number. */
static void write_one(u32 level)
{
	u32 number = written[level]++;

	ring_write(&ring, 1, number % 3 ? 0 : 4 + number % 50, number * LEVELS + level);
}

static void on_signal(int signal)
{
	for (int i = 0; i < 60; i++)
		write_one(1 + signal - SIGRTMIN);
}

static void *read_all(void *result)
{
	u32 next[LEVELS] = { 0 };
	u64 *accounted = result, time = 0;
	const struct kt_record *record;
	bool last;

	do {
		last = smp_load_acquire(&done); /* pairs with the release in race() */
		for (; (record = kt_ring_peek(&consumer)); kt_ring_consume(&consumer)) {
			u32 id;

			*accounted += record->lost;
			if (record->type == KT_TYPE_LOST)
				continue;
			id = check_payload(record);
			CHECK(id / LEVELS >= next[id % LEVELS]);
			CHECK(record->pid == 1 && record->time >= time &&
			      record->time <= kt_cycles());
			next[id % LEVELS] = id / LEVELS + 1;
			time = record->time;
			++*accounted;
		}
		sched_yield();
	} while (!last);
	return NULL;
}

static void race(u32 nr_pages, bool overwrite)
{
	u64 accounted = 0, total = 0;
	timer_t timers[LEVELS - 1];
	pthread_t reader;
	sigset_t all;

	ring_init(&ring, nr_pages, overwrite);
	kt_ring_reader_init(&consumer, &ring, &KT_CURSOR_START, SAME_UNITS, true);
	memset(written, 0, sizeof(written));
	done = false;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, NULL);
	CHECK(!pthread_create(&reader, NULL, read_all, &accounted));
	for (int i = 0; i < LEVELS - 1; i++) {
		struct sigevent event = { .sigev_notify = SIGEV_SIGNAL,
					  .sigev_signo = SIGRTMIN + i };
		struct itimerspec period = { { 0, 101000 + 36000 * i }, { 0, 1000 } };

		signal(SIGRTMIN + i, on_signal);
		CHECK(!timer_create(CLOCK_MONOTONIC, &event, &timers[i]));
		CHECK(!timer_settime(timers[i], 0, &period, NULL));
	}

	pthread_sigmask(SIG_UNBLOCK, &all, NULL);
	while (written[0] < RECORDS)
		write_one(0);
	pthread_sigmask(SIG_BLOCK, &all, NULL);

	for (int i = 0; i < LEVELS - 1; i++)
		timer_delete(timers[i]);
	smp_store_release(&done, true); /* the reader's last pass sees every record */
	pthread_join(reader, NULL);

	for (int i = 0; i < LEVELS; i++) {
		CHECK(written[i]);
		total += written[i];
	}
	CHECK(accounted == total);
	ring_resize(&ring, 0);
}

static void smallest_ring_overwriting(void)
{
	race(KT_MIN_PAGES, true);
}

static void large_ring_overwriting(void)
{
	race(64, true);
}

static void small_ring_discarding(void)
{
	race(4, false);
	CHECK(!consumer.cursor.overrun);
}

TAP_MAIN(TAP_TEST(smallest_ring_overwriting), TAP_TEST(large_ring_overwriting),
	 TAP_TEST(small_ring_discarding))
