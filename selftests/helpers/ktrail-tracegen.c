// SPDX-License-Identifier: GPL-2.0-only
/*
 * Seeded Perfetto traces, on standard output. The field numbers here owe nothing to the command's.
 *
 *	ktrail-tracegen text			what standard input spells, as in notation.h
 *	ktrail-tracegen compact|full COUNT	so many switches on 8 CPUs, for timing
 *	ktrail-tracegen mixed ROUNDS [SEED]	a bit of all that Perfetto's recorder and SDK write
 */
#include <inttypes.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "notation.h"
#include "tap.h"

#define START_NS 1000000000000
#define NR_TIMED_CPUS 8
#define NR_TIMED_THREADS 500
#define BUNDLE_SIZE 256

static struct buf out, spelt;

/* Add to the notation that flush() encodes. */
static __printf(1, 2) void put(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	buf_vprintf(&spelt, fmt, args);
	va_end(args);
	buf_putc(&spelt, ' ');
}

static char *take(struct buf *buf)
{
	char *text = buf_str(buf);

	buf->len = 0;
	return text;
}

static void flush(void)
{
	notation_encode(&out, take(&spelt), 0);
	CHECK(fwrite(out.data, 1, out.len, stdout) == out.len);
	out.len = 0;
}

static void put_system_info(void)
{
	struct utsname own;

	uname(&own);
	put("1{ 10=1 45{ 1{ 1\"Linux\" 3\"6.12.0\" 4\"%s\" } } }", own.machine);
}

struct change {
	uint64_t ts;
	int state, tid, prev_tid;
};

static void put_column(unsigned int field, const uint64_t *values, size_t count)
{
	size_t start = wire_begin(&out, field);

	for (size_t i = 0; i < count; i++)
		notation_varint(&out, values[i]);
	wire_end(&out, start);
}

static void put_name(unsigned int field, int tid)
{
	size_t start = wire_begin(&out, field);

	buf_puts(&out, "worker-");
	buf_dec(&out, tid % 16, 0, 0);
	wire_end(&out, start);
}

static void put_compact(const struct change *changes, size_t count)
{
	uint64_t columns[5][BUNDLE_SIZE];
	size_t start = wire_begin(&out, 4);

	for (int i = 0; i < 16; i++)
		put_name(5, i);
	for (size_t i = 0; i < count; i++) {
		columns[0][i] = changes[i].ts - (i ? changes[i - 1].ts : 0);
		columns[1][i] = changes[i].state;
		columns[2][i] = changes[i].tid;
		columns[3][i] = 120;
		columns[4][i] = changes[i].tid % 16;
	}
	for (int i = 0; i < 5; i++)
		put_column(i < 4 ? i + 1 : 6, columns[i], count);
	wire_end(&out, start);
}

static void put_full(const struct change *changes, size_t count)
{
	for (const struct change *change = changes; change < changes + count; change++) {
		size_t event = wire_begin(&out, 2), body;

		wire_number(&out, 1, change->ts);
		wire_number(&out, 2, change->prev_tid);
		body = wire_begin(&out, 4);
		put_name(1, change->prev_tid);
		wire_number(&out, 2, change->prev_tid);
		wire_number(&out, 3, 120);
		wire_number(&out, 4, change->state);
		put_name(5, change->tid);
		wire_number(&out, 6, change->tid);
		wire_number(&out, 7, 120);
		wire_end(&out, body);
		wire_end(&out, event);
	}
}

/* The CPUs' switches interleave at random, which is the hardest case for a merge. */
static void make_switches(bool compact, uint64_t total)
{
	struct change last[NR_TIMED_CPUS] = {}, changes[BUNDLE_SIZE];

	put_system_info();
	flush();
	for (int cpu = 0; total; cpu = (cpu + 1) % NR_TIMED_CPUS) {
		size_t count = total < BUNDLE_SIZE ? total : BUNDLE_SIZE, packet, bundle;

		for (size_t i = 0; i < count; i++) {
			last[cpu].ts = (last[cpu].ts ?: START_NS) + 1 + tap_random(200000);
			last[cpu].state = tap_random(3);
			last[cpu].prev_tid = last[cpu].tid;
			last[cpu].tid = 20000 + 7 * tap_random(NR_TIMED_THREADS);
			changes[i] = last[cpu];
		}
		packet = wire_begin(&out, 1);
		bundle = wire_begin(&out, 1);
		wire_number(&out, 1, cpu);
		(compact ? put_compact : put_full)(changes, count);
		wire_end(&out, bundle);
		wire_number(&out, 10, 2);
		wire_end(&out, packet);
		flush();
		total -= count;
	}
}

