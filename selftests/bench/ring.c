// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ring on this machine's CPU, beside the clock read that it cannot avoid.
 */
#include <time.h>

#include "ring_fixture.h"

#define COUNT 10000000
#define ROUNDS 7

static struct kt_ring ring;
static struct kt_ring_reader reader;
static u64 sink;

static noinline void read_clock(u32 i)
{
	WRITE_ONCE(sink, kt_cycles());
}

static noinline void write_call(u32 i)
{
	ring_write(&ring, 1, 0, i);
}

static noinline void write_event(u32 i)
{
	ring_write(&ring, 1, 32, i);
}

static noinline void write_switch(u32 i)
{
	ring_write(&ring, i & 1, 32, i);
}

static noinline void decode_call(u32 i)
{
	if (!kt_ring_peek(&reader))
		kt_ring_reader_init(&reader, &ring, &KT_CURSOR_START, SAME_UNITS, false);
	else
		kt_ring_consume(&reader);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double best_ns(void (*operation)(u32 i))
{
	double best = 1e18;

	for (int round = 0; round < ROUNDS; round++) {
		double time = now();

		for (u32 i = 0; i < COUNT; i++)
			operation(i);
		time = now() - time;
		best = min(best, time);
	}
	return best / COUNT;
}

static void report(const char *what, void (*operation)(u32 i), double clock)
{
	double time = best_ns(operation);

	printf("%-46s %6.1f ns %5.2fx the clock\n", what, time, time / clock);
}

int main(void)
{
	double clock = best_ns(read_clock);

	printf("== the ring, on this CPU\n%-46s %6.1f ns\n", "bare clock read", clock);
	ring_init(&ring, 354, true);
	report("write a 32-byte event", write_event, clock);
	report("write a 32-byte event from another task", write_switch, clock);
	report("write a call", write_call, clock);
	kt_ring_reader_init(&reader, &ring, &KT_CURSOR_START, SAME_UNITS, false);
	report("decode a call", decode_call, clock);
	ring_resize(&ring, 32768);
	report("write a call, in a ring of 128 MB", write_call, clock);
	return 0;
}
