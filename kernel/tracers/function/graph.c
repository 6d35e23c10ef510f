// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function_graph tracer: recording.
 *
 * A task's value is the place of its next call, with the bits below. A return
 * puts back the value that its call found, rather than counting down. So the
 * depth follows a task across CPUs, and a missed return upsets no other call.
 */
#include <linux/slab.h>

#include "function.h"

#define INSIDE BIT(18) /* within one of set_graph_function */
#define MUTED BIT(19) /* within one of set_graph_notrace */
#define DEFERRED BIT(20) /* no entry was written: tracing_thresh decides at the return */

/* A frame saves the task's value in its low half, and the call's own place in the high one. */
#define PLACE_SHIFT 32

static noinline struct kt_slot reserve_slow(struct kt_ring *ring, u32 count, unsigned long flags,
					    u16 type, u32 size)
{
	u8 outer = kt_own_calls_begin();
	struct kt_slot slot = kt_reserve_masked(ring, count, flags, type, size);

	kt_own_calls_end(outer);
	return slot;
}

static __always_inline struct kt_slot reserve(const struct kt_hit *hit, enum kt_function_type kind,
					      u32 size)
{
	u32 head, count = kt_preempt_count() - hit->held * PREEMPT_DISABLE_OFFSET;
	u32 irqs_on = raw_irqs_disabled_flags(hit->irq_flags) ? 0 : KT_HEAD_IRQS_ON;
	struct kt_ring *ring = kt_sink_ring(hit->net->sink);
	u16 type = kt_function_types[kind].id;
	struct kt_slot slot;

	if (kt_context_pack(count, &head) &&
	    kt_ring_try(ring, current->pid, head | irqs_on, type, size, &slot))
		return slot;
	if (READ_ONCE(ring->gate.off))
		return (struct kt_slot){};
	return reserve_slow(ring, count, hit->irq_flags, type, size);
}

/* @place with INSIDE and MUTED as they are for a call of @ip. */
static noinline u32 apply_scope(const struct kt_graph_scope *scope, unsigned long ip, u32 place)
{
	if (kt_functions_contain(&scope->muted, ip))
		return place | MUTED;
	if (place & INSIDE || scope->roots.all)
		return place;
	return kt_functions_contain(&scope->roots, ip) ? place | INSIDE : place;
}

static __always_inline bool on_call(const struct kt_hit *hit)
{
	struct kt_graph *graph = container_of(hit->net->owner, struct kt_graph, returns);
	const struct kt_graph_scope *scope = READ_ONCE(graph->scope);
	const struct kt_sink *sink = hit->net->sink;
	struct kt_caller *caller = hit->frame->caller;
	const u32 outer = caller->value;
	u32 place = outer & ~KT_PLACE_IRQ;
	struct kt_slot slot;
	u32 inner;

	/* Zero, for no limit, becomes the largest. */
	if (unlikely(outer & MUTED ||
		     (outer & KT_PLACE_DEPTH) > READ_ONCE(sink->max_graph_depth) - 1))
		return false;

	if (unlikely(preempt_count() & (HARDIRQ_MASK | NMI_MASK))) {
		if (!kt_option(sink, KT_OPT_GRAPH_IRQS))
			return false;
		place |= outer & KT_PLACE_IRQ ? KT_PLACE_IRQ : KT_PLACE_IRQ | KT_PLACE_IRQ_EDGE;
	}
	if (unlikely(scope)) {
		place = apply_scope(scope, hit->ip, place);
		if (!(place & (INSIDE | MUTED)) && !scope->roots.all)
			return false;
	}
	inner = (place & ~KT_PLACE_IRQ_EDGE) + 1;
	if (unlikely(!(inner & KT_PLACE_DEPTH))) {
		atomic_long_inc(&graph->returns.missed);
		return false;
	}

	if (unlikely(place & MUTED || READ_ONCE(sink->thresh_ns))) {
		place |= DEFERRED;
	} else {
		slot = reserve(hit, KT_GRAPH_ENTRY, sizeof(struct kt_graph_entry));
		if (likely(slot.data)) {
			*(struct kt_graph_entry *)slot.data =
				(struct kt_graph_entry){ kt_text_pack(hit->ip), place };
			kt_commit(slot);
		} else if (!kt_sink_is_open(sink)) {
			return false;
		}
	}
	hit->frame->saved = (u64)place << PLACE_SHIFT | outer;
	caller->value = inner;
	return true;
}

