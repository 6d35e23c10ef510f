// SPDX-License-Identifier: GPL-2.0-only
/* Kernel events other than switches: their rows in ftrace_event, and what else each one means. */
#include <inttypes.h>
#include <sched.h>

#include "import.h"
#include "perfetto/ftrace_types.h"

#define MAX_DESCRIBED_FIELDS 64

struct kernel_event {
	struct import *import;
	const struct pf_ftrace_type *type;
	uint32_t cpu, tid, utid;
	struct span message;
	struct field fields[PF_MAX_EVENT_FIELDS + 1];
};

/* What is known about the events of one number. */
struct event_type {
	uint32_t name;
	bool nameless;
	const struct pf_ftrace_type *type;
	void (*apply)(const struct kernel_event *event);
	size_t nr_fields;
	struct event_field {
		uint32_t name;
		enum pf_kind kind;
	} fields[MAX_DESCRIBED_FIELDS];
};

static const struct field *get(const struct kernel_event *event, const char *name)
{
	size_t i = 0;

	while (strcmp(event->type->fields[i].name, name))
		i++;
	return &event->fields[i + 1];
}

static uint32_t get_string(const struct kernel_event *event, const char *name)
{
	return span_string(event->import->trace, get(event, name)->bytes);
}

static uint32_t find_symbol(const struct import *import, uint64_t iid)
{
	return interned_string(import->timeline, import->context, PF_INTERNED_KERNEL_SYMBOL, iid);
}

static uint32_t get_function(const struct kernel_event *event, const char *name)
{
	uint64_t iid = get(event, name)->value;
	uint32_t symbol = find_symbol(event->import, iid);

	return symbol != NONE ? symbol : format_string(event->import, "%#" PRIx64, iid);
}

static uint32_t word(const struct kernel_event *event, const char *text)
{
	return trace_string(event->import->trace, text);
}

static uint32_t get_syscall(const struct kernel_event *event)
{
	uint64_t number = get(event, "id")->value;
	const char *name = event->import->timeline->knows_syscalls ? syscall_name(number) : NULL;

	return name ? format_string(event->import, "sys_%s", name) :
		      format_string(event->import, "sys_%" PRIu64, number);
}

static void add_syscall_arg(void *data, uint64_t value)
{
	struct import *import = data;

	arg_add(import, trace_string(import->trace, "args"),
		format_string(import, "args[%zu]", import->nr_args), ARG_UINT, value);
}

static void apply_sys_enter(const struct kernel_event *event)
{
	uint32_t track = thread_track(event->import, event->utid), name = get_syscall(event);
	struct span message = event->message;
	struct field field;

	if (get(event, "id")->value > INT32_MAX)
		return;
	while (next_field(&message, &field)) {
		if (field.number == get(event, "args")->number)
			each_number(&field, WIRE_VARINT, add_syscall_arg, event->import);
	}
	/* This one returns under the number -1. */
	if (name == word(event, "sys_rt_sigreturn"))
		slice_instant(event->import, track, NONE, name);
	else
		slice_begin(event->import, track, NONE, name);
}

static void apply_sys_exit(const struct kernel_event *event)
{
	if (get(event, "ret")->number)
		arg_add_named(event->import, "ret", ARG_INT, get(event, "ret")->value);
	slice_end(event->import, thread_track(event->import, event->utid), NONE,
		  get_syscall(event));
}

static void apply_print(const struct kernel_event *event)
{
	uint32_t track = thread_of(event->import, event->utid)->track;
	uint32_t top = track == NONE ? NONE : track_of(event->import, track)->top;

	/* A marker's slice could not nest in the call that writes it, so that ends here. */
	if (top != NONE && event->import->trace->slice.name[top] == word(event, "sys_write"))
		slice_end(event->import, track, NONE, NONE);
	import_marker(event->import, event->tid, get(event, "buf")->bytes);
}

static void apply_waking(const struct kernel_event *event)
{
	uint32_t utid = thread_get(event->import, get(event, "pid")->value);

	thread_name(event->import, utid, get_string(event, "comm"), NAMED_BY_KERNEL);
	state_wake(event->import, utid, event->utid, NONE);
}

static void apply_blocked_reason(const struct kernel_event *event)
{
	state_explain(event->import, thread_get(event->import, get(event, "pid")->value),
		      get(event, "io_wait")->value,
		      find_symbol(event->import, get(event, "caller")->value));
}

