// SPDX-License-Identifier: GPL-2.0-only
/* Table-driven command lines. */
#include <getopt.h>
#include <limits.h>
#include <stdlib.h>

#include "diag.h"
#include "options.h"
#include "output.h"
#include "parse.h"

#define HELP_COLUMN 28

const char *opt_flag(const char *arg, void *dest)
{
	*(bool *)dest = true;
	return NULL;
}

const char *opt_string(const char *arg, void *dest)
{
	*(const char **)dest = arg;
	return *arg ? NULL : "it is empty";
}

const char *opt_list(const char *arg, void *dest)
{
	struct strlist *list = dest;
	size_t before = list->count;

	strlist_split(list, arg, ", \t\n\v\f\r");
	return list->count > before ? NULL : "it is empty";
}

const char *opt_count(const char *arg, void *dest)
{
	uint64_t count = 0;
	const char *problem = parse_number(arg, INT_MAX, &count);

	*(unsigned int *)dest = count;
	return problem || count ? problem : "must be more than zero";
}

const char *opt_time(const char *arg, void *dest)
{
	return parse_duration(arg, false, dest);
}

const char *opt_seconds(const char *arg, void *dest)
{
	return parse_duration(arg, true, dest);
}

const char *opt_bytes(const char *arg, void *dest)
{
	return parse_bytes(arg, dest);
}

const char *opt_size(const char *arg, void *dest)
{
	return parse_size(arg, dest);
}

static bool want_help;

static const struct opt help_option = {
	'h', "help", NULL, opt_flag, &want_help, "show this text",
};

/* The rows of all of @cmd's tables in turn, then --help, then NULL. */
static const struct opt *nth_option(const struct command *cmd, size_t n)
{
	for (size_t i = 0; i < MAX_OPT_TABLES && cmd->options[i]; i++) {
		for (const struct opt *opt = cmd->options[i]; opt->name; opt++) {
			if (!n--)
				return opt;
		}
	}
	return n ? NULL : &help_option;
}

static int value_kind(const struct opt *opt)
{
	if (!opt->value)
		return no_argument;
	return *opt->value == '[' ? optional_argument : required_argument;
}

static const char *verb_of(const struct command *cmd)
{
	return strrchr(cmd->name, ' ') + 1;
}

int command_help(const struct command *cmd)
{
	struct buf *out = output_buf();
	const struct opt *opt;

	buf_printf(out, "usage: ktrail %s %s\n\n%s.\n\n", cmd->name, cmd->synopsis, cmd->summary);
	for (const struct command *const *verb = cmd->verbs; verb && *verb; verb++)
		buf_printf(out, "  %-10s %s\n", verb_of(*verb), (*verb)->summary);
	for (size_t i = 0; !cmd->verbs && (opt = nth_option(cmd, i)); i++) {
		long column = out->len + HELP_COLUMN;

		if (opt->letter)
			buf_printf(out, "  -%c, ", opt->letter);
		else
			buf_pad(out, ' ', strlen("  -x, "));
		buf_printf(out, "--%s%s%s", opt->name,
			   value_kind(opt) == optional_argument ? "" : " ", opt->value ?: "");
		buf_pad(out, ' ', column - (long)out->len);
		buf_printf(out, " %s\n", opt->help);
	}
	return STATUS_OK;
}

static __printf(2, 3) int misuse(const struct command *cmd, const char *fmt, ...)
{
	struct buf buf = {};
	va_list args;

	va_start(args, fmt);
	buf_vprintf(&buf, fmt, args);
	va_end(args);
	note("%s\nusage: ktrail %s %s", buf_str(&buf), cmd->name, cmd->synopsis);
	buf_free(&buf);
	return STATUS_USAGE;
}

/* What getopt_long() returns for @opt, the @n-th option. */
static int option_key(const struct opt *opt, size_t n)
{
	return opt->letter ?: UCHAR_MAX + 1 + (int)n;
}

static const struct opt *find_option(const struct command *cmd, int key)
{
	const struct opt *opt;
	size_t i = 0;

	while ((opt = nth_option(cmd, i)) && option_key(opt, i) != key)
		i++;
	return opt;
}

static int take_option(const struct command *cmd, int key, const char *word)
{
	bool refused = key == ':' || key == '?';
	const struct opt *opt = find_option(cmd, refused ? optopt : key);
	const char *problem;

	if (!opt && optopt)
		return misuse(cmd, "unknown option -%c", optopt);
	if (!opt)
		return misuse(cmd, "unknown option %s", word);
	if (refused)
		return misuse(cmd, "--%s %s", opt->name,
			      opt->value ? "needs a value" : "takes no value");

	problem = opt->set(optarg, opt->dest);
	if (problem)
		return fail(STATUS_USAGE, "--%s '%s': %s", opt->name, optarg, problem);
	return STATUS_OK;
}

static int parse_options(const struct command *cmd, int argc, char **argv)
{
	struct option *longs = NULL;
	struct buf shorts = {};
	const struct opt *opt;
	int key, status = 0;

	buf_puts(&shorts, cmd->runs == COMMAND_REQUIRED ? "+:" : ":");
	for (size_t i = 0; (opt = nth_option(cmd, i)); i++) {
		longs = xrealloc(longs, i + 2, sizeof(*longs));
		longs[i] = (struct option){ opt->name, value_kind(opt), NULL, option_key(opt, i) };
		longs[i + 1] = (struct option){};
		if (opt->letter)
			buf_printf(&shorts, "%c%s", opt->letter, opt->value ? ":" : "");
	}

	while (!status && (key = getopt_long(argc, argv, buf_str(&shorts), longs, NULL)) != -1)
		status = take_option(cmd, key, argv[optind - 1]);

	buf_free(&shorts);
	free(longs);
	return status;
}

int command_run(const struct command *cmd, int argc, char **argv)
{
	struct args args = {};
	int own = 1, status;

	for (const struct command *const *verb = cmd->verbs; verb && *verb && argc > 1; verb++) {
		if (!strcmp(argv[1], verb_of(*verb)))
			return command_run(*verb, argc - 1, argv + 1);
	}

	while (own < argc && strcmp(argv[own], "--"))
		own++;
	status = parse_options(cmd, own, argv);
	if (status)
		return status;
	if (want_help)
		return command_help(cmd);
	if (cmd->verbs)
		return optind < own ? misuse(cmd, "unknown subcommand '%s'", argv[optind]) :
				      misuse(cmd, "a subcommand is missing");

	if (cmd->runs == COMMAND_REQUIRED && optind < own) {
		args.command = argv + optind;
	} else {
		args.operands = argv + optind;
		args.nr_operands = own - optind;
		args.command = own < argc ? argv + own + 1 : NULL;
	}

	if (args.nr_operands > cmd->max_operands)
		return misuse(cmd, "unexpected argument '%s'", args.operands[cmd->max_operands]);
	if (args.nr_operands < cmd->min_operands)
		return misuse(cmd, "an argument is missing");
	if (args.command && cmd->runs == COMMAND_NONE)
		return misuse(cmd, "%s does not run a command", cmd->name);
	if (args.command ? !args.command[0] : cmd->runs == COMMAND_REQUIRED)
		return misuse(cmd, "the command to run is missing");
	return cmd->main(&args);
}
