// SPDX-License-Identifier: GPL-2.0-only
/*
 * An unwinder that remembers what the kernel's ORC unwinder found.
 *
 * ORC maps a code address to a rule for finding the caller, and searching for
 * the rule is nearly all of its cost. We cannot read the rules, but we can watch
 * the kernel apply one, and note it if it needs only the stack pointer. A stack
 * whose every return address has a note takes a few loads a frame, and is the
 * kernel's own result by induction. Any other is left to the kernel.
 *
 * A return address that a kretprobe or the graph tracer has replaced never
 * gets a note, since the kernel reports the original in its place.
 */
#include <linux/hash.h>
#include <linux/sched/task_stack.h>
#include <linux/vmalloc.h>
#include <asm/unwind.h>

#include "stack/stack.h"

#define NOTE_BITS 16

/* The deepest that the stack pointer can be, in the frame that randomises it. */
#define MAX_ENTRY_FRAME 2048

enum rule {
	RULE_VARIABLE, /* only the kernel can step out of this frame */
	RULE_SWITCH, /* the caller's stack pointer is a fixed way from one saved at ours */
	RULE_SYSCALL, /* the return address lies just under the task's saved registers */
	RULE_REGS, /* saved registers lie at the stack pointer */
	RULE_END,
	RULE_FIXED, /* the caller's stack pointer is a fixed way from ours */
};

/* One word, so that it is never seen half written. */
union note {
	u64 word;
	struct {
		u32 ip;
		u16 size;
		u16 rule;
	};
};

/* Each address has a pair of slots. */
static u64 *notes __read_mostly;

static __always_inline u64 *slots_of(unsigned long ip)
{
	return &notes[2 * hash_32(ip, NOTE_BITS - 1)];
}

/* The word is zero if there is none. */
static __always_inline union note find_note(unsigned long ip)
{
	u64 *slots = slots_of(ip);
	union note note = { READ_ONCE(slots[0]) };

	if (likely(kt_text_unpack(note.ip) == ip))
		return note;
	note.word = READ_ONCE(slots[1]);
	return kt_text_unpack(note.ip) == ip ? note : (union note){};
}

static void add_note(unsigned long ip, enum rule rule, unsigned long size)
{
	union note note = { .ip = ip, .size = size, .rule = size > U16_MAX ? RULE_VARIABLE : rule };
	u64 *slots = slots_of(ip);

	WRITE_ONCE(slots[1], READ_ONCE(slots[0]));
	WRITE_ONCE(slots[0], note.word);
}