static void apply_newtask(const struct kernel_event *event)
{
	uint32_t tid = get(event, "pid")->value, comm = get_string(event, "comm"), utid;
	struct import *import = event->import;

	if (get(event, "clone_flags")->value & CLONE_THREAD) {
		utid = thread_start(import, tid, import->ts);
		thread_join_process_of(import, utid, event->utid);
	} else {
		uint32_t upid = process_start(import, tid, import->ts, event->utid);

		import->trace->process.name[upid] = comm;
		utid = thread_get(import, tid);
	}
	thread_name(import, utid, comm, NAMED_BY_KERNEL);
	state_wake(import, utid, event->utid, NONE);
}

static void apply_rename(const struct kernel_event *event)
{
	uint32_t utid = thread_get(event->import, get(event, "pid")->value);
	uint32_t comm = get_string(event, "newcomm");
	struct trace *trace = event->import->trace;

	thread_name(event->import, utid, comm, NAMED_BY_KERNEL);
	if (trace->thread.is_main_thread[utid] == true)
		trace->process.name[trace->thread.upid[utid]] = comm;
}

static void apply_free(const struct kernel_event *event)
{
	thread_end(event->import, get(event, "pid")->value);
}

static uint32_t cpu_track(const struct kernel_event *event, const char *before, const char *after)
{
	return track_get(event->import, TRACK_CPU, event->cpu,
			 format_string(event->import, "%s%u%s", before, event->cpu, after));
}

/* Every CPU's idle task has the tid 0. */
static uint32_t graph_track(const struct kernel_event *event)
{
	return event->tid ? thread_track(event->import, event->utid) :
			    cpu_track(event, "swapper", "-funcgraph");
}

static void apply_graph_entry(const struct kernel_event *event)
{
	slice_begin(event->import, graph_track(event), NONE, get_function(event, "func"));
}

static void apply_graph_exit(const struct kernel_event *event)
{
	slice_end(event->import, graph_track(event), NONE, get_function(event, "func"));
}

static void apply_irq_entry(const struct kernel_event *event)
{
	struct span name = get(event, "name")->bytes;

	slice_begin(event->import, cpu_track(event, "Irq Cpu ", ""), word(event, "irq"),
		    format_string(event->import, "IRQ (%.*s)", (int)span_len(name),
				  name.at ? (const char *)name.at : ""));
}

static void apply_irq_exit(const struct kernel_event *event)
{
	arg_add_named(event->import, "ret", ARG_STRING,
		      word(event, get(event, "ret")->value == 1 ? "handled" : "unhandled"));
	slice_end(event->import, cpu_track(event, "Irq Cpu ", ""), word(event, "irq"), NONE);
}

static void apply_softirq_entry(const struct kernel_event *event)
{
	static const char *const names[] = {
		"HI",		"TIMER",   "NET_TX", "NET_RX",	"BLOCK",
		"BLOCK_IOPOLL", "TASKLET", "SCHED",  "HRTIMER", "RCU",
	};
	uint64_t vec = get(event, "vec")->value;

	slice_begin(event->import, cpu_track(event, "SoftIrq Cpu ", ""), word(event, "irq"),
		    word(event, vec < ARRAY_SIZE(names) ? names[vec] : "unknown"));
}

static void apply_softirq_exit(const struct kernel_event *event)
{
	arg_add_named(event->import, "vec", ARG_INT, get(event, "vec")->value);
	slice_end(event->import, cpu_track(event, "SoftIrq Cpu ", ""), word(event, "irq"), NONE);
}

static void apply_work_start(const struct kernel_event *event)
{
	arg_add_named(event->import, "cpu", ARG_INT, event->cpu);
	slice_begin(event->import, thread_track(event->import, event->utid),
		    word(event, "workqueue"), get_function(event, "function"));
}

static void apply_work_end(const struct kernel_event *event)
{
	slice_end(event->import, thread_track(event->import, event->utid), word(event, "workqueue"),
		  NONE);
}

static void add_signal(const struct kernel_event *event, uint32_t utid)
{
	arg_add_named(event->import, "signal.sig", ARG_INT, get(event, "sig")->value);
	slice_instant(event->import, thread_track(event->import, utid), NONE,
		      word(event, event->type->name));
}

static void apply_signal_generate(const struct kernel_event *event)
{
	add_signal(event, thread_get(event->import, get(event, "pid")->value));
}

static void apply_signal_deliver(const struct kernel_event *event)
{
	add_signal(event, event->utid);
}

static void add_cpu_counter(const struct kernel_event *event, const char *name)
{
	uint32_t cpu = get(event, "cpu_id")->value;

	counter_add(event->import, track_get(event->import, COUNTER_CPU, cpu, word(event, name)),
		    (uint32_t)get(event, "state")->value);
}

