// SPDX-License-Identifier: GPL-2.0-only
/* linux.sys_stats: /proc/meminfo, /proc/vmstat and /proc/stat, each at its own period. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/diag.h"
#include "lib/dict.h"
#include "lib/file.h"
#include "perfetto/message.h"
#include "source.h"

#define MAX_KEY 64

/* A file of "NAME VALUE" lines. */
struct counter_file {
	const char *path;
	struct dict keys; /* from the folded name of each wanted line to its key */
	struct period period;
};

struct sys_stats {
	struct source source;
	struct counter_file meminfo;
	struct counter_file vmstat;
	struct period stat;
	unsigned int stat_counters; /* a bit for each Pf__Stat */
};

/* Perfetto's names are the kernel's, but for their case and punctuation, and these. */
static const char *const renamed[][2] = {
	{ "MEMINFO_SLAB_RECLAIMABLE", "SReclaimable" },
	{ "MEMINFO_SLAB_UNRECLAIMABLE", "SUnreclaim" },
	{ "MEMINFO_COMMITED_AS", "Committed_AS" },
};

/* The lower-case letters and digits of @name's first word. Returns how many. */
static size_t fold(const char *name, char folded[MAX_KEY])
{
	size_t len = 0;

	for (; *name && !isspace((uint8_t)*name) && len < MAX_KEY; name++) {
		if (isalnum((uint8_t)*name))
			folded[len++] = (char)tolower((uint8_t)*name);
	}
	return len;
}

static void want(struct counter_file *file, const ProtobufCEnumValue *value)
{
	const char *name = strchr(value->name, '_') + 1;
	char folded[MAX_KEY];

	for (size_t i = 0; i < ARRAY_SIZE(renamed); i++) {
		if (!strcmp(value->name, renamed[i][0]))
			name = renamed[i][1];
	}
	*(int *)dict_get(&file->keys, folded, fold(name, folded)) = value->value;
}

static int read_counters(const struct counter_file *file, Pf__KeyValue ***values, size_t *count)
{
	char *text = file_read(AT_FDCWD, file->path), *rest = text, *line;

	if (!text)
		return fail_errno(errno, "cannot read %s", file->path);
	*values = xzalloc(file->keys.count, sizeof(void *));
	while (*count < file->keys.count && (line = strsep(&rest, "\n"))) {
		char folded[MAX_KEY];
		uint32_t index = dict_find(&file->keys, folded, fold(line, folded));
		Pf__KeyValue *value;

		if (index == DICT_NONE)
			continue;
		value = (*values)[(*count)++] = PF_NEW(key_value);
		PF_SET(value, key, *(int *)dict_value(&file->keys, index));
		PF_SET(value, value, strtoull(line + strcspn(line, " "), NULL, 10));
	}
	free(text);
	return STATUS_OK;
}

/* With no @keys, it takes all that the kernel has. */
static int choose_counters(struct counter_file *file, const ProtobufCEnumDescriptor *type,
			   const int *keys, size_t nr_keys)
{
	Pf__KeyValue **values = NULL;
	size_t count = 0;
	int status;

	file->keys.value_size = sizeof(int);
	for (size_t i = 0; !nr_keys && i < type->n_values; i++)
		want(file, &type->values[i]);
	for (size_t i = 0; i < nr_keys; i++)
		want(file, protobuf_c_enum_descriptor_get_value(type, keys[i]));

	status = file->period.ms ? read_counters(file, &values, &count) : STATUS_OK;
	for (size_t i = 0, found; values && i < nr_keys; i++) {
		for (found = 0; found < count && values[found]->key != (uint32_t)keys[i];)
			found++;
		if (found == count)
			note("this kernel has no %s, so it is left out",
			     protobuf_c_enum_descriptor_get_value(type, keys[i])->name);
	}
	while (count)
		free(values[--count]);
	free(values);
	return status;
}

