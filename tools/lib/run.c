// SPDX-License-Identifier: GPL-2.0-only
/* The life of a tracing subcommand, from loading the modules to tidying up. */
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "checks.h"
#include "child.h"
#include "control.h"
#include "diag.h"
#include "host.h"
#include "output.h"
#include "parse.h"
#include "run.h"
#include "signals.h"

/*
 * The reader looks at the ring on a timer and is never woken by it. That spares
 * the traced code the wake-ups, and the trace the events that they would cause.
 */
#define READ_INTERVAL_MS 50

/* The default ring: as large as these allow, so that a burst can wait for the reader. */
#define RING_MIN_PER_CPU (1ULL << 20)
#define RING_MAX_PER_CPU (64ULL << 20)
#define RING_MAX_TOTAL (1ULL << 30)
#define RING_MEMORY_DIVISOR 8

static struct {
	pid_t *pids;
	size_t nr_pids;
	struct strlist tids;
	bool all_tasks;
	bool some_cpus;
	struct cpumask cpus;
	uint64_t duration_ns;
	uint64_t ring_size;
} config;

struct run {
	const struct run_ops *ops;
	const struct args *args;
	struct instance instance;
	struct instance *companions;
	size_t nr_companions;
	struct child child;
	struct watch watch;
	bool started;
	bool tasks_ended;
};

static void add_pid(pid_t pid)
{
	for (size_t i = 0; i < config.nr_pids; i++) {
		if (config.pids[i] == pid)
			return;
	}
	config.pids = xrealloc(config.pids, config.nr_pids + 1, sizeof(*config.pids));
	config.pids[config.nr_pids++] = pid;
}

static const char *opt_pids(const char *arg, void *dest)
{
	struct strlist list = {};
	const char *problem = opt_list(arg, &list);

	for (size_t i = 0; !problem && i < list.count; i++) {
		unsigned int pid;

		problem = opt_count(list.items[i], &pid);
		if (!problem && (pid_t)pid == getpid())
			problem = "that is ktrail itself";
		if (!problem)
			add_pid(pid);
	}
	strlist_free(&list);
	return problem;
}

static const char *opt_cpus(const char *arg, void *dest)
{
	const char *problem = parse_cpus(arg, dest);

	for (long cpu = sysconf(_SC_NPROCESSORS_CONF); !problem && cpu < MAX_CPUS; cpu++) {
		if (cpumask_test(dest, cpu))
			problem = "this machine has no such CPU";
	}
	config.some_cpus = true;
	return problem;
}

const struct opt run_options[] = {
	{ 'p', "pid", "PID", opt_pids, NULL, "trace only the threads of these processes" },
	{ 'a', "all-tasks", NULL, opt_flag, &config.all_tasks, "trace every task while CMD runs" },
	{ 'C', "cpus", "LIST", opt_cpus, &config.cpus, "trace only these CPUs, such as 0,2-5" },
	{ 'd', "duration", "TIME", opt_seconds, &config.duration_ns,
	  "stop after TIME, such as 10s or 500ms" },
	{ 'b', "buffer", "SIZE", opt_size, &config.ring_size,
	  "buffer SIZE on each CPU, such as 128M" },
	{},
};

static const char *opt_pages(const char *arg, void *dest)
{
	unsigned int pages;
	const char *problem = opt_count(arg, &pages);

	*(uint64_t *)dest = (uint64_t)pages * getpagesize();
	return problem;
}

const struct opt run_sampling_options[] = {
	{ 0, "pids", "PID", opt_pids, NULL, "the same as --pid" },
	{ 't', "tids", "PID", opt_list, &config.tids, "trace only these threads" },
	{ 'm', "mmap-pages", "PAGES", opt_pages, &config.ring_size, "--buffer, in pages" },
	{},
};

static uint64_t default_ring_size(void)
{
	uint64_t size = host_available_memory() / RING_MEMORY_DIVISOR;

	if (size > RING_MAX_TOTAL)
		size = RING_MAX_TOTAL;
	size /= sysconf(_SC_NPROCESSORS_CONF);
	if (size > RING_MAX_PER_CPU)
		return RING_MAX_PER_CPU;
	return size < RING_MIN_PER_CPU ? RING_MIN_PER_CPU : size;
}

