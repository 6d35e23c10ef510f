// SPDX-License-Identifier: GPL-2.0-only
/* What the recorder adds: the process tree, counters from /proc, and triggers. */
#include <ctype.h>

#include "import.h"

#define KTHREADD_PID 2
#define KB 1024.0

/* The name is the first word of the command line. A kworker's ends with its present job. */
static void name_process(struct import *import, uint32_t upid, const Pf__Process *process)
{
	struct process_table *processes = &import->trace->process;
	const char *first = process->cmdline[0];
	bool worker = process->ppid == KTHREADD_PID && skip_prefix(first, "kworker/");
	size_t len = strcspn(first, worker ? "+- " : process->n_cmdline == 1 ? " " : "");
	uint32_t name = dict_add(&import->trace->strings, first, len);

	for (size_t i = 0; i < process->n_cmdline && !worker; i++)
		buf_printf(&import->text, "%s%s", i ? " " : "", process->cmdline[i]);
	processes->name[upid] = name;
	processes->cmdline[upid] = worker ? name : take_text(import);
}

static void add_process(struct import *import, const Pf__Process *process)
{
	struct process_table *processes = &import->trace->process;
	uint32_t parent = process_get(import, process->ppid);
	uint32_t upid = process_get(import, process->pid), known = process_parent(import, upid);

	if (known != NONE && known != parent)
		upid = process_start(import, process->pid, NO_TIME, NONE);
	processes->parent_upid[upid] = parent;
	name_process(import, upid, process);
	if (process->has_uid)
		processes->uid[upid] = process->uid;
	if (process->has_process_start_from_boot && processes->start_ts[upid] == NO_TIME) {
		int64_t ts = clock_convert(clock_find(&import->timeline->clocks, 0,
						      PF__CLOCK_ID__BOOTTIME),
					   process->process_start_from_boot);

		processes->start_ts[upid] = ts < 0 ? NO_TIME : ts;
	}
}

void import_process_tree(struct import *import, struct span span)
{
	Pf__ProcessTree *tree = unpack(&import->stats, &pf__process_tree__descriptor, span);

	for (size_t i = 0; tree && i < tree->n_processes; i++) {
		if (tree->processes[i]->n_cmdline)
			add_process(import, tree->processes[i]);
	}
	for (size_t i = 0; tree && i < tree->n_threads; i++) {
		const Pf__Thread *thread = tree->threads[i];

		thread_name(import, thread_get_in(import, thread->tid, thread->tgid),
			    trace_string(import->trace, thread->name), NAMED_BY_PROCESS_TREE);
	}
	unpacked_free(tree);
}

static void add_counter(struct import *import, enum track_kind kind, uint32_t owner,
			const char *name, const char *unit, double value)
{
	uint32_t track = track_get(import, kind, owner, trace_string(import->trace, name));

	import->trace->track.unit[track] = trace_string(import->trace, unit);
	counter_add(import, track, value);
}

struct figure {
	const char *name;
	bool present;
	double value;
};