static uint64_t take_ticks(char **text)
{
	return strtoull(*text, text, 10) * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

/* What follows "cpu" in a CPU's line. */
static void add_cpu_times(Pf__SysStats *stats, char *line)
{
	Pf__CpuTimes *times = PF_APPEND(stats, cpu_stat, PF_NEW(cpu_times));

	PF_SET(times, cpu_id, strtoul(line, &line, 10));
	PF_SET(times, user_ns, take_ticks(&line));
	PF_SET(times, user_nice_ns, take_ticks(&line));
	PF_SET(times, system_mode_ns, take_ticks(&line));
	PF_SET(times, idle_ns, take_ticks(&line));
	PF_SET(times, io_wait_ns, take_ticks(&line));
	PF_SET(times, irq_ns, take_ticks(&line));
	PF_SET(times, softirq_ns, take_ticks(&line));
	PF_SET(times, steal_ns, take_ticks(&line));
}

/* @line has a total, then each interrupt's count. Those that have never come are left out. */
static uint64_t read_interrupts(const char *line, Pf__KeyValue ***counts, size_t *nr_counts)
{
	char *rest;
	uint64_t total = strtoull(line ?: "", &rest, 10);

	for (uint32_t number = 0; *rest == ' ' && isdigit((uint8_t)rest[1]); number++) {
		uint64_t count = strtoull(rest, &rest, 10);
		Pf__KeyValue *own;

		if (!count)
			continue;
		*counts = xrealloc(*counts, *nr_counts + 1, sizeof(void *));
		own = (*counts)[(*nr_counts)++] = PF_NEW(key_value);
		PF_SET(own, key, number);
		PF_SET(own, value, count);
	}
	return total;
}

static int read_stat(unsigned int wanted, Pf__SysStats *stats)
{
	char *text = file_read(AT_FDCWD, "/proc/stat"), *rest = text, *line;

	if (!text)
		return fail_errno(errno, "cannot read /proc/stat");
	if (wanted & 1 << PF__STAT__STAT_FORK_COUNT)
		PF_SET(stats, num_forks, find_number(text, "processes "));
	if (wanted & 1 << PF__STAT__STAT_IRQ_COUNTS)
		PF_SET(stats, num_irq_total,
		       read_interrupts(find_line(text, "intr "), &stats->num_irq,
				       &stats->n_num_irq));
	if (wanted & 1 << PF__STAT__STAT_SOFTIRQ_COUNTS)
		PF_SET(stats, num_softirq_total,
		       read_interrupts(find_line(text, "softirq "), &stats->num_softirq,
				       &stats->n_num_softirq));
	while (wanted & 1 << PF__STAT__STAT_CPU_TIMES && (line = strsep(&rest, "\n"))) {
		if (skip_prefix(line, "cpu") && isdigit((uint8_t)line[strlen("cpu")]))
			add_cpu_times(stats, line + strlen("cpu"));
	}
	free(text);
	return STATUS_OK;
}

static int sys_stats_read(struct source *source, bool last)
{
	struct sys_stats *own = (struct sys_stats *)source;
	Pf__SysStats *stats = PF_NEW(sys_stats);
	uint64_t time = pf_now();
	int status = STATUS_OK;

	if (period_is_due(&own->meminfo.period, last))
		status = read_counters(&own->meminfo, &stats->meminfo, &stats->n_meminfo);
	if (!status && period_is_due(&own->vmstat.period, last))
		status = read_counters(&own->vmstat, &stats->vmstat, &stats->n_vmstat);
	if (!status && period_is_due(&own->stat, last))
		status = read_stat(own->stat_counters, stats);
	pf_message_send(source->writer, time, PF_PACKET_SYS_STATS, &stats->base);
	return status;
}

static int sys_stats_open(struct source *source)
{
	const Pf__SysStatsConfig *config = source->config->sys_stats_config;
	struct sys_stats *own = (struct sys_stats *)source;
	int status;

	if (!config ||
	    !(config->meminfo_period_ms | config->vmstat_period_ms | config->stat_period_ms)) {
		note("%s has no period for meminfo, vmstat or stat, and records nothing",
		     source->type->name);
		return STATUS_OK;
	}
	own->meminfo.path = "/proc/meminfo";
	own->vmstat.path = "/proc/vmstat";
	source_add_period(source, &own->meminfo.period, config->meminfo_period_ms);
	source_add_period(source, &own->vmstat.period, config->vmstat_period_ms);
	source_add_period(source, &own->stat, config->stat_period_ms);

	own->stat_counters = config->n_stat_counters ? 0 : ~0U;
	for (size_t i = 0; i < config->n_stat_counters; i++)
		own->stat_counters |= 1 << config->stat_counters[i];
	status = choose_counters(&own->meminfo, &pf__meminfo__descriptor,
				 (const int *)config->meminfo_counters, config->n_meminfo_counters);
	if (status)
		return status;
	return choose_counters(&own->vmstat, &pf__vmstat__descriptor,
			       (const int *)config->vmstat_counters, config->n_vmstat_counters);
}

static void sys_stats_close(struct source *source)
{
	struct sys_stats *own = (struct sys_stats *)source;

	dict_free(&own->meminfo.keys);
	dict_free(&own->vmstat.keys);
}

const struct source_type sys_stats_source = {
	.name = "linux.sys_stats",
	.size = sizeof(struct sys_stats),
	.open = sys_stats_open,
	.read = sys_stats_read,
	.close = sys_stats_close,
};
