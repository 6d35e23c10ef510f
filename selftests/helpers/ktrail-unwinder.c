// SPDX-License-Identifier: GPL-2.0-only
/*
 * usage: ktrail-unwinder [OPTION...] COMMAND...
 *        ktrail-unwinder -p PID | -e FILE ADDRESS... | -k ADDRESS...
 *
 * Drives tools/symbols/ without a profiler. It takes a sample whenever a thread
 * of COMMAND gets SIGUSR2, and only when all have exited unwinds and names them.
 * Each is a line: "whole|short|lost COMM;OUTERMOST;...;INNERMOST".
 *
 *   -s        also sample each instruction from one SIGUSR2 to the next
 *   -c BYTES  copy this much of the stack
 *   -l        do not look at the kernel's reports until the end
 *   -f        forget what has exited, before looking
 *   -v        print "ADDRESS-IN-FILE BUILD-ID SYMBOL+OFFSET (FILE)" for each frame
 *   -r        on standard error, "right|wrong|none INNERMOST": the rule that the kernel would get
 *   -t        time the unwinding instead
 *   -p        sample a running process once
 *   -e, -k    name addresses of an ELF file, or of the kernel
 */
#include <elf.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/file.h"
#include "symbols/changes.h"
#include "symbols/kernel.h"
#include "symbols/object.h"
#include "symbols/unwind.h"

#define MAX_DEPTH 256
#define TIMED_ROUNDS 200
#define ADDRESS_MASK ((1ULL << 48) - 1)

#ifdef __x86_64__
#define SP(r) ((r).rsp)
#define FP(r) ((r).rbp)
#define LINK(r) ((void)(r), 0)
#else
#define SP(r) ((r).sp)
#define FP(r) ((r).regs[29])
#define LINK(r) ((r).regs[30])
#endif

struct sample {
	pid_t pid, tid;
	uint64_t time;
	struct user_stack stack;
};

static struct spaces *spaces;
static struct sample *samples;
static size_t nr_samples, copy_size = 32768;
static bool steps, lazy, forgets, verbose, timed, judges;

static pid_t process_of(pid_t tid)
{
	char *path = xasprintf("/proc/%d/status", tid), *status = file_read(-1, path);
	pid_t pid = status ? find_number(status, "Tgid:") : 0;

	free(status);
	free(path);
	return pid;
}

static void take_sample(pid_t tid)
{
	struct sample sample = { .tid = tid, .time = clock_ns(CLOCK_MONOTONIC) };
	struct iovec regs = { &sample.stack.regs, sizeof(sample.stack.regs) };
	char *path = xasprintf("/proc/%d/mem", tid), *copy = xzalloc(copy_size, 1);
	int memory = open(path, O_RDONLY | O_CLOEXEC);

	if (memory < 0 || ptrace(PTRACE_GETREGSET, tid, NT_PRSTATUS, &regs))
		err(1, "cannot sample %d", tid);
	sample.pid = nr_samples && samples[nr_samples - 1].tid == tid ?
			     samples[nr_samples - 1].pid :
			     process_of(tid);
	sample.stack.data = copy;
	sample.stack.size = pread(memory, copy, copy_size, (off_t)SP(sample.stack.regs));
	if (sample.stack.size > copy_size)
		err(1, "cannot read the stack of %d", tid);
	samples = xrealloc(samples, nr_samples + 1, sizeof(sample));
	samples[nr_samples++] = sample;
	close(memory);
	free(path);
}

static void follow(char **command)
{
	const long options = PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE |
			     PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
	pid_t child = fork(), tid;
	bool stepping = false;
	int status;

	if (!child) {
		raise(SIGSTOP);
		execvp(command[0], command);
		err(127, "%s", command[0]);
	}
	waitpid(child, &status, WUNTRACED);
	spaces = spaces_open(child, CLOCK_MONOTONIC);
	if (ptrace(PTRACE_SEIZE, child, 0, options) || kill(child, SIGCONT))
		err(1, "ptrace");

	while ((tid = waitpid(-1, &status, __WALL)) > 0) {
		long sig = WSTOPSIG(status);

		if (!lazy && !stepping)
			spaces_update(spaces);
		if (!WIFSTOPPED(status)) {
			if (tid == child && status)
				errx(1, "%s ended with status %#x", command[0], status);
			continue;
		}
		if (status >> 16) {
			sig = 0;
		} else if (sig == SIGUSR2 || sig == SIGTRAP) {
			take_sample(tid);
			stepping ^= steps && sig == SIGUSR2;
			sig = 0;
		}
		ptrace(stepping ? PTRACE_SINGLESTEP : PTRACE_CONT, tid, 0, sig);
	}
}

static void interrupt(pid_t pid)
{
	spaces = spaces_open(0, CLOCK_MONOTONIC);
	if (ptrace(PTRACE_SEIZE, pid, 0, 0) || ptrace(PTRACE_INTERRUPT, pid, 0, 0) ||
	    waitpid(pid, NULL, __WALL) < 0)
		err(1, "ptrace");
	take_sample(pid);
}

