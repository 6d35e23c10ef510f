// SPDX-License-Identifier: GPL-2.0-only
/* ktrail stop: end a recording, and wait until its file is complete. */
#include "commands.h"
#include "record/remote.h"

static int stop_main(const struct args *args)
{
	return remote_ask(args->operands[0], &(struct request){ .kind = REQUEST_STOP, .file = -1 });
}

const struct command stop_command = {
	.name = "stop",
	.synopsis = "SESSION",
	.summary = "End a recording, and wait for its file",
	.min_operands = 1,
	.max_operands = 1,
	.main = stop_main,
};