/* The mixed trace. CPUs 0 and 1 use the compact form, and 2 and 3 the full one. */

#define NR_MIXED_CPUS 4
#define NR_TASKS 24
#define EVENTS_PER_ROUND 120
#define COARSE_BEHIND 700000000000
#define RAW_BEHIND 5000

static uint64_t now = START_NS;
static struct task {
	int tid, pid, renamed, depth, markers;
	bool running;
} tasks[NR_TASKS], idle;
static struct cpu {
	struct task *task;
	struct buf events, names, switches[5], wakings[6];
	uint64_t last_switch, last_waking;
	int nr_names;
	bool in_irq, in_softirq;
} cpus[NR_MIXED_CPUS];

static uint64_t tick(void)
{
	return now += 1 + tap_random(50000);
}

static const char *comm(const struct task *task)
{
	static char names[2][16];
	static int turn;

	turn ^= 1;
	snprintf(names[turn], sizeof(names[turn]), "task%d.%d", task->tid % 100,
		 task->renamed % 10);
	return task == &idle ? "swapper/0" : names[turn];
}

/* CPU 3's times are on MONOTONIC_RAW. */
static __printf(2, 3) void event(struct cpu *cpu, const char *fmt, ...)
{
	va_list args;

	buf_printf(&cpu->events, "2{ 1=%" PRIu64 " 2=%d ", now - (cpu == &cpus[3] ? RAW_BEHIND : 0),
		   cpu->task->tid);
	va_start(args, fmt);
	buf_vprintf(&cpu->events, fmt, args);
	va_end(args);
	buf_puts(&cpu->events, " } ");
}

static void add_row(struct cpu *cpu, struct buf *columns, uint64_t *last, const struct task *task,
		    const int *values, size_t count)
{
	buf_printf(&columns[0], ",%" PRIu64, now - *last);
	*last = now;
	for (size_t i = 0; i < count; i++)
		buf_printf(&columns[i + 1], ",%d", values[i]);
	buf_printf(&columns[count + 1], ",%d", cpu->nr_names++);
	buf_printf(&cpu->names, "5\"%s\"", comm(task));
}

static void do_switch(struct cpu *cpu, struct task *next)
{
	static const int states[] = { 0, 1, 1, 1, 2, 4, 0x80, 0x100 };
	int state = states[tap_random(ARRAY_SIZE(states))], prio = next->tid % 5 ? 120 : -1;

	if (cpu < &cpus[2])
		add_row(cpu, cpu->switches, &cpu->last_switch, next,
			(int[]){ state, next->tid, prio }, 3);
	else
		event(cpu, "4{ 1\"%s\" 2=%d 3=120 4=%d 5\"%s\" 6=%d 7=%d }", comm(cpu->task),
		      cpu->task->tid, state, comm(next), next->tid, prio);
	cpu->task->running = false;
	cpu->task = next;
	next->running = next != &idle;
}

static void do_waking(struct cpu *cpu, const struct task *task)
{
	if (cpu < &cpus[2])
		add_row(cpu, cpu->wakings, &cpu->last_waking, task,
			(int[]){ task->tid, tap_random(4), 120, tap_random(2) * 8 + 1 }, 4);
	else
		event(cpu, "20{ 1\"%s\" 2=%d 3=120 5=%u }", comm(task), task->tid, tap_random(4));
}

/* The task ends, and its tid is used again: for a process, or a thread of the running one's. */
static void do_rebirth(struct cpu *cpu, struct task *task)
{
	bool thread = tap_random(2);

	if (task < &tasks[12] || task->running || cpu->task == &idle || cpu->task >= &tasks[12])
		return;
	event(cpu, "240{ 1\"%s\" 2=%d 3=120 }", comm(task), task->tid);
	*task = (struct task){ task->tid, .pid = thread ? cpu->task->pid : task->tid };
	tick();
	event(cpu, "235{ 1=%d 2\"%s\" 3=%d 4=0 }", task->tid, comm(task), thread ? 0x3d0f00 : 17);
}

static void do_marker(struct cpu *cpu, struct task *task)
{
	if (task == &idle || task->depth)
		return;
	if (!tap_random(4))
		event(cpu, "3{ 2\"C|%d|queue|%d\n\" }", task->pid, (int)tap_random(100) - 20);
	else if (!tap_random(6))
		event(cpu, "3{ 2\"I|%d|tick\n\" }", task->pid);
	else if (task->markers && tap_random(2))
		event(cpu, "3{ 2\"E|%d\n\" }", task->markers-- ? task->pid : 0);
	else
		event(cpu, "3{ 2\"B|%d|step %d|x\n\" }", task->pid, task->markers++);
}

