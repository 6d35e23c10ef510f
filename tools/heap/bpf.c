// SPDX-License-Identifier: GPL-2.0-only
/* They are so short that writing them out here spares the build a BPF compiler. */
#include <linux/bpf.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "bpf.h"

#define MAX_INSTRUCTIONS 64
#define MAX_THREADS_IN_CALLS 4096

#define REGISTER_AT(name) offsetof(struct user_regs_struct, name)
#if defined(__x86_64__)
static const int argument_at[] = { 0, REGISTER_AT(rdi), REGISTER_AT(rsi), REGISTER_AT(rdx) };
#define RESULT_AT REGISTER_AT(rax)
#else
static const int argument_at[] = { 0, REGISTER_AT(regs[0]), REGISTER_AT(regs[1]),
				   REGISTER_AT(regs[2]) };
#define RESULT_AT REGISTER_AT(regs[0])
#endif

/* A helper leaves those from CONTEXT on alone. */
enum {
	R0,
	R1,
	R2,
	R3,
	R4,
	R5,
	CONTEXT,
	SIZE,
	FRAME = 10
};

/* The program's stack. */
#define REPORT_AT (-(int)sizeof(struct call_report))
#define FIELD_AT(name) (REPORT_AT + (int)offsetof(struct call_report, name))
#define THREAD_AT (REPORT_AT - 8)
#define POINTER_AT (THREAD_AT - 8)

struct code {
	struct bpf_insn instructions[MAX_INSTRUCTIONS];
	int count;
};

/* Returns its place, for land(). */
static int put(struct code *code, int op, int to, int from, int offset, int value)
{
	code->instructions[code->count] = (struct bpf_insn){ op, to, from, (short)offset, value };
	return code->count++;
}

/* Make the jump at @place come here. */
static void land(struct code *code, int place)
{
	code->instructions[place].off = (short)(code->count - place - 1);
}

static void set(struct code *code, int to, int value)
{
	put(code, BPF_ALU | BPF_MOV | BPF_K, to, 0, 0, value);
}

static void copy(struct code *code, int to, int from)
{
	put(code, BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0);
}

static void load(struct code *code, int to, int base, int offset)
{
	put(code, BPF_LDX | BPF_MEM | BPF_DW, to, base, offset, 0);
}

static void store(struct code *code, int offset, int from)
{
	put(code, BPF_STX | BPF_MEM | BPF_DW, FRAME, from, offset, 0);
}

static void point_at(struct code *code, int to, int offset)
{
	copy(code, to, FRAME);
	put(code, BPF_ALU64 | BPF_ADD | BPF_K, to, 0, 0, offset);
}

static void name_map(struct code *code, int to, int map)
{
	put(code, BPF_LD | BPF_DW | BPF_IMM, to, BPF_PSEUDO_MAP_FD, 0, map);
	put(code, 0, 0, 0, 0, 0);
}

static void call_helper(struct code *code, enum bpf_func_id helper)
{
	put(code, BPF_JMP | BPF_CALL, 0, 0, 0, helper);
}

static void begin(struct code *code, int kind)
{
	copy(code, CONTEXT, R1);
	put(code, BPF_ST | BPF_MEM | BPF_DW, FRAME, 0, REPORT_AT, kind);
	put(code, BPF_ST | BPF_MEM | BPF_DW, FRAME, 0, FIELD_AT(address), 0);
	put(code, BPF_ST | BPF_MEM | BPF_DW, FRAME, 0, FIELD_AT(size), 0);
}

/* The first two arguments of a helper that works on this thread's entry. */
static void name_thread_entry(struct code *code, int map)
{
	call_helper(code, BPF_FUNC_get_current_pid_tgid);
	store(code, THREAD_AT, R0);
	name_map(code, R1, map);
	point_at(code, R2, THREAD_AT);
}

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* Send the report to the map in R2, and return 0, so that the probe's own event takes nothing. */
static int finish(struct code *code)
{
	static const union bpf_attr blank;
	union bpf_attr attr = blank;

	copy(code, R1, CONTEXT);
	set(code, R3, (int)BPF_F_CURRENT_CPU);
	point_at(code, R4, REPORT_AT);
	set(code, R5, sizeof(struct call_report));
	call_helper(code, BPF_FUNC_perf_event_output);
	set(code, R0, 0);
	put(code, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);

	attr.prog_type = BPF_PROG_TYPE_KPROBE;
	attr.insns = (uintptr_t)code->instructions;
	attr.insn_cnt = code->count;
	attr.license = (uintptr_t) "GPL";
	return bpf(BPF_PROG_LOAD, &attr);
}

