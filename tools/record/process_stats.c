// SPDX-License-Identifier: GPL-2.0-only
/* linux.process_stats: the names and parents of the tasks in the trace, and each process's memory. */
#include <ctype.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/diag.h"
#include "lib/dict.h"
#include "lib/file.h"
#include "perfetto/message.h"
#include "session.h"

#define DESCRIBE_PERIOD_MS 100
#define MAX_CMDLINE 4096
#define PACKET_TASKS 64
/* Counting the fields of /proc/PID/stat from 1. */
#define STAT_NAME 2
#define STAT_UTIME 14

struct process_stats {
	struct source source;
	const Pf__ProcessStatsConfig *config;
	struct seen *seen;
	struct period describing;
	struct period polling;
	struct dict polled; /* the last poll's counters, packed: only changes are written */
	Pf__ProcessTree *tree;
	bool command_described;
};

/* Leaves a NUL after it. Tasks end at any time, so a failure only gives an empty text. */
static size_t read_proc(uint32_t pid, const char *name, char *text, size_t size)
{
	char path[64];
	ssize_t len;
	int fd;

	snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	len = fd < 0 ? 0 : read(fd, text, size - 1);
	if (fd >= 0)
		close(fd);
	len = MAX(len, 0);
	text[len] = '\0';
	return len;
}

static void read_cmdline(Pf__Process *process, const char *comm)
{
	char text[MAX_CMDLINE];
	size_t len = read_proc(process->pid, "cmdline", text, sizeof(text));

	while (len && !text[len - 1])
		len--;
	for (size_t at = 0; at < len; at += strlen(text + at) + 1)
		PF_APPEND(process, cmdline, xasprintf("%s", text + at));
	/* A reader ignores a process that has none, as kernel threads have not. */
	if (!len)
		PF_APPEND(process, cmdline, xasprintf("%s", comm));
}

/* @argv is what it is about to run, or NULL. */
static void add_process(Pf__ProcessTree *tree, const char *status, const char *comm, char **argv)
{
	Pf__Process *process = PF_APPEND(tree, processes, PF_NEW(process));

	PF_SET(process, pid, (int)find_number(status, "Tgid:"));
	PF_SET(process, ppid, (int)find_number(status, "PPid:"));
	PF_SET(process, uid, (int)find_number(status, "Uid:"));
	if (!argv)
		read_cmdline(process, comm);
	for (; argv && *argv; argv++)
		PF_APPEND(process, cmdline, xasprintf("%s", *argv));
}

/*
 * The user's command is first met before its exec, and may not last until it is
 * met again. A reader would then keep our name, as it prefers these to events'.
 */
static char **command_if_first(struct process_stats *own, uint32_t tid)
{
	if (own->command_described || (pid_t)tid != session_command(own->source.session))
		return NULL;
	own->command_described = true;
	return session_plan(own->source.session)->command;
}

static void describe(struct process_stats *own, uint32_t tid)
{
	char *path = xasprintf("/proc/%u/status", tid), *status = file_read(AT_FDCWD, path);
	uint32_t tgid = status ? find_number(status, "Tgid:") : 0;
	char comm[64], **argv = command_if_first(own, tid);
	/* A name read between a fork and an exec would outlast the right one, in the same way. */
	bool named = own->config->record_thread_names && !argv && !seen_has(own->seen->born, tid);
	size_t len = tgid ? read_proc(tid, "comm", comm, sizeof(comm)) : 0;

	if (len) {
		comm[len - 1] = '\0';
		seen_add(own->seen, tid == tgid ? find_number(status, "PPid:") : tgid);
	}
	if (len && tid == tgid)
		add_process(own->tree, status, comm, argv);
	if (len && (tid != tgid || named)) {
		Pf__Thread *thread = PF_APPEND(own->tree, threads, PF_NEW(thread));

		PF_SET(thread, tid, (int)tid);
		PF_SET(thread, tgid, (int)tgid);
		if (named)
			thread->name = xasprintf("%s", comm);
	}
	free(status);
	free(path);
}

/* Describing a task can add its process or its parent, which have lower numbers as a rule. */
static void describe_waiting(struct process_stats *own)
{
	size_t count;

	do {
		uint64_t time = pf_now();
		uint32_t tid = 0;

		own->tree = PF_NEW(process_tree);
		for (count = 0; count < PACKET_TASKS && seen_take(own->seen, &tid); count++)
			describe(own, tid);
		pf_message_send(own->source.writer, time, PF_PACKET_PROCESS_TREE, &own->tree->base);
	} while (count);
}

static void read_runtime(Pf__ProcessCounters *counters, uint32_t pid)
{
	uint64_t tick = NSEC_PER_SEC / sysconf(_SC_CLK_TCK);
	char text[1024], *field;

	read_proc(pid, "stat", text, sizeof(text));
	field = strrchr(text, ')');
	for (int i = STAT_NAME; field && i < STAT_UTIME; i++)
		field = strchr(field + 1, ' ');
	if (!field)
		return;
	PF_SET(counters, runtime_user_mode, strtoull(field, &field, 10) * tick);
	PF_SET(counters, runtime_kernel_mode, strtoull(field, &field, 10) * tick);
}

