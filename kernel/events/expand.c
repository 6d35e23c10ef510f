// SPDX-License-Identifier: GPL-2.0-only
/*
 * From our record of an event to the kernel's. A native record's fields are
 * matched to this kernel's by name, once, into a list of moves.
 */
#include <linux/slab.h>
#include <linux/sort.h>

#include "events/events.h"

enum move_op {
	MOVE_END,
	MOVE_16,
	MOVE_4,
	MOVE_S16_TO_4,
	MOVE_8,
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
	if (from->size == 4 && to->size == 8)
		return from->is_signed ? MOVE_S32_TO_8 : MOVE_U32_TO_8;
	return MOVE_END;
}

static int compare_moves(const void *a, const void *b)
{
	return ((const struct kt_move *)a)->op - ((const struct kt_move *)b)->op;
}

/* Make the layout a native one. Returns -ENOENT if the probe cannot supply some field. */
int kt_plan_moves(struct kt_layout *layout, const struct kt_native *native)
{
	const struct kt_field *from, *to;
	struct kt_move *moves, *move;
	size_t size = 0, same = 0;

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
		if (from->offset == to->offset && from->size == to->size && from->kind == to->kind)
			same += to->size;
	}

	/* Our record may be the kernel's own: the same fields, with no padding between them. */
	if (same == size) {
		kfree(moves);
	} else {
		sort(moves, move - moves, sizeof(*moves), compare_moves, NULL);
		layout->moves = moves;
	}
	layout->size = ALIGN(size, 4);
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

static noinline size_t move_rest(const struct kt_move *move, const struct kt_record *record,
				 void *out, size_t size)
{
	const void *data = record->data;

	for (; move->op == MOVE_8; move++)
		memcpy(out + move->to, data + move->from, 8);
	for (; move->op == MOVE_U32_TO_8; move++)
		((struct wide *)(out + move->to))->value = *(const u32 *)(data + move->from);
	for (; move->op == MOVE_S32_TO_8; move++)
		((struct wide *)(out + move->to))->value = *(const s32 *)(data + move->from);
	for (; move->op == MOVE_BYTES; move++)
		memcpy(out + move->to, data + move->from, move->size);
	for (; move->op == MOVE_STRING; move++)
		size = put_string(out, size, out + move->to, data + move->from,
				  min_t(u32, move->size, record->size - move->from));
	return size;
}

static noinline size_t copy_whole(const struct kt_record *record, void *out)
{
	memcpy(out, record->data, record->size);
	return record->size;
}

/*
 * Write what follows the common fields of the kernel's record, and return its
 * size. Padding between the fields is left as it was. It needs no lock.
 */
size_t kt_event_expand(const struct kt_layout *layout, const struct kt_record *record, void *out)
{
	const struct kt_move *move = layout->moves;
	const void *data = record->data;

	if (!move)
		return copy_whole(record, out);

	/* The moves are sorted, so each kind has a tight loop of its own. */
	for (; move->op == MOVE_16; move++)
		memcpy(out + move->to, data + move->from, 16);
	for (; move->op == MOVE_4; move++)
		*(u32 *)(out + move->to) = *(const u32 *)(data + move->from);
	for (; move->op == MOVE_S16_TO_4; move++)
		*(s32 *)(out + move->to) = *(const s16 *)(data + move->from);
	return likely(move->op == MOVE_END) ? layout->size :
					      move_rest(move, record, out, layout->size);
}
