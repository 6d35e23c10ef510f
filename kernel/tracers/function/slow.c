// SPDX-License-Identifier: GPL-2.0-only
/*
 * Freezing the ring, or taking a snapshot of it, when a chosen function is slow.
 */
#include "function.h"

struct slow_call {
	u64 ip;
	u64 ns;
} __kt_payload;

/* A second swap would bring back the history that the first one saved, so they are counted. */
static bool spend_snapshot(struct kt_slow *slow)
{
	u64 left;

	do {
		left = READ_ONCE(slow->snapshots);
	} while (left && cmpxchg(&slow->snapshots, left, left - 1) != left);
	return left;
}

static noinline void act(struct kt_slow *slow, const struct kt_sink *sink, struct slow_call call)
{
	unsigned long flags;
	struct kt_slot slot;
	u8 outer;

	raw_local_irq_save(flags);
	outer = kt_own_calls_begin();
	slot = kt_reserve_masked(kt_sink_ring(sink), kt_callers_count(KT_RETURN_HELD), flags,
				 kt_function_types[KT_SLOW_CALL].id, sizeof(call));
	if (slot.data) {
		*(struct slow_call *)slot.data = call;
		kt_commit(slot);
	}
	atomic_long_inc(&slow->calls);
	if (!READ_ONCE(slow->snapshot))
		kt_set_tracing(sink->instance, false);
	else if (kt_is_tracing(sink->instance) && spend_snapshot(slow))
		kt_snapshot(sink->instance);
	kt_own_calls_end(outer);
	raw_local_irq_restore(flags);
}

static __always_inline bool on_call(struct kt_net *net, unsigned long ip, struct kt_frame *frame)
{
	struct kt_caller *caller = kt_caller_get(net);

	if (likely(caller))
		kt_frame_open(frame, caller, kt_stopwatch_start(), 0);
	return caller;
}

static __always_inline void on_return(struct kt_net *net, unsigned long ip, struct kt_frame *frame,
				      u64 result)
{
	struct kt_slow *slow = container_of(net->owner, struct kt_slow, returns);
	u64 ns = kt_stopwatch_read(frame->start);

	kt_frame_close(frame, 0);
	if (unlikely(ns >= READ_ONCE(slow->limit_us) * NSEC_PER_USEC))
		act(slow, net->sink, (struct slow_call){ ip, ns });
}

KT_DEFINE_HANDLERS(slow_handlers, on_call, on_return);

void kt_slow_print(struct kt_printer *p, const struct kt_record *record)
{
	const struct slow_call *call = record->data;

	kt_put_symbol(p, call->ip, KT_SYMBOL_MODULE);
	kt_printf(p, " took %llu.%03llu us\n", call->ns / NSEC_PER_USEC, call->ns % NSEC_PER_USEC);
}

int kt_slow_check(struct kt_instance *inst)
{
	struct kt_functions listed;
	int err;

	if (!kt_set_in_use(inst, KT_SET_SLOW))
		return 0;
	err = kt_functions_listed(inst, KT_SET_SLOW, &listed) ?: kt_net_check(inst, &listed);
	kt_functions_free(&listed);
	return err;
}

int kt_slow_update(struct kt_instance *inst, struct kt_function_state *function)
{
	bool on = kt_set_in_use(inst, KT_SET_SLOW);
	struct kt_slow *slow = &function->slow;
	struct kt_functions listed;
	int err;

	if (!on && !slow->on)
		return 0;
	err = kt_functions_listed(inst, KT_SET_SLOW, &listed);
	if (!err)
		err = kt_net_check(inst, &listed);
	if (!err)
		err = kt_function_keep(inst);
	if (!err)
		err = kt_returns_set(inst, &slow->returns, &slow_handlers, &listed);
	if (!err)
		slow->on = on;
	kt_functions_free(&listed);
	kt_function_settle(inst, function);
	return err;
}

void kt_slow_release(struct kt_instance *inst, struct kt_slow *slow)
{
	kt_returns_release(&slow->returns);
	slow->on = false;
	if (slow->snapshot)
		kt_snapshot_put(inst);
}

int kt_slow_action_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct kt_function_state *function = state;

	seq_puts(m, function->slow.snapshot ? "snapshot\n" : "traceoff\n");
	return 0;
}

int kt_slow_action_store(struct kt_instance *inst, void *state, char *text)
{
	struct kt_slow *slow = &((struct kt_function_state *)state)->slow;
	bool snapshot = !strcmp(text, "snapshot");
	int err = 0;

	if (!snapshot && strcmp(text, "traceoff"))
		return kt_refuse(inst, -EINVAL, "expected traceoff or snapshot");
	if (snapshot == slow->snapshot)
		return 0;

	if (snapshot)
		err = kt_snapshot_get(inst);
	else
		kt_snapshot_put(inst);
	if (!err)
		WRITE_ONCE(slow->snapshot, snapshot);
	return err;
}