uint64_t run_duration(void)
{
	return config.duration_ns;
}

uint64_t run_ring_size(uint64_t most)
{
	return config.ring_size ?: MIN(default_ring_size(), most);
}

static int set_up_buffer(int dir, const char *size_file, uint64_t size)
{
	int status = control_set(dir, size_file, "%llu", (size + 1023ULL) >> 10);

	if (!status && config.some_cpus) {
		char *mask = cpumask_format(&config.cpus);

		status = control_set(dir, "tracing_cpumask", "%s", mask);
		free(mask);
	}
	return status;
}

int run_set_up_ring(int dir, uint64_t size)
{
	return set_up_buffer(dir, "buffer_size_kb", size);
}

int run_choose_tasks(int dir, const struct pid_filter *filter, pid_t command)
{
	int status = STATUS_OK;

	if (config.tids.count)
		return tasks_trace_threads(dir, filter, &config.tids);
	if (!config.nr_pids && command && !config.all_tasks)
		return tasks_trace_family(dir, filter, command);
	if (!config.nr_pids)
		return tasks_trace_others(dir, filter);

	for (size_t i = 0; !status && i < config.nr_pids; i++)
		status = tasks_trace_process(dir, filter, config.pids[i]);
	return status;
}

static int set_up_instance(const struct run *run, int dir)
{
	const struct run_ops *ops = run->ops;
	uint64_t size = run_ring_size(ops->ringless && !ops->size_file ? 1 : UINT64_MAX);
	int status = set_up_buffer(dir, ops->size_file ?: "buffer_size_kb", size);

	status = status ?: run_choose_tasks(dir, run->ops->pid_filter, run->child.pid);
	return status ?: run->ops->setup(dir, run->args);
}

static int companions_record(const struct run *run, bool on)
{
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < run->nr_companions; i++)
		status = instance_record(&run->companions[i], on);
	return status;
}

static int set_up(struct run *run)
{
	int status = instance_record(&run->instance, false) ?: companions_record(run, false);

	if (!status && run->args->command) {
		/* The command alone decides when the run ends. */
		watch_free(&run->watch);
		status = child_fork(&run->child, &run->instance);
		status = status ?: watch_add(&run->watch, run->child.pid);
	}
	status = status ?: set_up_instance(run, run->instance.dir);
	for (size_t i = 0; !status && i < run->nr_companions; i++)
		status = set_up_instance(run, run->companions[i].dir);

	/* Asking costs the kernel a trial of every feature, so ask only now. */
	if (status)
		return checks_require(run->instance.root, run->ops->feature) ?: status;
	return STATUS_OK;
}

static int start(struct run *run)
{
	int status = companions_record(run, true);

	if (run->child.pid)
		status = status ?: child_release(&run->child);
	else
		status = status ?: instance_record(&run->instance, true);
	if (status)
		return status;

	run->started = true;
	if (run->ops->started) {
		if (run->child.pid)
			child_await_exec(&run->child);
		status = run->ops->started();
	}
	if (config.duration_ns)
		signals_set_deadline(config.duration_ns);
	else if (!run->child.pid)
		note("tracing; press Ctrl-C to stop");
	return status;
}

static int follow(struct run *run, struct reader *reader)
{
	enum progress progress = READ_IDLE;
	bool wanted = true;
	int status;

	while (wanted && progress != READ_FAILED && !signals_caught()) {
		int pause = progress == READ_BUSY ? 0 : READ_INTERVAL_MS;

		run->tasks_ended = watch_sleep(&run->watch, pause);
		if (run->tasks_ended)
			break;
		progress = reader->read(reader, false);
		wanted = output_flush();
	}

	if (run->child.pid)
		child_await_exec(&run->child);
	if (run->tasks_ended && run->ops->linger_ms)
		usleep(run->ops->linger_ms * 1000);
	status = instance_record(&run->instance, false) ?: companions_record(run, false);
	if (status || progress == READ_FAILED)
		return STATUS_FAILED;

	for (progress = READ_BUSY; wanted && progress == READ_BUSY; wanted = output_flush())
		progress = reader->read(reader, true);
	return progress == READ_FAILED ? STATUS_FAILED : STATUS_OK;
}

