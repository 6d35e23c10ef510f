// SPDX-License-Identifier: GPL-2.0-only
/* Walking a copy of a user stack: by the unwind tables, and by frame pointers where there are none. */
#include <signal.h>
#include <ucontext.h>

#include "history.h"
#include "rules.h"
#include "unwind.h"

/* A frame pointer that is further than this above the stack pointer is some other number. */
#define MAX_FRAME_SIZE (1 << 20)

struct walk {
	struct cursor cursor;
	bool returns; /* the pc is a return address */
	bool guessed; /* it was found through the frame pointer */
	enum unwind_end end;
};

#if defined(__x86_64__)

#define USER32_CS 0x23
#define ADDRESS_MASK (FRAME_RETURN - 1)

/* False for a 32-bit process. */
static bool load_registers(struct cursor *cursor, const struct user_regs_struct *r)
{
	*cursor = (struct cursor){
		.regs = { r->rax, r->rdx, r->rcx, r->rbx, r->rsi, r->rdi, r->rbp, r->rsp, r->r8,
			  r->r9, r->r10, r->r11, r->r12, r->r13, r->r14, r->r15, r->rip },
		.pc = r->rip,
	};
	return (uint16_t)r->cs != USER32_CS;
}

/* A function that has only just been called. */
static const struct rule entry_rule = {
	.kind = RULE_SIMPLE,
	.cfa_register = REGISTER_SP,
	.cfa_offset = 8,
	.nr_saved = 1,
	.saved = { REGISTER_RA },
	.saved_at = { -8 },
};

/* The C library's trampoline has unwind tables. */
static bool is_signal_return(const struct area *area, uint64_t pc)
{
	return false;
}

static bool leave_signal_frame(struct cursor *cursor)
{
	return false;
}

/* The frame pointer's record is at the top of its frame, so the stack pointer is right. */
static void mend_stack_pointer(struct cursor *cursor, const struct rule *rule)
{
}

#else /* __aarch64__ */

#define PSTATE_AARCH32 0x10
/* The bits above hold a signature, where return addresses are signed. */
#define ADDRESS_MASK ((1ULL << 48) - 1)

static bool load_registers(struct cursor *cursor, const struct user_regs_struct *r)
{
	memcpy(cursor->regs, r->regs, sizeof(r->regs));
	cursor->regs[REGISTER_SP] = r->sp;
	cursor->pc = r->pc;
	return !(r->pstate & PSTATE_AARCH32);
}

static const struct rule entry_rule = { .kind = RULE_SIMPLE, .cfa_register = REGISTER_SP };

/* The vdso's trampoline has no unwind tables: "mov x8, #__NR_rt_sigreturn; svc #0". */
static bool is_signal_return(const struct area *area, uint64_t pc)
{
	static const uint32_t code[] = { 0xd2801168, 0xd4000001 };

	if (!area || !area->object || !area->object->image)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(code); i++) {
		uint64_t at = pc - area->start - i * sizeof(*code);

		if (at < area->object->st.st_size - sizeof(code) &&
		    !memcmp(area->object->image + at, code, sizeof(code)))
			return true;
	}
	return false;
}

/* The saved registers are in DWARF's order, and the pc follows them. */
static bool leave_signal_frame(struct cursor *cursor)
{
	uint64_t at = cursor->regs[REGISTER_SP] + sizeof(siginfo_t) +
		      offsetof(ucontext_t, uc_mcontext.regs);

	for (size_t i = 0; i < NR_REGISTERS; i++, at += sizeof(uint64_t)) {
		if (!cursor_read(cursor, at, &cursor->regs[i]))
			return false;
	}
	return cursor_read(cursor, at, &cursor->pc);
}

