// SPDX-License-Identifier: GPL-2.0-only
/* The profiler's filters, under perf-prof's names. */
#include <string.h>

#include "filters.h"
#include "lib/control.h"
#include "lib/diag.h"
#include "lib/parse.h"

#define CGROUP_MOUNT "/sys/fs/cgroup/"

struct knob {
	const char *file;
	struct strlist words;
};

#define KNOB(name) (&(struct knob){ .file = "profile/" name })

static const char *opt_word(const char *arg, void *dest)
{
	struct knob *knob = dest;

	strlist_free(&knob->words);
	strlist_add(&knob->words, arg ?: "1");
	return !arg || *arg ? NULL : "it is empty";
}

static const char *opt_bit(const char *arg, void *dest)
{
	return arg && strcmp(arg, "0") != 0 && strcmp(arg, "1") != 0 ? "expected 0 or 1" :
								       opt_word(arg, dest);
}

static const char *opt_number(const char *arg, void *dest)
{
	uint64_t number;

	return parse_number(arg, UINT32_MAX, &number) ?: opt_word(arg, dest);
}

static const char *opt_words(const char *arg, void *dest)
{
	return opt_list(arg, &((struct knob *)dest)->words);
}

/* A cgroup is named as in /proc/PID/cgroup, or by its folder. */
static const char *opt_cgroups(const char *arg, void *dest)
{
	struct strlist paths = {};
	const char *problem = opt_list(arg, &paths);

	for (size_t i = 0; i < paths.count; i++) {
		const char *rest = skip_prefix(paths.items[i], CGROUP_MOUNT);

		strlist_add(&((struct knob *)dest)->words, rest ? rest - 1 : paths.items[i]);
	}
	strlist_free(&paths);
	return problem;
}

const struct opt profile_filter_options[] = {
	{ 0, "source", "NAME", opt_word, KNOB("source"), "ref-cycles, cycles or cpu-clock" },
	{ 0, "exclude-user", NULL, opt_word, KNOB("exclude_user"), "leave out user code" },
	{ 0, "exclude-kernel", NULL, opt_word, KNOB("exclude_kernel"), "leave out the kernel" },
	{ 0, "exclude-guest", NULL, opt_word, KNOB("exclude_guest"), "leave out virtual machines" },
	{ 'G', "exclude-host", NULL, opt_word, KNOB("exclude_host"), "only virtual machines" },
	{ 0, "irqs_disabled", "[=0|1]", opt_bit, KNOB("irqs_disabled"),
	  "only with interrupts off, or for 0, on" },
	{ 0, "tif_need_resched", "[=0|1]", opt_bit, KNOB("tif_need_resched"),
	  "only while a reschedule is due, or for 0, is not" },
	{ 0, "exclude_pid", "PID", opt_number, KNOB("exclude_pid"),
	  "leave out this process or thread" },
	{ 0, "nr_running_min", "N", opt_number, KNOB("nr_running_min"),
	  "only while the run queue has at least N tasks" },
	{ 0, "nr_running_max", "N", opt_number, KNOB("nr_running_max"),
	  "only while the run queue has at most N tasks" },
	{ 0, "sched_policy", "LIST", opt_words, KNOB("sched_policy"),
	  "only 0 normal, 1 FIFO, 2 RR, 3 batch, 5 idle, 6 deadline" },
	{ 0, "prio", "LIST", opt_words, KNOB("prio"), "only these priorities, such as 0-99,120" },
	{ 0, "cgroups", "LIST", opt_cgroups, KNOB("cgroup"), "only tasks in or under these" },
	{},
};

int profile_filters_set(int dir)
{
	int status = STATUS_OK;

	for (const struct opt *opt = profile_filter_options; !status && opt->name; opt++) {
		const struct knob *knob = opt->dest;

		status = control_set_list(dir, knob->file, &knob->words);
	}
	return status;
}
