// SPDX-License-Identifier: GPL-2.0-only
/* ktrail export: a trace as Chrome's JSON. */
#include "commands.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "query/documents.h"

static int export_main(const struct args *args)
{
	struct database *db = database_open(args->operands, 1);
	int status;

	if (!db)
		return STATUS_FAILED;
	status = output_open() ?: chrome_write(db);
	database_close(db);
	return status;
}

const struct command export_command = {
	.name = "export",
	.synopsis = "TRACE [-o FILE]",
	.summary = "Convert a Perfetto trace to Chrome's JSON trace format",
	.options = { output_options, database_options },
	.min_operands = 1,
	.max_operands = 1,
	.main = export_main,
};