/* A frame pointer's record is anywhere in its frame, but this function's own places the frame. */
static void mend_stack_pointer(struct cursor *cursor, const struct rule *rule)
{
	if (rule->kind != RULE_SIMPLE || rule->cfa_register != REGISTER_SP)
		return;
	for (size_t i = 0; i < rule->nr_saved; i++) {
		if (rule->saved[i] == REGISTER_FP)
			cursor->regs[REGISTER_SP] =
				cursor->regs[REGISTER_FP] - rule->saved_at[i] - rule->cfa_offset;
	}
}

#endif

static bool stop(struct walk *walk, enum unwind_end end)
{
	walk->end = end;
	return false;
}

static bool follow_frame_pointer(struct walk *walk)
{
	struct cursor *cursor = &walk->cursor;
	uint64_t record = cursor->regs[REGISTER_FP];

	if (!record)
		return stop(walk, UNWIND_WHOLE);
	if (record - cursor->regs[REGISTER_SP] > MAX_FRAME_SIZE || record % sizeof(record))
		return stop(walk, UNWIND_LOST);
	if (!cursor_read(cursor, record, &cursor->regs[REGISTER_FP]) ||
	    !cursor_read(cursor, record + sizeof(record), &cursor->pc))
		return stop(walk, UNWIND_SHORT);
	cursor->regs[REGISTER_SP] = record + 2 * sizeof(record);
	cursor->regs[REGISTER_RA] = cursor->pc;
	walk->returns = walk->guessed = true;
	return true;
}

static bool follow_rule(struct walk *walk, const struct rule *rule)
{
	struct cursor *cursor = &walk->cursor;
	uint64_t sp;

	if (rule->kind == RULE_OUTERMOST)
		return stop(walk, UNWIND_WHOLE);
	if (walk->guessed)
		mend_stack_pointer(cursor, rule);
	sp = cursor->regs[REGISTER_SP];
	if (!rule_apply(rule, cursor))
		return stop(walk, UNWIND_SHORT);
	/* A function that has made a call has a frame. A signal's may be on another stack. */
	if (!rule->signal && cursor->regs[REGISTER_SP] < sp + walk->returns)
		return stop(walk, UNWIND_LOST);
	walk->returns = !rule->signal;
	walk->guessed = false;
	return true;
}

/* Move to the caller. *@address is this frame's, and loses FRAME_RETURN if no call precedes it. */
static bool step(struct walk *walk, const struct area *area, uint64_t *address)
{
	uint64_t pc = walk->cursor.pc - walk->returns;
	const struct rule *rule;

	if (is_signal_return(area, walk->cursor.pc)) {
		*address &= ~FRAME_RETURN;
		walk->returns = walk->guessed = false;
		return leave_signal_frame(&walk->cursor) || stop(walk, UNWIND_SHORT);
	}
	if (!area || !area->object ||
	    !object_address(area->object, pc - area->start + area->offset, &pc))
		return follow_frame_pointer(walk);

	rule = object_rule(area->object, pc);
	/* Some linkers write no tables for their stubs. */
	if (rule->kind == RULE_NONE && !walk->returns && object_in_stub(area->object, pc))
		rule = &entry_rule;
	if (rule->kind == RULE_NONE)
		return follow_frame_pointer(walk);
	if (rule->signal)
		*address &= ~FRAME_RETURN;
	return follow_rule(walk, rule);
}

size_t unwind_user(struct spaces *spaces, pid_t pid, uint64_t time, const struct user_stack *stack,
		   uint64_t *addresses, size_t max, enum unwind_end *end)
{
	struct walk walk = { .end = UNWIND_SHORT };
	struct cursor *cursor = &walk.cursor;
	bool native = load_registers(cursor, &stack->regs), more = true;
	size_t count = 0;

	cursor->stack = stack->data;
	cursor->base = cursor->regs[REGISTER_SP] - stack->below;
	cursor->size = stack->size;
	while (more && count < max) {
		const struct area *area;

		cursor->pc &= ADDRESS_MASK;
		area = spaces_area(spaces, pid, time, cursor->pc - walk.returns);
		/* What is not code is not a return address. */
		if (!area && count) {
			stop(&walk, cursor->pc ? UNWIND_LOST : UNWIND_WHOLE);
			break;
		}
		addresses[count] = cursor->pc | (walk.returns ? FRAME_RETURN : 0);
		more = native ? step(&walk, area, &addresses[count]) : stop(&walk, UNWIND_LOST);
		count++;
	}
	if (end)
		*end = walk.end;
	return count;
}

