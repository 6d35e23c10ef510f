/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_RULES_H
#define KTRAIL_RULES_H

#include "elf_file.h"

/* DWARF's numbers for the registers. */
#if defined(__x86_64__)
enum {
	REGISTER_FP = 6,
	REGISTER_SP = 7,
	REGISTER_RA = 16,
	NR_REGISTERS = 17
};
#define THIS_MACHINE EM_X86_64
#elif defined(__aarch64__)
enum {
	REGISTER_FP = 29,
	REGISTER_RA = 30,
	REGISTER_SP = 31,
	NR_REGISTERS = 32
};
#define THIS_MACHINE EM_AARCH64
#else
#error "unwinding needs x86-64 or arm64"
#endif

/* A thread, as it was in one of its frames. */
struct cursor {
	uint64_t regs[NR_REGISTERS];
	uint64_t pc;
	/* The copy of its stack, and the address that it was copied from. */
	const char *stack;
	uint64_t base;
	uint64_t size;
};

static inline bool cursor_read(const struct cursor *cursor, uint64_t address, uint64_t *value)
{
	if (address - cursor->base >= cursor->size ||
	    cursor->size - (address - cursor->base) < sizeof(*value))
		return false;
	memcpy(value, cursor->stack + (address - cursor->base), sizeof(*value));
	return true;
}

/* Enough for the registers that a function must preserve. */
#define MAX_SAVED 12

/*
 * How to get from one instruction to its caller. The frame's address (the CFA)
 * is the caller's stack pointer, and registers are saved relative to that.
 */
struct rule {
	enum {
		RULE_NONE, /* the tables do not cover it */
		RULE_OUTERMOST,
		RULE_SIMPLE, /* the members below say it all */
		RULE_GENERAL, /* frame must be interpreted */
	} kind;
	bool signal; /* the caller was interrupted, and made no call */
	uint8_t cfa_register;
	uint8_t nr_saved;
	uint8_t saved[MAX_SAVED];
	int32_t saved_at[MAX_SAVED];
	int32_t cfa_offset;
	Dwarf_Frame *frame;
	/* Where it holds; but after a DW_CFA_restore_state, libdw gives too early a start. */
	uint64_t start;
	uint64_t end;
};

/* It is good until the next call. */
const struct rule *object_rule(struct object *object, uint64_t address);
/* Where the rule for @address truly starts to hold. */
uint64_t object_rule_start(struct object *object, uint64_t address);
/* Move @cursor to the caller. False if that takes more of the stack than was copied. */
bool rule_apply(const struct rule *rule, struct cursor *cursor);

/* expression.c: evaluate a DWARF expression. False if it is unknown or reads beyond the copy. */
bool evaluate(const Dwarf_Op *ops, size_t count, const struct cursor *cursor, uint64_t cfa,
	      uint64_t *result);

#endif /* KTRAIL_RULES_H */
