// SPDX-License-Identifier: GPL-2.0-only
/*
 * The DWARF expressions that unwind tables use: for signal frames, stubs and
 * functions that realign the stack. libdw decodes them, but runs them only for
 * libdwfl. There are no branches, so each ends.
 */
#include <dwarf.h>

#include "rules.h"

#define MAX_VALUES 16

/* An operation that takes nothing from the stack, and pushes *@value. */
static bool operand(const Dwarf_Op *op, const struct cursor *cursor, uint64_t cfa, uint64_t *value)
{
	uint64_t number = op->number, offset = 0;

	switch (op->atom) {
	case DW_OP_call_frame_cfa:
		*value = cfa;
		return true;
	case DW_OP_lit0 ... DW_OP_lit31:
		*value = op->atom - DW_OP_lit0;
		return true;
	case DW_OP_const1u ... DW_OP_consts:
		*value = op->number;
		return true;
	case DW_OP_breg0 ... DW_OP_breg31:
		number = op->atom - DW_OP_breg0;
		offset = op->number;
		break;
	case DW_OP_bregx:
		offset = op->number2;
		break;
	case DW_OP_regx:
		break;
	default:
		return false;
	}
	if (number >= NR_REGISTERS)
		return false;
	*value = cursor->regs[number] + offset;
	return true;
}

static bool unary(const Dwarf_Op *op, const struct cursor *cursor, uint64_t *top)
{
	if (op->atom == DW_OP_plus_uconst)
		*top += op->number;
	else if (op->atom == DW_OP_deref)
		return cursor_read(cursor, *top, top);
	else if (op->atom != DW_OP_stack_value)
		return false;
	return true;
}

static bool binary(const Dwarf_Op *op, uint64_t *left, uint64_t right)
{
	switch (op->atom) {
	case DW_OP_drop:
		break;
	case DW_OP_plus:
		*left += right;
		break;
	case DW_OP_minus:
		*left -= right;
		break;
	case DW_OP_mul:
		*left *= right;
		break;
	case DW_OP_and:
		*left &= right;
		break;
	case DW_OP_shl:
		*left = right < 64 ? *left << right : 0;
		break;
	case DW_OP_ge:
		*left = (int64_t)*left >= (int64_t)right;
		break;
	default:
		return false;
	}
	return true;
}

bool evaluate(const Dwarf_Op *ops, size_t count, const struct cursor *cursor, uint64_t cfa,
	      uint64_t *result)
{
	/* The first is a floor, so that DW_OP_drop may take the last real one. */
	uint64_t values[MAX_VALUES + 1] = {};
	size_t top = 0;

	for (const Dwarf_Op *op = ops; op < ops + count; op++) {
		if (top < MAX_VALUES && operand(op, cursor, cfa, &values[top + 1]))
			top++;
		else if (top && binary(op, &values[top - 1], values[top]))
			top--;
		else if (!top || !unary(op, cursor, &values[top]))
			return false;
	}
	*result = values[top];
	return top;
}
