/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_OPTIONS_H
#define KTRAIL_OPTIONS_H

#include "util.h"

/*
 * One row of a subcommand's options, which drives parsing, --help and, through
 * that, completion. A table ends with an empty row. The value of a long option
 * may be left out if it is called "[=...]": set() is then given NULL.
 */
struct opt {
	char letter; /* 0 if there is only the long name */
	const char *name;
	const char *value; /* what --help calls the value; NULL if there is none */
	/* Store @arg in @dest and return NULL, or else say what is wrong with it. */
	const char *(*set)(const char *arg, void *dest);
	void *dest;
	const char *help;
};

const char *opt_flag(const char *arg, void *dest); /* bool */
const char *opt_string(const char *arg, void *dest); /* const char * */
const char *opt_list(const char *arg, void *dest); /* struct strlist; "a,b" adds two */
const char *opt_count(const char *arg, void *dest); /* unsigned int, above zero */
const char *opt_time(const char *arg, void *dest); /* uint64_t, in ns; needs a unit */
const char *opt_seconds(const char *arg, void *dest); /* the same, but "5" is 5s */
const char *opt_size(const char *arg, void *dest); /* uint64_t, in bytes */
const char *opt_bytes(const char *arg, void *dest); /* the same, but it needs no unit */

/* What is left of the command line after the options. */
struct args {
	char **operands;
	size_t nr_operands;
	char **command; /* what follows "--", or NULL */
};

#define MAX_OPT_TABLES 6

struct command {
	const char *name;
	const char *synopsis;
	const char *summary;
	const struct opt *options[MAX_OPT_TABLES];
	size_t min_operands;
	size_t max_operands;
	enum {
		COMMAND_NONE,
		COMMAND_OPTIONAL, /* after "--" */
		COMMAND_REQUIRED, /* "--" may be left out */
	} runs;
	/* Returns the exit status. */
	int (*main)(const struct args *args);
	/* Instead of all that: subcommands of its own, named "NAME VERB". Ends with NULL. */
	const struct command *const *verbs;
};

/* Parse @argv, which starts with the subcommand's name, and run the subcommand. */
int command_run(const struct command *cmd, int argc, char **argv);
int command_help(const struct command *cmd);

#endif /* KTRAIL_OPTIONS_H */
