// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function_graph tracer: its text, which is ftrace's to the column.
 */
#include "function.h"

#define INDENT 2
#define TASK_WIDTH 14
#define TASK_NAME_WIDTH 7
#define RULE " ------------------------------------------\n"

static bool is_type(const struct kt_record *record, enum kt_function_type kind)
{
	return record->type == kt_function_types[kind].id;
}

static bool has_column(const struct kt_printer *p, enum kt_option option)
{
	return kt_printer_option(p, KT_OPT_CONTEXT_INFO) && kt_printer_option(p, option);
}

static int count_digits(u64 number)
{
	int digits = 1;

	for (; number >= 10; number /= 10)
		digits++;
	return digits;
}

/* Microseconds to seven digits, in twelve columns. */
void kt_put_duration(struct kt_printer *p, u64 ns)
{
	static const u16 dropped[] = { 1000, 100, 10, 1 };
	int width = count_digits(ns / NSEC_PER_USEC);
	int decimals = clamp(7 - width, 0, 3);

	kt_put_number(p, ns / NSEC_PER_USEC, 0, ' ');
	if (decimals) {
		kt_put_char(p, '.');
		kt_put_number(p, ns % NSEC_PER_USEC / dropped[decimals], decimals, '0');
		width += 1 + decimals;
	}
	kt_put(p, " us ");
	kt_put_spaces(p, 8 - width);
}

static void put_duration_column(struct kt_printer *p, u64 ns)
{
	const char *mark = " +!#*@$";
	u64 limit = 10 * NSEC_PER_USEC;

	if (!has_column(p, KT_OPT_GRAPH_DURATION))
		return;
	for (; kt_printer_option(p, KT_OPT_GRAPH_OVERHEAD) && mark[1] && ns > limit; limit *= 10)
		mark++;
	kt_put_char(p, *mark);
	kt_put_char(p, ' ');
	kt_put_duration(p, ns);
	kt_put(p, "|  ");
}

static void put_no_duration(struct kt_printer *p)
{
	if (has_column(p, KT_OPT_GRAPH_DURATION))
		kt_put(p, "              |  ");
}

static void put_cpu_column(struct kt_printer *p, int cpu)
{
	kt_put_number(p, cpu, 1 + count_digits(nr_cpu_ids - 1), ' ');
	kt_put(p, ") ");
}

/* "name-pid", centred. */
static void put_task(struct kt_printer *p, int pid)
{
	char text[4 * TASK_NAME_WIDTH + 16];
	struct kt_printer task = { .pos = text, .end = text + sizeof(text) };
	const char *start;
	int spare;

	kt_put_task_name(&task, pid, TASK_NAME_WIDTH);
	kt_put_char(&task, '-');
	kt_put_number(&task, pid, 0, ' ');
	start = skip_spaces(text);

	spare = TASK_WIDTH - (task.pos - start);
	kt_put_spaces(p, spare / 2);
	kt_put_bytes(p, start, task.pos - start);
	kt_put_spaces(p, spare - spare / 2);
}

/* Those before the duration. */
static void put_columns(struct kt_printer *p, const struct kt_record *record)
{
	if (has_column(p, KT_OPT_GRAPH_ABSTIME)) {
		kt_put_time(p, record->time);
		kt_put(p, " |  ");
	}
	if (has_column(p, KT_OPT_GRAPH_CPU))
		put_cpu_column(p, record->cpu);
	if (has_column(p, KT_OPT_GRAPH_PROC)) {
		put_task(p, record->pid);
		kt_put(p, " | ");
	}
	if (has_column(p, KT_OPT_LATENCY_FORMAT)) {
		kt_put_char(p, ' ');
		kt_put_flags(p, record);
		kt_put(p, " | ");
	}
}

static void put_task_switch(struct kt_printer *p, const struct kt_record *record)
{
	struct kt_graph_reader *reader = p->cpu_state;

	if (reader->started && reader->pid != record->pid) {
		kt_put(p, RULE);
		put_cpu_column(p, record->cpu);
		put_task(p, reader->pid);
		kt_put(p, " => ");
		put_task(p, record->pid);
		kt_put(p, "\n" RULE "\n");
	}
	reader->started = true;
	reader->pid = record->pid;
}