static __always_inline void on_return(const struct kt_hit *hit, u64 ns)
{
	u32 place = hit->frame->saved >> PLACE_SHIFT;
	struct kt_graph_exit *exit;
	struct kt_slot slot;

	hit->frame->caller->value = (u32)hit->frame->saved;
	if (unlikely(place & DEFERRED) &&
	    (place & MUTED || ns < READ_ONCE(hit->net->sink->thresh_ns)))
		return;

	slot = reserve(hit, KT_GRAPH_EXIT, sizeof(*exit));
	exit = slot.data;
	if (unlikely(!exit))
		return;
	exit->call.ip = kt_text_pack(hit->ip);
	exit->call.place = place;
	exit->ns = ns;
	exit->value = hit->value;
	kt_commit(slot);
}

KT_DEFINE_HANDLERS(graph_handlers, on_call, on_return);

static void free_scope(struct kt_graph_scope *scope)
{
	if (!scope)
		return;
	kt_functions_free(&scope->roots);
	kt_functions_free(&scope->muted);
	kfree(scope);
}

static struct kt_graph_scope *read_scope(struct kt_instance *inst)
{
	struct kt_graph_scope *scope;

	if (!kt_set_in_use(inst, KT_SET_GRAPH) && !kt_set_in_use(inst, KT_SET_GRAPH_NOTRACE))
		return NULL;

	scope = kzalloc(sizeof(*scope), GFP_KERNEL);
	if (!scope || kt_functions_listed(inst, KT_SET_GRAPH, &scope->roots) ||
	    kt_functions_listed(inst, KT_SET_GRAPH_NOTRACE, &scope->muted)) {
		free_scope(scope);
		return ERR_PTR(-ENOMEM);
	}
	scope->roots.all = !kt_set_in_use(inst, KT_SET_GRAPH);
	return scope;
}

int kt_graph_check(struct kt_instance *inst, void *state)
{
	struct kt_functions selected;
	int err = kt_returns_selected(inst, &selected);

	kt_functions_free(&selected);
	return err;
}

int kt_graph_update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct kt_graph *graph = &((struct kt_function_state *)state)->graph;
	struct kt_graph_scope *scope;
	struct kt_functions selected;
	int err;

	if (change != KT_CHANGE_FUNCTIONS)
		return 0;
	scope = read_scope(inst);
	if (IS_ERR(scope))
		return PTR_ERR(scope);

	/* A write changes one list, so either this or the hooks stay as they were. */
	scope = xchg(&graph->scope, scope);
	err = kt_returns_selected(inst, &selected) ?:
		      kt_returns_set(inst, &graph->returns, &graph_handlers, &selected);
	kt_functions_free(&selected);
	if (err)
		scope = xchg(&graph->scope, scope);

	if (scope)
		kt_synchronize();
	free_scope(scope);
	return err;
}

int kt_graph_start(struct kt_instance *inst, void *state)
{
	struct kt_function_state *function = state;

	atomic_long_set(&function->graph.returns.missed, 0);
	return kt_graph_update(inst, state, KT_CHANGE_FUNCTIONS);
}

void kt_graph_stop(struct kt_instance *inst, void *state)
{
	struct kt_function_state *function = state;

	kt_returns_release(&function->graph.returns);
	free_scope(function->graph.scope);
	function->graph.scope = NULL;
}
