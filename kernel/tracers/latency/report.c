// SPDX-License-Identifier: GPL-2.0-only
/*
 * The trace file: the worst case in ftrace's latency format, then the log of cases.
 */
#include <linux/slab.h>
#include <linux/utsname.h>

#include "latency.h"

static u64 to_us(u64 time)
{
	return time / NSEC_PER_USEC;
}

const char *lat_context_name(u32 count)
{
	return count & HARDIRQ_MASK ? "hardirq" : count & SOFTIRQ_OFFSET ? "softirq" : "task";
}

static const char *name_of(const struct lat_task *task)
{
	return task->pid ? task->name : task->name[0] ? "<idle>" : "<...>";
}

static void put_name(struct kt_printer *p, const struct lat_task *task, int width)
{
	const char *name = name_of(task);
	size_t len = strnlen(name, width ?: TASK_COMM_LEN - 1);

	kt_put_spaces(p, width - len);
	kt_put_traced(p, name, len);
}

void lat_put_task(struct kt_printer *p, const struct lat_task *task)
{
	put_name(p, task, 0);
	kt_printf(p, "-%d", task->pid);
}

static void put_stack(struct kt_printer *p, const char *prefix, const struct lat_stack *stack)
{
	unsigned int i;

	for (i = 0; i < stack->depth; i++) {
		kt_printf(p, "%s => ", prefix);
		kt_put_symbol(p, stack->frames[i], KT_SYMBOL_OPTIONS);
		kt_put_char(p, '\n');
	}
}

/* The innermost frame that is not a lock's. */
static unsigned long end_ip(const struct lat_stack *stack)
{
	unsigned int i = 0;

	while (i + 1 < stack->depth && in_lock_functions(stack->frames[i]))
		i++;
	return stack->frames[i];
}

static void print_case(struct kt_printer *p, const struct kt_record *record)
{
	struct lat_case found = {};

	memcpy(&found, record->data, min_t(size_t, record->size, sizeof(found)));
	kt_printf(p, "%llu us", to_us(found.length));
	if (found.error)
		kt_printf(p, " +-%llu", DIV_ROUND_UP(found.error, NSEC_PER_USEC));
	if (found.age)
		kt_printf(p, " (%llu us ago)", to_us(found.age));
	if (found.waiter.pid) {
		kt_put(p, " for ");
		lat_put_task(p, &found.waiter);
		kt_put(p, ", behind ");
	} else {
		kt_put(p, " in ");
		kt_put_symbol(p, end_ip(&found.stack), KT_SYMBOL_OPTIONS);
		kt_printf(p, ", %s context, ", lat_context_name(found.count));
	}
	lat_put_task(p, &found.task);
	kt_put_char(p, '\n');
	put_stack(p, "", &found.stack);
}

struct kt_record_type lat_types[] = {
	{ .name = "latency", .print = print_case },
	{},
};

/* One sentence, without a newline. */
void lat_put_method(struct kt_printer *p, const struct lat *lat)
{
	u64 period = to_us(READ_ONCE(lat->period));

	if (lat->method != &lat_sampled_method) {
		kt_put(p, "exact, from tracepoints");
		return;
	}
	kt_printf(p, "sampled every %llu us: finds all of %llu us or more, to about +-%llu us",
		  period, (lat->kind == LAT_IRQS ? 3 : 4) * period,
		  lat->kind == LAT_IRQS ? period / 2 : period);
	if (lat->kind & LAT_PREEMPT && !IS_ENABLED(CONFIG_PREEMPT_COUNT))
		kt_put(p,
		       "; this kernel keeps no preempt count, so a case is how long a due reschedule was put off");
	if (lat->kind & LAT_IRQS && atomic_read(&lat->nmi_cpus))
		kt_printf(p, "; stacks by NMI on %d CPUs", atomic_read(&lat->nmi_cpus));
	else if (lat->kind & LAT_IRQS)
		kt_put(p, "; no NMI, so stacks are from where interrupts came back on");
}

/* The columns of a line that comes @delay before the next. */
static void put_columns(struct kt_printer *p, const struct lat_task *task,
			const struct kt_record *record, u64 delay)
{
	const char *mark = " +!#*@$";

	for (delay = to_us(delay); delay > 10 && mark[1]; delay /= 10)
		mark++;
	put_name(p, task, 8);
	kt_printf(p, "-%-7d %3u", task->pid, record->cpu);
	kt_put_flags(p, record);
	kt_printf(p, " %4lluus%c: ", to_us(record->time), *mark);
}

static struct kt_record line_at(u64 time, u32 cpu, u32 count, bool irqs_off)
{
	return (struct kt_record){
		.time = time,
		.cpu = cpu,
		.depth = min_t(u32, count & PREEMPT_MASK, 15),
		.flags = (irqs_off ? KT_FLAG_IRQS_OFF : 0) |
			 (count & HARDIRQ_MASK ? KT_FLAG_HARDIRQ : 0) |
			 (count & SOFTIRQ_OFFSET ? KT_FLAG_SOFTIRQ : 0) |
			 (count & SOFTIRQ_MASK & ~SOFTIRQ_OFFSET ? KT_FLAG_BH_OFF : 0),
	};
}

static void put_stack_line(struct kt_printer *p, const struct lat_task *task,
			   const struct kt_record *line, const struct lat_stack *stack, u64 delay)
{
	put_columns(p, task, line, delay);
	kt_put(p, "<stack trace>\n");
	put_stack(p, "", stack);
}

static void put_symbol_line(struct kt_printer *p, unsigned long ip)
{
	kt_put_symbol(p, ip, KT_SYMBOL_OPTIONS);
	kt_put_char(p, '\n');
}

