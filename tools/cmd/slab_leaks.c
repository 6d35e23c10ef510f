// SPDX-License-Identifier: GPL-2.0-only
/* ktrail slab leaks: what was allocated during a run, and is still there after it. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/control.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/file.h"
#include "lib/json.h"
#include "lib/output.h"
#include "lib/run.h"
#include "lib/signals.h"
#include "lib/slab.h"

enum {
	STATUS_LEAKS = STATUS_UNAVAILABLE + 1,
	STATUS_UNSURE,
};

/* Frees have ended once this many rounds in a row bring none. */
#define QUIET_ROUNDS 3
#define MAX_ROUNDS 50
#define ROUND_US 100000

static uint64_t older_than_ns;
static bool drop_caches;

static const struct opt leaks_options[] = {
	{ 't', "older-than", "TIME", opt_time, &older_than_ns,
	  "count only objects that live this long" },
	{ 0, "drop-caches", NULL, opt_flag, &drop_caches,
	  "have the kernel free its cached objects first" },
	{},
};

struct totals {
	uint64_t objects;
	uint64_t bytes;
};

struct findings {
	struct slab_report report;
	bool *cached; /* for each row: the kernel keeps such objects until memory is short */
	struct totals leaked, aside;
	uint64_t certain; /* leaked objects that are known not to have been freed */
	bool complete;
};

/* A CPU keeps the address space of a task that has gone, until it runs another. */
static void visit_cpus(void)
{
	cpu_set_t allowed, one;

	if (sched_getaffinity(0, sizeof(allowed), &allowed))
		return;
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) && cpu < CPU_SETSIZE; cpu++) {
		CPU_ZERO(&one);
		CPU_SET(cpu, &one);
		sched_setaffinity(0, sizeof(one), &one);
	}
	sched_setaffinity(0, sizeof(allowed), &allowed);
}

static int count_outstanding(int dir, uint64_t *count)
{
	char *stats = file_read(dir, "slab/stats");

	if (!stats)
		return fail_errno(errno, "cannot read slab/stats");
	*count = find_number(stats, "allocations: ") - find_number(stats, "frees: ");
	free(stats);
	return STATUS_OK;
}

static int shrink_caches(void)
{
	int err = file_write(AT_FDCWD, "/proc/sys/vm/drop_caches", O_TRUNC, "3");

	return err ? fail_errno(err, "cannot drop the kernel's caches") : STATUS_OK;
}

/* Give RCU callbacks and work items the time to free what they will, and until @deadline. */
static int await_frees(int dir, uint64_t deadline)
{
	uint64_t count = 0, before = 0;
	int quiet = 0, status = STATUS_OK;

	visit_cpus();
	for (int round = 0; !status && !signals_insistent(); round++) {
		if (drop_caches && round < QUIET_ROUNDS)
			status = shrink_caches();
		status = status ?: control_set(dir, "slab/settle", "1");
		status = status ?: count_outstanding(dir, &count);
		quiet = count == before ? quiet + 1 : 0;
		before = count;
		if (!count || ((quiet >= QUIET_ROUNDS || round >= MAX_ROUNDS) &&
			       (slab_now() >= deadline || signals_caught())))
			break;
		usleep(ROUND_US);
	}
	return status;
}

static bool is_reclaimable(const char *cache)
{
	char *path = xasprintf("/sys/kernel/slab/%s/reclaim_account", cache);
	char *flag = file_read(AT_FDCWD, path);
	bool reclaimable = flag && *flag == '1';

	free(flag);
	free(path);
	return reclaimable;
}

/* What the kernel's debuggers keep for each of its objects, and free in their own time. */
static bool is_debuggers(const char *cache)
{
	return skip_prefix(cache, "kmemleak_") || !strcmp(cache, "debug_objects_cache");
}

static void judge(struct findings *findings)
{
	const struct slab_report *report = &findings->report;

	findings->cached = xzalloc(report->count + 1, sizeof(bool));
	for (size_t i = 0; i < report->count; i++) {
		const struct slab_row *row = &report->rows[i];
		bool cached = is_debuggers(row->cache) ||
			      (!drop_caches && is_reclaimable(row->cache));
		struct totals *totals = cached ? &findings->aside : &findings->leaked;

		findings->cached[i] = cached;
		totals->objects += row->objects;
		totals->bytes += row->bytes;
		findings->certain += cached ? 0 : row->objects - row->untracked;
	}

	/* With no names, or with no stacks, objects are still counted exactly. */
	findings->complete = true;
	for (size_t i = 0; i < report->caveats.count; i++) {
		const char *caveat = report->caveats.items[i];

		if (!skip_prefix(caveat, "caches have no names") &&
		    !skip_prefix(caveat, "overflow: a stack table"))
			findings->complete = false;
	}
}

