// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files of latency/ that show results. They are empty unless one of the tracers is selected.
 */
#include <linux/slab.h>

#include "latency.h"

static const char *const counter_names[LAT_NR_COUNTERS] = {
	[LAT_OVER] = "over_threshold",	     [LAT_UNRANKED] = "not_ranked",
	[LAT_UNTIMED] = "not_timed",	     [LAT_NOT_CODE] = "late_outside_kernel",
	[LAT_STOLEN] = "late_from_stealing",
};

static u64 cases_in(const struct lat *lat, int cpu, int bucket)
{
	return READ_ONCE(per_cpu_ptr(lat->counts, cpu)->buckets[bucket]);
}

static u64 all_cases_in(const struct lat *lat, int bucket)
{
	u64 sum = 0;
	int cpu;

	for_each_possible_cpu(cpu)
		sum += cases_in(lat, cpu, bucket);
	return sum;
}

int lat_summary_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	char text[320];
	struct kt_printer p = { .pos = text, .end = text + sizeof(text) };
	const struct lat *lat = state;
	u64 sum = 0;
	int i, cpu;

	if (!lat->running)
		return 0;
	for (i = 0; i < LAT_BUCKETS; i++)
		sum += all_cases_in(lat, i);
	lat_put_method(&p, lat);
	seq_printf(m, "method: %.*s\nthreshold_us: %llu\ncases: %llu\n", (int)(p.pos - text), text,
		   lat_threshold(lat) / NSEC_PER_USEC, sum);

	for (i = 0; i < LAT_NR_COUNTERS; i++) {
		sum = 0;
		for_each_possible_cpu(cpu)
			sum += READ_ONCE(per_cpu_ptr(lat->counts, cpu)->counters[i]);
		seq_printf(m, "%s: %llu\n", counter_names[i], sum);
	}
	return 0;
}

/* Those that are traced now, and any other that has had a case. */
static void find_columns(const struct lat *lat, struct cpumask *columns)
{
	int cpu;

	cpumask_and(columns, lat->mask, cpu_online_mask);
	for_each_possible_cpu(cpu) {
		const struct lat_counts *counts = per_cpu_ptr(lat->counts, cpu);

		if (memchr_inv(counts->buckets, 0, sizeof(counts->buckets)))
			cpumask_set_cpu(cpu, columns);
	}
}

int lat_histogram_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	int cpu, first = 0, last = LAT_BUCKETS - 1;
	const struct lat *lat = state;
	cpumask_var_t columns;
	char name[16];

	if (!lat->running)
		return 0;
	if (!zalloc_cpumask_var(&columns, GFP_KERNEL))
		return -ENOMEM;
	find_columns(lat, columns);
	while (last >= 0 && !all_cases_in(lat, last))
		last--;
	while (first < last && !all_cases_in(lat, first))
		first++;

	seq_printf(m, "%10s", "from_us");
	for_each_cpu(cpu, columns) {
		snprintf(name, sizeof(name), "cpu%d", cpu);
		seq_printf(m, " %10s", name);
	}
	for (; first <= last; first++) {
		seq_printf(m, "\n%10llu", BIT_ULL(first) / 2);
		for_each_cpu(cpu, columns)
			seq_printf(m, " %10llu", cases_in(lat, cpu, first));
	}
	seq_putc(m, '\n');
	free_cpumask_var(columns);
	return 0;
}

static void show_task(struct seq_file *m, const char *label, const struct lat_task *task)
{
	char text[4 * TASK_COMM_LEN + 16];
	struct kt_printer p = { .pos = text, .end = text + sizeof(text) };

	lat_put_task(&p, task);
	seq_printf(m, "%s: %.*s\n", label, (int)(p.pos - text), text);
}

static void show_culprit(struct seq_file *m, const struct lat_culprit *culprit)
{
	const struct lat_case *worst = &culprit->worst;
	unsigned int i;

	seq_printf(m, "max_us: %llu\nerror_us: %llu\ncases: %llu\ntotal_us: %llu\ncpu: %u\n",
		   worst->length / NSEC_PER_USEC, DIV_ROUND_UP(worst->error, NSEC_PER_USEC),
		   culprit->cases, culprit->total / NSEC_PER_USEC, worst->cpu);
	show_task(m, "task", &worst->task);
	if (worst->waiter.pid)
		show_task(m, "waiter", &worst->waiter);
	else
		seq_printf(m, "context: %s\n", lat_context_name(worst->count));
	for (i = 0; i < worst->stack.depth; i++)
		seq_printf(m, " => %pS\n", (void *)worst->stack.frames[i]);
	seq_putc(m, '\n');
}

int lat_culprits_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct lat_culprit *culprits;
	struct lat *lat = state;
	unsigned int i, count;

	if (!lat->running)
		return 0;
	culprits = kvmalloc_array(LAT_CULPRITS, sizeof(*culprits), GFP_KERNEL);
	if (!culprits)
		return -ENOMEM;
	count = lat_copy_culprits(lat, culprits);
	for (i = 0; i < count && i < lat->max_culprits; i++)
		show_culprit(m, &culprits[i]);
	kvfree(culprits);
	return 0;
}
