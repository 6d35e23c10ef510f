// SPDX-License-Identifier: GPL-2.0-only
/*
 * The options of trace_options and options/.
 */
#include <ktrail/stack.h>

#include "events/events.h"

#define STACK_OPTIONS (BIT_ULL(KT_OPT_STACKTRACE) | BIT_ULL(KT_OPT_FUNC_STACK_TRACE))

const struct kt_option_info kt_options[KT_NR_OPTIONS] = {
	[KT_OPT_PRINT_PARENT] = { "print-parent", "show each function's caller", true },
	[KT_OPT_SYM_OFFSET] = { "sym-offset", "show offsets and sizes with symbols" },
	[KT_OPT_SYM_ADDR] = { "sym-addr", "show addresses with symbols" },
	[KT_OPT_CONTEXT_INFO] = { "context-info", "show the task, CPU and time columns", true },
	[KT_OPT_LATENCY_FORMAT] = { "latency-format", "show times from the first record" },
	[KT_OPT_ANNOTATE] = { "annotate", "mark where an overwritten CPU's records start", true },
	[KT_OPT_RECORD_TGID] = { "record-tgid", "show the thread group of each task" },
	[KT_OPT_OVERWRITE] = { "overwrite", "when full, lose the oldest records, not the newest",
			       true },
	[KT_OPT_IRQ_INFO] = { "irq-info", "show the flag columns", true },
	[KT_OPT_MARKERS] = { "markers", "accept writes to trace_marker", true },
	[KT_OPT_COPY_MARKER] = { "copy_trace_marker", "also record the top instance's markers" },
	[KT_OPT_PAUSE_ON_TRACE] = { "pause-on-trace", "stop recording while trace is open" },
	[KT_OPT_FUNCTION_TRACE] = { "function-trace", "accepted for trace-cmd's sake", true },
	[KT_OPT_FUNCTION_FORK] = { "function-fork", "add children to the function PID lists" },
	[KT_OPT_EVENT_FORK] = { "event-fork", "add children to the event PID lists" },
	[KT_OPT_FOLLOW_THREADS] = { "follow-threads", "add new threads to all PID lists" },
	[KT_OPT_STACKTRACE] = { "stacktrace", "record the stack of each event" },
	[KT_OPT_FUNC_STACK_TRACE] = { "func_stack_trace", "record the stack of each traced call" },
	[KT_OPT_GRAPH_CPU] = { "funcgraph-cpu", "show the CPU", true },
	[KT_OPT_GRAPH_PROC] = { "funcgraph-proc", "show the task" },
	[KT_OPT_GRAPH_DURATION] = { "funcgraph-duration", "show how long each call took", true },
	[KT_OPT_GRAPH_OVERHEAD] = { "funcgraph-overhead", "mark the long calls", true },
	[KT_OPT_GRAPH_ABSTIME] = { "funcgraph-abstime", "show the time of each line" },
	[KT_OPT_GRAPH_TAIL] = { "funcgraph-tail", "name the function at every closing brace" },
	[KT_OPT_GRAPH_IRQS] = { "funcgraph-irqs", "include interrupts", true },
	[KT_OPT_GRAPH_RETVAL] = { "funcgraph-retval", "show return values" },
	[KT_OPT_GRAPH_RETVAL_HEX] = { "funcgraph-retval-hex",
				      "show even error codes in hexadecimal" },
};

u64 kt_initial_options(void)
{
	u64 options = 0;
	int i;

	for (i = 0; i < KT_NR_OPTIONS; i++)
		options |= kt_options[i].initial ? BIT_ULL(i) : 0;
	return options;
}

static void set_copying(struct kt_instance *inst, bool on)
{
	if (on) {
		xa_set_mark(&kt_instances, inst->id, KT_COPIES_MARKERS);
	} else if (xa_get_mark(&kt_instances, inst->id, KT_COPIES_MARKERS)) {
		xa_clear_mark(&kt_instances, inst->id, KT_COPIES_MARKERS);
		/* The instance may be about to go, and record_marker() may have found it. */
		synchronize_rcu();
	}
}

static int apply(struct kt_instance *inst, u64 options)
{
	/* Pairs with the control dependency of the hooks: the stack table is there. */
	smp_store_release(&inst->sink.options, options);
	kt_buffers_configure(inst);
	kt_events_configure(inst);
	set_copying(inst, inst != kt_root && options & BIT_ULL(KT_OPT_COPY_MARKER));
	return kt_pids_follow(inst);
}

int kt_options_set(struct kt_instance *inst, u64 options)
{
	u64 old = inst->sink.options;
	int err;

	lockdep_assert_held(&kt_mutex);
	if (options == old)
		return 0;

	/* A writer that sees one of these options may use the buffer or the stack table at once. */
	err = options & BIT_ULL(KT_OPT_COPY_MARKER) ? kt_buffers_expand(inst) : 0;
	if (!err && options & STACK_OPTIONS)
		err = kt_stacks_get(inst);
	if (err)
		return err;

	err = apply(inst, options) ?: kt_tracer_update(inst, KT_CHANGE_OPTIONS);
	if (err)
		apply(inst, old);
	kt_forget_tasks(inst);

	if ((err ? options : old) & STACK_OPTIONS)
		kt_stacks_put(inst);
	return err;
}
