// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that size, gate and time an instance's buffers.
 */
#include "core/reader.h"
#include "fs/fs.h"

static u64 kilobytes(u64 nr_pages)
{
	return nr_pages * KT_NOMINAL_PAGE >> 10;
}

/* Until first use tracefs has two pages a CPU, and says so. Scripts expect the form. */
static void show_size(struct kt_instance *inst, struct seq_file *m, u64 kb, unsigned int cpus)
{
	if (kt_live(inst)->allocated)
		seq_printf(m, "%llu\n", kb);
	else
		seq_printf(m, "%llu (expanded: %u)\n", cpus * kilobytes(KT_MIN_PAGES),
			   cpus * KT_INITIAL_KB);
}

static int size_show(const struct kt_node *node, struct seq_file *m)
{
	const u32 *sizes = node->inst->nr_pages;
	u32 first = sizes[cpumask_first(kt_cpus(node->index))];
	int cpu;

	for_each_cpu(cpu, kt_cpus(node->index)) {
		if (sizes[cpu] != first) {
			seq_puts(m, "X\n");
			return 0;
		}
	}
	show_size(node->inst, m, kilobytes(first), 1);
	return 0;
}

static int size_store(const struct kt_node *node, char *text)
{
	const u64 largest = kilobytes(S32_MAX);
	u64 kb;
	int err = kt_parse_number(node->inst, text, 1, U64_MAX, &kb);

	if (err)
		return err;
	if (kb > largest)
		return kt_refuse(node->inst, -ENOMEM, "a ring holds at most %llu KB", largest);
	return kt_buffers_resize(node->inst, node->index,
				 max_t(u64, DIV_ROUND_UP(kb << 10, KT_NOMINAL_PAGE), KT_MIN_PAGES));
}

static int total_size_show(const struct kt_node *node, struct seq_file *m)
{
	struct kt_buffer *live = kt_live(node->inst);
	unsigned int cpus = 0;
	u64 kb = 0;
	int cpu;

	for_each_possible_cpu(cpu) {
		if (!cpu_online(cpu) && !kt_cpu_buffer(live, cpu)->area.pages)
			continue;
		kb += kilobytes(node->inst->nr_pages[cpu]);
		cpus++;
	}
	show_size(node->inst, m, kb, cpus);
	return 0;
}

static int on_show(const struct kt_node *node, struct seq_file *m)
{
	seq_printf(m, "%d\n", kt_is_tracing(node->inst));
	return 0;
}

static int on_store(const struct kt_node *node, char *text)
{
	struct kt_instance *inst = node->inst;
	u64 on;
	int err = kt_parse_number(inst, text, 0, U64_MAX, &on);

	if (err)
		return err;
	kt_set_tracing(inst, on);
	if (inst->tracer->switched)
		inst->tracer->switched(inst, inst->states[inst->plugin]);
	return 0;
}

static int cpumask_show(const struct kt_node *node, struct seq_file *m)
{
	seq_printf(m, "%*pb\n", cpumask_pr_args(node->inst->cpumask));
	return 0;
}

/* Overwrites @mask. */
static int set_cpus(struct kt_instance *inst, struct cpumask *mask)
{
	int err;

	/* The difference, applied once, makes the change, and applied again undoes it. */
	cpumask_xor(mask, mask, inst->cpumask);
	cpumask_xor(inst->cpumask, inst->cpumask, mask);
	err = kt_tracer_update(inst, KT_CHANGE_CPUS);
	if (err)
		cpumask_xor(inst->cpumask, inst->cpumask, mask);
	kt_buffers_configure(inst);
	return err;
}

static int cpumask_store(const struct kt_node *node, char *text)
{
	cpumask_var_t mask;
	int err;

	if (!zalloc_cpumask_var(&mask, GFP_KERNEL))
		return -ENOMEM;
	err = *text ? cpumask_parse(text, mask) : -EINVAL;
	if (err == -EOVERFLOW)
		kt_refuse(node->inst, err, "the mask has more than %u CPUs", nr_cpu_ids);
	else if (err)
		kt_refuse(node->inst, err, "expected a hexadecimal mask");
	else
		err = set_cpus(node->inst, mask);
	free_cpumask_var(mask);
	return err;
}

