// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function_graph tracer: recording.
 *
 * A task's value is the place of its next call, with the bits below. A return
 * puts back the value that its call found, rather than counting down. So the
 * depth follows a task across CPUs, and a missed return upsets no other call.
 */
#include <linux/slab.h>
#include <ktrail/export.h>

#include "function.h"

#define INSIDE BIT(18) /* within one of set_graph_function */
#define MUTED BIT(19) /* within one of set_graph_notrace */
#define DEFERRED BIT(20) /* no entry was written: tracing_thresh decides at the return */

/* A frame saves the task's value in its low half, and the call's own place in the high one. */
#define PLACE_SHIFT 32

static __always_inline bool in_interrupt_handler(void)
{
	return preempt_count() & (HARDIRQ_MASK | NMI_MASK);
}

static __always_inline struct kt_graph *graph_of(const struct kt_net *net)
{
	return container_of(net->owner, struct kt_graph, returns);
}

static __always_inline void put_entry(struct kt_slot slot, unsigned long ip, u32 place)
{
	*(struct kt_graph_entry *)slot.data = (struct kt_graph_entry){ kt_text_pack(ip), place };
	kt_commit(slot);
}

static __always_inline void put_exit(struct kt_slot slot, unsigned long ip, u32 place, u64 ns,
				     u64 result)
{
	*(struct kt_graph_exit *)slot.data =
		(struct kt_graph_exit){ { kt_text_pack(ip), place }, ns, result };
	kt_commit(slot);
}

/* Interrupts are masked, and were as @flags says. */
static struct kt_slot reserve(const struct kt_sink *sink, unsigned int held, unsigned long flags,
			      enum kt_function_type kind, u32 size)
{
	u8 outer = kt_own_calls_begin();
	struct kt_slot slot = kt_reserve_masked(kt_sink_ring(sink), kt_callers_count(held), flags,
						kt_function_types[kind].id, size);

	kt_own_calls_end(outer);
	return slot;
}

/* Add to *@place, the task's value, what is special to this call. False if it is left out. */
static __always_inline bool place_call(struct kt_net *net, unsigned long ip, u32 *place)
{
	const struct kt_graph_scope *scope = READ_ONCE(graph_of(net)->scope);
	const struct kt_sink *sink = net->sink;
	u32 depth = *place & KT_PLACE_DEPTH;

	/* Zero, for no limit, becomes the largest. */
	if (*place & MUTED || depth > READ_ONCE(sink->max_graph_depth) - 1)
		return false;

	if (!in_interrupt_handler())
		*place &= ~KT_PLACE_IRQ;
	else if (!kt_option(sink, KT_OPT_GRAPH_IRQS))
		return false;
	else if (!(*place & KT_PLACE_IRQ))
		*place |= KT_PLACE_IRQ | KT_PLACE_IRQ_EDGE;

	if (scope && scope->muted.count && kt_functions_contain(&scope->muted, ip)) {
		*place |= MUTED | DEFERRED;
	} else if (scope && !scope->roots.all && !(*place & INSIDE)) {
		if (!kt_functions_contain(&scope->roots, ip))
			return false;
		*place |= INSIDE;
	}
	if (READ_ONCE(sink->thresh_ns))
		*place |= DEFERRED;

	if (depth == KT_PLACE_DEPTH)
		atomic_long_inc(&net->owner->missed);
	return depth < KT_PLACE_DEPTH;
}

static noinline bool on_any_call(struct kt_net *net, unsigned long ip, struct kt_frame *frame)
{
	struct kt_caller *caller = kt_caller_get(net);
	unsigned long flags;
	struct kt_slot slot;
	u32 outer, place;

	if (!caller)
		return false;
	outer = caller->value;
	place = outer;
	if (!place_call(net, ip, &place) || (!(place & DEFERRED) && !kt_sink_is_open(net->sink)))
		return false;

	raw_local_irq_save(flags);
	if (!(place & DEFERRED)) {
		slot = reserve(net->sink, KT_ENTRY_HELD, flags, KT_GRAPH_ENTRY,
			       sizeof(struct kt_graph_entry));
		if (slot.data)
			put_entry(slot, ip, place);
	}
	kt_frame_open(frame, caller, kt_stopwatch_start(), (u64)place << PLACE_SHIFT | outer);
	caller->value = (place & ~(KT_PLACE_IRQ_EDGE | DEFERRED)) + 1;
	raw_local_irq_restore(flags);
	return true;
}

static noinline void on_any_return(struct kt_net *net, unsigned long ip, struct kt_frame *frame,
				   u64 result)
{
	u32 place = frame->saved >> PLACE_SHIFT;
	unsigned long flags;
	struct kt_slot slot;
	u64 ns;

	raw_local_irq_save(flags);
	ns = kt_stopwatch_read(frame->start);
	kt_frame_close(frame, (u32)frame->saved);
	if (!(place & DEFERRED) || (!(place & MUTED) && ns >= READ_ONCE(net->sink->thresh_ns))) {
		slot = reserve(net->sink, KT_RETURN_HELD, flags, KT_GRAPH_EXIT,
			       sizeof(struct kt_graph_exit));
		if (slot.data)
			put_exit(slot, ip, place, ns, result);
	}
	raw_local_irq_restore(flags);
}

