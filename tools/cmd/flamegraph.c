// SPDX-License-Identifier: GPL-2.0-only
/* ktrail flamegraph: show a folded file, or how it differs from an earlier one. */
#include <ctype.h>
#include <unistd.h>

#include "commands.h"
#include "flame/flame.h"
#include "lib/diag.h"
#include "lib/output.h"

static const char *title;
static const char *unit = "samples";
static unsigned int rows = 20;

static const char *opt_word(const char *arg, void *dest)
{
	for (const char *c = arg; *c; c++) {
		if (!isgraph((unsigned char)*c))
			return "expected one word, such as bytes";
	}
	return opt_string(arg, dest);
}

static const struct opt options[] = {
	{ 0, "title", "TEXT", opt_string, &title, "the graph's heading" },
	{ 0, "unit", "WORD", opt_word, &unit, "what the file counts; by default, samples" },
	{ 'n', "rows", "COUNT", opt_count, &rows, "print this many functions; by default, 20" },
	{},
};

static int flamegraph_main(const struct args *args)
{
	const struct measure one[] = { { unit, strcmp(unit, "samples") ? unit : "count" } };
	const struct measure two[] = { { "before", unit }, { "after", unit } };
	size_t nr_files = args->nr_operands ?: 1;
	struct flame flame = { .title = title, .measure = nr_files - 1, .compare = nr_files > 1 };
	struct stacks *stacks;
	int status;

	if (!args->nr_operands && isatty(STDIN_FILENO))
		return fail(STATUS_USAGE, "name a file of folded stacks, or pipe one in");
	flame.stacks = stacks = stacks_new(flame.compare ? two : one, nr_files);
	status = flame_files_check();
	for (size_t i = 0; i < nr_files && !status; i++)
		status = folded_read(stacks, i, args->nr_operands ? args->operands[i] : "-");

	if (!status && flame_files_wanted())
		status = flame_files_write(&flame);
	else if (!status)
		flame_hottest(output_buf(), &flame, rows);
	stacks_free(stacks);
	return status;
}

const struct command flamegraph_command = {
	.name = "flamegraph",
	.synopsis = "[[BEFORE] FILE] [--svg FILE] [--html FILE] [--pprof FILE]",
	.summary = "Draw folded stacks as a flame graph, or compare two files of them",
	.options = { flame_options, options },
	.max_operands = 2,
	.main = flamegraph_main,
};
