// SPDX-License-Identifier: GPL-2.0-only
/* ktrail trbe, and ktrail trbe status: what the trace buffers are doing, and why one is empty. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "commands.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/file.h"
#include "lib/fs.h"
#include "lib/output.h"
#include "trbe/verbs.h"

/* An instance: @prefix is its path from the top folder, with a slash unless it is empty. */
struct place {
	int root;
	char prefix[sizeof("instances//") + NAME_MAX];
};

/* Without its last newline, and empty if it cannot be read. The caller frees it. */
static char *read_text(const struct place *place, const char *name)
{
	char *path = xasprintf("%s%s", place->prefix, name);
	char *text = file_read(place->root, path) ?: xasprintf("%s", "");
	size_t len = strlen(text);

	text[len - (len && text[len - 1] == '\n')] = '\0';
	free(path);
	return text;
}

enum test {
	IS,
	IS_NOT,
	HAS,
	LACKS
};

static bool passes(const struct place *place, const char *name, enum test test, const char *word)
{
	char *text = read_text(place, name);
	bool found = test <= IS_NOT ? !strcmp(text, word) : !!strstr(text, word);

	free(text);
	return found == (test == IS || test == HAS);
}

/* In the order in which trace gets from an instruction to a reader. */
static const struct check {
	const char *claim;
	const char *file;
	enum test test;
	const char *word;
	const char *advice;
} checklist[] = {
	{ "the trbe tracer is selected", "current_tracer", IS, "trbe",
	  "write trbe to current_tracer; error_log says why that is refused" },
	{ "tracing is on", "tracing_on", IS, "1", "write 1 to tracing_on" },
	{ "a CPU is running its buffer", "trbe/state", HAS, " running",
	  "see the states above, and tracing_cpumask" },
	{ "no buffer has faulted", "trbe/state", LACKS, " faulted",
	  "see its TRBSR above; write 1 to tracing_on to try again" },
	{ "no trigger has stopped one", "trbe/state", LACKS, " triggered",
	  "read the trace, then write 1 to tracing_on" },
	{ "none is full", "trbe/state", LACKS, " full",
	  "read trbe/raw/cpuN sooner, or raise trbe/buffer_size_kb" },
	{ "user code is traced", "trbe/el0", IS, "1", "only the kernel is: see trbe/el0" },
	{ "the kernel is traced", "trbe/el1", IS, "1", "only user code is: see trbe/el1" },
	{ "every address is traced", "trbe/range", IS, "none",
	  "is the code inside trbe/range? Programs load at random addresses" },
	{ "every task is traced", "set_ftrace_pid", IS, "no pid",
	  "do the tasks of set_ftrace_pid run, on these CPUs?" },
	{ "trace is handed over while running", "trbe/mode", IS_NOT, "circular",
	  "a circular buffer can be read only after a trigger, or a 0 in tracing_on" },
};

static void print_check(struct buf *out, bool holds, const char *claim, const char *advice)
{
	buf_printf(out, "  %-4s %s%s%s\n", holds ? "yes" : "NO", claim, holds ? "" : ": ",
		   holds ? "" : advice);
}

static void print_checklist(struct buf *out, const struct place *place, bool usable)
{
	buf_puts(out, "\nif a buffer is empty:\n");
	print_check(out, usable, "the hardware can be driven", "see the first line");
	for (const struct check *check = checklist;
	     usable && check < checklist + ARRAY_SIZE(checklist); check++)
		print_check(out, passes(place, check->file, check->test, check->word), check->claim,
			    check->advice);
	if (usable)
		buf_puts(
			out,
			"  A segment, an eighth of a buffer, can be read once it is full or tracing_on is 0.\n"
			"  Firmware can also prohibit trace, which no register here shows.\n");
}

static void print_file(struct buf *out, const struct place *place, const char *name)
{
	char *text = read_text(place, name);

	if (*text) {
		buf_putc(out, '\n');
		escape_text(out, place->prefix, strlen(place->prefix));
		buf_printf(out, "%s:\n%s\n", name, text);
	}
	free(text);
}

/* Returns whether the tracer works here. */
static bool print_feature(struct buf *out, const char *features, const char *key)
{
	const char *verdict = find_line(features, key) ?: " unknown";

	buf_printf(out, "%s%.*s\n", key, (int)strcspn(verdict, "\n"), verdict);
	return strncmp(verdict + strspn(verdict, " "), "ok", 2) == 0;
}

static int status_main(const struct args *args)
{
	static const char *const plugins[] = { "ktrail_trbe", NULL };
	struct place top = {}, driver;
	struct strlist instances = {};
	struct buf *out = output_buf();
	int status = fs_open(&top.root, R_OK, plugins);
	char *features;
	bool usable;

	if (status)
		return status;
	features = read_text(&top, "features");
	usable = print_feature(out, features, "trbe:");
	print_feature(out, features, "trbe_irq:");
	free(features);
	print_file(out, &top, "trbe/registers");

	driver = top;
	file_list(top.root, "instances", &instances);
	for (size_t i = 0; i <= instances.count; i++) {
		struct place place = top;

		if (i)
			snprintf(place.prefix, sizeof(place.prefix), "instances/%s/",
				 instances.items[i - 1]);
		if (passes(&place, "current_tracer", IS, "trbe")) {
			driver = place;
			print_file(out, &place, "trbe/state");
		}
		if (passes(&place, "current_tracer", HAS, "trbe"))
			print_file(out, &place, "trbe/stats");
	}
	print_checklist(out, &driver, usable);
	strlist_free(&instances);
	return STATUS_OK;
}

static const struct command trbe_status_command = {
	.name = "trbe status",
	.synopsis = "",
	.summary = "Show the trace buffers, and why one may be empty",
	.main = status_main,
};

static const struct command *const verbs[] = {
	&trbe_status_command,
	&trbe_record_command,
	&trbe_decode_command,
	NULL,
};

const struct command trbe_command = {
	.name = "trbe",
	.synopsis = "status|record|decode [OPTION...]",
	.summary = "Trace every instruction with Arm's trace buffer (untested on hardware)",
	.verbs = verbs,
};