static void print_json(const struct findings *findings)
{
	struct json json = { .buf = output_buf() };

	json_begin(&json, NULL, '{');
	json_unsigned(&json, "objects", findings->leaked.objects);
	json_unsigned(&json, "bytes", findings->leaked.bytes);
	json_unsigned(&json, "reclaimable_objects", findings->aside.objects);
	json_unsigned(&json, "reclaimable_bytes", findings->aside.bytes);
	json_bool(&json, "complete", findings->complete);
	json_strings(&json, "caveats", &findings->report.caveats);
	json_begin(&json, "leaks", '[');
	for (size_t i = 0; i < findings->report.count; i++) {
		const struct slab_row *row = &findings->report.rows[i];

		if (findings->cached[i])
			continue;
		json_begin(&json, NULL, '{');
		json_unsigned(&json, "objects", row->objects);
		json_unsigned(&json, "bytes", row->bytes);
		json_unsigned(&json, "oldest_ms", row->oldest_ms);
		json_unsigned(&json, "untracked", row->untracked);
		json_string(&json, "cache", row->cache);
		json_string(&json, "call_site", row->site);
		json_string(&json, "module", *row->module ? row->module : NULL);
		json_strings(&json, "stack", &row->stack);
		json_end(&json, '}');
	}
	json_end(&json, ']');
	json_end(&json, '}');
}

static void describe_row(struct buf *text, const struct slab_row *row)
{
	buf_printf(text,
		   "%" PRIu64 " objects, %" PRIu64 " bytes, oldest %" PRIu64 " ms, in %s, from %s",
		   row->objects, row->bytes, row->oldest_ms, row->cache, row->site);
	if (*row->module)
		buf_printf(text, " [%s]", row->module);
	buf_putc(text, '\n');
	if (row->untracked)
		buf_printf(text,
			   "    (%" PRIu64 " found the table full, and may have been freed)\n",
			   row->untracked);
	for (size_t i = 0; i < row->stack.count; i++)
		buf_printf(text, "    %s\n", row->stack.items[i]);
	buf_putc(text, '\n');
}

static void print_text(const struct findings *findings)
{
	struct buf text = {};

	for (size_t i = 0; i < findings->report.count; i++) {
		if (!findings->cached[i])
			describe_row(&text, &findings->report.rows[i]);
	}
	buf_printf(&text, "outstanding: %" PRIu64 " objects, %" PRIu64 " bytes\n",
		   findings->leaked.objects, findings->leaked.bytes);
	if (findings->aside.objects)
		buf_printf(&text,
			   "not counted: %" PRIu64 " objects, %" PRIu64
			   " bytes, in reclaimable caches; see --drop-caches\n",
			   findings->aside.objects, findings->aside.bytes);
	for (size_t i = 0; i < findings->report.caveats.count; i++)
		buf_printf(&text, "note: %s\n", findings->report.caveats.items[i]);
	escape_lines(output_buf(), text.data, text.len);
	buf_free(&text);
}

/*
 * A command's objects are given the time to reach the age. Otherwise age counts
 * as it was when the run ended: much that is young then is merely in use.
 */
static int leaks_conclude(int dir, const struct args *args)
{
	struct findings findings = {};
	uint64_t end = slab_now();
	int status = await_frees(dir, args->command ? end + older_than_ns : 0);

	if (!status && older_than_ns && !args->command)
		status = control_set(dir, "slab/min_age_ms", "%llu",
				     (older_than_ns + slab_now() - end) / NSEC_PER_MSEC);
	status = status ?: slab_read(dir, SLAB_LIVE, &findings.report);
	if (!status) {
		judge(&findings);
		(output_is_json() ? print_json : print_text)(&findings);
		if (findings.certain)
			status = STATUS_LEAKS;
		else if (!findings.complete)
			status = STATUS_UNSURE;
	}
	slab_report_free(&findings.report);
	free(findings.cached);
	return status;
}

static const struct run_ops leaks_ops = {
	.plugin = SLAB_PLUGIN,
	.feature = "slab_live",
	.pid_filter = &event_pid_filter,
	.ringless = true,
	.setup = slab_setup_live,
	.conclude = leaks_conclude,
};

static int leaks_main(const struct args *args)
{
	return run_trace(&leaks_ops, args);
}

const struct command slab_leaks_command = {
	.name = "slab leaks",
	.synopsis = "[--older-than TIME] [-m MODULE] [OPTION...] [-- CMD...]",
	.summary = "List what was allocated and not freed",
	.options = { leaks_options, slab_options, run_options, output_options, json_options },
	.runs = COMMAND_OPTIONAL,
	.main = leaks_main,
};
