/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Writing a native probe: a struct for its record, whose members are named as
 * the kernel's fields are, a table of them, and a function that fills one in.
 */
#ifndef _KT_NATIVE_H
#define _KT_NATIVE_H

#include "compat/compiler.h"
#include "compat/rcu.h"
#include "events/emit.h"

#define FIELD_OF_KIND(type, member, kind, is_signed)                                             \
	{                                                                                        \
#member, offsetof(struct type, member), sizeof_field(struct type, member), kind, \
			is_signed                                                                \
	}

#define NUMBER(type, member)                         \
	FIELD_OF_KIND(type, member, KT_FIELD_NUMBER, \
		      is_signed_type(typeof_member(struct type, member)))
#define CHARS(type, member) FIELD_OF_KIND(type, member, KT_FIELD_CHARS, false)
#define TAIL(type, member) FIELD_OF_KIND(type, member, KT_FIELD_TAIL, false)
#define ARRAY(type, member) FIELD_OF_KIND(type, member, KT_FIELD_OTHER, false)

#define NATIVE(system_name, event, probe, table, ...)                                          \
	{                                                                                      \
		.system = #system_name, .probes = { KT_PROBE(event, probe) }, .fields = table, \
		__VA_ARGS__                                                                    \
	}

/* The longest string that ends a record, with its NUL. */
#define TAIL_MAX 128

/* Copy a string that ends a record. Returns its size, with the NUL. */
static __always_inline size_t copy_tail(char *tail, const char *string)
{
	ssize_t len = strscpy(tail, string, TAIL_MAX);

	return len < 0 ? TAIL_MAX : len + 1;
}

/* @held: how many times the tracepoint has disabled preemption. @other: see kt_emit_slow(). */
static __always_inline void emit_held(struct kt_event_state *state, unsigned int held,
				      const void *record, u32 size, u32 other)
{
	u32 context;

	if (!held)
		preempt_disable_notrace();
	context = kt_hook_context(1);
	if (likely(kt_event_is_plain(state)))
		kt_write_in(state->sink, context, state->type, record, size);
	else
		kt_emit_slow(state, record, size, context, other, _RET_IP_);
	if (!held)
		preempt_enable_notrace();
}

#define emit(state, record) emit_about(state, record, KT_NO_PID)
#define emit_about(state, record, other) \
	emit_held(state, KT_TRACEPOINT_HELD, record, sizeof(*(record)), other)
#define emit_with_tail(state, record, member, string)                                        \
	emit_held(state, KT_TRACEPOINT_HELD, record,                                         \
		  offsetof(typeof(*(record)), member) + copy_tail((record)->member, string), \
		  KT_NO_PID)

#endif /* _KT_NATIVE_H */