#define FIGURE(name, message, field, scale) \
	((struct figure){ name, (message)->has_##field, (int64_t)(message)->field * (scale) })

static void add_figures(struct import *import, enum track_kind kind, uint32_t owner,
			const struct figure *figures, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (figures[i].present)
			add_counter(import, kind, owner, figures[i].name, NULL, figures[i].value);
	}
}

static void add_process_counters(struct import *import, const Pf__ProcessCounters *process)
{
	const struct figure figures[] = {
		FIGURE("mem.virt", process, vm_size_kb, KB),
		FIGURE("mem.rss", process, vm_rss_kb, KB),
		FIGURE("mem.rss.anon", process, rss_anon_kb, KB),
		FIGURE("mem.rss.file", process, rss_file_kb, KB),
		FIGURE("mem.rss.shmem", process, rss_shmem_kb, KB),
		FIGURE("mem.swap", process, vm_swap_kb, KB),
		FIGURE("mem.locked", process, vm_locked_kb, KB),
		FIGURE("mem.rss.watermark", process, vm_hwm_kb, KB),
		FIGURE("oom_score_adj", process, oom_score_adj, 1.0),
		FIGURE("mem.smaps.rss", process, smr_rss_kb, KB),
		FIGURE("mem.smaps.pss", process, smr_pss_kb, KB),
		FIGURE("runtime.user_ns", process, runtime_user_mode, 1.0),
		FIGURE("runtime.kernel_ns", process, runtime_kernel_mode, 1.0),
	};

	for (size_t i = 0; i < process->n_threads; i++)
		thread_get_in(import, process->threads[i]->tid, process->pid);
	add_figures(import, COUNTER_PROCESS, process_get(import, process->pid), figures,
		    ARRAY_SIZE(figures));
}

void import_process_stats(struct import *import, struct span span)
{
	Pf__ProcessStats *stats = unpack(&import->stats, &pf__process_stats__descriptor, span);

	for (size_t i = 0; stats && i < stats->n_processes; i++)
		add_process_counters(import, stats->processes[i]);
	unpacked_free(stats);
}

static void add_meminfo(struct import *import, const Pf__KeyValue *figure)
{
	/* clang-format off */
	static const char *const names[] = {
		"MemUnspecified", "MemTotal", "MemFree", "MemAvailable", "Buffers", "Cached",
		"SwapCached", "Active", "Inactive", "Active(anon)", "Inactive(anon)",
		"Active(file)", "Inactive(file)", "Unevictable", "Mlocked", "SwapTotal",
		"SwapFree", "Dirty", "Writeback", "AnonPages", "Mapped", "Shmem", "Slab",
		"SReclaimable", "SUnreclaim", "KernelStack", "PageTables", "CommitLimit",
		"Committed_AS", "VmallocTotal", "VmallocUsed", "VmallocChunk", "CmaTotal",
		"CmaFree", "Gpu", "Zram", "Misc", "ION_heap", "ION_heap_pool",
	};
	/* clang-format on */

	if (figure->key < ARRAY_SIZE(names))
		add_counter(import, COUNTER_GLOBAL, NONE, names[figure->key], "bytes",
			    figure->value * KB);
	else
		count_stat(import, STAT_BAD_MEMINFO);
}

static void add_vmstat(struct import *import, const Pf__KeyValue *figure)
{
	const ProtobufCEnumValue *key = NULL;

	if (figure->key <= INT16_MAX)
		key = protobuf_c_enum_descriptor_get_value(&pf__vmstat__descriptor, figure->key);
	if (!key) {
		count_stat(import, STAT_BAD_VMSTAT);
		return;
	}
	for (const char *c = skip_prefix(key->name, "VMSTAT_"); *c; c++)
		buf_putc(&import->text, tolower(*c));
	counter_add(import, track_get(import, COUNTER_GLOBAL, NONE, take_text(import)),
		    figure->value);
}

static void add_cpu_times(struct import *import, const Pf__CpuTimes *cpu)
{
	const struct figure figures[] = {
		{ "cpu.times.user_ns", true, cpu->user_ns },
		{ "cpu.times.user_nice_ns", true, cpu->user_nice_ns },
		{ "cpu.times.system_mode_ns", true, cpu->system_mode_ns },
		{ "cpu.times.idle_ns", true, cpu->idle_ns },
		{ "cpu.times.io_wait_ns", true, cpu->io_wait_ns },
		{ "cpu.times.irq_ns", true, cpu->irq_ns },
		{ "cpu.times.softirq_ns", true, cpu->softirq_ns },
		FIGURE("cpu.times.steal_ns", cpu, steal_ns, 1.0),
	};

	add_figures(import, COUNTER_CPU, cpu->cpu_id, figures, ARRAY_SIZE(figures));
}

static void add_interrupts(struct import *import, const char *kind, Pf__KeyValue **counts,
			   size_t nr_counts)
{
	for (size_t i = 0; i < nr_counts; i++) {
		uint32_t name = format_string(import, "%s (id: %u)", kind, counts[i]->key);

		counter_add(import, track_get(import, COUNTER_GLOBAL, NONE, name),
			    counts[i]->value);
	}
}

static void add_sys_stats(struct import *import, const Pf__SysStats *stats)
{
	static const char *const pressures[] = {
		"psi.resource.unspecified",
		"psi.cpu.some",
		"psi.cpu.full",
		"psi.io.some",
		"psi.io.full",
		"psi.mem.some",
		"psi.mem.full",
	};
	const struct figure totals[] = {
		FIGURE("num_forks", stats, num_forks, 1.0),
		FIGURE("num_irq_total", stats, num_irq_total, 1.0),
		FIGURE("num_softirq_total", stats, num_softirq_total, 1.0),
	};

	for (size_t i = 0; i < stats->n_meminfo; i++)
		add_meminfo(import, stats->meminfo[i]);
	for (size_t i = 0; i < stats->n_cpufreq_khz; i++)
		add_counter(import, COUNTER_CPU, i, "cpufreq", NULL, stats->cpufreq_khz[i]);
	for (size_t i = 0; i < stats->n_vmstat; i++)
		add_vmstat(import, stats->vmstat[i]);
	for (size_t i = 0; i < stats->n_cpu_stat; i++)
		add_cpu_times(import, stats->cpu_stat[i]);
	add_interrupts(import, "num_irq", stats->num_irq, stats->n_num_irq);
	add_interrupts(import, "num_softirq", stats->num_softirq, stats->n_num_softirq);
	add_figures(import, COUNTER_GLOBAL, NONE, totals, ARRAY_SIZE(totals));
	for (size_t i = 0; i < stats->n_psi; i++) {
		if (stats->psi[i]->resource < ARRAY_SIZE(pressures))
			add_counter(import, COUNTER_GLOBAL, NONE,
				    pressures[stats->psi[i]->resource], "ns",
				    stats->psi[i]->total_ns);
	}
}

void import_sys_stats(struct import *import, struct span span)
{
	Pf__SysStats *stats = unpack(&import->stats, &pf__sys_stats__descriptor, span);

	if (stats)
		add_sys_stats(import, stats);
	unpacked_free(stats);
}

void import_trigger(struct import *import, struct span span)
{
	Pf__Trigger *trigger = unpack(&import->stats, &pf__trigger__descriptor, span);
	struct trace *trace = import->trace;

	if (!trigger)
		return;
	if (trigger->producer_name)
		arg_add_named(import, "producer_name", ARG_STRING,
			      trace_string(trace, trigger->producer_name));
	if (trigger->has_trusted_producer_uid)
		arg_add_named(import, "trusted_producer_uid", ARG_INT,
			      trigger->trusted_producer_uid);
	slice_instant(import,
		      track_get(import, TRACK_GLOBAL, NONE, trace_string(trace, "Trace Triggers")),
		      NONE, trace_string(trace, trigger->trigger_name));
	unpacked_free(trigger);
}
