// SPDX-License-Identifier: GPL-2.0-only
/*
 * An unwinder that remembers what the kernel's ORC unwinder found.
 *
 * ORC maps a code address to a rule for finding the caller, and searching for
 * the rule is nearly all of its cost. We cannot read the rules, but we can have
 * the kernel apply one to a frame of our own making, and note what it read. A
 * stack whose every return address has a note takes a few loads a frame, and is
 * the kernel's own result by induction. Any other is left to the kernel.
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

/* How far below its caller's stack pointer a function may save the frame pointer, in words. */
#define MAX_SAVED 8

/* How to step out of a frame. Most say where the caller's stack pointer is. */
enum rule {
	RULE_UNKNOWN, /* only the kernel can step out of this frame */
	RULE_SP, /* a fixed way from ours */
	RULE_BP, /* just above the frame pointer, as where the frame's size is random */
	RULE_REALIGNED, /* saved a fixed way below the frame pointer */
	RULE_SWITCH, /* a fixed way from one that was saved at ours, on another stack */
	RULE_REGS, /* an interrupt or system call saved the registers at our stack pointer */
	RULE_END,
};

/* One word, so that it is never seen half written. */
union note {
	u64 word;
	struct {
		u32 ip;
		u16 size;
		u8 rule;
		u8 saved_bp; /* bytes below the caller's stack pointer; zero if bp is the caller's */
	};
};

struct frame {
	unsigned long ip;
	unsigned long sp;
	unsigned long bp;
};

/* Each address has a pair of slots. */
static u64 *notes __read_mostly;

/* For interrupted instructions, which are so many that they would push the others out. */
static u64 *interrupted_notes __read_mostly;

static __always_inline u64 *slots_of(u64 *table, unsigned long ip)
{
	return &table[2UL * hash_32(ip, NOTE_BITS - 1)];
}

/* The word is zero if there is none. */
static __always_inline union note find_note(u64 *table, unsigned long ip)
{
	u64 *slots = slots_of(table, ip);
	union note note = { READ_ONCE(slots[0]) };

	if (likely(kt_text_unpack(note.ip) == ip))
		return note;
	note.word = READ_ONCE(slots[1]);
	return kt_text_unpack(note.ip) == ip ? note : (union note){};
}

static void add_note(u64 *table, unsigned long ip, union note note)
{
	u64 *slots = slots_of(table, ip);

	note.ip = ip;
	WRITE_ONCE(slots[1], READ_ONCE(slots[0]));
	WRITE_ONCE(slots[0], note.word);
}

static __always_inline unsigned long peek(unsigned long addr)
{
	return READ_ONCE_NOCHECK(*(unsigned long *)addr);
}

/* A frame in which each word points to a place of its own, further up the stack. */
struct mock_frame {
	unsigned long below[1 + MAX_SAVED];
	unsigned long top[2];
	unsigned long places[1 + MAX_SAVED + 2];
};

/* How far below the top lies the word that holds @value. Negative if none does. */
static long depth_of(const struct mock_frame *mock, unsigned long value)
{
	unsigned long index = (value - (unsigned long)mock->places) / sizeof(long);

	return index && index <= ARRAY_SIZE(mock->below) ?
		       sizeof(mock->below) - index * sizeof(long) :
		       -1;
}

/*
 * Take the step from @state again in a mock frame, where each rule gives another
 * result. @size is that of the real frame, which leaves its stack if @switches.
 */
static union note try_step(struct unwind_state *state, unsigned long size, bool switches)
{
	struct mock_frame mock = {};
	unsigned long i, top = (unsigned long)mock.top;
	union note note = { .size = size };
	long saved;

	for (i = 1; i < ARRAY_SIZE(mock.below); i++)
		mock.below[i] = (unsigned long)&mock.places[i];
	mock.top[0] = (unsigned long)&mock.places[i];
	mock.below[0] = top - size;

	state->sp = switches ? (unsigned long)mock.below : mock.below[0];
	state->bp = top;
	if (state->regs)
		state->regs->bp = top;
	state->stack_mask = 0;
	if (!unwind_next_frame(state) || state->error)
		return (union note){};

	saved = depth_of(&mock, state->bp);
	if (depth_of(&mock, state->sp) > 0 && !saved)
		return (union note){ .rule = RULE_REALIGNED, .size = depth_of(&mock, state->sp) };
	if (saved < 0 && state->bp != top)
		return (union note){};

	if (state->sp == top + sizeof(mock.top))
		note.rule = RULE_BP;
	else if (state->sp == top && note.size == size)
		note.rule = switches ? RULE_SWITCH : RULE_SP;
	note.saved_bp = saved < 0 ? 0 : state->sp - top + saved;
	return note;
}

/* Take one step with the kernel's unwinder, from a return address that has no note. */
static noinline void learn(struct unwind_state *state)
{
	struct unwind_state before = *state;
	unsigned long ip = state->ip, sp = state->sp;
	union note note = {};
	bool switches;

	unwind_next_frame(state);
	if (state->error)
		return;
	switches = state->stack_info.begin != before.stack_info.begin;

	if (unwind_done(state)) {
		note.rule = RULE_END;
	} else if (state->regs) {
		if ((unsigned long)state->regs == sp && state->full_regs &&
		    (state->signal || user_mode(state->regs)))
			note.rule = RULE_REGS;
	} else if (!state->signal) {
		note = try_step(&before, state->sp - (switches ? peek(sp) : sp), switches);
	}
	add_note(notes, ip, note);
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
		if (state.regs || state.signal || state.error || find_note(notes, state.ip).word)
			unwind_next_frame(&state);
		else
			learn(&state);
	}
	return count;
}