static void apply_frequency(const struct kernel_event *event)
{
	add_cpu_counter(event, "cpufreq");
}

static void apply_frequency_limits(const struct kernel_event *event)
{
	uint32_t cpu = get(event, "cpu_id")->value;
	struct import *import = event->import;

	for (int most = 1; most >= 0; most--) {
		uint32_t name =
			format_string(import, "Cpu %u %s Freq Limit", cpu, most ? "Max" : "Min");

		counter_add(import, track_get(import, COUNTER_CPU, cpu, name),
			    (uint32_t)get(event, most ? "max_freq" : "min_freq")->value);
	}
}

static void apply_idle(const struct kernel_event *event)
{
	add_cpu_counter(event, "cpuidle");
}

static void apply_oom_score(const struct kernel_event *event)
{
	counter_add_for_process_of(event->import,
				   thread_get(event->import, get(event, "pid")->value),
				   "oom_score_adj", (int16_t)get(event, "oom_score_adj")->value);
}

/* One task can change another's memory, which it then names only by a hash. */
static void apply_rss(const struct kernel_event *event)
{
	static const char *const names[] = { "mem.rss.file", "mem.rss.anon", "mem.swap",
					     "mem.rss.shmem" };
	uint64_t member = get(event, "member")->value;
	struct import *import = event->import;
	uint32_t *owner = id_slot(&import->ids, ID_ADDRESS_SPACE, get(event, "mm_id")->value, 0);

	if (get(event, "curr")->value || !get(event, "curr")->number)
		*owner = event->utid;
	else if (*owner != NONE && (*owner == event->utid || thread_of(import, *owner)->gone))
		*owner = NONE;
	if (*owner != NONE && member < ARRAY_SIZE(names))
		counter_add_for_process_of(import, *owner, names[member],
					   (int64_t)get(event, "size")->value);
}

static const struct {
	const char *name;
	void (*apply)(const struct kernel_event *event);
} meanings[] = {
	{ "print", apply_print },
	{ "sys_enter", apply_sys_enter },
	{ "sys_exit", apply_sys_exit },
	{ "sched_waking", apply_waking },
	{ "sched_blocked_reason", apply_blocked_reason },
	{ "task_newtask", apply_newtask },
	{ "task_rename", apply_rename },
	{ "sched_process_free", apply_free },
	{ "funcgraph_entry", apply_graph_entry },
	{ "funcgraph_exit", apply_graph_exit },
	{ "irq_handler_entry", apply_irq_entry },
	{ "irq_handler_exit", apply_irq_exit },
	{ "softirq_entry", apply_softirq_entry },
	{ "softirq_exit", apply_softirq_exit },
	{ "workqueue_execute_start", apply_work_start },
	{ "workqueue_execute_end", apply_work_end },
	{ "signal_generate", apply_signal_generate },
	{ "signal_deliver", apply_signal_deliver },
	{ "cpu_frequency", apply_frequency },
	{ "cpu_frequency_limits", apply_frequency_limits },
	{ "cpu_idle", apply_idle },
	{ "oom_score_adj_update", apply_oom_score },
	{ "rss_stat", apply_rss },
};

static bool learn_from_table(struct import *import, struct event_type *known,
			     const struct pf_ftrace_type *type, uint32_t number)
{
	while (type->name && type->number != number)
		type++;
	if (!type->name)
		return false;
	known->name = trace_string(import->trace, type->name);
	known->type = type;
	for (size_t i = 0; type->fields[i].name; i++)
		known->fields[known->nr_fields++] =
			(struct event_field){ trace_string(import->trace, type->fields[i].name),
					      type->fields[i].kind };
	for (size_t i = 0; i < ARRAY_SIZE(meanings); i++) {
		if (!strcmp(meanings[i].name, type->name))
			known->apply = meanings[i].apply;
	}
	return true;
}

/* Recent recorders describe the events that they have no message for. Fields come in order. */
static void learn_from_trace(struct import *import, struct event_type *known, struct span message)
{
	/* FieldDescriptorProto's uint64, fixed64, fixed32 and uint32 */
	const uint64_t unsigned_types = 1 << 4 | 1 << 6 | 1 << 7 | 1 << 13;
	struct field field, member[PF_MEMBER_TYPE + 1];

	known->name = span_string(import->trace, find_field(message, PF_MESSAGE_NAME).bytes);
	while (next_field(&message, &field) && known->nr_fields < MAX_DESCRIBED_FIELDS) {
		if (field.number != PF_MESSAGE_FIELD || !SPLIT(field.bytes, member) ||
		    member[PF_MEMBER_NUMBER].value != known->nr_fields + 1)
			continue;
		known->fields[known->nr_fields++] = (struct event_field){
			span_string(import->trace, member[PF_MEMBER_NAME].bytes),
			unsigned_types >> member[PF_MEMBER_TYPE].value % 64 & 1 ? PF_UNSIGNED :
										  PF_SIGNED,
		};
	}
}

