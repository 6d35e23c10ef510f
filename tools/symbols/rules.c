// SPDX-License-Identifier: GPL-2.0-only
/*
 * Unwinding rules from .eh_frame. libdw finds a rule by running the function's
 * unwind program from its start, which costs thousands of instructions, so each
 * address's rule is reduced to a few offsets and kept.
 */
#include <dwarf.h>
#include <stdlib.h>

#include "rules.h"

#define MAX_SIMPLE_OPS 3

static Dwarf_CFI *read_cfi(struct object *object)
{
	Elf *elf = object_elf(object);
	GElf_Shdr section;
	GElf_Ehdr header;

	if (!gelf_getehdr(elf, &header) || header.e_machine != THIS_MACHINE)
		return NULL;
	/* Without the section, libdw reads on to the end of the file. */
	if (object->st.st_size > MAX_SECTION_SIZE && !elf_section(elf, ".eh_frame", &section))
		return NULL;
	return dwarf_getcfi_elf(elf);
}

static bool fits(Dwarf_Word offset)
{
	return (int64_t)offset == (int32_t)offset;
}

/* Add what @frame says of register @number. False if a simple rule cannot hold that. */
static bool simplify_register(struct rule *rule, Dwarf_Frame *frame, int number)
{
	Dwarf_Op room[MAX_SIMPLE_OPS], *ops;
	Dwarf_Word offset = 0;
	size_t count;

	if (dwarf_frame_register(frame, number, room, &ops, &count))
		return false;
	/* Unchanged, or undefined, which is all that libdw knows of a register not mentioned. */
	if (!count)
		return true;
	if (ops[0].atom != DW_OP_call_frame_cfa || count > 2)
		return false;
	if (number == REGISTER_SP)
		return count == 2 && ops[1].atom == DW_OP_stack_value;

	if (count == 2) {
		if (ops[1].atom != DW_OP_plus_uconst)
			return false;
		offset = ops[1].number;
	}
	if (!fits(offset) || rule->nr_saved == MAX_SAVED)
		return false;
	rule->saved[rule->nr_saved] = number;
	rule->saved_at[rule->nr_saved++] = offset;
	return true;
}

static bool simplify(struct rule *rule, Dwarf_Frame *frame)
{
	Dwarf_Op *ops;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || count != 1 || ops->atom != DW_OP_bregx ||
	    ops->number >= NR_REGISTERS || !fits(ops->number2))
		return false;
	rule->cfa_register = ops->number;
	rule->cfa_offset = ops->number2;
	for (int number = 0; number < NR_REGISTERS; number++) {
		if (!simplify_register(rule, frame, number))
			return false;
	}
	return true;
}

static void read_rule(struct rule *rule, Dwarf_CFI *cfi, uint64_t address)
{
	Dwarf_Op room[MAX_SIMPLE_OPS], *ops;
	Dwarf_Frame *frame;
	size_t count;
	int ra;

	if (!cfi || dwarf_cfi_addrframe(cfi, address, &frame))
		return;
	ra = dwarf_frame_info(frame, &rule->start, &rule->end, &rule->signal);
	if (ra < 0 || ra >= NR_REGISTERS || dwarf_frame_register(frame, ra, room, &ops, &count)) {
		rule->kind = RULE_NONE;
	} else if (ra == REGISTER_RA && !count && ops) {
		rule->kind = RULE_OUTERMOST;
	} else if (ra == REGISTER_RA && simplify(rule, frame)) {
		rule->kind = RULE_SIMPLE;
	} else {
		rule->kind = RULE_GENERAL;
		rule->frame = frame;
		return;
	}
	free(frame);
}

const struct rule *object_rule(struct object *object, uint64_t address)
{
	size_t known = object->rules.count;
	struct rule *rule;

	if (!object->has_cfi) {
		object->has_cfi = true;
		object->cfi = read_cfi(object);
		object->rules.value_size = sizeof(*rule);
	}
	rule = dict_get(&object->rules, &address, sizeof(address));
	if (object->rules.count > known)
		read_rule(rule, object->cfi, address);
	return rule;
}

uint64_t object_rule_start(struct object *object, uint64_t address)
{
	uint64_t end, start = object_rule(object, address)->start;

	while ((end = object_rule(object, start)->end) <= address) {
		if (end <= start)
			return address;
		start = end;
	}
	return start;
}

void forget_rules(struct object *object)
{
	for (size_t i = 0; i < object->rules.count; i++)
		free(((struct rule *)dict_value(&object->rules, i))->frame);
	dict_free(&object->rules);
	dwarf_cfi_end(object->cfi);
}

/*
 * Only the return address is essential. A register whose slot is below the copy
 * has been popped already, which the tables of an epilogue do not say.
 */
static bool restore(const struct cursor *from, struct cursor *to, int number, uint64_t slot)
{
	return cursor_read(from, slot, &to->regs[number]) || number != REGISTER_RA;
}

static bool apply_general(Dwarf_Frame *frame, struct cursor *cursor)
{
	const struct cursor callee = *cursor;
	Dwarf_Op room[MAX_SIMPLE_OPS], *ops;
	uint64_t cfa, value;
	size_t count;

	if (dwarf_frame_cfa(frame, &ops, &count) || !evaluate(ops, count, &callee, 0, &cfa))
		return false;
	cursor->regs[REGISTER_SP] = cfa;
	for (int number = 0; number < NR_REGISTERS; number++) {
		bool is_value;

		if (dwarf_frame_register(frame, number, room, &ops, &count) || !count)
			continue;
		is_value = ops[count - 1].atom == DW_OP_stack_value || ops[0].atom == DW_OP_regx;
		if (!evaluate(ops, count, &callee, cfa, &value)) {
			if (number == REGISTER_RA)
				return false;
		} else if (is_value) {
			cursor->regs[number] = value;
		} else if (!restore(&callee, cursor, number, value)) {
			return false;
		}
	}
	cursor->pc = cursor->regs[dwarf_frame_info(frame, NULL, NULL, NULL)];
	return true;
}

bool rule_apply(const struct rule *rule, struct cursor *cursor)
{
	uint64_t cfa;

	if (rule->kind == RULE_GENERAL)
		return apply_general(rule->frame, cursor);

	cfa = cursor->regs[rule->cfa_register] + rule->cfa_offset;
	for (size_t i = 0; i < rule->nr_saved; i++) {
		if (!restore(cursor, cursor, rule->saved[i], cfa + rule->saved_at[i]))
			return false;
	}
	cursor->regs[REGISTER_SP] = cfa;
	cursor->pc = cursor->regs[REGISTER_RA];
	return true;
}