static __always_inline unsigned long peek(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

/* Take the same step with no frame pointer, to see whether the rule needs one. */
static bool needs_only_sp(struct unwind_state *before, const struct unwind_state *after)
{
	before->bp = 0;
	return unwind_next_frame(before) && !before->error && before->sp == after->sp;
}

/* Take one step with the kernel's unwinder, from a return address that has no note. */
static noinline void learn(struct unwind_state *state)
{
	struct unwind_state before = *state;
	unsigned long ip = state->ip, sp = state->sp;
	bool same_stack;

	unwind_next_frame(state);
	same_stack = state->stack_info.begin == before.stack_info.begin;

	if (state->error)
		return;
	if (unwind_done(state))
		add_note(ip, RULE_END, 0);
	else if (state->regs)
		add_note(ip,
			 (unsigned long)state->regs == sp && state->full_regs &&
					 (state->signal || user_mode(state->regs)) ?
				 RULE_REGS :
				 RULE_VARIABLE,
			 0);
	else if (state->signal)
		add_note(ip, RULE_VARIABLE, 0);
	else if (needs_only_sp(&before, state))
		add_note(ip, same_stack ? RULE_FIXED : RULE_SWITCH,
			 state->sp - (same_stack ? sp : peek(sp)));
	else if (state->sp == (unsigned long)task_pt_regs(current) && same_stack)
		add_note(ip, RULE_SYSCALL, 0);
	else
		add_note(ip, RULE_VARIABLE, 0);
}

static noinline unsigned int walk_by_kernel(struct pt_regs *regs, unsigned long sp,
					    unsigned long first, unsigned long *entries,
					    unsigned int room)
{
	struct unwind_state state;
	unsigned int count = 0;

	if (regs)
		entries[count++] = regs->ip;
	unwind_start(&state, current, regs, regs ? NULL : (unsigned long *)sp - 1);

	while (count < room && unwind_get_return_address(&state)) {
		if (state.ip == first) {
			count = 0;
			first = 0;
		}
		entries[count++] = state.ip;
		if (state.regs || state.signal || state.error || find_note(state.ip).word)
			unwind_next_frame(&state);
		else
			learn(&state);
	}
	return count;
}

struct frame {
	unsigned long ip;
	unsigned long sp;
};

/* An interrupt can come at any instruction, too many to note. Gives a zero ip on failure. */
static noinline struct frame step_from_regs(struct pt_regs *regs)
{
	struct unwind_state state;

#ifdef CONFIG_RETHOOK
	/* The interrupt may have come just as a probed function returned. */
	if (current->rethooks.first)
		return (struct frame){};
#endif
	unwind_start(&state, current, regs, NULL);
	if (unwind_done(&state) || state.error || state.regs || state.signal)
		return (struct frame){};
	return (struct frame){ state.ip, state.sp };
}

/* Returns the end of the entries from @out on, or NULL if a frame has no usable note. */
static __always_inline unsigned long *walk_by_notes(struct frame frame, unsigned long first,
						    unsigned long *entries, unsigned long *out,
						    unsigned long *end)
{
	while (out < end) {
		union note note = find_note(frame.ip);
		struct pt_regs *regs;

		if (unlikely(frame.ip == first)) {
			out = entries;
			first = 0;
		}
		*out++ = frame.ip;

		if (likely(note.rule == RULE_FIXED)) {
			frame.sp += note.size;
		} else if (note.rule == RULE_SYSCALL) {
			if ((unsigned long)task_pt_regs(current) - frame.sp > MAX_ENTRY_FRAME)
				return NULL;
			frame.sp = (unsigned long)task_pt_regs(current);
		} else if (note.rule == RULE_REGS) {
			regs = (struct pt_regs *)frame.sp;
			if (user_mode(regs) || out == end)
				break;
			if (regs->ip == first)
				return NULL;
			*out++ = regs->ip;
			frame = step_from_regs(regs);
			if (!frame.ip)
				return NULL;
			continue;
		} else if (note.rule == RULE_SWITCH) {
			frame.sp = peek(frame.sp) + note.size;
		} else {
			return note.rule == RULE_END ? out : NULL;
		}
		frame.ip = peek(frame.sp - sizeof(long));
	}
	return out;
}

noinline unsigned int kt_walk(unsigned long first, unsigned long *entries, unsigned int room)
{
	struct frame caller = { _RET_IP_, (unsigned long)__builtin_dwarf_cfa() };
	unsigned long *end = walk_by_notes(caller, first, entries, entries, entries + room);
	unsigned int count = end ? end - entries :
				   walk_by_kernel(NULL, caller.sp, first, entries, room);

	/* Not a tail call: the kernel's unwinder must find our caller where we did. */
	barrier();
	return count;
}

unsigned int kt_walk_regs(struct pt_regs *regs, unsigned long *entries, unsigned int room)
{
	struct frame caller = step_from_regs(regs);
	unsigned long *end = NULL;

	entries[0] = regs->ip;
	if (caller.ip)
		end = walk_by_notes(caller, 0, entries, entries + 1, entries + room);
	return end ? end - entries : walk_by_kernel(regs, 0, 0, entries, room);
}

int kt_frames_alloc(void)
{
	notes = vzalloc(sizeof(*notes) << NOTE_BITS);
	return notes ? 0 : -ENOMEM;
}

void kt_frames_free(void)
{
	vfree(notes);
	notes = NULL;
}

/* A module's addresses may come to hold other code. Notes on the kernel's own stay true. */
void kt_frames_forget(void)
{
	unsigned int i;

	for (i = 0; notes && i < 1U << NOTE_BITS; i++) {
		union note note = { READ_ONCE(notes[i]) };

		if (kt_text_unpack(note.ip) >= MODULES_VADDR)
			WRITE_ONCE(notes[i], 0);
	}
}
