// SPDX-License-Identifier: GPL-2.0-only
/* ktrail slab history: one object's records, from a ring that the slab tracer fills. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/control.h"
#include "lib/diag.h"
#include "lib/escape.h"
#include "lib/file.h"
#include "lib/fs.h"
#include "lib/instance.h"
#include "lib/output.h"
#include "lib/slab.h"

static const char *instance_name, *input;

static const struct opt history_options[] = {
	{ 'I', "instance", "NAME", opt_string, &instance_name, "search this instance's ring" },
	{ 'i', "input", "FILE", opt_string, &input, "search what 'ktrail slab trace' wrote" },
	{},
};

/* Traces show addresses hashed, and only the kernel has the key. */
static int hash_address(int root, const char *given, char **shown)
{
	struct instance instance;
	int status = instance_create(&instance, root);

	if (status)
		return status;
	slab_await_hashing();
	status = control_set(instance.dir, "slab/address", "%s", given);
	*shown = status ? NULL : file_read(instance.dir, "slab/address");
	if (*shown) {
		(*shown)[strcspn(*shown, "\n")] = '\0';
		if (!**shown)
			status = fail(STATUS_USAGE, "no object has the address '%s'", given);
	} else if (!status) {
		status = fail_errno(errno, "cannot read slab/address");
	}
	return instance_destroy(&instance) ?: status;
}

/* Reading the trace file consumes nothing. */
static int open_trace(int root, FILE **file)
{
	char *path = instance_name ? xasprintf("instances/%s/trace", instance_name) :
				     xasprintf("%s", input ?: "trace");
	int fd = openat(input ? AT_FDCWD : root, path, O_RDONLY | O_CLOEXEC);
	int status = fd < 0 ? fail_errno(errno, "cannot open %s", path) : STATUS_OK;

	if (!status)
		*file = must_have(fdopen(fd, "r")); /* NOLINT: a failure is never STATUS_OK */
	free(path);
	return status;
}

static bool continues_record(const char *line)
{
	return skip_prefix(line, " call_site=") || skip_prefix(line, " via=") ||
	       skip_prefix(line, "Object ") || skip_prefix(line, " => ") ||
	       strstr(line, "<stack trace>\n");
}

/* What a line that starts a record says of the object, or NULL if it is about another. */
static const char *state_after(const char *line, const char *address)
{
	static const char *const verbs[][2] = {
		{ " alloc ", "allocated" },
		{ " free ", "freed" },
		{ " kfree_rcu ", "given to kfree_rcu" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(verbs); i++) {
		for (const char *at = line; (at = strstr(at, verbs[i][0])); at++) {
			if (skip_prefix(at + strlen(verbs[i][0]), address))
				return verbs[i][1];
		}
	}
	return NULL;
}

static int search(FILE *file, const char *address)
{
	const char *state = NULL, *last = NULL;
	bool any = false;
	char *line = NULL;
	size_t size = 0;
	ssize_t len;

	while ((len = getline(&line, &size, file)) > 0) {
		if (continues_record(line))
			any = true;
		else
			state = state_after(line, address);
		if (state) {
			escape_lines(output_buf(), line, len);
			last = state;
		}
	}
	free(line);

	if (ferror(file))
		return fail_errno(errno, "cannot read the trace");
	if (!any)
		return fail(STATUS_FAILED, "the trace has no slab records; to keep some, run\n"
					   "  echo slab > /sys/kernel/ktrail/current_tracer");
	if (!last)
		return fail(STATUS_FAILED, "the trace has no record of an object that starts at %s",
			    address);
	buf_printf(output_buf(), "%s was last %s\n", address, last);
	return STATUS_OK;
}

static int history_main(const struct args *args)
{
	static const char *const plugins[] = { SLAB_PLUGIN, NULL };
	char *address = NULL;
	FILE *file = NULL;
	int root, status;

	if (instance_name && input)
		return fail(STATUS_USAGE, "--instance and --input contradict each other");
	status = fs_open(&root, W_OK, plugins);
	status = status ?: open_trace(root, &file);
	status = status ?: hash_address(root, args->operands[0], &address);
	status = status ?: output_open();
	status = status ?: search(file, address);
	if (file)
		fclose(file);
	free(address);
	return status;
}

const struct command slab_history_command = {
	.name = "slab history",
	.synopsis = "ADDRESS [OPTION...]",
	.summary = "Show who allocated an object and who freed it",
	.options = { history_options, output_options },
	.min_operands = 1,
	.max_operands = 1,
	.main = history_main,
};