/* Symbol 4 is not interned. */
static void do_call(struct cpu *cpu, struct task *task)
{
	if (task->depth == 4 || (task->depth && tap_random(2))) {
		event(cpu, "438{ 2=%d 3=%d }", task->depth - 1, task->depth);
		task->depth--;
	} else {
		event(cpu, "437{ 1=%d 2=%d }", task->depth, task->depth + 1);
		task->depth++;
	}
}

static void do_other(struct cpu *cpu, struct task *task)
{
	int number = cpu - cpus;

	switch (tap_random(13)) {
	case 0:
		cpu->in_irq ^= 1;
		event(cpu, cpu->in_irq ? "36{ 1=%u 2\"eth0\" }" : "37{ 1=5 2=%u }", tap_random(2));
		break;
	case 1:
		cpu->in_softirq ^= 1;
		event(cpu, "%d{ 1=%u }", cpu->in_softirq ? 24 : 25, tap_random(10));
		break;
	case 2:
		event(cpu, "%d{ 1=%u 2=%d }", tap_random(2) ? 11 : 13, tap_random(4) - 1, number);
		break;
	case 3:
		event(cpu, "299{ 1=64 2=%u 3=0xffffffff81000000 4=3264 5=0xffff888000001000 }",
		      tap_random(64));
		break;
	case 4:
		event(cpu,
		      "327{ 1\"my_event\" 2{ 1\"n\" 4=%d } 2{ 1\"s\" 3\"é\" } 2{ 1\"u\" 5=7 } }",
		      (int)tap_random(9) - 4);
		break;
	case 5:
		event(cpu, "18{ 1=%d 2=2 3=%u }", task->tid, tap_random(2));
		break;
	case 6:
		task->renamed++;
		event(cpu, "236{ 1=%d 2\"old\" 3\"%s\" }", task->tid, comm(task));
		break;
	case 7:
		event(cpu, "325{ 1=0 2\"x\" 4=%d 6=%u }", task->tid, tap_random(30));
		tick();
		event(cpu, "324{ 1=0 3=%u }", tap_random(30));
		break;
	case 8:
		event(cpu, "58{ 1=99 2=3 }");
		tick();
		event(cpu, "57{ 1=99 }");
		break;
	case 9:
		event(cpu, "326{ 1\"x\" 2=%d 3=%d }", (int)tap_random(99) - 50, task->tid);
		break;
	case 10:
		event(cpu, "12{ 1=%u 2=2000 3=%d }", tap_random(2000), number);
		break;
	case 11:
		if (cpu->task == &idle)
			break;
		event(cpu, "329{ 1=%d 2=3 2=%u }", SYS_write, tap_random(99));
		tick();
		if (tap_random(2))
			event(cpu, "3{ 2\"I|%d|written\" }", cpu->task->pid);
		tick();
		event(cpu, "330{ 1=%d 2=-9 }", SYS_write);
		break;
	default:
		if (cpu->task != &idle)
			event(cpu, "313{ 1=%u 2=%u 3=1 4=%d }", tap_random(4),
			      4096 * tap_random(999), cpu->task->pid);
	}
}

static void put_kernel_round(void)
{
	for (int i = 0; i < EVENTS_PER_ROUND; i++) {
		struct cpu *cpu = &cpus[tap_random(NR_MIXED_CPUS)];
		struct task *task = &tasks[tap_random(NR_TASKS)];
		unsigned int choice = tap_random(20);

		tick();
		if (choice < 6)
			do_switch(cpu, task->running || !choice ? &idle : task);
		else if (choice < 10)
			do_waking(cpu, task);
		else if (choice < 11)
			do_rebirth(cpu, task);
		else if (choice < 13)
			do_marker(cpu, cpu->task);
		else if (choice < 16 && (cpu->task != &idle || cpu == cpus))
			do_call(cpu, cpu->task);
		else
			do_other(cpu, task);
	}
	for (struct cpu *cpu = cpus + NR_MIXED_CPUS; cpu-- > cpus;) {
		struct buf *s = cpu->switches, *w = cpu->wakings;

		put("1{ 10=2 13=2 1{ 1=%d %s", (int)(cpu - cpus), cpu == &cpus[3] ? "5=4" : "");
		put("%s 4{ %s", take(&cpu->events), take(&cpu->names));
		put("1{%s} 2{%s} 3{%s}", take(s), take(s + 1), take(s + 2));
		put("4{%s} 6{%s} 7{%s}", take(s + 3), take(s + 4), take(w));
		put("8{%s} 9{%s} 10{%s}", take(w + 1), take(w + 2), take(w + 3));
		put("12{%s} 11{%s} } } }", take(w + 4), take(w + 5));
		cpu->last_switch = cpu->last_waking = cpu->nr_names = 0;
	}
}

