// SPDX-License-Identifier: GPL-2.0-only
/* ktrail open: hand a trace to the Perfetto UI. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "commands.h"
#include "lib/diag.h"
#include "lib/output.h"
#include "lib/parse.h"
#include "query/server.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789.-:[]"

static const char *ui = "https://ui.perfetto.dev";
/* The UI's content security policy lets it fetch from no other. */
static unsigned int port = 9001;
static bool no_browser;

/* The length of a URL's scheme, host and port, or 0. */
static size_t origin_length(const char *url)
{
	const char *host = skip_prefix(url, "https://") ?: skip_prefix(url, "http://");
	size_t len = host ? strspn(host, HOST_CHARACTERS) : 0;

	return len && (!host[len] || host[len] == '/') ? host + len - url : 0;
}

static const char *opt_url(const char *arg, void *dest)
{
	*(const char **)dest = arg;
	return origin_length(arg) ? NULL : "expected an address such as http://localhost:10000";
}

static const char *opt_port(const char *arg, void *dest)
{
	uint64_t number = 0;
	const char *problem = parse_number(arg, UINT16_MAX, &number);

	*(unsigned int *)dest = number;
	return problem;
}

static const struct opt open_options[] = {
	{ 'n', "no-browser", NULL, opt_flag, &no_browser, "only print the address" },
	{ 0, "ui", "URL", opt_url, &ui, "use the UI at URL, not ui.perfetto.dev" },
	{ 0, "port", "PORT", opt_port, &port, "listen on PORT, not 9001; 0 is any" },
	{},
};

/* Root's browser is not the one that the user has open. */
static bool start_browser(char *url)
{
	char *const argv[] = { "xdg-open", url, NULL };

	if (no_browser || !geteuid() || (!getenv("DISPLAY") && !getenv("WAYLAND_DISPLAY")))
		return false;
	return !posix_spawnp(NULL, argv[0], NULL, NULL, argv, environ);
}

static int serve(struct server *server)
{
	char *url = xasprintf("%s%s#!/?url=http://127.0.0.1:%u%s", ui,
			      ui[strlen(ui) - 1] == '/' ? "" : "/", server->port, server->path);

	/* Any user can read a command line, and so the secret in the address. */
	server->own_user_only = start_browser(url);
	if (!server->own_user_only)
		note("open this in a browser; from another machine, first run: ssh -L %u:127.0.0.1:%u HOST",
		     server->port, server->port);
	buf_printf(output_buf(), "%s\n", url);
	output_flush();
	free(url);
	return server_run(server);
}

static int open_main(const struct args *args)
{
	const char *path = args->operands[0];
	char *origin = must_have(strndup(ui, origin_length(ui)));
	struct server server = {
		.name = basename(path), .origin = origin, .port = port, .socket = -1
	};
	struct stat about;
	int status;

	server.file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (server.file < 0 || fstat(server.file, &about))
		status = fail_errno(errno, "cannot open %s", path);
	else if (!S_ISREG(about.st_mode))
		status = fail(STATUS_FAILED, "%s is not a regular file", path);
	else
		status = server_listen(&server) ?: serve(&server);
	server_close(&server);
	if (server.file >= 0)
		close(server.file);
	free(origin);
	return status;
}

const struct command open_command = {
	.name = "open",
	.synopsis = "TRACE [--no-browser] [--ui URL] [--port PORT]",
	.summary = "Show a trace in the Perfetto UI",
	.options = { open_options },
	.min_operands = 1,
	.max_operands = 1,
	.main = open_main,
};