static int clock_show(const struct kt_node *node, struct seq_file *m)
{
	const struct kt_clock *clock;

	for (clock = kt_clocks; clock->name; clock++) {
		seq_printf(m, clock == node->inst->clock ? "[%s]" : "%s", clock->name);
		seq_putc(m, clock[1].name ? ' ' : '\n');
	}
	return 0;
}

static int clock_store(const struct kt_node *node, char *text)
{
	const struct kt_clock *clock;

	for (clock = kt_clocks; clock->name; clock++) {
		if (!strcmp(clock->name, text)) {
			kt_buffers_set_clock(node->inst, clock);
			return 0;
		}
	}
	return kt_refuse(node->inst, -EINVAL, "no such clock: see trace_clock");
}

/* Of a few tries, the one that was least disturbed. */
static int clock_snapshot_show(const struct kt_node *node, struct seq_file *m)
{
	u64 (*read)(void) = node->inst->clock->read;
	u64 best = U64_MAX, trace = 0, boot = 0;
	int try;

	for (try = 0; try < 4; try++) {
		u64 before, during, span;

		preempt_disable();
		before = read();
		during = ktime_get_boot_fast_ns();
		span = read() - before;
		preempt_enable();
		if (span < best) {
			best = span;
			trace = before + span / 2;
			boot = during;
		}
	}
	seq_printf(m, "trace: %llu\nboot: %llu\n", trace, boot);
	return 0;
}

static void show_time(struct kt_instance *inst, struct seq_file *m, const char *name, u64 time)
{
	u64 us = DIV_ROUND_CLOSEST_ULL(time, NSEC_PER_USEC);

	if (inst->clock->in_ns)
		seq_printf(m, "%s: %5llu.%06llu\n", name, us / USEC_PER_SEC, us % USEC_PER_SEC);
	else
		seq_printf(m, "%s: %llu\n", name, time);
}

static int stats_show(const struct kt_node *node, struct seq_file *m)
{
	struct kt_instance *inst = node->inst;
	struct kt_reader *reader = kt_reader_create(inst, node->index, KT_READ_LIVE);
	const struct kt_record *oldest;
	struct kt_ring_stats stats;

	if (IS_ERR(reader))
		return PTR_ERR(reader);
	kt_reader_begin(reader);
	oldest = kt_reader_peek(reader);
	kt_buffer_stats(inst, reader->buffer, node->index, &stats);

	seq_printf(m, "entries: %llu\noverrun: %llu\ncommit overrun: %llu\nbytes: %llu\n",
		   stats.entries, stats.overrun, stats.lapped, stats.bytes);
	show_time(inst, m, "oldest event ts", oldest ? oldest->time : 0);
	show_time(inst, m, "now ts", inst->clock->read());
	seq_printf(m, "dropped events: %llu\nread events: %llu\n", stats.dropped, stats.read);

	kt_reader_end(reader);
	kt_reader_destroy(reader);
	return 0;
}

const struct kt_entry kt_buffer_files[] = {
	{
		.name = "tracing_on",
		.help = "0 stops recording, and 1 resumes it",
		.show = on_show,
		.store = on_store,
	},
	{
		.name = "tracing_cpumask",
		.help = "the CPUs that record, in hexadecimal",
		.show = cpumask_show,
		.store = cpumask_store,
	},
	{
		.name = "trace_clock",
		.help = "the clock; changing it clears the buffers",
		.show = clock_show,
		.store = clock_store,
	},
	{
		.name = "clock_snapshot",
		.help = "one moment, on that clock and on CLOCK_BOOTTIME",
		.show = clock_snapshot_show,
	},
	{
		.name = "buffer_size_kb",
		.help = "the size of each CPU's buffer",
		.show = size_show,
		.store = size_store,
	},
	{
		.name = "buffer_total_size_kb",
		.help = "the size of them all",
		.show = total_size_show,
	},
	{},
};

const struct kt_entry kt_cpu_buffer_files[] = {
	{ .name = "buffer_size_kb", .show = size_show, .store = size_store },
	{ .name = "stats", .show = stats_show },
	{},
};