static int report_losses(int dir)
{
	unsigned long long lost;
	struct ring_stats stats;
	int err;

	err = control_stats(dir, &stats);
	if (err)
		return fail_errno(err, "cannot count the lost events");
	lost = stats.overrun + stats.dropped;
	if (lost)
		note("lost %llu of %llu events; trace less, or use a larger --buffer", lost,
		     lost + stats.read + stats.entries);
	return STATUS_OK;
}

static enum progress read_nothing(struct reader *reader, bool last)
{
	return READ_IDLE;
}

static void close_nothing(struct reader *reader)
{
}

static int record(struct run *run)
{
	struct reader no_reader = { read_nothing, close_nothing }, *reader = &no_reader;
	int status;

	if (run->ops->open_reader)
		reader = run->ops->open_reader(run->instance.root, run->instance.dir);
	if (!reader)
		return STATUS_FAILED;

	status = signals_caught() ? STATUS_SIGNALLED + signals_caught() : output_open();
	status = status ?: start(run);
	status = status ?: follow(run, reader);
	reader->close(reader);
	output_flush();
	return status || run->ops->ringless ? status : report_losses(run->instance.dir);
}

static int create_companions(struct run *run, int root)
{
	int status = STATUS_OK;

	run->companions = xzalloc(run->ops->nr_companions + 1, sizeof(*run->companions));
	while (!status && run->nr_companions < run->ops->nr_companions) {
		status = instance_create(&run->companions[run->nr_companions], root);
		run->nr_companions += !status;
	}
	return status;
}

/* The last goes first, since its guard holds the earlier ones open. */
static int destroy_instances(struct run *run)
{
	int status = STATUS_OK;

	while (run->nr_companions)
		status = instance_destroy(&run->companions[--run->nr_companions]) ?: status;
	free(run->companions);
	return instance_destroy(&run->instance) ?: status;
}

static int run_in_instance(struct run *run, int root)
{
	int status, removal, command = STATUS_OK;

	status = instance_create(&run->instance, root);
	if (status)
		return status;

	status = create_companions(run, root);
	signals_catch(run->instance.tracing_on);
	status = status ?: set_up(run);
	status = status ?: record(run);
	if (!status && run->ops->conclude) {
		if (run->child.pid && run->tasks_ended)
			command = child_conclude(&run->child, run->tasks_ended);
		status = run->ops->conclude(run->instance.dir, run->args);
	}

	/* A child that never ran still holds the instance open. One that did may take long to end. */
	if (run->child.pid && !run->started)
		child_conclude(&run->child, run->tasks_ended);
	signals_detach();
	removal = destroy_instances(run);
	signals_restore();
	if (run->child.pid)
		command = child_conclude(&run->child, run->tasks_ended);

	status = status ?: removal;
	return status ?: command;
}

int run_watch_tasks(struct watch *watch)
{
	int status = STATUS_OK;

	if (config.all_tasks && config.nr_pids)
		return fail(STATUS_USAGE, "--all-tasks and --pid contradict each other");
	if (config.tids.count && (config.all_tasks || config.nr_pids))
		return fail(STATUS_USAGE, "--tids contradicts --pid and --all-tasks");
	for (size_t i = 0; !status && i < config.nr_pids; i++)
		status = watch_add(watch, config.pids[i]);
	for (size_t i = 0; !status && i < config.tids.count; i++)
		status = watch_add_thread(watch, config.tids.items[i]);
	return status;
}

int run_trace(const struct run_ops *ops, const struct args *args)
{
	const char *const plugins[] = { ops->plugin, NULL };
	struct run run = { .ops = ops, .args = args };
	int root = -1, status;

	/* If our parent ignores it, our children's statuses would be thrown away. */
	signal(SIGCHLD, SIG_DFL);

	status = run_watch_tasks(&run.watch);
	if (!status && args->command)
		status = child_find(&run.child, args->command);
	status = status ?: fs_open(&root, W_OK, plugins);
	status = status ?: checks_require(root, "namespace");
	status = status ?: run_in_instance(&run, root);

	watch_free(&run.watch);
	free(run.child.path);
	return status;
}
