// SPDX-License-Identifier: GPL-2.0-only
/*
 * Known paths through real arm64 code.
 *
 *   walk ROUNDS PROGRAM	map it, and have the TRBE model execute a path through it
 *   capture FOLDER ROUNDS FEATURES PROGRAM...
 *				write the model's packets straight to a capture. The programs take
 *				turns on two CPUs. FEATURES: g gaps, k a kernel, n no timestamps,
 *				q quiet, v VHE, 1 one CPU.
 *   script FOLDER PROGRAM	the same, for the path on standard input: see script()
 *   spin ROUNDS		call known_leaf() that often, for real hardware to trace
 *   step ROUNDS		on arm64: single-step a child that spins, for the model to trace
 *
 * A walk follows the code from its entry point, and tosses a coin at each conditional
 * branch. Each instruction is printed as "PID ADDRESS", and then its call sites.
 */
#include <elf.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

#include "trbe-model.h"
#include "trbe/snapshot.h"

#define LINK_ADDRESS 0x400000
#define KERNEL_BIAS 0xffff800000000000
#define MAX_DEPTH 256
#define MAX_PROGRAMS 4
#define NS_PER_INSTRUCTION 40
#define TICK_NS 20

struct walk {
	const uint8_t *image;
	size_t size;
	uint64_t bias;
	uint64_t pc; /* 0 between rounds */
	uint64_t sites[MAX_DEPTH];
	size_t depth;
	uint64_t last_callee;
	uint64_t rounds;
	pid_t pid;
};

static bool quiet;

static void walk_open(struct walk *walk, const char *path, void *address)
{
	int fd = must_open(path, O_RDONLY);
	struct stat st;

	CHECK(!fstat(fd, &st));
	walk->size = st.st_size;
	walk->image = mmap(address, walk->size, PROT_READ | (address ? PROT_EXEC : 0),
			   MAP_PRIVATE | (address ? MAP_FIXED_NOREPLACE : 0), fd, 0);
	CHECK(walk->image != MAP_FAILED);
	close(fd);
}

static uint64_t entry_of(const struct walk *walk)
{
	return ((const Elf64_Ehdr *)walk->image)->e_entry + walk->bias;
}

static uint64_t branch_target(uint64_t pc, uint32_t opcode)
{
	int bits = (opcode & 0x7c000000) == 0x14000000 ? 26 :
		   (opcode & 0x7e000000) == 0x36000000 ? 14 :
							 19;
	uint32_t field = bits == 26 ? opcode : opcode >> 5;

	return pc + 4 * (int64_t)((int32_t)(field << (32 - bits)) >> (32 - bits));
}

static uint32_t opcode_at(const struct walk *walk)
{
	uint64_t offset = walk->pc - walk->bias - LINK_ADDRESS;
	uint32_t opcode;

	CHECK(offset < walk->size);
	memcpy(&opcode, walk->image + offset, sizeof(opcode));
	return opcode;
}

/* Execute one instruction. The entry point returns to @afterwards. */
static struct model_op walk_step(struct walk *walk, uint64_t afterwards)
{
	struct model_op op = { walk->pc, walk->pc + 4, opcode_at(walk), OP_EXECUTE, !!walk->bias };
	enum a64_kind kind = a64_kind(op.opcode);

	CHECK(walk->depth < MAX_DEPTH);
	if (kind == A64_JUMP || kind == A64_CALL || (kind == A64_CONDITIONAL && tap_random(2)))
		op.next = branch_target(op.value, op.opcode);
	else if (kind == A64_INDIRECT_JUMP || kind == A64_INDIRECT_CALL)
		op.next = walk->last_callee;

	if (kind == A64_CALL)
		walk->last_callee = op.next;
	if (kind == A64_CALL || kind == A64_INDIRECT_CALL)
		walk->sites[walk->depth++] = op.value;
	walk->pc = op.next;
	if (kind == A64_RETURN && walk->depth) {
		walk->pc = op.next = walk->sites[--walk->depth] + 4;
	} else if (kind == A64_RETURN) {
		walk->pc = 0;
		op.next = afterwards;
	}
	return op;
}

static void print_sites(const struct walk *walk)
{
	for (size_t i = 0; i < walk->depth; i++)
		printf(" %" PRIx64, walk->sites[i]);
}

/* @user is what an exception has interrupted, if @walk is the kernel's. */
static void print_instruction(const struct walk *walk, const struct walk *user)
{
	if (quiet)
		return;
	printf("%d %" PRIx64, (user ?: walk)->pid, walk->pc);
	if (user) {
		print_sites(user);
		printf(" %" PRIx64, user->pc);
	}
	print_sites(walk);
	putchar('\n');
}

/* Returns whether there is more to do. */
static bool walk_goes_on(struct walk *walk)
{
	if (!walk->pc && walk->rounds) {
		walk->rounds--;
		walk->pc = entry_of(walk);
	}
	return walk->pc;
}

