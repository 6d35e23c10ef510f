// SPDX-License-Identifier: GPL-2.0-only
/* ktrail profile: where the time goes, as samples, hottest functions or flame graphs. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

#include "commands.h"
#include "flame/flame.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "lib/parse.h"
#include "profile/filters.h"
#include "profile/show.h"

/* A prime, so as not to keep step with periodic work. */
#define DEFAULT_FREQUENCY 997
#define DEFAULT_ROWS 20

static struct sampler_config config = { .frequency = DEFAULT_FREQUENCY, .clock = CLOCK_MONOTONIC };
static unsigned int interval_ms, rows = DEFAULT_ROWS;
static const char *folded_path;
static bool call_graph, each_sample, has_than;
static uint64_t than_percent;

/* For --than: a CPU's samples in its current second. */
struct second {
	uint64_t start;
	uint64_t samples;
};

static struct {
	struct reader reader;
	struct sampler *sampler;
	bool prints;
	struct second seconds[MAX_CPUS];
	struct stacks *recent; /* since the last interval, for folded stacks or hottest functions */
	struct stacks *all; /* for pictures */
	FILE *folded;
	uint64_t epoch; /* the date at which the samples' clock was zero */
	uint64_t start;
	uint64_t next_report;
} profile;

static const char *opt_path(const char *arg, void *dest)
{
	*(const char **)dest = arg;
	return NULL;
}

static const char *opt_than(const char *arg, void *dest)
{
	has_than = true;
	return parse_number(arg, 100, dest);
}

static const struct opt profile_options[] = {
	{ 'F', "freq", "HZ", opt_count, &config.frequency, "samples a second on each CPU" },
	{ 'g', "call-graph", NULL, opt_flag, &call_graph,
	  "print each sample with its stack, unless a graph is asked for" },
	{ 0, "samples", NULL, opt_flag, &each_sample, "print each sample" },
	{ 0, "than", "PERCENT", opt_than, &than_percent,
	  "print a CPU's samples once a second has this share of HZ" },
	{ 0, "flame-graph", "FILE", opt_path, &folded_path,
	  "write folded stacks to FILE, or for \"\", print them" },
	{ 'i', "interval", "MS", opt_count, &interval_ms, "give results every MS milliseconds" },
	{ 0, "wall", NULL, opt_flag, &config.wall, "count runnable and blocked time too" },
	{ 0, "top", "N", opt_count, &rows, "list the N hottest functions" },
	{ 0, "stack-bytes", "SIZE", opt_size, &config.stack_bytes,
	  "copy up to SIZE of a user stack that is new" },
	{},
};

static bool is_over_threshold(const struct sample *sample)
{
	struct second *second = &profile.seconds[sample->cpu];

	if (!second->samples || sample->time - second->start >= NSEC_PER_SEC)
		*second = (struct second){ .start = sample->time };
	return ++second->samples * 100 >= than_percent * config.frequency;
}

static void take_sample(const struct sample *sample, void *unused)
{
	uint64_t value = sample->count;

	if (has_than && !is_over_threshold(sample))
		return;
	if (config.wall && sample->state == SAMPLE_RUNNING)
		value *= NSEC_PER_SEC / config.frequency;

	if (profile.prints)
		sample_print(output_buf(), sample, profile.epoch + sample->time);
	if (profile.recent)
		sample_fold(profile.recent, sample, config.wall, value);
	if (profile.all)
		sample_fold(profile.all, sample, config.wall, value);
}

static struct flame describe(const struct stacks *stacks)
{
	return (struct flame){
		.stacks = stacks,
		.title = config.wall ? "Wall-clock time" : "CPU time",
		.subtitle = sampler_source(profile.sampler),
		.start_ns = profile.epoch + profile.start,
		.duration_ns = clock_ns(config.clock) - profile.start,
		.period_ns = NSEC_PER_SEC / config.frequency,
		.wall_clock = config.wall,
	};
}

static int write_folded(const struct flame *flame, const char *prefix)
{
	struct buf text = {};
	int status = STATUS_OK;

	flame_folded(profile.folded ? &text : output_buf(), flame, prefix);
	if (text.len && (!fwrite(text.data, text.len, 1, profile.folded) || fflush(profile.folded)))
		status = fail_errno(errno, "cannot write to %s", folded_path);
	buf_free(&text);
	return status;
}

