/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What a hook may do. All of it works in any context, NMI included, and none
 * of it sleeps, locks or allocates.
 */
#ifndef _KTRAIL_WRITE_H
#define _KTRAIL_WRITE_H

#include <linux/bitops.h>
#include <linux/percpu.h>
#include <linux/string.h>
#include <ktrail/context.h>
#include <ktrail/functions.h>

struct kt_instance;

enum kt_option {
	KT_OPT_PRINT_PARENT,
	KT_OPT_SYM_OFFSET,
	KT_OPT_SYM_ADDR,
	KT_OPT_CONTEXT_INFO,
	KT_OPT_LATENCY_FORMAT,
	KT_OPT_ANNOTATE,
	KT_OPT_RECORD_TGID,
	KT_OPT_OVERWRITE,
	KT_OPT_IRQ_INFO,
	KT_OPT_MARKERS,
	KT_OPT_COPY_MARKER,
	KT_OPT_PAUSE_ON_TRACE,
	KT_OPT_FUNCTION_TRACE,
	KT_OPT_FUNCTION_FORK,
	KT_OPT_EVENT_FORK,
	KT_OPT_FOLLOW_THREADS,
	KT_OPT_STACKTRACE,
	KT_OPT_FUNC_STACK_TRACE,
	KT_OPT_GRAPH_CPU,
	KT_OPT_GRAPH_PROC,
	KT_OPT_GRAPH_DURATION,
	KT_OPT_GRAPH_OVERHEAD,
	KT_OPT_GRAPH_ABSTIME,
	KT_OPT_GRAPH_TAIL,
	KT_OPT_GRAPH_IRQS,
	KT_OPT_GRAPH_RETVAL,
	KT_OPT_GRAPH_RETVAL_HEX,
	KT_NR_OPTIONS
};

/* Two bitmaps of PIDs, each NULL while its file is empty. */
struct kt_pid_filter {
	unsigned long *only;
	unsigned long *never;
};

/**
 * struct kt_sink - the part of an instance that hooks read
 * @rings: the live rings; a snapshot swaps them
 * @instance: the instance itself
 * @options: a bit for each &enum kt_option
 * @function_pids: set_ftrace_pid and set_ftrace_notrace_pid
 * @event_pids: set_event_pid and set_event_notrace_pid
 * @thresh_ns: tracing_thresh
 * @max_latency_ns: tracing_max_latency. Hooks raise it, and the user may reset it at any time.
 * @max_graph_depth: max_graph_depth
 * @buffer_percent: buffer_percent
 * @calls: the function tracer's hook: here, its callback needs no load to find the rest
 */
struct kt_sink {
	struct kt_ring __percpu *rings;
	struct kt_instance *instance;
	u64 options;
	struct kt_pid_filter function_pids;
	struct kt_pid_filter event_pids;
	u64 thresh_ns;
	u64 max_latency_ns;
	u64 max_graph_depth;
	u64 buffer_percent;
	struct kt_hook calls;
};

static __always_inline bool kt_option(const struct kt_sink *sink, enum kt_option option)
{
	return READ_ONCE(sink->options) & BIT_ULL(option);
}

/* Call with preemption off, which keeps the bitmaps from being freed. */
static __always_inline bool kt_pid_passes(const struct kt_pid_filter *filter, pid_t pid)
{
	const unsigned long *only = READ_ONCE(filter->only);
	const unsigned long *never = READ_ONCE(filter->never);

	return (!only || test_bit(pid, only)) && !(never && test_bit(pid, never));
}

/* This CPU's ring. Call with preemption off. */
static __always_inline struct kt_ring *kt_sink_ring(const struct kt_sink *sink)
{
	return raw_cpu_ptr(READ_ONCE(sink->rings));
}

/* Whether this CPU takes records now. It lets a hook skip costly preparation. */
static __always_inline bool kt_sink_is_open(const struct kt_sink *sink)
{
	struct kt_ring *ring = kt_sink_ring(sink);

	return !READ_ONCE(ring->gate.off) &&
	       !(READ_ONCE(ring->gate.held) & (KT_HOLD_MASKED | KT_HOLD_PAUSED));
}

struct kt_slot kt_reserve_any(struct kt_ring *ring, u32 context, u16 type, u32 size);

/* The same, for a hook that has masked interrupts: the record shows the @flags that it saved. */
static inline struct kt_slot kt_reserve_masked(struct kt_ring *ring, u32 count, unsigned long flags,
					       u16 type, u32 size)
{
	u32 context = kt_context(count);

	return kt_reserve_any(
		ring, raw_irqs_disabled_flags(flags) ? context : kt_context_unmasked(context), type,
		size);
}

/* As kt_reserve(), for a record in a given kt_context(). */
static __always_inline struct kt_slot kt_reserve_in(const struct kt_sink *sink, u32 context,
						    u16 type, u32 size)
{
	struct kt_ring *ring = kt_sink_ring(sink);
	struct kt_slot slot;

	if (likely(!(context & KT_CONTEXT_WIDE)) &&
	    kt_ring_try(ring, current->pid, context, type, size, &slot))
		return slot;
	return kt_reserve_any(ring, context, type, size);
}

/**
 * kt_reserve() - make room for a record
 * @sink: where to write
 * @held: how many times the hook and its caller disabled preemption. At least
 *	once is needed, and the record's context leaves these out.
 * @type: the record's type
 * @size: bytes of payload, at most %KT_RECORD_MAX
 *
 * Return: a slot to fill and pass to kt_commit(). Its data is NULL if tracing
 * is off, or if the record was dropped and counted.
 */
static __always_inline struct kt_slot kt_reserve(const struct kt_sink *sink, unsigned int held,
						 u16 type, u32 size)
{
	return kt_reserve_in(sink, kt_hook_context(held), type, size);
}

static __always_inline void kt_commit(struct kt_slot slot)
{
	kt_ring_commit(slot);
}

static __always_inline bool kt_write_in(const struct kt_sink *sink, u32 context, u16 type,
					const void *payload, u32 size)
{
	struct kt_slot slot = kt_reserve_in(sink, context, type, size);

	if (unlikely(!slot.data))
		return false;
	memcpy(slot.data, payload, size);
	kt_commit(slot);
	return true;
}

/* Reserve, copy and commit. Returns whether the record was taken. */
static __always_inline bool kt_write(const struct kt_sink *sink, unsigned int held, u16 type,
				     const void *payload, u32 size)
{
	return kt_write_in(sink, kt_hook_context(held), type, payload, size);
}

/* As a write to tracing_on. */
void kt_set_tracing(struct kt_instance *inst, bool on);
bool kt_is_tracing(struct kt_instance *inst);

/* The time on the instance's trace_clock. */
u64 kt_instance_time(struct kt_instance *inst);

/* Swap the live and the spare buffer. False if no spare is allocated: see kt_snapshot_get(). */
bool kt_snapshot(struct kt_instance *inst);

#endif /* _KTRAIL_WRITE_H */
