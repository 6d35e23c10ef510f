// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function profiler: function_profile_enabled and trace_stat/.
 *
 * A task's value is the time that the finished callees of its innermost call
 * have taken. A call is charged to the CPU on which it returns.
 */
#include <linux/slab.h>
#include <linux/sort.h>

#include "function.h"

#define TABLE_BITS 14
/* A function's row is among this many from its hash. */
#define WINDOW 32
#define NR_ROWS (BIT(TABLE_BITS) + WINDOW)
#define NAME_WIDTH 30

struct row {
	unsigned long ip;
	u64 calls;
	u64 total_ns;
	u64 own_ns;
	__uint128_t squares; /* 64 bits would overflow with one sleep of five seconds */
};

struct kt_profile_table {
	bool busy; /* an NMI must keep out */
	struct row rows[NR_ROWS];
};

static __always_inline bool add_call(struct kt_profile_table *table, unsigned long ip, u64 ns,
				     u64 own_ns)
{
	struct row *row = &table->rows[hash_long(ip, TABLE_BITS)], *last = row + WINDOW - 1;

	for (; row->ip && row->ip != ip; row++) {
		if (row == last)
			return false;
	}
	row->ip = ip;
	row->calls++;
	row->total_ns += ns;
	row->own_ns += own_ns;
	row->squares += (__uint128_t)ns * ns;
	return true;
}

static __always_inline bool on_call(struct kt_net *net, unsigned long ip, struct kt_frame *frame)
{
	struct kt_caller *caller = kt_caller_get(net);
	unsigned long flags;

	if (unlikely(!caller))
		return false;
	raw_local_irq_save(flags);
	kt_frame_open(frame, caller, kt_stopwatch_start(), caller->value);
	caller->value = 0;
	raw_local_irq_restore(flags);
	return true;
}

static __always_inline void on_return(struct kt_net *net, unsigned long ip, struct kt_frame *frame,
				      u64 result)
{
	struct kt_profile *profile = container_of(net->owner, struct kt_profile, returns);
	struct kt_profile_table *table = profile->tables[raw_smp_processor_id()];
	unsigned long flags;
	bool added = false;
	u64 ns, own_ns;

	raw_local_irq_save(flags);
	ns = kt_stopwatch_read(frame->start);
	own_ns = ns - min(frame->caller->value, ns);
	kt_frame_close(frame, frame->saved + ns);
	if (likely(!READ_ONCE(table->busy))) {
		WRITE_ONCE(table->busy, true);
		barrier();
		added = add_call(table, ip, ns, own_ns);
		barrier();
		WRITE_ONCE(table->busy, false);
	}
	raw_local_irq_restore(flags);
	if (unlikely(!added))
		atomic_long_inc(&profile->returns.missed);
}

KT_DEFINE_HANDLERS(profile_handlers, on_call, on_return);

static void free_tables(struct kt_profile_table **tables)
{
	int cpu;

	if (!tables)
		return;
	for_each_possible_cpu(cpu)
		kvfree(tables[cpu]);
	kfree(tables);
}

static struct kt_profile_table **alloc_tables(void)
{
	struct kt_profile_table **tables = kcalloc(nr_cpu_ids, sizeof(*tables), GFP_KERNEL);
	int cpu;

	if (!tables)
		return NULL;
	for_each_possible_cpu(cpu) {
		tables[cpu] = kvzalloc_node(sizeof(**tables), GFP_KERNEL, cpu_to_node(cpu));
		if (!tables[cpu]) {
			free_tables(tables);
			return NULL;
		}
	}
	return tables;
}

static int hook_selected(struct kt_instance *inst, struct kt_profile *profile)
{
	struct kt_functions selected;
	int err = kt_returns_selected(inst, &selected) ?:
			  kt_returns_set(inst, &profile->returns, &profile_handlers, &selected);

	kt_functions_free(&selected);
	return err;
}

int kt_profile_update(struct kt_instance *inst, struct kt_function_state *function)
{
	return function->profile.on ? hook_selected(inst, &function->profile) : 0;
}

/* The last profile is kept until the new one has started. */
static int start(struct kt_instance *inst, struct kt_profile *profile)
{
	long old_missed = atomic_long_read(&profile->returns.missed);
	struct kt_profile_table **tables = alloc_tables();
	int err;

	if (!tables)
		return -ENOMEM;
	swap(profile->tables, tables);
	err = hook_selected(inst, profile);
	if (err)
		swap(profile->tables, tables);
	else
		atomic_long_sub(old_missed, &profile->returns.missed);
	free_tables(tables);
	return err;
}