/* False for a kernel thread, and for a process that has ended. */
static bool read_counters(const struct process_stats *own, Pf__ProcessCounters *counters,
			  uint32_t pid)
{
	char *path = xasprintf("/proc/%u/status", pid), *status = file_read(AT_FDCWD, path);
	const char *memory = status ? find_line(status, "VmPeak:") : NULL;
	char text[16];

	pf__process_counters__init(counters);
	if (memory) {
		PF_SET(counters, pid, (int)pid);
		PF_SET(counters, vm_size_kb, find_number(memory, "VmSize:"));
		PF_SET(counters, vm_locked_kb, find_number(memory, "VmLck:"));
		PF_SET(counters, vm_hwm_kb, find_number(memory, "VmHWM:"));
		PF_SET(counters, vm_rss_kb, find_number(memory, "VmRSS:"));
		PF_SET(counters, rss_anon_kb, find_number(memory, "RssAnon:"));
		PF_SET(counters, rss_file_kb, find_number(memory, "RssFile:"));
		PF_SET(counters, rss_shmem_kb, find_number(memory, "RssShmem:"));
		PF_SET(counters, vm_swap_kb, find_number(memory, "VmSwap:"));
		if (read_proc(pid, "oom_score_adj", text, sizeof(text)))
			PF_SET(counters, oom_score_adj, strtol(text, NULL, 10));
		if (own->config->record_process_runtime)
			read_runtime(counters, pid);
	}
	free(status);
	free(path);
	return counters->has_pid;
}

static void list_tasks(const char *folder, struct strlist *pids)
{
	struct strlist names = {};

	file_list(AT_FDCWD, folder, &names);
	for (size_t i = 0; i < names.count; i++) {
		if (isdigit((uint8_t)names.items[i][0]))
			strlist_add(pids, names.items[i]);
	}
	strlist_free(&names);
}

static void poll_counters(struct process_stats *own)
{
	Pf__ProcessStats stats = PF__PROCESS_STATS__INIT;
	Pf__ProcessCounters counters, *list = &counters;
	struct strlist pids = {};
	struct dict polled = {};

	stats.processes = &list;
	stats.n_processes = 1;
	list_tasks("/proc", &pids);
	for (size_t i = 0; i < pids.count; i++) {
		uint32_t pid = strtoul(pids.items[i], NULL, 10);
		uint8_t packed[256];
		size_t len;

		if (!read_counters(own, &counters, pid))
			continue;
		len = pf__process_counters__pack(&counters, packed);
		dict_add(&polled, packed, len);
		if (dict_find(&own->polled, packed, len) == DICT_NONE)
			pf_message(own->source.writer, pf_now(), PF_PACKET_PROCESS_STATS,
				   &stats.base);
		seen_add(own->seen, pid);
	}
	dict_free(&own->polled);
	own->polled = polled;
	strlist_free(&pids);
}

static void see_every_task(struct seen *seen)
{
	struct strlist pids = {}, tids = {};

	list_tasks("/proc", &pids);
	for (size_t i = 0; i < pids.count; i++) {
		char *folder = xasprintf("/proc/%s/task", pids.items[i]);

		list_tasks(folder, &tids);
		free(folder);
	}
	for (size_t i = 0; i < tids.count; i++)
		seen_add(seen, strtoul(tids.items[i], NULL, 10));
	strlist_free(&tids);
	strlist_free(&pids);
}

static int process_stats_open(struct source *source)
{
	static const Pf__ProcessStatsConfig defaults = PF__PROCESS_STATS_CONFIG__INIT;
	struct process_stats *own = (struct process_stats *)source;

	own->config = source->config->process_stats_config ?: &defaults;
	own->seen = session_seen(source->session);
	source_add_period(source, &own->describing, DESCRIBE_PERIOD_MS);
	source_add_period(source, &own->polling, own->config->proc_stats_poll_ms);
	if (own->config->scan_all_processes_on_start)
		see_every_task(own->seen);
	return STATUS_OK;
}

static int process_stats_read(struct source *source, bool last)
{
	struct process_stats *own = (struct process_stats *)source;

	if (period_is_due(&own->polling, last))
		poll_counters(own);
	period_is_due(&own->describing, true);
	describe_waiting(own);
	return STATUS_OK;
}

static void process_stats_forget(struct source *source)
{
	struct process_stats *own = (struct process_stats *)source;

	seen_forget(own->seen);
	dict_free(&own->polled);
}

static void process_stats_close(struct source *source)
{
	dict_free(&((struct process_stats *)source)->polled);
}

const struct source_type process_stats_source = {
	.name = "linux.process_stats",
	.size = sizeof(struct process_stats),
	.open = process_stats_open,
	.read = process_stats_read,
	.forget = process_stats_forget,
	.close = process_stats_close,
};