/* As the SDK writes: a default track, an incremental clock in us, and its state cleared now and then. */
static void put_sdk_round(int round)
{
	uint64_t base = now - 1000000;

	put("1{ 10=3 13=1 8=%" PRIu64 " 59{ 58=64 11{ 11=11 } }", base);
	put("6{ 1{ 1=6 2=%" PRIu64 " } 1{ 1=64 2=5 3=1 4=1000 } } }", base);
	put("1{ 10=3 13=2 8=1 12{ 1{ 1=1 2\"io\" } 1{ 1=2 2\"net\" }");
	put("2{ 1=%d 2\"request\" } 3{ 1=1 2\"size\" } 29{ 1=1 2\"text\" } }", round + 1);
	put("11{ 9=1 3=1 10=%d 47:%d", round + 1, round + 1);
	put("4{ 1=1 4=-%d } 4{ 10\"a.b\" 17=1 } } }", round);
	put("1{ 10=3 8=%u 11{ 9=3 3=1 3=2 23\"mark\" 47:%d", tap_random(9), round + 1);
	put("4{ 10\"d\" 11{ 10\"on\" 2=1 } 11{ 10\"list\" 12{ 3=7 }");
	put("12{ 5:0x4004000000000000 } 12{ 11{ 10\"p\" 7=255 } } } } } }");
	put("1{ 10=3 8=%u 11{ 9=4 11=13 30=%u } }", tap_random(9), tap_random(99));
	put("1{ 10=3 8=%u 11{ 9=2 4{ 10\"result\" 6\"ok\" } } }", 1 + tap_random(9));

	put("1{ 10=4 8=%" PRIu64 " 11{ 9=1 11=%d 22\"bg\" 23\"job\" 48:%d } }", now,
	    12 + 3 * (round % 2), round + 1);
	put("1{ 10=4 8=%" PRIu64 " 11{ 9=2 11=%d } }", now + 500, 12 + 3 * (round % 2));
	put("1{ 10=4 58=3 8=%" PRIu64 " 11{ 9=4 11=14 44:0x3ff8000000000000 } }", now - 99);
	put("1{ 10=4 8=%" PRIu64 " 11{ 9=3 11=%d 23\"undescribed\" } }", now + 600, round % 2 * 77);
}

static void put_stacks(int sequence)
{
	put("1{ 10=%d 13=1 8=%" PRIu64 " 59{ 12{ 1{ 4=10 } } }", sequence, now);
	put("12{ 16{ 1=1 2\"\\x01\\xab\" } 17{ 1=1 2\"kernel\" } 17{ 1=2 2\"usr\" }");
	put("17{ 1=3 2\"app\" } 19{ 1=1 7=1 } 19{ 1=2 2=1 4=4096 5=8192 7=2 7=3 8=16 }");
	put("5{ 1=1 2\"main\" } 5{ 1=2 2\"parse\" } 5{ 1=3 2\"vfs_read\" }");
	put("6{ 1=1 2=1 3=2 4=10 } 6{ 1=2 2=2 3=2 4=20 } 6{ 1=3 2=3 3=1 } 6{ 1=4 3=2 4=30 }");
	put("7{ 1=1 2=1 } 7{ 1=2 2=1 2=2 } 7{ 1=3 2=1 2=2 2=3 } 7{ 1=4 2=1 2=4 } } }");
}

static void put_polled_round(int round)
{
	put("1{ 10=5 8=%" PRIu64 " 7{ 1{ 1=1 2=4000000 }", tick());
	put("1{ 1=2 2=%u } 2{ 1=49 2=%d }", 2000000 + tap_random(999999), round);
	put("1{ 1=23 2=%u } 3{ 1=0 2=%d 5=%d }", tap_random(999), round * 1000, round * 900000);
	put("4=%d 5=9 7=9 11=1800000 14{ 1=3 2=%d } } }", round, round);
	for (int i = 0; i < 12; i += 3)
		put("1{ 10=5 8=%" PRIu64 " 9{ 1{ 1=%d 2=9000 3=%d 7=0 10=-%d 21=%d } } }", tick(),
		    tasks[i].pid, 1000 * i + 100 * round + tap_random(300), i, round);
	for (int i = 0; i < 6; i++) {
		const struct task *task = &tasks[tap_random(12)];

		put("1{ 10=6 13=2 8=%" PRIu64 " 66{ 1=%u 2=%d 3=%d 4=%u 5=%u 6=%d %s } }", tick(),
		    tap_random(4), task->pid, task->tid, 1 + tap_random(4), 1 + tap_random(2),
		    round, i ? "" : "16=3");
	}
	put("1{ 10=7 13=2 8=%" PRIu64 " 37{ 7=%d", now + 1, round);
	put("5{ 1=100 9=%" PRIu64 " 11\"malloc\" 2{ 1=4 2=64 5=1 }", now - COARSE_BEHIND);
	put("2{ 1=2 2=%d 3=%d 5=%d 6=%d } } } }", 300 * round, 100 * round, 3 * round, round);
}