static int profile_set(struct kt_instance *inst, void *state, bool on)
{
	struct kt_function_state *function = state;
	struct kt_profile *profile = &function->profile;
	int err = 0;

	if (on == profile->on)
		return 0;
	if (on)
		err = kt_function_keep(inst) ?: start(inst, profile);
	else
		kt_returns_release(&profile->returns);
	profile->on = on && !err;
	kt_function_settle(inst, function);
	return err;
}

static bool profile_is_on(void *state)
{
	struct kt_function_state *function = state;

	return function->profile.on;
}

void kt_profile_release(struct kt_profile *profile)
{
	kt_returns_release(&profile->returns);
	free_tables(profile->tables);
	profile->on = false;
}

/* The sample variance, in thousandths of a square microsecond. */
static u64 variance(const struct row *row)
{
	u64 mean = row->total_ns / row->calls, rest = row->total_ns % row->calls;
	/* total_ns squared, over calls. What this leaves out is less than calls. */
	__uint128_t centre = (__uint128_t)mean * (row->total_ns + rest);
	__uint128_t spread = row->squares - centre;
	int shift = 0;
	u64 result;

	/* A row that was copied while it changed can have the second. */
	if (row->calls < 2 || row->squares < centre)
		return 0;
	/* The kernel has no 128-bit division. */
	for (; spread > U64_MAX; spread >>= 1)
		shift++;
	result = (u64)spread / (row->calls - 1) / 1000;
	return fls64(result) + shift > 64 ? U64_MAX : result << shift;
}

static void show_row(struct seq_file *m, const struct row *row)
{
	const u64 columns[] = { row->total_ns, row->total_ns / row->calls, variance(row),
				row->own_ns };
	char name[NAME_WIDTH + 1], text[128];
	struct kt_printer p = { .pos = text, .end = text + sizeof(text) };
	int i;

	snprintf(name, sizeof(name), "%ps", (void *)row->ip);
	*strchrnul(name, ' ') = '\0';
	for (i = 0; i < ARRAY_SIZE(columns); i++) {
		kt_put_spaces(&p, 4);
		kt_put_duration(&p, columns[i]);
	}
	seq_printf(m, "  %-*s  %10llu%.*s\n", NAME_WIDTH, name, row->calls, (int)(p.pos - text),
		   text);
}

static int compare_rows(const void *a, const void *b)
{
	const struct row *left = a, *right = b;

	if (left->total_ns != right->total_ns)
		return left->total_ns > right->total_ns ? -1 : 1;
	return left->ip < right->ip ? -1 : left->ip > right->ip;
}

static int show_table(struct seq_file *m, const struct kt_profile_table *table, u64 least_ns)
{
	struct row *rows = kvmalloc(sizeof(table->rows), GFP_KERNEL);
	size_t i, count = 0;

	if (!rows)
		return -ENOMEM;
	for (i = 0; i < NR_ROWS; i++) {
		/* While the profiler runs, a row's columns may be one call apart. */
		rows[count] = data_race(table->rows[i]);
		count += rows[count].calls && rows[count].total_ns / rows[count].calls >= least_ns;
	}
	sort(rows, count, sizeof(*rows), compare_rows, NULL);
	for (i = 0; i < count && !seq_has_overflowed(m); i++) {
		show_row(m, &rows[i]);
		cond_resched();
	}
	kvfree(rows);
	return 0;
}

static int profile_show(struct kt_instance *inst, void *state, int cpu, struct seq_file *m)
{
	struct kt_profile *profile = &((struct kt_function_state *)state)->profile;
	char text[128];
	struct kt_printer losses = { .pos = text, .end = text + sizeof(text) };
	int err = 0;

	seq_puts(
		m,
		"  Function                               Hit    Time            Avg             s^2             Own\n");
	seq_puts(
		m,
		"  --------                               ---    ----            ---             ---             ---\n");
	if (profile->tables)
		err = show_table(m, profile->tables[cpu], kt_instance_sink(inst)->thresh_ns);
	kt_put_losses(&losses, &profile->returns);
	seq_write(m, text, losses.pos - text);
	return err;
}

const struct kt_profiler kt_function_profiler = {
	.is_on = profile_is_on,
	.set = profile_set,
	.show = profile_show,
};
