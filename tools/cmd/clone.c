// SPDX-License-Identifier: GPL-2.0-only
/* ktrail clone: save what a recording has so far. The session writes to our descriptor. */
#include <stdio.h>
#include <unistd.h>

#include "commands.h"
#include "lib/diag.h"
#include "perfetto/file.h"
#include "record/remote.h"

static const char *output;

static const struct opt clone_options[] = {
	{ 'o', "output", "FILE", opt_string, &output, "write the trace to FILE" },
	{},
};

static int clone_main(const struct args *args)
{
	struct request request = { .kind = REQUEST_CLONE };
	bool created;
	int status;

	if (!output)
		return fail(STATUS_USAGE, "say where the trace goes, with -o FILE");
	request.file = pf_file_descriptor(output, &created);
	if (request.file < 0)
		return STATUS_FAILED;
	snprintf(request.text, sizeof(request.text), "%s", output);

	status = remote_ask(args->operands[0], &request);
	if (created && !lseek(request.file, 0, SEEK_END))
		unlink(output);
	close(request.file);
	return status;
}

const struct command clone_command = {
	.name = "clone",
	.synopsis = "SESSION -o FILE",
	.summary = "Save what a recording has so far, and let it go on",
	.options = { clone_options },
	.min_operands = 1,
	.max_operands = 1,
	.main = clone_main,
};