/*
 * The usual call is one for which place_call() would change nothing. Its paths
 * call nothing, and share one reading of the counter with the ring: a record
 * is only ever taken inline on the clock that the stopwatch uses.
 */
static __always_inline bool on_call(struct kt_net *net, unsigned long ip, struct kt_frame *frame)
{
	struct kt_caller *caller = kt_caller_home(net, current);
	const struct kt_graph *graph = graph_of(net);
	struct kt_ring *ring = kt_sink_ring(net->sink);
	unsigned long flags;
	struct kt_slot slot;
	u32 head, place;

	if (unlikely(READ_ONCE(caller->task) != current))
		return on_any_call(net, ip, frame);
	place = READ_ONCE(caller->value);
	if (unlikely(place - READ_ONCE(graph->usual_from) >= READ_ONCE(graph->usual_count) ||
		     in_interrupt_handler() ||
		     !kt_context_pack(kt_callers_count(KT_ENTRY_HELD), &head)))
		return on_any_call(net, ip, frame);

	raw_local_irq_save(flags);
	if (unlikely(!kt_ring_try(ring, current->pid, head, kt_function_types[KT_GRAPH_ENTRY].id,
				  sizeof(struct kt_graph_entry), &slot))) {
		raw_local_irq_restore(flags);
		return on_any_call(net, ip, frame);
	}
	put_entry(slot, ip, place);
	kt_frame_open(frame, caller, ring->last, (u64)place << PLACE_SHIFT | place);
	caller->value = place + 1;
	raw_local_irq_restore(flags);
	return true;
}

static __always_inline void on_return(struct kt_net *net, unsigned long ip, struct kt_frame *frame,
				      u64 result)
{
	struct kt_ring *ring = kt_sink_ring(net->sink);
	u32 head, place = frame->saved >> PLACE_SHIFT;
	unsigned long flags;
	struct kt_slot slot;

	if (unlikely(place & DEFERRED || !kt_context_pack(kt_callers_count(KT_RETURN_HELD), &head)))
		return on_any_return(net, ip, frame, result);

	raw_local_irq_save(flags);
	if (unlikely(!kt_ring_try(ring, current->pid, head, kt_function_types[KT_GRAPH_EXIT].id,
				  sizeof(struct kt_graph_exit), &slot))) {
		raw_local_irq_restore(flags);
		return on_any_return(net, ip, frame, result);
	}
	put_exit(slot, ip, place, kt_stopwatch_between(frame->start, ring->last), result);
	kt_frame_close(frame, (u32)frame->saved);
	raw_local_irq_restore(flags);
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

static int follow_functions(struct kt_instance *inst, struct kt_graph *graph)
{
	struct kt_graph_scope *scope = read_scope(inst);
	struct kt_functions selected;
	int err;

	if (IS_ERR(scope))
		return PTR_ERR(scope);

	/* Before the hooks, so that at the start no call is seen without it. */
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

/* Work out for which values place_call() has nothing to do. */
static void find_usual(struct kt_graph *graph, const struct kt_sink *sink)
{
	const struct kt_graph_scope *scope = graph->scope;

	if (sink->thresh_ns || (scope && scope->muted.count))
		return;
	WRITE_ONCE(graph->usual_from, scope && !scope->roots.all ? INSIDE : 0);
	WRITE_ONCE(graph->usual_count, min_not_zero(sink->max_graph_depth, (u64)KT_PLACE_DEPTH));
}

int kt_graph_update(struct kt_instance *inst, void *state, enum kt_change change)
{
	struct kt_graph *graph = &((struct kt_function_state *)state)->graph;
	int err = 0;

	WRITE_ONCE(graph->usual_count, 0);
	if (change == KT_CHANGE_FUNCTIONS)
		err = follow_functions(inst, graph);
	find_usual(graph, kt_instance_sink(inst));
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

size_t kt_graph_export_entry(const struct kt_record *record, void *body, u16 *id)
{
	const struct kt_graph_entry *call = record->data;
	struct kt_ftrace_graph_entry *out = body;

	*id = KT_FTRACE_GRAPH_ENTRY;
	out->func = kt_text_unpack(call->ip);
	out->depth = call->place & KT_PLACE_DEPTH;
	return sizeof(*out);
}

/* Readers subtract the two times, so the duration is right on any clock. */
size_t kt_graph_export_exit(const struct kt_record *record, void *body, u16 *id)
{
	const struct kt_graph_exit *exit = record->data;
	struct kt_ftrace_graph_exit *out = body;

	*id = KT_FTRACE_GRAPH_EXIT;
	*out = (struct kt_ftrace_graph_exit){
		.func = kt_text_unpack(exit->call.ip),
		.retval = exit->value,
		.depth = exit->call.place & KT_PLACE_DEPTH,
		.calltime = record->time - exit->ns,
		.rettime = record->time,
	};
	return sizeof(*out);
}