static void put_irq_marker(struct kt_printer *p, const struct kt_record *record, const char *arrow)
{
	bool column = has_column(p, KT_OPT_GRAPH_DURATION);

	put_columns(p, record);
	kt_put_spaces(p, column ? 2 : 0);
	kt_put(p, arrow);
	kt_put(p, column ? " |\n" : "\n");
}

/* An interrupt may make several outermost calls, which share one pair of markers. */
static void end_irq_call(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_record *next = kt_printer_peek(p);
	struct kt_graph_reader *reader = p->cpu_state;

	reader->irq_continues = next && next->pid == record->pid && is_type(next, KT_GRAPH_ENTRY) &&
				((const struct kt_graph_entry *)next->data)->place &
					KT_PLACE_IRQ_EDGE;
	if (!reader->irq_continues)
		put_irq_marker(p, record, "<==========");
}

static void put_function(struct kt_printer *p, const struct kt_graph_entry *call)
{
	kt_put_symbol(p, kt_text_unpack(call->ip), KT_SYMBOL_MODULE);
}

/* The type is unknown, so what looks like an errno in 32 or 64 bits is shown as one. */
static void put_value(struct kt_printer *p, u64 value)
{
	unsigned long error = value >> 32 ? value : (s32)value;

	if (IS_ERR_VALUE(error) && !kt_printer_option(p, KT_OPT_GRAPH_RETVAL_HEX))
		kt_printf(p, "= %ld", (long)error);
	else
		kt_printf(p, "= 0x%llx", value);
}

static void put_leaf(struct kt_printer *p, const struct kt_graph_exit *exit)
{
	put_function(p, &exit->call);
	kt_put(p, "();");
	if (kt_printer_option(p, KT_OPT_GRAPH_RETVAL)) {
		kt_put(p, " /* ");
		put_value(p, exit->value);
		kt_put(p, " */");
	}
}

static void put_brace(struct kt_printer *p, const struct kt_graph_exit *exit, bool named)
{
	bool value = kt_printer_option(p, KT_OPT_GRAPH_RETVAL);

	kt_put_char(p, '}');
	if (!named && !value)
		return;
	kt_put(p, " /* ");
	put_function(p, &exit->call);
	if (value) {
		kt_put_char(p, ' ');
		put_value(p, exit->value);
	}
	kt_put(p, " */");
}

/* Note which function is open at a depth, and return which was. Zero stands for none. */
static s32 swap_entered(struct kt_graph_reader *reader, u32 depth, s32 ip)
{
	if (depth >= ARRAY_SIZE(reader->entered))
		return 0;
	swap(reader->entered[depth], ip);
	return ip;
}

/* From the duration on. */
static void put_return(struct kt_printer *p, const struct kt_record *record,
		       const struct kt_graph_exit *exit, bool leaf)
{
	struct kt_graph_reader *reader = p->cpu_state;
	u32 depth = exit->call.place & KT_PLACE_DEPTH;
	s32 entered = swap_entered(reader, depth, 0);

	reader->open = depth;
	put_duration_column(p, exit->ns);
	kt_put_spaces(p, depth * INDENT);
	if (leaf)
		put_leaf(p, exit);
	else
		put_brace(p, exit,
			  entered != exit->call.ip || kt_printer_option(p, KT_OPT_GRAPH_TAIL));
	kt_put_char(p, '\n');

	if (exit->call.place & KT_PLACE_IRQ_EDGE)
		end_irq_call(p, record);
}

static void put_call(struct kt_printer *p, const struct kt_record *record,
		     struct kt_graph_entry call)
{
	const struct kt_record *next = kt_printer_peek(p);
	struct kt_graph_reader *reader = p->cpu_state;
	u32 depth = call.place & KT_PLACE_DEPTH;

	if (call.place & KT_PLACE_IRQ_EDGE && !reader->irq_continues)
		put_irq_marker(p, record, "==========>");
	reader->irq_continues = false;
	put_columns(p, record);

	if (next && next->pid == record->pid && is_type(next, KT_GRAPH_EXIT) &&
	    !memcmp(next->data, &call, sizeof(call))) {
		struct kt_graph_exit exit = *(const struct kt_graph_exit *)next->data;

		kt_printer_skip(p);
		put_return(p, record, &exit, true);
		return;
	}