static void make_mixed(int rounds)
{
	put("1{ 10=1 6{ 1{ 1=6 2=%" PRIu64 " } 1{ 1=3 2=%" PRIu64 " } 1{ 1=4 2=%" PRIu64
	    " } 1{ 1=5 2=%" PRIu64 " } 2=6 } }",
	    now, now - 99, now - COARSE_BEHIND, now - RAW_BEHIND);
	put_system_info();
	put("1{ 10=1 8=%" PRIu64 " 69{ 2=1 } }", now + 200000);
	put("1{ 10=2 13=1 34{ 1=1 2{ 1=0 9=5 } } }");
	put("1{ 10=2 12{ 26{ 1=1 2\"vfs_read\" } 26{ 1=2 2\"io_schedule\" } 26{ 1=3 2\"fput\" } } }");
	for (int i = 0; i < NR_TASKS; i++)
		tasks[i] = (struct task){ 100 + i, .pid = 100 + (i < 12 ? i - i % 3 : i) };
	for (int i = 0; i < 12; i++) {
		put("1{ 10=5 8=%" PRIu64
		    " 2{ 1{ 1=%d 2=1 3\"/bin/p%d\" 3\"-v\" 5=%d } 2{ 1=%d 3=%d %s } } }",
		    now, tasks[i].pid, i / 3, i / 3, tasks[i].tid, tasks[i].pid,
		    i == 4 ? "2\"pool\"" : "");
	}
	put("1{ 10=5 2{ 1{ 1=50 2=2 3\"kworker/0:1-events\" 7=12345 } 1{ 1=51 2=1 3\"sshd: me\" } } }");
	put("1{ 10=4 13=1 60{ 1=10 3{ 1=200 6\"sdk\" } } } 1{ 10=4 60{ 1=11 5=10 4{ 1=200 2=201 5\"ui\" } } }");
	put("1{ 10=4 60{ 1=12 5=10 2\"jobs\" } } 1{ 10=4 60{ 1=15 10\"global jobs\" } }");
	put("1{ 10=3 42=1 60{ 1=13 5=11 2\"sent\" 8{ 3=3 4=1024 5=1 } } } 1{ 10=4 60{ 1=14 2\"load\" 8{ } } }");
	put("1{ 10=1 8=%" PRIu64 " 46{ 1\"go\" 2\"me\" 3=0 } }", now + 300000);
	put_stacks(6);
	put_stacks(7);
	for (int i = 0; i < NR_MIXED_CPUS; i++)
		cpus[i].task = &idle;

	for (int round = 0; round < rounds; round++) {
		put_kernel_round();
		put_sdk_round(round);
		now += 1000;
		put_polled_round(round);
		flush();
	}
	event(cpus, "3{ 2\"S|100|load|7\" }");
	tick();
	event(cpus, "3{ 2\"G|100|lane|fetch|8\" }");
	tick();
	event(cpus, "3{ 2\"F|100|load|7\" }");
	event(cpus, "3{ 2\"H|100|lane|8\" }");
	event(cpus, "3{ 2\"N|100|lane|done\" }");
	put("1{ 10=2 1{ 1=0 %s } } 1{ 10=2 34{ 1=2 2{ 1=0 9=55 } } }", take(&cpus->events));
}

int main(int argc, char **argv)
{
	const char *kind = argc > 1 ? argv[1] : "";
	uint64_t count = argc > 2 ? strtoull(argv[2], NULL, 0) : 0;
	char *text = NULL;
	size_t size = 0;

	tap_state = argc > 3 ? strtoull(argv[3], NULL, 0) : tap_seed;
	if (!strcmp(kind, "compact") || !strcmp(kind, "full")) {
		make_switches(*kind == 'c', count);
	} else if (!strcmp(kind, "mixed")) {
		make_mixed(count);
	} else {
		CHECK(!strcmp(kind, "text") && getdelim(&text, &size, '\0', stdin) > 0);
		notation_encode(&out, text, 0);
		free(text);
	}
	flush();
	return fclose(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
