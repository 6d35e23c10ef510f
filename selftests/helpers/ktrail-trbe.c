// SPDX-License-Identifier: GPL-2.0-only
/*
 * Work the TRBE model, from the folder of an instance. The arguments are a program:
 *
 *   cpu N			move there; it starts on CPU 0
 *   run N, kernel N		execute N jumps to random places, at EL0 or EL1
 *   from ADDRESS		the next of them is there
 *   at ADDRESS			execute one there, at EL0
 *   latency N, fault SYNDROME, spurious, idle CUT, raise TRBSR POINTER	see ops.h
 *   on, off			write tracing_on
 *   unplug			take CPU 1 offline, and bring it back
 *   read			take what the streams have
 *   stream N			run N, reading often
 *   random SEED STEPS WORDS	do random ones of these WORDS, which commas join
 *   check			stop, and compare each stream with what the model produced
 *   time			check the first timestamp against the clock mono_raw
 */
#include <errno.h>
#include <string.h>
#include <time.h>

#include "../../include/ktrail/trbe.h"
#include "trbe-model.h"

#define MAX_STREAMS 2
#define MAX_BYTES (4 << 20)
#define MAX_GAPS 4096
#define BR_X0 0xd61f0000
#define TRIGGER_ADDRESS 0x7000

static const char *const gap_names[] = { KT_TRBE_GAP_NAMES };

static struct stream {
	int fd;
	uint8_t bytes[MAX_BYTES];
	size_t size;
	struct {
		size_t at;
		unsigned int cause;
	} gaps[MAX_GAPS];
	size_t nr_gaps;
	struct kt_trbe_chunk anchor;
} streams[MAX_STREAMS];

static int nr_cpus;
static uint64_t pc = 0x10000;

static void put(const char *path, const char *text)
{
	int fd = must_open(path, O_WRONLY);

	flush_ops();
	if (write(fd, text, strlen(text)) < 0)
		err(1, "%s", path);
	close(fd);
}

static void jump(uint64_t count, int el)
{
	while (count--) {
		uint64_t next = (uint64_t)tap_random(1 << 30) << 10 | 0x10000;

		send_op((struct model_op){ pc, next, BR_X0, OP_EXECUTE, el });
		pc = next;
	}
}

static void jump_from(uint64_t address)
{
	pc = address;
	jump(1, 0);
}

static void take_chunks(struct stream *stream, const uint8_t *data, const uint8_t *end)
{
	struct kt_trbe_chunk chunk;

	for (; data < end; data += chunk.size) {
		CHECK((size_t)(end - data) >= sizeof(chunk));
		memcpy(&chunk, data, sizeof(chunk));
		data += sizeof(chunk);
		CHECK(chunk.size <= end - data && !chunk.size != !chunk.gap);
		CHECK(chunk.gap < KT_TRBE_NR_GAPS && stream->nr_gaps < MAX_GAPS);
		CHECK(stream->size + chunk.size <= MAX_BYTES);

		memcpy(stream->bytes + stream->size, data, chunk.size);
		stream->size += chunk.size;
		stream->anchor = chunk;
		stream->gaps[stream->nr_gaps].at = stream->size;
		stream->gaps[stream->nr_gaps].cause = chunk.gap;
		stream->nr_gaps += !!chunk.gap;
	}
}

/* Reads have odd sizes. Returns whether this one had anything. */
static bool read_once(int cpu)
{
	static uint8_t data[20000];
	struct stream *stream = &streams[cpu];
	char path[32];
	ssize_t len;

	flush_ops();
	snprintf(path, sizeof(path), "trbe/raw/cpu%d", cpu);
	stream->fd = stream->fd ?: must_open(path, O_RDONLY | O_NONBLOCK);
	len = read(stream->fd, data, sizeof(data) - tap_random(sizeof(data) - 25));
	if (len < 0 && errno != EAGAIN)
		err(1, "%s", path);
	if (len > 0)
		take_chunks(stream, data, data + len);
	return len > 0;
}

static void read_all(void)
{
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		while (read_once(cpu))
			;
	}
}

static void unplug(void)
{
	move_to_cpu(0);
	put("/sys/devices/system/cpu/cpu1/online", "0");
	read_once(1);
	put("/sys/devices/system/cpu/cpu1/online", "1");
}

/* Each run between gaps must be in the log, in order, and right after the last unless a gap is marked. */
static void compare(int cpu, const uint8_t *log, size_t logged)
{
	const struct stream *stream = &streams[cpu];
	size_t from = 0, matched = 0;

	printf("cpu%d produced=%zu read=%zu:", cpu, logged, stream->size);
	for (size_t i = 0; i <= stream->nr_gaps; i++) {
		bool last = i == stream->nr_gaps;
		size_t len = (last ? stream->size : stream->gaps[i].at) - from;
		const uint8_t *found = log + (i && last ? logged - len : matched);

		CHECK(len <= logged - matched);
		if (i && !last)
			found = memmem(found, logged - matched, stream->bytes + from, len);
		CHECK(found && !memcmp(found, stream->bytes + from, len));
		matched = found + len - log;
		from += len;
		if (len)
			printf(" %zu", len);
		if (!last)
			printf(" %s", gap_names[stream->gaps[i].cause]);
	}
	putchar('\n');
	CHECK(matched == logged);
}