/* A sample cannot tell where a section began. */
static unsigned long start_ip(const struct lat_case *found)
{
	return found->start_ip ?: end_ip(&found->stack);
}

static void put_section(struct kt_printer *p, const struct lat_case *found)
{
	struct kt_record line = line_at(0, found->cpu, found->count, found->irqs_off);

	put_columns(p, &found->task, &line, found->length);
	put_symbol_line(p, start_ip(found));
	line.time = found->length;
	put_columns(p, &found->task, &line, 0);
	put_symbol_line(p, end_ip(&found->stack));
	put_stack_line(p, &found->task, &line, &found->stack, 0);
}

/* The wakeup or the switch: @time into the wait, and @delay before the next. */
static void put_event(struct kt_printer *p, const struct lat_event *event, const char *arrow,
		      u32 cpu, const struct lat_task *waiter, u64 time, u64 delay)
{
	struct kt_record line = line_at(time, event->cpu, event->count, true);

	put_columns(p, &event->task, &line, event->stack.depth ? 0 : delay);
	kt_printf(p, " %7d:%3d:%c %s [%03u] %7d:%3d:%c ", event->task.pid, event->task.prio,
		  event->task.state, arrow, cpu, waiter->pid, waiter->prio, waiter->state);
	put_name(p, waiter, 0);
	kt_put_char(p, '\n');
	if (event->stack.depth)
		put_stack_line(p, &event->task, &line, &event->stack, delay);
}

static void put_wait(struct kt_printer *p, const struct lat_case *found,
		     const struct lat_wait *wait)
{
	const struct lat_runner *runner;
	u64 rest = found->length;

	put_event(p, &wait->wake, "  +", wait->target_cpu, &found->waiter, 0, found->length);
	put_event(p, &wait->arrival, "==>", found->cpu, &found->waiter, found->length, 0);

	kt_put(p, "#\n# ran in its place, and where each gave up the CPU:\n");
	for (runner = wait->runners; runner < wait->runners + LAT_RUNNERS && runner->time;
	     runner++) {
		kt_printf(p, "# %8llu us  ", to_us(runner->time));
		lat_put_task(p, &runner->task);
		kt_put_char(p, '\n');
		put_stack(p, "#            ", &runner->stack);
		rest -= min(rest, runner->time);
	}
	if (to_us(rest))
		kt_printf(p, "# %8llu us  others\n", to_us(rest));
}

static const char *preemption_model(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		return "preempt_rt";
	if (preempt_model_none())
		return "server";
	return preempt_model_voluntary() ? "desktop" : "preempt";
}

static const char *tracer_name(unsigned int kind)
{
	if (kind & LAT_WAKEUP)
		return kind & LAT_ONLY_DL ? "wakeup_dl" :
		       kind & LAT_ONLY_RT ? "wakeup_rt" :
					    "wakeup";
	if (kind & LAT_PREEMPT)
		return kind & LAT_IRQS ? "preemptirqsoff" : "preemptoff";
	return kind & LAT_IRQS ? "irqsoff" : "softirqsoff";
}

static void put_title(struct kt_printer *p, const struct lat *lat, const struct lat_worst *worst)
{
	const struct lat_case *found = &worst->found;
	const struct lat_task *task = found->waiter.pid ? &found->waiter : &found->task;
	int lines = 3 + (found->waiter.pid && worst->wait.wake.stack.depth);

	kt_printf(p, "# %s latency trace v1.1.5 on %s\n", tracer_name(lat->kind),
		  init_utsname()->release);
	kt_put(p, "# --------------------------------------------------------------------\n");
	kt_printf(p, "# latency: %llu us, #%d/%d, CPU#%u | (M:%s VP:0, KP:0, SP:0 HP:0 #P:%u)\n",
		  to_us(found->length), lines, lines, found->cpu, preemption_model(),
		  num_online_cpus());
	kt_put(p, "#    -----------------\n#    | task: ");
	lat_put_task(p, task);
	kt_printf(p, " (uid:%u nice:%d policy:%u rt_prio:%u)\n#    -----------------\n",
		  from_kuid_munged(current_user_ns(), KUIDT_INIT(task->uid)), task->nice,
		  task->policy, task->rt_priority);
	if (!found->waiter.pid) {
		kt_put(p, "#  => started at: ");
		put_symbol_line(p, start_ip(found));
		kt_put(p, "#  => ended at:   ");
		put_symbol_line(p, end_ip(&found->stack));
	}
	kt_put(p, "#\n");
}

static void put_worst(struct kt_printer *p, const struct lat_worst *worst)
{
	u64 options = p->options;

	p->options |= BIT_ULL(KT_OPT_LATENCY_FORMAT) | BIT_ULL(KT_OPT_CONTEXT_INFO);
	kt_put_headings(p);
	p->options = options;

	if (worst->found.waiter.pid)
		put_wait(p, &worst->found, &worst->wait);
	else
		put_section(p, &worst->found);
	kt_put(p, "#\n");
}

void lat_print_header(struct kt_printer *p, void *state)
{
	struct lat_worst *worst = kmalloc(sizeof(*worst), GFP_KERNEL | __GFP_NOFAIL);
	struct lat *lat = state;

	/* [results]: a reader can come while the tracer is starting. */
	if (smp_load_acquire(&lat->results)) {
		bool any = lat_copy_worst(lat, worst);

		if (any)
			put_title(p, lat, worst);
		kt_put(p, "# method: ");
		lat_put_method(p, lat);
		kt_put(p, "\n#\n");
		if (any)
			put_worst(p, worst);
	}
	kfree(worst);
	kt_put_counts(p);
	kt_put_headings(p);
}
