// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function tracer.
 *
 * Its inline path calls nothing, so it cannot recurse, and it consults no
 * setting: it runs only for a task that the slow path has admitted on this
 * CPU. The core withdraws that when the task or a setting changes.
 */
#include <linux/trace_recursion.h>
#include <ktrail/stack.h>

#include "function.h"

static bool record_call(struct kt_sink *sink, struct kt_ring *ring, unsigned long ip,
			unsigned long parent)
{
	struct kt_far_call far = { ip, parent };
	struct kt_slot slot;

	if (!kt_text_is_near(ip) || !kt_text_is_near(parent))
		return kt_write(sink, 1, KT_TYPE_FAR_CALL, &far, sizeof(far));

	slot = kt_reserve_any(ring, kt_hook_context(1), KT_TYPE_CALL, sizeof(struct kt_call));
	if (!slot.data)
		return false;
	*(struct kt_call *)slot.data = (struct kt_call){ kt_text_pack(ip), kt_text_pack(parent) };
	kt_commit(slot);
	return true;
}

static void reject_while_off(struct kt_ring *ring)
{
	WRITE_ONCE(ring->rejected, current->pid);
	/* [reject] pairs with kt_set_tracing(): it sees the task rejected, or we see tracing on. */
	smp_mb();
	if (!READ_ONCE(ring->gate.off))
		WRITE_ONCE(ring->rejected, KT_NO_PID);
}

static noinline void trace_call_slow(unsigned long ip, unsigned long parent, struct kt_sink *sink)
{
	/* This disables preemption too. Clocks and wake-ups may call traced functions. */
	int bit = ftrace_test_recursion_trylock(ip, parent);
	struct kt_ring *ring;

	if (bit < 0)
		return;
	ring = kt_sink_ring(sink);
	if (!kt_pid_passes(&sink->function_pids, current->pid)) {
		WRITE_ONCE(ring->rejected, current->pid);
	} else if (READ_ONCE(ring->gate.off)) {
		reject_while_off(ring);
	} else if (kt_sink_is_open(sink) && record_call(sink, ring, ip, parent)) {
		if (kt_option(sink, KT_OPT_FUNC_STACK_TRACE))
			kt_write_stack(sink, 1, ip, parent);
		else if (ring->pid == (u32)current->pid)
			WRITE_ONCE(ring->gate.admitted, current->pid);
	}
	ftrace_test_recursion_unlock(bit);
}

static __always_inline bool trace_call_inline(struct kt_ring __percpu *rings, u64 pid,
					      unsigned long ip, unsigned long parent)
{
	u32 head, count = kt_preempt_count();
	struct kt_slot slot;
	struct kt_call *call;

	if (unlikely(!kt_text_is_near(ip) || !kt_text_is_near(parent)))
		return false;

	preempt_disable_notrace();
	if (unlikely(!kt_context_pack(count, &head) ||
		     !kt_ring_try_call(raw_cpu_ptr(rings), pid, head, &slot))) {
		preempt_enable_notrace();
		return false;
	}
	call = slot.data;
	call->ip = kt_text_pack(ip);
	call->parent = kt_text_pack(parent);
	kt_commit(slot);
	preempt_enable_notrace();
	return true;
}

static void trace_call(unsigned long ip, unsigned long parent, struct ftrace_ops *ops,
		       struct ftrace_regs *regs)
{
	struct kt_sink *sink = container_of(ops, struct kt_sink, calls.ops);
	struct kt_ring __percpu *rings = READ_ONCE(sink->rings);
	u64 pid = (u32)current->pid;

	/* We may migrate here, but a task that one CPU rejected is rejected by all. */
	if (raw_cpu_read(rings->rejected) != (u32)pid && !trace_call_inline(rings, pid, ip, parent))
		trace_call_slow(ip, parent, sink);
}

const char *kt_function_unavailable(void)
{
	return IS_ENABLED(CONFIG_DYNAMIC_FTRACE) ? NULL : "this kernel lacks CONFIG_DYNAMIC_FTRACE";
}

int kt_function_update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct kt_functions selected;
	int err;

	if (change != KT_CHANGE_FUNCTIONS)
		return 0;
	err = kt_functions_selected(inst, false, &selected) ?:
		      kt_hook_set(inst, &kt_instance_sink(inst)->calls, &selected);
	kt_functions_free(&selected);
	return err;
}

void kt_function_stop(struct kt_instance *inst, void *state)
{
	kt_hook_release(&kt_instance_sink(inst)->calls);
}

int kt_function_start(struct kt_instance *inst, void *state)
{
	int err;

	kt_instance_sink(inst)->calls.ops.func = trace_call;
	err = kt_function_update(inst, state, KT_CHANGE_FUNCTIONS);
	if (err)
		kt_function_stop(inst, state);
	return err;
}