static bool step_by_rule(const struct rule *rule, struct unwind_step *plain)
{
	if (rule->kind == RULE_OUTERMOST) {
		plain->base = STEP_END;
		return true;
	}
	if (rule->kind != RULE_SIMPLE || rule->signal || rule->cfa_offset < 0 ||
	    (rule->cfa_register != REGISTER_SP && rule->cfa_register != REGISTER_FP))
		return false;
	plain->base = rule->cfa_register == REGISTER_SP ? STEP_SP : STEP_FP;
	plain->cfa = rule->cfa_offset;
	for (size_t i = 0; i < rule->nr_saved; i++) {
		if (rule->saved_at[i] >= 0)
			return false;
		if (rule->saved[i] == REGISTER_RA)
			plain->return_address = -rule->saved_at[i];
		else if (rule->saved[i] == REGISTER_FP)
			plain->fp = -rule->saved_at[i];
	}
	return true;
}

/* Only x86-64's frame pointer also gives the caller's stack pointer. */
static bool step_by_frame_pointer(uint64_t first, uint64_t last, struct unwind_step *plain)
{
	*plain = (struct unwind_step){ first, last, STEP_FP, 16, 8, 16, .guessed = true };
	return THIS_MACHINE == EM_X86_64;
}

/* A stub saves no register, but may have an expression for the size of its frame. */
static bool step_from_stub(const struct rule *rule, uint64_t address, struct unwind_step *plain)
{
	/* Each word is its own address, so the caller's pc tells where it was found. */
	static const uint64_t stack[] = { 0, 8, 16, 24 };
	struct cursor cursor = { .stack = (const char *)stack, .size = sizeof(stack) };

	*plain = (struct unwind_step){ .first = address, .last = address, .base = STEP_SP };
	if (rule->kind == RULE_NONE)
		return step_by_rule(&entry_rule, plain);
	cursor.regs[REGISTER_RA] = address;
	if (!rule_apply(rule, &cursor) || cursor.regs[REGISTER_SP] > sizeof(stack) ||
	    cursor.pc >= cursor.regs[REGISTER_SP])
		return false;
	plain->cfa = cursor.regs[REGISTER_SP];
	plain->return_address = plain->cfa - cursor.pc;
	return true;
}

static bool step_in_area(const struct area *area, uint64_t address, struct unwind_step *plain)
{
	const struct rule *rule;
	uint64_t pc;

	if (!area->object ||
	    !object_address(area->object, address - area->start + area->offset, &pc))
		return step_by_frame_pointer(area->start, area->end - 1, plain);

	rule = object_rule(area->object, pc);
	if (!area->object->cfi)
		return step_by_frame_pointer(area->start, area->end - 1, plain);
	if (rule->kind != RULE_SIMPLE && object_in_stub(area->object, pc))
		return step_from_stub(rule, address, plain);
	if (rule->kind == RULE_NONE)
		return step_by_frame_pointer(address, address, plain);

	*plain = (struct unwind_step){ .last = address + (rule->end - 1 - pc) };
	if (!step_by_rule(rule, plain))
		return false;
	plain->first = address - (pc - object_rule_start(area->object, pc));
	return true;
}

bool unwind_step(struct spaces *spaces, pid_t pid, uint64_t time, uint64_t address,
		 struct unwind_step *plain)
{
	const struct area *area = spaces_area(spaces, pid, time, address);

	if (!area || !step_in_area(area, address, plain))
		return false;
	image_narrow(spaces_image(spaces, pid, time), address, &plain->first, &plain->last);
	return true;
}