static const struct event_type *find_type(struct import *import, uint32_t number)
{
	const struct timeline *timeline = import->timeline;
	size_t count = import->event_types.count;
	struct event_type *known;
	struct field message;

	import->event_types.value_size = sizeof(*known);
	known = dict_get(&import->event_types, &number, sizeof(number));
	if (import->event_types.count == count ||
	    learn_from_table(import, known, pf_ftrace_types, number) ||
	    learn_from_table(import, known, pf_foreign_ftrace_types, number))
		return known;
	message = kept_in(timeline, &timeline->event_types, number);
	if (message.number)
		learn_from_trace(import, known, message.bytes);
	else
		known->name = format_string(import, "event_%u", number);
	known->nameless = !message.number;
	return known;
}

static void add_typed_args(struct import *import, const struct event_type *type, struct span span)
{
	struct field field;

	while (next_field(&span, &field)) {
		struct event_field known = { NONE, PF_SIGNED };
		uint32_t string = NONE;

		if (field.number <= type->nr_fields)
			known = type->fields[field.number - 1];
		else
			known.name = format_string(import, "field_%u", field.number);
		if (field.type == WIRE_BYTES)
			string = span_string(import->trace, field.bytes);
		else if (known.kind == PF_SYMBOL)
			string = find_symbol(import, field.value);

		if (string != NONE)
			arg_add(import, known.name, known.name, ARG_STRING, string);
		else
			arg_add(import, known.name, known.name,
				known.kind == PF_SIGNED ? ARG_INT : ARG_UINT, field.value);
	}
}

/* Returns the event's name. */
static uint32_t add_generic_args(struct import *import, struct span span)
{
	struct field field, parts[PF_FIELD_UINT + 1];
	struct span name = {};

	while (next_field(&span, &field)) {
		uint32_t key;

		if (field.number == PF_GENERIC_NAME)
			name = field.bytes;
		if (field.number != PF_GENERIC_FIELD || !SPLIT(field.bytes, parts))
			continue;
		key = span_string(import->trace, parts[PF_FIELD_NAME].bytes);
		if (parts[PF_FIELD_INT].number || parts[PF_FIELD_UINT].number)
			arg_add(import, key, key, ARG_INT,
				parts[PF_FIELD_INT].value | parts[PF_FIELD_UINT].value);
		else if (parts[PF_FIELD_STRING].number)
			arg_add(import, key, key, ARG_STRING,
				span_string(import->trace, parts[PF_FIELD_STRING].bytes));
	}
	return span_string(import->trace, name);
}

void add_ftrace_event(struct import *import, uint32_t name, uint32_t cpu, uint32_t utid,
		      uint16_t flags)
{
	struct event_table *events = &import->trace->ftrace_event;
	uint32_t row = table_add(&events->table);

	events->ts[row] = import->ts;
	events->name[row] = name;
	events->cpu[row] = cpu;
	events->utid[row] = utid;
	events->arg_set_id[row] = args_take(import, NONE);
	events->common_flags[row] = flags;
}

void import_kernel_event(struct import *import, uint32_t cpu, const struct event *queued)
{
	struct field payload = kept_field(import->timeline, queued->kept);
	uint32_t utid = thread_get(import, queued->tid);
	const struct event_type *type;
	struct kernel_event event;

	import->context = &import->timeline->contexts[queued->extra];
	cover(import, import->ts);
	if (!SPLIT(payload.bytes, event.fields))
		count_stat(import, STAT_MALFORMED);
	if (payload.number == PF_FTRACE_GENERIC) {
		if (import->layers & LAYER_EVENTS)
			add_ftrace_event(import, add_generic_args(import, payload.bytes), cpu, utid,
					 0);
		return;
	}

	type = find_type(import, payload.number);
	if (type->nameless)
		count_stat(import, STAT_UNKNOWN_EVENT);
	if (import->layers & LAYER_EVENTS) {
		add_typed_args(import, type, payload.bytes);
		add_ftrace_event(import, type->name, cpu, utid, 0);
	}
	if (!type->apply || import->ts < import->timeline->all_cpus_from)
		return;
	event.import = import;
	event.type = type->type;
	event.message = payload.bytes;
	event.cpu = cpu;
	event.tid = queued->tid;
	event.utid = utid;
	type->apply(&event);
}
