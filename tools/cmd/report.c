// SPDX-License-Identifier: GPL-2.0-only
/* ktrail report: a trace as one page. */
#include "commands.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "query/documents.h"

static const struct opt report_options[] = {
	{ 0, "html", "FILE", opt_output, NULL, "write the page to FILE, as -o does" },
	{},
};

static int report_main(const struct args *args)
{
	struct database *db = database_open(args->operands, 1);
	int status = db ? output_open() : STATUS_FAILED;

	if (!status && output_is_terminal())
		status = fail(STATUS_USAGE, "a page is not for a terminal: give --html FILE");
	status = status ?: report_write(db);
	if (db)
		database_close(db);
	return status;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "TRACE --html FILE",
	.summary = "Sum up a Perfetto trace in one offline page",
	.options = { report_options, output_options, database_options },
	.min_operands = 1,
	.max_operands = 1,
	.main = report_main,
};