/* It is just above us or, once an interrupt has switched stacks, on the task's. */
static __always_inline bool has_sound_bp(struct frame frame)
{
	return likely(frame.bp - frame.sp < THREAD_SIZE) || object_is_on_stack((void *)frame.bp);
}

/* Step to the caller, if the note says how that is done without saved registers. */
static __always_inline bool step(struct frame *frame, union note note)
{
	if (likely(note.rule == RULE_SP)) {
		frame->sp += note.size;
	} else if (note.rule == RULE_BP && has_sound_bp(*frame)) {
		frame->sp = frame->bp + 2 * sizeof(long);
	} else if (note.rule == RULE_REALIGNED && has_sound_bp(*frame)) {
		frame->sp = peek(frame->bp - note.size);
		frame->bp = peek(frame->bp);
	} else if (note.rule == RULE_SWITCH) {
		frame->sp = peek(frame->sp) + note.size;
	} else {
		return false;
	}
	frame->ip = peek(frame->sp - sizeof(long));
	if (note.saved_bp)
		frame->bp = peek(frame->sp - note.saved_bp);
	return true;
}

/* Note how the kernel's unwinder got from @regs to @state, both on the task's stack. */
static noinline void learn_from_regs(const struct pt_regs *regs, struct unwind_state *state)
{
	/* A rule that needs any other register then fails, and is noted as unknown. */
	struct pt_regs mock = {};
	unsigned long size = state->sp - regs->sp;

	state->ip = regs->ip;
	state->regs = &mock;
	state->full_regs = true;
	state->signal = true;
	add_note(interrupted_notes, regs->ip, try_step(state, size, false));
}

static noinline struct frame step_by_kernel(struct pt_regs *regs, bool learns)
{
	struct unwind_state state;
	struct frame caller;

	unwind_start(&state, current, regs, NULL);
	if (unwind_done(&state) || state.error || state.regs || state.signal)
		return (struct frame){};
	caller = (struct frame){ state.ip, state.sp, state.bp };
	if (learns && object_is_on_stack((void *)caller.sp))
		learn_from_regs(regs, &state);
	return caller;
}

/* From an interrupted instruction to its caller. Gives a zero ip on failure. */
static __always_inline struct frame step_from_regs(struct pt_regs *regs)
{
	struct frame frame = { regs->ip, regs->sp, regs->bp };
	union note note;

#ifdef CONFIG_RETHOOK
	/* The interrupt may have come just as a probed function returned. */
	if (current->rethooks.first)
		return (struct frame){};
#endif
	/* Elsewhere, the code may be half way through a change of stacks. */
	if (!object_is_on_stack((void *)frame.sp))
		return step_by_kernel(regs, false);
	note = find_note(interrupted_notes, frame.ip);
	return step(&frame, note) ? frame : step_by_kernel(regs, !note.word);
}

/* Store the frames from @first on. Returns how many, or -1 if one has no usable note. */
static __always_inline int walk_by_notes(struct frame frame, unsigned long first,
					 unsigned long *entries, unsigned int room)
{
	unsigned long *out = entries, *end = entries + room;
	u64 *table = notes;

	while (first && frame.ip != first) {
		if (!step(&frame, find_note(table, frame.ip)))
			return -1;
	}

	while (out < end) {
		union note note = find_note(table, frame.ip);
		struct pt_regs *regs = (struct pt_regs *)frame.sp;

		*out++ = frame.ip;
		if (likely(step(&frame, note)))
			continue;
		if (note.rule != RULE_REGS)
			return note.rule == RULE_END ? out - entries : -1;
		if (user_mode(regs) || out == end)
			break;
		*out++ = regs->ip;
		frame = step_from_regs(regs);
		if (!frame.ip)
			return -1;
	}
	return out - entries;
}

noinline unsigned int kt_walk(unsigned long first, unsigned long *entries, unsigned int room)
{
	unsigned long bp = (unsigned long)__builtin_frame_address(0);
	struct frame caller = { _RET_IP_, bp + 2 * sizeof(long), peek(bp) };
	int count = walk_by_notes(caller, first, entries, room);

	if (count < 0)
		count = walk_by_kernel(NULL, caller.sp, first, entries, room);
	/* Not a tail call: the kernel's unwinder must find our caller where we did. */
	barrier();
	return count;
}

unsigned int kt_walk_regs(struct pt_regs *regs, unsigned long *entries, unsigned int room)
{
	struct frame caller = step_from_regs(regs);
	int count = caller.ip ? walk_by_notes(caller, 0, entries + 1, room - 1) : -1;

	entries[0] = regs->ip;
	return count < 0 ? walk_by_kernel(regs, 0, 0, entries, room) : count + 1;
}

int kt_frames_alloc(void)
{
	notes = vzalloc(2 * sizeof(*notes) << NOTE_BITS);
	interrupted_notes = notes ? notes + BIT(NOTE_BITS) : NULL;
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

	for (i = 0; notes && i < 2U << NOTE_BITS; i++) {
		union note note = { READ_ONCE(notes[i]) };

		if (kt_text_unpack(note.ip) >= MODULES_VADDR)
			WRITE_ONCE(notes[i], 0);
	}
}
