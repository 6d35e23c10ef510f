// SPDX-License-Identifier: GPL-2.0-only
/*
 * <ktrail/stack.h>: who holds the table, and stacks as records and as text.
 */
#include "compat/compiler.h"
#include "core/core.h"
#include "stack/stack.h"

/* Instances that hold the table. It is freed, and so starts afresh, when there are none. */
static unsigned int holders;

int kt_stacks_get(struct kt_instance *inst)
{
	int err;

	lockdep_assert_held(&kt_mutex);
	if (!holders) {
		err = kt_stack_table_alloc() ?: kt_frames_alloc();
		if (err) {
			kt_stack_table_free();
			return err;
		}
	}
	holders += !inst->holds_stacks;
	inst->holds_stacks = true;
	inst->stack_users++;
	return 0;
}
EXPORT_SYMBOL_GPL(kt_stacks_get);

void kt_stacks_put(struct kt_instance *inst)
{
	lockdep_assert_held(&kt_mutex);
	inst->stack_users--;
}
EXPORT_SYMBOL_GPL(kt_stacks_put);

/* Let go of the table, if the instance neither uses it nor may have ids in a buffer. */
void kt_stacks_release(struct kt_instance *inst)
{
	if (!inst->holds_stacks || inst->stack_users)
		return;
	kt_wait_for_writers();
	if (!inst->removed &&
	    (kt_buffer_is_used(&inst->buffers[0]) || kt_buffer_is_used(&inst->buffers[1])))
		return;

	inst->holds_stacks = false;
	if (--holders)
		return;
	kt_frames_free();
	kt_stack_table_free();
}

unsigned int kt_stack_unwind(unsigned long first, unsigned long *entries)
{
	return kt_walk(first, entries, KT_STACK_DEPTH);
}
EXPORT_SYMBOL_GPL(kt_stack_unwind);

unsigned int kt_stack_unwind_regs(struct pt_regs *regs, unsigned long *entries)
{
	return kt_walk_regs(regs, entries, KT_STACK_DEPTH);
}
EXPORT_SYMBOL_GPL(kt_stack_unwind_regs);

u32 kt_stack_id(unsigned long first)
{
	unsigned long entries[KT_STACK_DEPTH] __uninitialized;

	return kt_stack_intern(entries, kt_walk(first, entries, KT_STACK_DEPTH));
}
EXPORT_SYMBOL_GPL(kt_stack_id);

u32 kt_stack_id_regs(struct pt_regs *regs)
{
	unsigned long entries[KT_STACK_DEPTH] __uninitialized;

	return kt_stack_intern(entries, kt_walk_regs(regs, entries, KT_STACK_DEPTH));
}
EXPORT_SYMBOL_GPL(kt_stack_id_regs);

void kt_write_stack_in(const struct kt_sink *sink, u32 context, unsigned long top,
		       unsigned long first)
{
	unsigned long entries[KT_STACK_DEPTH] __uninitialized;
	unsigned int count = !!top;
	u32 id;

	entries[0] = top;
	count += kt_walk(first, entries + count, KT_STACK_DEPTH - count);
	id = kt_stack_intern(entries, count);
	if (likely(id))
		kt_write_in(sink, context, KT_TYPE_STACK_ID, &id, sizeof(id));
	else
		kt_write_in(sink, context, KT_TYPE_STACK, entries, count * sizeof(*entries));
}
EXPORT_SYMBOL_GPL(kt_write_stack_in);

/* The addresses of either kind of stack record. They may be aligned to four bytes only. */
unsigned int kt_record_stack(const struct kt_record *record, const unsigned long **entries)
{
	if (record->type == KT_TYPE_STACK_ID)
		return kt_stack_entries(*(const u32 *)record->data, entries);
	*entries = record->data;
	return record->size / sizeof(**entries);
}

static void put_frames(struct kt_printer *p, const void *entries, unsigned int count)
{
	unsigned long addr;

	for (; count--; entries += sizeof(addr)) {
		memcpy(&addr, entries, sizeof(addr));
		kt_put(p, " => ");
		kt_put_symbol(p, addr, KT_SYMBOL_OPTIONS);
		kt_put_char(p, '\n');
	}
}

void kt_put_stack(struct kt_printer *p, u32 id)
{
	const unsigned long *entries;
	unsigned int count = kt_stack_entries(id, &entries);

	put_frames(p, entries, count);
}
EXPORT_SYMBOL_GPL(kt_put_stack);

void kt_put_stack_record(struct kt_printer *p, const struct kt_record *record)
{
	const unsigned long *entries;
	unsigned int count = kt_record_stack(record, &entries);

	kt_put(p, "<stack trace>\n");
	put_frames(p, entries, count);
}
