// SPDX-License-Identifier: GPL-2.0-only
/*
 * Interrupt a writer after each of its instructions in turn, by single-stepping it.
 */
#include <signal.h>
#include <ucontext.h>

#include "ring_fixture.h"

#define TRAP_FLAG 0x100
#define BIG 1000 /* four to a page */

u64 fake_cycles;

#ifdef __x86_64__

static struct kt_ring ring;
static struct kt_ring_reader reader;
static u32 steps_left, nr_nested, nr_written, pid;
static u64 times[64], nested_gap;

/* Ids are taken before writing, so the outer record's may be lower than those before it. */
static void write_one(u32 size, u32 id)
{
	times[id] = fake_cycles;
	ring_write(&ring, pid, size, id);
}

static void on_step(int signal, siginfo_t *info, void *context)
{
	if (--steps_left)
		return;
	((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL] &= ~TRAP_FLAG;
	for (u32 i = 0; i < nr_nested; i++) {
		fake_cycles += nested_gap;
		write_one(BIG, nr_written++);
	}
}

static noinline void set_trap_flag(unsigned long flag)
{
	__builtin_ia32_writeeflags_u64((__builtin_ia32_readeflags_u64() & ~TRAP_FLAG) | flag);
}

static void check_ring(u32 outer, u32 first_pid)
{
	const struct kt_record *record;
	u64 accounted = 0, seen = 0;

	kt_ring_reader_init(&reader, &ring, &KT_CURSOR_START, SAME_UNITS, true);
	for (; (record = kt_ring_peek(&reader)); kt_ring_consume(&reader)) {
		u32 id;

		accounted += record->lost;
		if (record->type == KT_TYPE_LOST)
			continue;
		id = check_payload(record);
		CHECK(id < nr_written && !(seen & BIT_ULL(id)));
		CHECK((u32)record->pid == (id < outer ? first_pid : pid));
		/* The outer writer read the clock before the interrupt or after it. */
		if (id == outer)
			CHECK(record->time == times[outer] ||
			      record->time == times[nr_written - 2]);
		else
			CHECK(record->time == times[id]);
		seen |= BIT_ULL(id);
		accounted++;
	}
	CHECK(accounted == nr_written);
}

/* Returns whether the writer had as many as @steps instructions. */
static bool interrupt_after(u32 steps, u32 before, u32 size, bool new_task, bool overwrite)
{
	u32 outer;

	ring_init(&ring, 3, overwrite);
	pid = 1;
	for (nr_written = 0; nr_written < before; nr_written++) {
		fake_cycles += 10;
		write_one(nr_written + 1 == before && !size ? 0 : BIG, nr_written);
	}

	pid += new_task;
	outer = nr_written++;
	times[outer] = fake_cycles;
	steps_left = steps;
	set_trap_flag(TRAP_FLAG);
	ring_write(&ring, pid, size, outer);
	set_trap_flag(0);

	if (!steps_left) {
		fake_cycles += 10;
		write_one(0, nr_written++);
		check_ring(outer, 1);
	}
	ring_resize(&ring, 0);
	return !steps_left;
}

static void interrupt_everywhere(u32 before, u32 size, bool new_task)
{
	/* Stay in the page, turn it, and come right round. */
	static const struct {
		u32 records;
		u64 gap;
		bool overwrite;
	} interrupts[] = {
		{ 1, BIT(21), true }, { 5, 5000, true }, { 14, 5000, true }, { 14, 5000, false }
	};
	struct sigaction action = { .sa_sigaction = on_step, .sa_flags = SA_SIGINFO };

	CHECK(!sigaction(SIGTRAP, &action, NULL));
	for (size_t i = 0; i < ARRAY_SIZE(interrupts); i++) {
		u32 steps = 1;

		nr_nested = interrupts[i].records;
		nested_gap = interrupts[i].gap;
		while (interrupt_after(steps, before, size, new_task, interrupts[i].overwrite))
			steps++;
		CHECK(steps > 20);
	}
}

static void inline_call(void)
{
	interrupt_everywhere(2, 0, false);
}

static void first_record_of_a_task(void)
{
	interrupt_everywhere(2, 8, true);
}

static void page_turn(void)
{
	interrupt_everywhere(4, 120, false);
}

TAP_MAIN(TAP_TEST(inline_call), TAP_TEST(first_record_of_a_task), TAP_TEST(page_turn))

#else

int main(void)
{
	puts("1..0 # SKIP a program can single-step itself only on x86-64");
	return 4;
}

#endif