static void describe(struct buf *out, const struct frame *frame)
{
	buf_printf(out, "\n%llx ", (unsigned long long)frame->relative);
	for (size_t i = 0; frame->mapping && i < frame->mapping->build_id_len; i++)
		buf_hex(out, frame->mapping->build_id[i], 2, '0');
	buf_putc(out, ' ');
	frame_print(out, frame);
}

/* Whether the plain rule for the innermost of @addresses leads to the next. */
static const char *judge_rule(const struct sample *sample, const uint64_t *addresses)
{
	const struct user_stack *stack = &sample->stack;
	uint64_t at, caller = LINK(stack->regs);
	struct unwind_step step;

	if (!unwind_step(spaces, sample->pid, sample->time, addresses[0], &step))
		return "none";
	at = step.base == STEP_FP ? FP(stack->regs) - SP(stack->regs) : 0;
	at += step.cfa - step.return_address;
	if (step.return_address && at <= stack->size - sizeof(caller))
		memcpy(&caller, stack->data + at, sizeof(caller));
	return (caller ^ addresses[1]) & ADDRESS_MASK ? "wrong" : "right";
}

static void print_sample(struct buf *out, const struct sample *sample)
{
	static const char *const ends[] = { "whole", "short", "lost" };
	uint64_t addresses[MAX_DEPTH] = {};
	enum unwind_end end;
	size_t depth = unwind_user(spaces, sample->pid, sample->time, &sample->stack, addresses,
				   MAX_DEPTH, &end);

	buf_printf(out, "%s %s", ends[end], spaces_comm(spaces, sample->tid, sample->time) ?: "?");
	while (depth--) {
		struct frame frame;

		spaces_frame(spaces, sample->pid, sample->time, addresses[depth], &frame);
		if (verbose) {
			describe(out, &frame);
		} else {
			buf_putc(out, ';');
			frame_label(out, &frame);
		}
		if (judges && !depth)
			fprintf(stderr, "%s %s\n", judge_rule(sample, addresses),
				frame.name ?: "?");
	}
	buf_putc(out, '\n');
}

/* Print the nanoseconds for each frame, the first time and once the rules are known. */
static void time_unwinding(struct buf *out)
{
	uint64_t addresses[MAX_DEPTH];

	for (int rounds = 1; rounds <= TIMED_ROUNDS; rounds *= TIMED_ROUNDS) {
		uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID), frames = 0;

		for (size_t i = 0; i < rounds * nr_samples; i++) {
			const struct sample *sample = &samples[i % nr_samples];

			frames += unwind_user(spaces, sample->pid, sample->time, &sample->stack,
					      addresses, MAX_DEPTH, NULL);
		}
		buf_printf(out, "%.1f\n",
			   (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / frames);
	}
}

static void name_in_file(struct buf *out, const char *path, char **addresses)
{
	struct object *object = object_open(path);
	struct symbol symbol;

	if (!object)
		err(1, "%s", path);
	for (; *addresses; addresses++) {
		bool found = object_symbol(object, strtoull(*addresses, NULL, 16), &symbol);

		buf_printf(out, "%s\n", found ? symbol.name : "?");
	}
	object_close(object);
}

static void name_in_kernel(struct buf *out, char **addresses)
{
	for (struct frame frame; *addresses; addresses++) {
		kernel_frame(strtoull(*addresses, NULL, 16), false, &frame);
		frame_print(out, &frame);
		buf_putc(out, '\n');
	}
}

static void report(struct buf *out)
{
	if (forgets)
		spaces_forget(spaces, clock_ns(CLOCK_MONOTONIC));
	if (timed)
		time_unwinding(out);
	for (size_t i = 0; i < nr_samples && !timed; i++)
		print_sample(out, &samples[i]);
	if (spaces_lost(spaces))
		warnx("lost %llu changes", (unsigned long long)spaces_lost(spaces));
	spaces_close(spaces);
}

int main(int argc, char **argv)
{
	struct buf out = {};
	int option, mode = 0;

	while ((option = getopt(argc, argv, "+c:efklprstv")) > 0) {
		if (option == 'c')
			copy_size = atol(optarg);
		if (strchr("ekp?", option))
			mode = option;
		forgets |= option == 'f';
		lazy |= option == 'l';
		judges |= option == 'r';
		steps |= option == 's';
		timed |= option == 't';
		verbose |= option == 'v';
	}
	argv += optind;
	if (mode == '?' || !*argv)
		errx(2, "the usage is at the top of ktrail-unwinder.c");

	if (mode == 'e')
		name_in_file(&out, argv[0], argv + 1);
	else if (mode == 'k')
		name_in_kernel(&out, argv);
	else if (mode == 'p')
		interrupt(atoi(argv[0]));
	else
		follow(argv);
	if (spaces)
		report(&out);
	fputs(buf_str(&out), stdout);
	buf_free(&out);
	return 0;
}