	swap_entered(reader, depth, call.ip);
	reader->open = depth + 1;
	put_no_duration(p);
	kt_put_spaces(p, depth * INDENT);
	put_function(p, &call);
	kt_put(p, "() {\n");
}

static void put_comment(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_graph_reader *reader = p->cpu_state;
	const char *text = record->data;

	put_columns(p, record);
	put_no_duration(p);
	/* As in ftrace, comments in the outermost call are not indented. */
	kt_put_spaces(p, reader->open > 1 ? reader->open * INDENT : 0);
	kt_put(p, "/* ");
	if (record->type == KT_TYPE_MARKER) {
		kt_put_traced(p, text,
			      record->size - (record->size && text[record->size - 1] == '\n'));
	} else {
		kt_put_payload(p, record);
		p->pos -= p->pos[-1] == '\n';
	}
	kt_put(p, " */\n");
}

void kt_graph_print_line(struct kt_printer *p, const struct kt_record *record)
{
	/* Looking at the next record invalidates this one. */
	const struct kt_record copy = *record;
	const struct kt_graph_entry *call = record->data;
	bool entry = is_type(record, KT_GRAPH_ENTRY), exit = is_type(record, KT_GRAPH_EXIT);

	if (record->type == KT_TYPE_STACK_ID || record->type == KT_TYPE_STACK) {
		kt_put_line(p, record);
		return;
	}
	if ((entry || exit) && call->place & KT_PLACE_IRQ &&
	    !kt_printer_option(p, KT_OPT_GRAPH_IRQS))
		return;

	put_task_switch(p, record);
	if (entry) {
		put_call(p, &copy, *call);
	} else if (exit) {
		struct kt_graph_exit payload = *(const struct kt_graph_exit *)record->data;

		put_columns(p, record);
		put_return(p, &copy, &payload, false);
	} else {
		put_comment(p, record);
	}
}

/* These two serve a snapshot that has outlasted the tracer. */
void kt_graph_print_entry(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_graph_entry *call = record->data;

	kt_put_spaces(p, (call->place & KT_PLACE_DEPTH) * INDENT);
	put_function(p, call);
	kt_put(p, "() {\n");
}

void kt_graph_print_exit(struct kt_printer *p, const struct kt_record *record)
{
	const struct kt_graph_exit *exit = record->data;

	kt_put_spaces(p, (exit->call.place & KT_PLACE_DEPTH) * INDENT);
	put_brace(p, exit, true);
	kt_put_char(p, ' ');
	kt_put_duration(p, exit->ns);
	kt_put_char(p, '\n');
}

/* Comment lines, if there is anything to say. */
void kt_put_losses(struct kt_printer *p, struct kt_returns *returns)
{
	unsigned long missed;
	u32 unhooked;

	kt_returns_losses(returns, &missed, &unhooked);
	if (missed)
		kt_printf(p, "# missed calls or returns: %lu\n", missed);
	if (unhooked)
		kt_printf(p, "# functions that cannot be probed: %u\n", unhooked);
}

void kt_graph_print_header(struct kt_printer *p, void *state)
{
	static const struct {
		enum kt_option option;
		const char *lines[2];
	} headings[] = {
		{ KT_OPT_GRAPH_ABSTIME, { "     TIME       ", "      |         " } },
		{ KT_OPT_GRAPH_CPU, { " CPU", " |  " } },
		{ KT_OPT_GRAPH_PROC, { "  TASK/PID       ", "   |    |        " } },
		{ KT_OPT_LATENCY_FORMAT, { "||||   ", "||||   " } },
		{ KT_OPT_GRAPH_DURATION, { "  DURATION   ", "   |   |      " } },
		{ KT_OPT_CONTEXT_INFO,
		  { "               FUNCTION CALLS\n", "               |   |   |   |\n" } },
	};
	struct kt_function_state *function = state;
	int line, i;

	kt_put_losses(p, &function->graph.returns);
	for (line = 0; line < 2 && kt_printer_option(p, KT_OPT_CONTEXT_INFO); line++) {
		kt_put_char(p, '#');
		for (i = 0; i < ARRAY_SIZE(headings); i++) {
			if (kt_printer_option(p, headings[i].option))
				kt_put(p, headings[i].lines[line]);
		}
	}
}