static int report_recent(void)
{
	struct flame flame = describe(profile.recent);
	struct buf date = {};
	int status = STATUS_OK;

	put_date(&date, clock_ns(CLOCK_REALTIME), folded_path ? ';' : ' ');
	if (folded_path) {
		status = write_folded(&flame, interval_ms ? buf_str(&date) : NULL);
	} else {
		if (interval_ms)
			buf_printf(output_buf(), "\n%s\n", buf_str(&date));
		flame_hottest(output_buf(), &flame, rows);
	}
	stacks_clear(profile.recent);
	buf_free(&date);
	return status;
}

static int report(bool last)
{
	int status = sampler_collect(profile.sampler, last);
	struct flame flame = describe(profile.all);

	if (!status && profile.recent)
		status = report_recent();
	if (!status && last && profile.all)
		status = flame_files_write(&flame);
	if (last)
		sampler_note_losses(profile.sampler);
	return status;
}

static bool interval_has_passed(void)
{
	uint64_t time = clock_ns(config.clock), interval = interval_ms * NSEC_PER_MSEC;

	if (!interval || time < profile.next_report)
		return false;
	profile.next_report = time + interval - (time - profile.start) % interval;
	return true;
}

static enum progress profile_read(struct reader *reader, bool last)
{
	enum progress progress = sampler_read(profile.sampler, last);

	if (progress == READ_IDLE && (last || interval_has_passed()) && report(last))
		return READ_FAILED;
	return progress;
}

static void profile_close(struct reader *reader)
{
	if (profile.folded)
		fclose(profile.folded);
	sampler_close(profile.sampler);
}

static int open_folded(void)
{
	/* As private as -o's file. */
	int fd = open(folded_path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);

	if (fd < 0)
		return fail_errno(errno, "cannot create %s", folded_path);
	profile.folded = must_have(fdopen(fd, "w"));
	return STATUS_OK;
}

static bool prints_folded(void)
{
	return folded_path && (!*folded_path || !strcmp(folded_path, "-"));
}

static struct reader *profile_open(int root, int dir)
{
	config.deliver = take_sample;
	profile.sampler = sampler_open(dir, &config);
	if (!profile.sampler)
		return NULL;
	if (folded_path && !prints_folded() && open_folded()) {
		sampler_close(profile.sampler);
		return NULL;
	}
	note("sampling %s", sampler_source(profile.sampler));
	profile.reader = (struct reader){ .read = profile_read, .close = profile_close };
	return &profile.reader;
}

static int profile_setup(int dir, const struct args *args)
{
	return profile_filters_set(dir);
}

static int profile_started(void)
{
	profile.start = clock_ns(config.clock);
	profile.epoch = clock_ns(CLOCK_REALTIME) - profile.start;
	profile.next_report = profile.start + interval_ms * NSEC_PER_MSEC;
	return config.wall ? sampler_collect(profile.sampler, false) : STATUS_OK;
}

static struct stacks *new_table(void)
{
	static const struct measure wall_time = { "wall", "nanoseconds" };

	return config.wall ? stacks_new(&wall_time, 1) : stacks_new(NULL, 0);
}

static int profile_main(const struct args *args)
{
	static const struct run_ops ops = {
		.plugin = SAMPLER_PLUGIN,
		.feature = "profile",
		.pid_filter = &function_pid_filter,
		.setup = profile_setup,
		.open_reader = profile_open,
		.started = profile_started,
	};
	bool graphs = folded_path || flame_files_wanted();
	int status;

	if (config.wall && (each_sample || has_than))
		return fail(STATUS_USAGE, "--wall has no samples for --samples or --than to print");
	if (each_sample && prints_folded())
		return fail(STATUS_USAGE, "--samples would be mixed with the folded stacks");

	profile.prints = each_sample || (has_than && !prints_folded()) ||
			 (call_graph && !graphs && !config.wall);
	config.stacks = call_graph || graphs || !profile.prints;
	config.counted = !profile.prints && !has_than;
	if (folded_path || !(graphs || profile.prints))
		profile.recent = new_table();
	if (flame_files_wanted())
		profile.all = new_table();

	status = flame_files_check();
	return status ?: run_trace(&ops, args);
}

const struct command profile_command = {
	.name = "profile",
	.synopsis = "[-F HZ] [-g] [--flame-graph FILE] [--html FILE] [OPTION...] [-- CMD...]",
	.summary = "Sample where the time goes",
	.options = { profile_options, flame_options, profile_filter_options, run_options,
		     run_sampling_options, output_options },
	.runs = COMMAND_OPTIONAL,
	.main = profile_main,
};