/* An object has a chance of its size in @interval. No state is shared, so that needs no lock. */
int probe_entry_program(const struct allocator_call *call, const struct probe_maps *maps,
			uint32_t interval)
{
	struct code code = {};
	int passed_over;

	begin(&code, call->size ? CALL_ENTERS : CALL_FREES);
	if (call->freed) {
		load(&code, R0, CONTEXT, argument_at[call->freed]);
		store(&code, FIELD_AT(address), R0);
	}
	if (call->result) {
		load(&code, R0, CONTEXT, argument_at[call->result]);
		store(&code, POINTER_AT, R0);
		name_thread_entry(&code, maps->results);
		point_at(&code, R3, POINTER_AT);
		set(&code, R4, BPF_ANY);
		call_helper(&code, BPF_FUNC_map_update_elem);
	}
	if (!call->size) {
		name_map(&code, R2, maps->reports);
		return finish(&code);
	}

	load(&code, SIZE, CONTEXT, argument_at[call->size]);
	if (call->count) {
		load(&code, R0, CONTEXT, argument_at[call->count]);
		put(&code, BPF_ALU64 | BPF_MUL | BPF_X, SIZE, R0, 0, 0);
	}
	store(&code, FIELD_AT(size), SIZE);
	call_helper(&code, BPF_FUNC_get_prandom_u32);
	put(&code, BPF_ALU | BPF_MOD | BPF_K, R0, 0, 0, (int)interval);
	name_map(&code, R2, maps->reports);
	passed_over = put(&code, BPF_JMP | BPF_JGE | BPF_X, R0, SIZE, 0, 0);
	name_map(&code, R2, maps->samples);
	land(&code, passed_over);
	return finish(&code);
}

int probe_return_program(const struct allocator_call *call, const struct probe_maps *maps)
{
	struct code code = {};
	int failed, unknown;

	begin(&code, CALL_RETURNS);
	load(&code, R0, CONTEXT, RESULT_AT);
	if (call->result) {
		failed = put(&code, BPF_JMP32 | BPF_JNE | BPF_K, R0, 0, 0, 0);
		name_thread_entry(&code, maps->results);
		call_helper(&code, BPF_FUNC_map_lookup_elem);
		unknown = put(&code, BPF_JMP | BPF_JEQ | BPF_K, R0, 0, 0, 0);
		load(&code, R3, R0, 0);
		point_at(&code, R1, FIELD_AT(address));
		set(&code, R2, sizeof(uint64_t));
		call_helper(&code, BPF_FUNC_probe_read_user);
		land(&code, failed);
		land(&code, unknown);
	} else {
		store(&code, FIELD_AT(address), R0);
	}
	name_map(&code, R2, maps->reports);
	return finish(&code);
}

static int create_map(enum bpf_map_type type, unsigned int size, unsigned int entries)
{
	static const union bpf_attr blank;
	union bpf_attr attr = blank;

	attr.map_type = type;
	attr.key_size = size;
	attr.value_size = size;
	attr.max_entries = entries;
	return bpf(BPF_MAP_CREATE, &attr);
}

int probe_map_of_events(unsigned int nr_cpus)
{
	return create_map(BPF_MAP_TYPE_PERF_EVENT_ARRAY, sizeof(uint32_t), nr_cpus);
}

int probe_map_of_threads(void)
{
	return create_map(BPF_MAP_TYPE_LRU_HASH, sizeof(uint64_t), MAX_THREADS_IN_CALLS);
}

int probe_map_set(int map, uint32_t cpu, int event)
{
	static const union bpf_attr blank;
	union bpf_attr attr = blank;

	attr.map_fd = map;
	attr.key = (uintptr_t)&cpu;
	attr.value = (uintptr_t)&event;
	return bpf(BPF_MAP_UPDATE_ELEM, &attr);
}
