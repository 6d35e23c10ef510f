/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_COMMANDS_H
#define KTRAIL_COMMANDS_H

#include "lib/options.h"

/* The subcommands, in the order of "ktrail --help". Each is defined in the file of its name. */
/* clang-format off */
#define COMMANDS(row)		\
	row(function_command),	\
	row(graph_command),	\
	row(trace_command),	\
	row(latency_command),	\
	row(profile_command),	\
	row(slab_command),	\
	row(heap_command),	\
	row(trbe_command),	\
	row(flamegraph_command),\
	row(record_command),	\
	row(trigger_command),	\
	row(clone_command),	\
	row(stop_command),	\
	row(query_command),	\
	row(report_command),	\
	row(open_command),	\
	row(export_command),	\
	row(exec_command),	\
	row(list_command),	\
	row(status_command),	\
	row(doctor_command)
/* clang-format on */

#define COMMAND_NAME(name) name
extern const struct command COMMANDS(COMMAND_NAME);

#endif /* KTRAIL_COMMANDS_H */
