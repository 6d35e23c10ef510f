// SPDX-License-Identifier: GPL-2.0-only
/* The ktrail command: find the subcommand and run it. */
#include <fcntl.h>
#include <unistd.h>

#include "cmd/commands.h"
#include "lib/diag.h"
#include "lib/output.h"

#define COMMAND_ADDRESS(name) (&(name))
static const struct command *const commands[] = { COMMANDS(COMMAND_ADDRESS) };

static int list_commands(void)
{
	struct buf *out = output_buf();

	buf_puts(out, "usage: ktrail SUBCOMMAND [OPTION...]\n\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		buf_printf(out, "  %-10s %s\n", commands[i]->name, commands[i]->summary);
	buf_puts(out, "\n'ktrail SUBCOMMAND --help' lists the options.\n");
	return STATUS_OK;
}

static int dispatch(int argc, char **argv)
{
	bool help;

	if (!argc) {
		list_commands();
		return STATUS_USAGE;
	}
	if (!strcmp(argv[0], "--version") || !strcmp(argv[0], "version")) {
		buf_puts(output_buf(), "ktrail " KTRAIL_VERSION "\n");
		return STATUS_OK;
	}

	help = !strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help");
	if (help && argc == 1)
		return list_commands();
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[help], commands[i]->name))
			return help ? command_help(commands[i]) :
				      command_run(commands[i], argc, argv);
	}
	return fail(STATUS_USAGE, "unknown subcommand '%s'; 'ktrail --help' lists them",
		    argv[help]);
}

/* If one were closed, a control file could take its number, and be sent our output. */
static void fill_standard_descriptors(void)
{
	int fd;

	do {
		fd = open("/dev/null", O_RDWR);
	} while (fd >= 0 && fd <= STDERR_FILENO);
	if (fd >= 0)
		close(fd);
}

int main(int argc, char **argv)
{
	int status;

	fill_standard_descriptors();
	status = dispatch(argc - 1, argv + 1);
	return output_close() ?: status;
}
