// SPDX-License-Identifier: GPL-2.0-only
/* ktrail record: everything on one timeline, in a Perfetto trace. */
#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <unistd.h>

#include "commands.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "lib/run.h"
#include "record/remote.h"
#include "record/session.h"

#define READ_SIZE 65536

static const char *output, *config_path;
static bool is_text, background, print_config;

static const struct opt record_options[] = {
	{ 'o', "output", "FILE", opt_string, &output, "write the trace to FILE" },
	{ 'c', "config", "CONFIG", opt_string, &config_path,
	  "obey a Perfetto TraceConfig; - is standard input" },
	{ 0, "txt", NULL, opt_flag, &is_text, "CONFIG is text, as is otherwise guessed" },
	{ 0, "background", NULL, opt_flag, &background,
	  "once recording, print the session's name and return" },
	{ 0, "print-config", NULL, opt_flag, &print_config,
	  "only print the config that the options stand for" },
	{},
};

/* It stops soon after the most that a config may have. */
static int read_config(struct buf *data)
{
	bool is_input = !strcmp(config_path, "-");
	int err, fd = is_input ? STDIN_FILENO : open(config_path, O_RDONLY | O_CLOEXEC);
	ssize_t len = fd < 0 ? -1 : 1;

	while (len > 0 && data->len <= CONFIG_MAX_SIZE) {
		len = TEMP_FAILURE_RETRY(read(fd, buf_reserve(data, READ_SIZE), READ_SIZE));
		data->len += MAX(len, 0);
	}
	err = errno;
	if (fd >= 0 && !is_input)
		close(fd);
	return len < 0 ? fail_errno(err, "cannot read %s", config_path) : STATUS_OK;
}

static int activate_triggers(const Pf__TraceConfig *config)
{
	int status = STATUS_OK;

	for (size_t i = 0; i < config->n_activate_triggers; i++)
		status = remote_trigger(config->activate_triggers[i]) ?: status;
	return status;
}

static int obey(Pf__TraceConfig *config, const struct args *args)
{
	struct session_plan plan = {
		.config = config,
		.path = output ?: config->output_path,
		.command = args->command,
		.background = background,
		.strict = !config_path,
	};

	if (config->n_activate_triggers)
		return activate_triggers(config);
	if (!plan.path)
		return fail(STATUS_USAGE, "say where the trace goes, with -o FILE");
	if (!strcmp(plan.path, "-") &&
	    (background || args->command ||
	     config_trigger_mode(config) == PF__TRIGGER_CONFIG__MODE__CLONE_SNAPSHOT))
		return fail(STATUS_USAGE, "-o - does not go with --background, CMD or snapshots");
	if (config_path && run_duration() && config->trigger_config)
		return fail(STATUS_USAGE, "--duration does not go with a config that has triggers");
	if (config_path && run_duration())
		PF_SET(config, duration_ms,
		       MIN(howmany(run_duration(), NSEC_PER_MSEC), UINT32_MAX));
	return session_run(&plan);
}

static int parse_and_obey(struct buf *data, const struct args *args)
{
	struct config_report report = { .file = config_path ?: "the options" };
	Pf__TraceConfig *config;
	int status;

	if (!strcmp(report.file, "-"))
		report.file = "standard input";
	config = config_parse(buf_str(data), data->len, is_text, &report);
	for (size_t i = 0; i < report.warnings.count; i++)
		note("%s", report.warnings.items[i]);
	status = config ? obey(config, args) : fail(STATUS_USAGE, "%s", report.error);
	if (config)
		config_free(config);
	config_report_free(&report);
	return status;
}

static int record_main(const struct args *args)
{
	struct buf data = {};
	int status;

	if (config_path && (config_flags_given() || print_config))
		return fail(
			STATUS_USAGE,
			"--config says what to record and how; --print-config turns options into one");
	if (is_text && !config_path)
		return fail(STATUS_USAGE, "--txt needs --config");
	if (print_config)
		return config_from_flags(output_buf());

	status = config_path ? read_config(&data) : config_from_flags(&data);
	status = status ?: parse_and_obey(&data, args);
	buf_free(&data);
	return status;
}

const struct command record_command = {
	.name = "record",
	.synopsis = "-o FILE [-c CONFIG | OPTION...] [-- CMD...]",
	.summary = "Record a trace for the Perfetto UI and for SQL",
	.options = { record_options, config_source_options, config_session_options, run_options },
	.runs = COMMAND_OPTIONAL,
	.main = record_main,
};
