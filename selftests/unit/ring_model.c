// SPDX-License-Identifier: GPL-2.0-only
/*
 * Random use of a ring, checked against a plain list of what was written.
 */
#include "ring_fixture.h"

#define MAX_RECORDS 60000

u64 fake_cycles;

struct written {
	u64 time;
	u32 pid;
	u32 size;
	u8 flags;
	u8 depth;
	bool taken;
};

static struct kt_ring ring;
static struct kt_ring_reader consumer, viewer;
static struct written model[MAX_RECORDS];
static u32 nr_written, next_expected, pid;
static u64 nr_read, nr_lost;

static void advance_time(void)
{
	/* The edges of each encoding, and gaps that a shorter clock would not notice. */
	static const u64 gaps[] = {
		KT_TIME_REACH - 1, KT_TIME_REACH, BIT(20),	   BIT_ULL(32) - 1,
		BIT_ULL(32),	   BIT_ULL(35),	  BIT_ULL(40) + 5,
	};

	fake_cycles += tap_random(50) ? tap_random(3000) : gaps[tap_random(ARRAY_SIZE(gaps))];
}

static u32 random_context(struct written *expected)
{
	u32 depth = tap_random(8);

	if (!tap_random(20)) {
		expected->flags = tap_random(256);
		expected->depth = tap_random(256);
		return KT_CONTEXT_WIDE | KT_HEAD_IRQS_ON | expected->flags << 8 | expected->depth;
	}
	if (tap_random(2)) {
		expected->depth = depth;
		return KT_HEAD_IRQS_ON | depth << KT_HEAD_DEPTH_BIT;
	}
	expected->flags = KT_FLAG_IRQS_OFF | KT_FLAG_HARDIRQ | KT_FLAG_SOFTIRQ |
			  KT_FLAG_NEED_RESCHED;
	expected->depth = 0x10;
	return KT_HEAD_HARDIRQ | KT_HEAD_SOFTIRQ | KT_HEAD_NEED_RESCHED | KT_HEAD_PINNED;
}

static u32 random_size(void)
{
	if (tap_random(2))
		return 0;
	if (tap_random(40))
		return 4 + tap_random(60);
	return KT_RECORD_MAX + 2 - tap_random(tap_random(2) ? 8 : 4000);
}

/* Write a record and, before filling it, perhaps many more, as interrupts would. */
static void write_record(int level)
{
	u32 id = nr_written;
	struct written *expected = &model[id];
	struct kt_slot slot;

	if (nr_written == MAX_RECORDS)
		return;
	nr_written++;
	advance_time();
	*expected = (struct written){ .time = fake_cycles, .pid = pid, .size = random_size() };
	slot = ring_reserve(&ring, pid, random_context(expected), expected->size);
	expected->taken = slot.data;
	if (!slot.data)
		return;

	if (level < 3 && !tap_random(60 << 2 * level)) {
		for (u32 n = tap_random(tap_random(4) ? 10 : 800); n; n--)
			write_record(level + 1);
	}
	fill_payload(slot.data, expected->size, id);
	kt_ring_commit(slot);
}

static u32 check_record(const struct kt_record *record)
{
	u32 id = check_payload(record);
	const struct written *expected = &model[id];

	CHECK(id < nr_written && expected->taken);
	CHECK(record->type == (expected->size ? TYPE_TEST : KT_TYPE_CALL));
	CHECK(record->size == (expected->size ?: sizeof(struct kt_call)));
	CHECK(record->time == expected->time);
	CHECK((u32)record->pid == expected->pid);
	CHECK(record->flags == expected->flags && record->depth == expected->depth);
	return id;
}

static void consume(u32 count)
{
	const struct kt_record *record;

	while (count-- && (record = kt_ring_peek(&consumer))) {
		nr_lost += record->lost;
		if (record->type != KT_TYPE_LOST) {
			u32 id = check_record(record);

			CHECK(id >= next_expected);
			/* No loss is reported before it has happened. */
			CHECK(nr_read + nr_lost <= id);
			next_expected = id + 1;
			nr_read++;
		}
		kt_ring_consume(&consumer);
	}
}

/* A second reader sees as many records as the counts promise, and they are the newest. */
static void check_counts(void)
{
	const struct kt_record *record;
	struct kt_ring_stats stats;
	u64 seen = 0;
	u32 id = 0;

	kt_ring_stats(&ring, &consumer.cursor, &stats);
	CHECK(stats_total(&stats) == nr_written);
	CHECK(stats.read == nr_read);

	kt_ring_reader_init(&viewer, &ring, &consumer.cursor, SAME_UNITS, false);
	for (; (record = kt_ring_peek(&viewer)); kt_ring_consume(&viewer)) {
		if (record->type == KT_TYPE_LOST)
			continue;
		if (!seen++)
			id = check_record(record);
		while (!model[id].taken)
			id++;
		CHECK(check_record(record) == id++);
	}
	CHECK(seen == stats.entries);
	for (; seen && id < nr_written; id++)
		CHECK(!model[id].taken);
}

