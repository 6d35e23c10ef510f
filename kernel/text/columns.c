// SPDX-License-Identifier: GPL-2.0-only
/*
 * The columns that start a line: task, CPU, flags and time.
 */
#include "text/text.h"

static const char *find_name(int pid, struct kt_task *task)
{
	if (pid && kt_task_find(pid, task))
		return task->name;
	task->tgid = 0;
	return pid ? "<...>" : "<idle>";
}

/* Right-aligned in @width columns, and cut to them. */
static void put_name(struct kt_printer *p, const char *name, int width)
{
	size_t len = strnlen(name, width ?: TASK_COMM_LEN);

	kt_put_spaces(p, width - len);
	kt_put_traced(p, name, len);
}

/* With a @width of zero, just the name. */
void kt_put_task_name(struct kt_printer *p, int pid, int width)
{
	struct kt_task task;

	put_name(p, find_name(pid, &task), width);
}
EXPORT_SYMBOL_GPL(kt_put_task_name);

static noinline void make_task_column(struct kt_printer *p, struct kt_task_column *column, int pid)
{
	bool latency = kt_printer_option(p, KT_OPT_LATENCY_FORMAT);
	struct kt_printer out = { .pos = column->text, .end = column->text + sizeof(column->text) };
	struct kt_task task;

	put_name(&out, find_name(pid, &task), latency ? 8 : 16);
	kt_put_char(&out, '-');
	kt_put_number(&out, pid, -7, ' ');
	kt_put_char(&out, ' ');

	if (kt_printer_option(p, KT_OPT_RECORD_TGID) && !latency) {
		if (task.tgid)
			kt_printf(&out, "(%7d) ", task.tgid);
		else
			kt_put(&out, "(-------) ");
	}
	column->pid = pid;
	column->len = out.pos - column->text;
}

/* Three flags as a number, the first its lowest bit. */
static __always_inline int pick(u8 flags, u8 first, u8 second, u8 third)
{
	return (flags & first ? 1 : 0) + (flags & second ? 2 : 0) + (flags & third ? 4 : 0);
}

void kt_put_flags(struct kt_printer *p, const struct kt_record *record)
{
	static const char depth[] = ".123456789abcdef";
	u8 flags = record->flags;
	char *out = p->pos;

	if (unlikely(p->end - out < 5))
		return;
	out[0] = ".dbD"[pick(flags, KT_FLAG_IRQS_OFF, KT_FLAG_BH_OFF, 0)];
	out[1] = ".npNlbLB"[pick(flags, KT_FLAG_NEED_RESCHED, KT_FLAG_PREEMPT_RESCHED,
				 KT_FLAG_LAZY_RESCHED)];
	out[2] = ".shHzzZZ"[pick(flags, KT_FLAG_SOFTIRQ, KT_FLAG_HARDIRQ, KT_FLAG_NMI)];
	out[3] = depth[record->depth & 0xf];
	out[4] = depth[record->depth >> 4];
	p->pos = out + 5;
}
EXPORT_SYMBOL_GPL(kt_put_flags);

/* Twelve columns: seconds to the nearest microsecond, or a count. */
void kt_put_time(struct kt_printer *p, u64 time)
{
	u64 us = (time + NSEC_PER_USEC / 2) / NSEC_PER_USEC;

	if (unlikely(!kt_text_of(p)->in_ns)) {
		kt_put_number(p, time, 12, ' ');
		return;
	}
	kt_put_number(p, us / USEC_PER_SEC, 5, ' ');
	kt_put_char(p, '.');
	kt_put_number(p, us % USEC_PER_SEC, 6, '0');
}
EXPORT_SYMBOL_GPL(kt_put_time);

static noinline void put_latency_columns(struct kt_printer *p, const struct kt_record *record)
{
	struct kt_text *text = kt_text_of(p);
	u64 time = record->time - min(text->origin, record->time);

	kt_put_number(p, record->cpu, 3, ' ');
	kt_put_flags(p, record);
	kt_put_char(p, ' ');
	kt_put_number(p, text->in_ns ? DIV_ROUND_CLOSEST_ULL(time, NSEC_PER_USEC) : time, 4, ' ');
	if (text->in_ns) {
		kt_put(p, "us");
		text->delay_mark = p->pos;
		kt_put_char(p, ' ');
	}
}

void kt_put_columns(struct kt_printer *p, const struct kt_record *record)
{
	struct kt_task_column *task = &kt_text_of(p)->task;

	if (unlikely(task->pid != record->pid))
		make_task_column(p, task, record->pid);
	kt_put_bytes(p, task->text, task->len);

	if (unlikely(kt_printer_option(p, KT_OPT_LATENCY_FORMAT))) {
		put_latency_columns(p, record);
	} else {
		kt_put_char(p, '[');
		kt_put_number(p, record->cpu, 3, '0');
		kt_put(p, "] ");
		if (kt_printer_option(p, KT_OPT_IRQ_INFO))
			kt_put_flags(p, record);
		kt_put_char(p, ' ');
		kt_put_time(p, record->time);
	}
	kt_put(p, ": ");
}
