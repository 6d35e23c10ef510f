// SPDX-License-Identifier: GPL-2.0-only
/* linux.perf: samples of the profile tracer, with their stacks. */
#include <stdlib.h>

#include "lib/control.h"
#include "lib/diag.h"
#include "lib/run.h"
#include "perfetto/frames.h"
#include "profile/sampler.h"
#include "session.h"

#define READ_PERIOD_MS 50
/* Perfetto's. */
#define DEFAULT_FREQUENCY 10

struct perf {
	struct source source;
	const Pf__CallstackSampling *stacks; /* NULL if none are wanted */
	struct sampler_config config;
	struct sampler *sampler;
	struct period period;
	struct pf_frame *frames;
	size_t room;
};

static uint64_t intern_stack(struct perf *perf, const struct sample *sample)
{
	bool user = perf->stacks->user_frames != PF__UNWIND_MODE__UNWIND_SKIP;
	size_t first = perf->stacks->kernel_frames ? 0 : sample->nr_kernel;
	size_t count = sample->nr_kernel + (user ? sample->nr_user : 0) - first;

	if (count > perf->room) {
		perf->room = count;
		perf->frames = xrealloc(perf->frames, count, sizeof(*perf->frames));
	}
	for (size_t i = 0; i < count; i++)
		perf->frames[i] = pf_frame_of(&sample->frames[first + i]);
	return count ? pf_callstack(perf->source.writer, perf->frames, count) : 0;
}

static void deliver(const struct sample *sample, void *data)
{
	struct perf *perf = data;
	const struct pf_sample packet = {
		.time = sample->time,
		.cpu = sample->cpu,
		.pid = sample->pid,
		.tid = sample->tid,
		.in_kernel = sample->mode != SAMPLE_USER,
		.callstack = perf->stacks ? intern_stack(perf, sample) : 0,
	};

	pf_sample(perf->source.writer, &packet);
	seen_add(session_seen(perf->source.session), sample->tid);
}

struct chosen {
	int dir;
	size_t count;
};

static int choose_process(pid_t pid, void *data)
{
	struct chosen *chosen = data;

	chosen->count++;
	return tasks_trace_process(chosen->dir, &function_pid_filter, pid);
}

static int choose_scope(int dir, const Pf__Scope *scope)
{
	const struct strlist programs = { scope->target_cmdline, scope->n_target_cmdline };
	struct chosen chosen = { .dir = dir };
	int status = STATUS_OK;

	for (size_t i = 0; !status && i < scope->n_target_pid; i++)
		status = choose_process(scope->target_pid[i], &chosen);
	status = status ?: tasks_visit_running(&programs, choose_process, &chosen);
	if (!status && !chosen.count)
		return fail(STATUS_FAILED, "no process matches target_cmdline");
	return status;
}

static int choose_frequency(const Pf__Timebase *timebase, unsigned int *frequency)
{
	bool is_clock = timebase->counter <= PF__PERF_COUNTER__SW_CPU_CLOCK ||
			timebase->counter == PF__PERF_COUNTER__SW_TASK_CLOCK;

	if (!is_clock && timebase->counter != PF__PERF_COUNTER__HW_CPU_CYCLES)
		return fail(STATUS_USAGE,
			    "linux.perf samples time or cycles, and no other counter");
	if (timebase->period && (timebase->frequency || !is_clock))
		return fail(STATUS_USAGE, "linux.perf takes a frequency, or else a clock's period");
	if (timebase->period)
		*frequency = MAX(NSEC_PER_SEC / timebase->period, 1);
	else if (timebase->frequency)
		*frequency = MIN(timebase->frequency, UINT32_MAX);
	return STATUS_OK;
}

static int perf_open(struct source *source)
{
	static const Pf__PerfEventConfig defaults = PF__PERF_EVENT_CONFIG__INIT;
	const Pf__PerfEventConfig *config = source->config->perf_event_config ?: &defaults;
	struct perf *perf = (struct perf *)source;
	const Pf__Scope *scope;
	int dir, status = STATUS_OK;

	perf->stacks = config->callstack_sampling;
	perf->config = (struct sampler_config){ .frequency = DEFAULT_FREQUENCY,
						.clock = CLOCK_BOOTTIME,
						.stacks = perf->stacks,
						.deliver = deliver,
						.data = perf };
	scope = perf->stacks ? perf->stacks->scope : NULL;
	source_add_period(source, &perf->period, READ_PERIOD_MS);

	if (config->timebase)
		status = choose_frequency(config->timebase, &perf->config.frequency);
	status = status ?: source_instance(source, SAMPLER_PLUGIN, run_ring_size(UINT64_MAX), &dir);
	if (!status && scope && scope->n_target_pid + scope->n_target_cmdline)
		status = choose_scope(dir, scope);
	else if (!status)
		status = source_choose_tasks(source, dir, &function_pid_filter);
	if (status)
		return status;
	perf->sampler = sampler_open(dir, &perf->config);
	return perf->sampler ? STATUS_OK : STATUS_FAILED;
}

/* The sampler does not say when samples were lost, so the mark is at the end, and on no CPU. */
static void report_losses(struct perf *perf)
{
	struct ring_stats stats;

	sampler_note_losses(perf->sampler);
	control_stats(perf->source.instances[0].dir, &stats);
	if (stats.overrun + stats.dropped)
		source_mark_loss(&perf->source, pf_now(), -1, stats.overrun + stats.dropped);
}

static int perf_read(struct source *source, bool last)
{
	struct perf *perf = (struct perf *)source;
	enum progress progress;

	do {
		progress = sampler_read(perf->sampler, last);
	} while (last && progress == READ_BUSY);
	/* If there is more, give the other sources a turn and come back at once. */
	period_is_due(&perf->period, true);
	if (progress == READ_BUSY)
		perf->period.due = 0;
	if (last)
		report_losses(perf);
	return progress == READ_FAILED ? STATUS_FAILED : STATUS_OK;
}

static void perf_close(struct source *source)
{
	struct perf *perf = (struct perf *)source;

	if (perf->sampler)
		sampler_close(perf->sampler);
	free(perf->frames);
}

const struct source_type perf_source = {
	.name = "linux.perf",
	.size = sizeof(struct perf),
	.open = perf_open,
	.read = perf_read,
	.close = perf_close,
};