static void walk_model(uint64_t rounds, const char *path)
{
	struct walk walk = { .rounds = rounds, .pid = getpid() };

	move_to_cpu(0);
	walk_open(&walk, path, (void *)LINK_ADDRESS);
	while (walk_goes_on(&walk)) {
		print_instruction(&walk, NULL);
		send_op(walk_step(&walk, entry_of(&walk)));
	}
	flush_ops();
}

static struct snapshot snapshot;
static const char *features = "";
static uint64_t now = 5 * NSEC_PER_SEC;

static struct cpu {
	struct ete ete;
	struct buf bytes;
	unsigned int losing;
} cpus[2];

/* The counter started long before the clock. */
static uint64_t counter(void)
{
	return now / TICK_NS + (1ULL << 50);
}

static void save(struct cpu *cpu, unsigned int gap)
{
	struct kt_trbe_chunk chunk = { cpu->bytes.len, 0, counter(), now };

	if (chunk.size)
		CHECK(!snapshot_add(&snapshot, cpu - cpus, &chunk, (uint8_t *)cpu->bytes.data));
	cpu->bytes.len = 0;
	if (gap)
		CHECK(!snapshot_add(&snapshot, cpu - cpus, &(struct kt_trbe_chunk){ .gap = gap },
				    NULL));
}

/* Chunks end, and gaps begin and end, anywhere within a packet. */
static void put_byte(struct ete *ete, uint8_t byte)
{
	struct cpu *cpu = (struct cpu *)ete;

	if (cpu->losing) {
		cpu->losing--;
		return;
	}
	buf_putc(&cpu->bytes, byte);
	if (cpu->bytes.len == 30011)
		save(cpu, 0);
	if (strchr(features, 'g') && !tap_random(3000)) {
		save(cpu, KT_TRBE_GAP_OVERWRITTEN);
		cpu->losing = 1 + tap_random(100);
	}
}

static void execute(struct ete *ete, struct walk *walk, const struct walk *user)
{
	struct model_op op;

	print_instruction(walk, user);
	op = walk_step(walk, user ? user->pc : entry_of(walk));
	ete_execute(ete, (user ?: walk)->pid, op.el, op.value, op.opcode, op.next);
	now += NS_PER_INSTRUCTION;
	ete->now = counter();
}

static void run_turn(struct ete *ete, struct walk *walk, struct walk *kernel, unsigned int length)
{
	ete->now = counter();
	for (unsigned int i = 0; i < length && walk_goes_on(walk); i++) {
		if (kernel && i && !tap_random(200)) {
			ete_exception(ete, ETE_EXCEPTION_IRQ);
			for (kernel->rounds = 1; walk_goes_on(kernel);)
				execute(ete, kernel, walk);
		}
		execute(ete, walk, NULL);
	}
	ete_leave(ete);
}

static void describe(const struct walk *walk, const char *path)
{
	struct code_map map = { .pid = walk->pid,
				.start = LINK_ADDRESS + walk->bias,
				.path = path };

	map.end = map.start + walk->size;
	CHECK(!snapshot_add_code(&snapshot, walk->image, walk->size, &map.file));
	manifest_add_map(&snapshot.manifest, &map);
	if (walk->pid != KERNEL_PID)
		manifest_add_task(&snapshot.manifest,
				  &(struct traced_task){ walk->pid, walk->pid, basename(path) });
}

static void start_cpu(int cpu)
{
	char *unit;

	cpus[cpu].ete = (struct ete){ .put = put_byte,
				      .sync_period = strchr(features, 'g') ? 256 : 4096,
				      .timestamps = !strchr(features, 'n'),
				      .pid_is_vmid = strchr(features, 'v') };
	unit = xasprintf(
		"cpu%d TRCCONFIGR=%d TRCTRACEIDR=16 TRCDEVARCH=0x47705a13 TRCIDR0=%d TRCIDR1=%d TRCIDR2=%d TRCIDR8=0 CNTFRQ=%llu",
		cpu,
		(cpus[cpu].ete.timestamps ? 0x800 : 0) | (strchr(features, 'v') ? 0x8080 : 0x40),
		ETE_IDR0, ETE_IDR1, ETE_IDR2, NSEC_PER_SEC / TICK_NS);
	CHECK(manifest_parse(&snapshot.manifest, unit));
	free(unit);
}