static void run(bool overwrite, bool resize)
{
	ring_init(&ring, KT_MIN_PAGES + tap_random(6), overwrite);
	kt_ring_reader_init(&consumer, &ring, &KT_CURSOR_START, SAME_UNITS, true);
	nr_written = 0;
	next_expected = 0;
	nr_read = 0;
	nr_lost = 0;
	fake_cycles = tap_random(U32_MAX);

	while (nr_written < MAX_RECORDS) {
		for (u32 n = tap_random(600); n; n--) {
			pid = tap_random(10) ? pid : tap_random(1 << 22);
			write_record(0);
		}
		consume(tap_random(500));
		if (resize && !tap_random(4))
			ring_resize(&ring, KT_MIN_PAGES + tap_random(12));
		if (resize && !tap_random(10))
			ring.overwrite = !ring.overwrite;
		check_counts();
	}
	consume(U32_MAX);
	CHECK(nr_read && nr_lost && nr_read + nr_lost == nr_written);
	ring_resize(&ring, 0);
}

static void overwriting_matches_the_model(void)
{
	for (int i = 0; i < 5; i++)
		run(true, false);
}

static void discarding_matches_the_model(void)
{
	for (int i = 0; i < 5; i++) {
		run(false, false);
		CHECK(!consumer.cursor.overrun);
	}
}

static void resizing_matches_the_model(void)
{
	for (int i = 0; i < 5; i++)
		run(true, true);
}

static void page_numbers_wrap(void)
{
	struct kt_cursor start = KT_CURSOR_START;

	ring_init(&ring, 4, false);
	start.sequence = U32_MAX - 5;
	ring.tail = start.sequence;
	for (u32 i = 0; i < ring.nr_pages; i++)
		ring.pages[i].state.counter += (u64)start.sequence << KT_STATE_SEQUENCE_BIT;

	kt_ring_reader_init(&consumer, &ring, &start, SAME_UNITS, true);
	for (u32 id = 0; id < 10000; id++) {
		CHECK(ring_write(&ring, 1, 0, id));
		CHECK(kt_ring_peek(&consumer) && check_payload(&consumer.record) == id);
		kt_ring_consume(&consumer);
	}
	CHECK(consumer.cursor.sequence < 100);
	ring_resize(&ring, 0);
}

/* As when the function tracer is on a function that the clock calls. */
static u64 traced_clock(void)
{
	static bool inside;
	u64 now = ++fake_cycles;

	if (!inside) {
		inside = true;
		ring_write(&ring, 1, 0, 0);
		inside = false;
	}
	return now;
}

static void a_traced_clock_does_not_starve_its_caller(void)
{
	u64 time = 0, count = 0;

	ring_init(&ring, 64, true);
	ring.clock = traced_clock;
	ring.gate.held = KT_HOLD_SLOW_CLOCK;
	for (u32 id = 1; id <= 1000; id++)
		CHECK(ring_write(&ring, 1, 8, id));

	kt_ring_reader_init(&consumer, &ring, &KT_CURSOR_START, SAME_UNITS, true);
	for (; kt_ring_peek(&consumer); kt_ring_consume(&consumer), count++) {
		CHECK(consumer.record.time >= time && consumer.record.time <= fake_cycles);
		time = consumer.record.time;
	}
	CHECK(count == 2000);
	ring_resize(&ring, 0);
}

static void gates_shut_and_wake(void)
{
	ring_init(&ring, 4, true);
	CHECK(ring_write(&ring, 1, 0, 0));

	ring.gate.off = 1;
	CHECK(!ring_write(&ring, 1, 0, 0) && !ring_write(&ring, 1, 8, 0) &&
	      !kt_ring_dropped(&ring));
	ring.gate.off = 0;
	ring.gate.held = KT_HOLD_NO_PAGES;
	CHECK(!ring_write(&ring, 1, 0, 0) && kt_ring_dropped(&ring) == 1);
	ring.gate.held = 0;

	waker.queued = 0;
	ring.gate.wake = 1;
	CHECK(ring_write(&ring, 1, 0, 0) && ring_write(&ring, 1, 0, 0) && waker.queued == 1);
	ring.watermark = 2;
	ring.watermark_set = true;
	CHECK(ring_write(&ring, 1, KT_RECORD_MAX, 0) && waker.queued == 1);
	CHECK(ring_write(&ring, 1, KT_RECORD_MAX, 0) && waker.queued == 2);
	ring_resize(&ring, 0);
}

TAP_MAIN(TAP_TEST(overwriting_matches_the_model), TAP_TEST(discarding_matches_the_model),
	 TAP_TEST(resizing_matches_the_model), TAP_TEST(page_numbers_wrap),
	 TAP_TEST(a_traced_clock_does_not_starve_its_caller), TAP_TEST(gates_shut_and_wake))
