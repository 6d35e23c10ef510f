// SPDX-License-Identifier: GPL-2.0-only
/* ktrail trigger: start, stop or snapshot the recordings that wait for a name. */
#include "commands.h"
#include "record/remote.h"

static int trigger_main(const struct args *args)
{
	int status = 0;

	for (size_t i = 0; i < args->nr_operands; i++)
		status = remote_trigger(args->operands[i]) ?: status;
	return status;
}

const struct command trigger_command = {
	.name = "trigger",
	.synopsis = "NAME...",
	.summary = "Send a trigger to the recordings that wait for it",
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.main = trigger_main,
};