static void check(void)
{
	static uint8_t log[MAX_BYTES];

	put("tracing_on", "0");
	read_all();
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		int fd = must_open(MODEL_PATH "/log", O_RDONLY);

		move_to_cpu(cpu);
		compare(cpu, log, read(fd, log, sizeof(log)));
		close(fd);
	}
}

static uint64_t raw_clock(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/*
 * The trace starts with A-sync, Trace Info and Trace On. Converted as a decoder would, its
 * timestamp must lie between two readings of the clock.
 */
static void check_time(void)
{
	const uint8_t *packet = streams[0].bytes + 16;
	uint64_t before = raw_clock(), counter = 0, time;

	jump(1, 0);
	check();
	if (*packet++ != 0x02) {
		puts("no timestamp");
		return;
	}
	for (int i = 0; i < 9; i++)
		counter |= (uint64_t)(packet[i] & (i < 8 ? 0x7f : 0xff)) << 7 * i;
	time = streams[0].anchor.time - (streams[0].anchor.counter - counter);
	printf("counter=%llu %s\n", (unsigned long long)counter >> 40,
	       before <= time && time <= raw_clock() ? "converts" : "is off");
}

static void do_random(const char *word)
{
	static const uint64_t syndromes[] = { 0x24ULL << 26 | 7, 0x25ULL << 26 | 13, 0x1e << 26,
					      1 << 18, 0x1f << 26 };

	if (!strcmp(word, "run"))
		jump(1 + tap_random(tap_random(8) ? 600 : 5000), tap_random(2));
	else if (!strcmp(word, "cpu"))
		move_to_cpu(tap_random(nr_cpus));
	else if (!strcmp(word, "switch"))
		put("tracing_on", tap_random(4) ? "1" : "0");
	else if (!strcmp(word, "read"))
		read_once(tap_random(nr_cpus));
	else if (!strcmp(word, "latency"))
		send_op((struct model_op){ tap_random(1 << tap_random(13)), .kind = OP_LATENCY });
	else if (!strcmp(word, "trigger"))
		jump_from(tap_random(3) ? pc : TRIGGER_ADDRESS);
	else if (!strcmp(word, "fault") && !tap_random(4))
		send_op((struct model_op){ syndromes[tap_random(5)], .kind = OP_FAULT });
	else if (!strcmp(word, "spurious"))
		send_op((struct model_op){ .kind = OP_SPURIOUS });
	else if (!strcmp(word, "idle"))
		send_op((struct model_op){ tap_random(4), .kind = OP_IDLE });
	else if (!strcmp(word, "unplug") && nr_cpus > 1 && !tap_random(16))
		unplug();
}

static void run_random(uint64_t seed, uint64_t steps, char *list)
{
	char *words[32];
	int count = 0;

	while (list && count < 32)
		words[count++] = strsep(&list, ",");
	tap_state = tap_seed = seed;
	while (steps--)
		do_random(words[tap_random(count)]);
}

static char **arguments;

static char *next_word(void)
{
	if (!*arguments)
		errx(2, "an argument is missing");
	return *arguments++;
}

static uint64_t next_number(void)
{
	return strtoull(next_word(), NULL, 0);
}

static void perform(const char *word)
{
	if (!strcmp(word, "cpu")) {
		move_to_cpu(next_number());
	} else if (!strcmp(word, "run") || !strcmp(word, "kernel")) {
		jump(next_number(), *word == 'k');
	} else if (!strcmp(word, "from")) {
		pc = next_number();
	} else if (!strcmp(word, "at")) {
		jump_from(next_number());
	} else if (!strcmp(word, "latency")) {
		send_op((struct model_op){ next_number(), .kind = OP_LATENCY });
	} else if (!strcmp(word, "fault")) {
		send_op((struct model_op){ next_number(), .kind = OP_FAULT });
	} else if (!strcmp(word, "spurious")) {
		send_op((struct model_op){ .kind = OP_SPURIOUS });
	} else if (!strcmp(word, "idle")) {
		send_op((struct model_op){ next_number(), .kind = OP_IDLE });
	} else if (!strcmp(word, "raise")) {
		uint64_t status = next_number();

		send_op((struct model_op){ status, next_number(), .kind = OP_RAISE });
	} else if (!strcmp(word, "on") || !strcmp(word, "off")) {
		put("tracing_on", strcmp(word, "on") ? "0" : "1");
	} else if (!strcmp(word, "unplug")) {
		unplug();
	} else if (!strcmp(word, "read")) {
		read_all();
	} else if (!strcmp(word, "stream")) {
		for (uint64_t left = next_number() / 500; left--; read_all())
			jump(500, 0);
	} else if (!strcmp(word, "random")) {
		uint64_t seed = next_number(), steps = next_number();

		run_random(seed, steps, next_word());
	} else if (!strcmp(word, "check")) {
		check();
	} else if (!strcmp(word, "time")) {
		check_time();
	} else {
		errx(2, "unknown word: %s", word);
	}
}

int main(int argc, char **argv)
{
	nr_cpus = sysconf(_SC_NPROCESSORS_ONLN) > 1 ? MAX_STREAMS : 1;
	tap_state = tap_seed;
	move_to_cpu(0);
	for (arguments = argv + 1; *arguments;)
		perform(next_word());
	flush_ops();
	return 0;
}
