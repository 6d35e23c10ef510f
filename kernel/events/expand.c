// SPDX-License-Identifier: GPL-2.0-only
/*
 * From our record of an event to the kernel's. A native record's fields are
 * matched to this kernel's by name, once, into a list of moves.
 */
#include <linux/slab.h>

#include "events/events.h"

enum move_op {
	MOVE_END,
	MOVE_4,
	MOVE_8,
	MOVE_16,
	MOVE_S16_TO_4,
	MOVE_U16_TO_8,
	MOVE_U32_TO_8,
	MOVE_S32_TO_8,
	MOVE_BYTES,
	MOVE_STRING,
};

/* Payloads are aligned to four bytes, and so are the records of ftrace's pages. */
struct wide {
	u64 value;
} __kt_payload;

static enum move_op choose_move(const struct kt_field *from, const struct kt_field *to)
{
	if (to->kind == KT_FIELD_DATA_LOC)
		return kt_field_is_string(from) ? MOVE_STRING : MOVE_END;
	if (from->kind != to->kind || to->size > U8_MAX)
		return MOVE_END;

	if (from->size == to->size)
		return to->size == 4  ? MOVE_4 :
		       to->size == 8  ? MOVE_8 :
		       to->size == 16 ? MOVE_16 :
					MOVE_BYTES;
	if (to->kind != KT_FIELD_NUMBER)
		return MOVE_END;
	if (from->size == 2 && to->size == 4 && from->is_signed)
		return MOVE_S16_TO_4;
	if (from->size == 2 && to->size == 8 && !from->is_signed)
		return MOVE_U16_TO_8;
	if (from->size == 4 && to->size == 8)
		return from->is_signed ? MOVE_S32_TO_8 : MOVE_U32_TO_8;
	return MOVE_END;
}

/* Make the layout a native one. Returns -ENOENT if the probe cannot supply some field. */
int kt_plan_moves(struct kt_layout *layout, const struct kt_native *native)
{
	const struct kt_field *from, *to;
	struct kt_move *moves, *move;
	size_t size = 0;

	for (to = layout->kernel_fields; to->name; to++)
		size = max_t(size_t, size, to->offset + to->size);
	moves = kcalloc(to - layout->kernel_fields + 1, sizeof(*moves), GFP_KERNEL);
	if (!moves)
		return -ENOMEM;

	for (to = layout->kernel_fields, move = moves; to->name; to++, move++) {
		from = kt_field_find(native->fields, to->name, strlen(to->name));
		move->op = from ? choose_move(from, to) : MOVE_END;
		if (move->op == MOVE_END) {
			kfree(moves);
			return -ENOENT;
		}
		move->size = from->kind == KT_FIELD_TAIL ? U8_MAX : from->size;
		move->from = from->offset;
		move->to = to->offset;
	}

	layout->size = ALIGN(size, 4);
	layout->moves = moves;
	layout->native = native;
	layout->fields = native->fields;
	return 0;
}

/* Append a string to the record, which has @size bytes so far, and point a field at it. */
static size_t put_string(void *out, size_t size, u32 *location, const char *string, size_t room)
{
	char *start = out + size, *pos = start;

	while (room-- && *string)
		*pos++ = *string++;
	*pos++ = '\0';
	*location = (pos - start) << 16 | (KT_COMMON_SIZE + size);
	return pos - (char *)out;
}

/*
 * Write what follows the common fields of the kernel's record, and return its
 * size. Padding between the fields is left as it was. It needs no lock.
 */
size_t kt_event_expand(const struct kt_layout *layout, const struct kt_record *record, void *out)
{
	const struct kt_move *move = layout->moves;
	const void *data = record->data;
	size_t size = layout->size;

	if (!move) {
		memcpy(out, data, record->size);
		return record->size;
	}

	for (;; move++) {
		const void *from = data + move->from;
		void *to = out + move->to;

		if (move->op == MOVE_4)
			*(u32 *)to = *(const u32 *)from;
		else if (move->op == MOVE_S16_TO_4)
			*(s32 *)to = *(const s16 *)from;
		else if (move->op == MOVE_16)
			memcpy(to, from, 16);
		else if (move->op == MOVE_END)
			return size;
		else if (move->op == MOVE_8)
			memcpy(to, from, 8);
		else if (move->op == MOVE_U32_TO_8)
			((struct wide *)to)->value = *(const u32 *)from;
		else if (move->op == MOVE_U16_TO_8)
			((struct wide *)to)->value = *(const u16 *)from;
		else if (move->op == MOVE_S32_TO_8)
			((struct wide *)to)->value = *(const s32 *)from;
		else if (move->op == MOVE_STRING)
			size = put_string(out, size, to, from,
					  min_t(u32, move->size, record->size - move->from));
		else
			memcpy(to, from, move->size);
	}
}