static void capture(const char *folder, uint64_t rounds, char **paths, int count)
{
	struct walk walks[MAX_PROGRAMS] = {}, kernel = { .bias = KERNEL_BIAS, .pid = KERNEL_PID };
	int nr_cpus = strchr(features, '1') ? 1 : 2;
	bool busy = true;

	quiet = strchr(features, 'q');
	CHECK(count <= MAX_PROGRAMS && !snapshot_create(&snapshot, folder));
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		start_cpu(cpu);
	for (int i = 0; i < count; i++) {
		walks[i] = (struct walk){ .rounds = rounds, .pid = 100 + i };
		walk_open(&walks[i], paths[i], NULL);
		describe(&walks[i], paths[i]);
	}
	if (strchr(features, 'k')) {
		walk_open(&kernel, paths[0], NULL);
		describe(&kernel, "[kernel.kallsyms]");
	}

	while (busy) {
		busy = false;
		for (struct walk *walk = walks; walk < walks + count; walk++) {
			run_turn(&cpus[tap_random(nr_cpus)].ete, walk,
				 kernel.image ? &kernel : NULL,
				 1 + tap_random(quiet ? 20000 : 400));
			busy |= walk->pc || walk->rounds;
		}
	}
	for (int cpu = 0; cpu < nr_cpus; cpu++)
		save(&cpus[cpu], 0);
	CHECK(!snapshot_finish(&snapshot));
}

/*
 * Each line is an address in hexadecimal, and a letter. "x": that instruction is executed.
 * "e": an exception that returns there is taken. "u": the same, and its handler is not traced.
 */
static void script(const char *folder, const char *path)
{
	struct walk walk = { .pid = 100 };
	struct ete *ete = &cpus[0].ete;
	char line[64];

	CHECK(!snapshot_create(&snapshot, folder));
	start_cpu(0);
	walk_open(&walk, path, NULL);
	describe(&walk, path);
	ete->now = counter();

	while (fgets(line, sizeof(line), stdin)) {
		char *rest;
		uint64_t next = strtoull(line, &rest, 16);
		char action = rest[strspn(rest, " ")];

		if (walk.pc)
			ete_execute(ete, walk.pid, 0, walk.pc, opcode_at(&walk), next);
		walk.pc = action == 'x' ? next : 0;
		if (action == 'e')
			ete_exception(ete, ETE_EXCEPTION_IRQ);
		else if (action == 'u')
			ete_leave(ete);
	}
	save(cpus, 0);
	CHECK(!snapshot_finish(&snapshot));
}

/* These are weak, so that no compiler inlines, clones or drops a call. */
[[gnu::weak]] uint64_t known_leaf(uint64_t value)
{
	return value & 1 ? 3 * value + 1 : value / 2;
}

[[gnu::weak]] uint64_t known_spin(uint64_t rounds)
{
	uint64_t value = 27, odd = 0;

	while (rounds--) {
		value = known_leaf(value);
		odd += value & 1;
	}
	return odd;
}

/* The child has our mappings, so the path is ours too. */
static void step(uint64_t rounds)
{
#ifdef __aarch64__
	struct user_regs_struct regs = {};
	struct iovec vector = { &regs, sizeof(regs) };
	uint64_t pc, returns_to = 0;
	pid_t child = fork();

	if (!child) {
		ptrace(PTRACE_TRACEME, 0, NULL, NULL);
		kill(getpid(), SIGSTOP);
		_exit(known_spin(rounds));
	}
	move_to_cpu(0);
	do {
		pc = regs.pc;
		CHECK(waitpid(child, NULL, 0) == child);
		CHECK(!ptrace(PTRACE_GETREGSET, child, NT_PRSTATUS, &vector));
		if (returns_to) {
			printf("%d %" PRIx64 "\n", getpid(), pc);
			send_op((struct model_op){ pc, regs.pc, *(uint32_t *)pc, OP_EXECUTE, 0 });
		} else if (regs.pc == (uint64_t)known_spin) {
			returns_to = regs.regs[30];
		}
	} while (regs.pc != returns_to && !ptrace(PTRACE_SINGLESTEP, child, NULL, NULL));
	flush_ops();
	kill(child, SIGKILL);
	waitpid(child, NULL, 0);
#else
	errx(2, "this needs an arm64 machine");
#endif
}

int main(int argc, char **argv)
{
	tap_state = tap_seed;
	if (argc == 4 && !strcmp(argv[1], "walk")) {
		walk_model(strtoull(argv[2], NULL, 0), argv[3]);
	} else if (argc >= 6 && !strcmp(argv[1], "capture")) {
		features = argv[4];
		capture(argv[2], strtoull(argv[3], NULL, 0), argv + 5, argc - 5);
	} else if (argc == 4 && !strcmp(argv[1], "script")) {
		script(argv[2], argv[3]);
	} else if (argc == 3 && !strcmp(argv[1], "spin")) {
		known_spin(strtoull(argv[2], NULL, 0));
	} else if (argc == 3 && !strcmp(argv[1], "step")) {
		step(strtoull(argv[2], NULL, 0));
	} else {
		errx(2, "see the source for the usage");
	}
	return 0;
}
