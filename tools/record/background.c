// SPDX-License-Identifier: GPL-2.0-only
/* Going on in the background, but only once nothing more can stop the start. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "background.h"
#include "lib/diag.h"
#include "lib/output.h"

static int await_child(pid_t pid, int pipe, const char *name)
{
	int status;
	char byte;

	if (TEMP_FAILURE_RETRY(read(pipe, &byte, 1)) == 1) {
		if (name)
			buf_printf(output_buf(), "%s\n", name);
		else
			buf_printf(output_buf(), "%d\n", pid);
		return STATUS_OK;
	}
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0 || !WIFEXITED(status))
		return fail(STATUS_FAILED, "the recorder was killed as it started");
	return WEXITSTATUS(status);
}

int background_fork(const char *name, int *ready)
{
	int ends[2], status;
	pid_t pid;

	*ready = -1;
	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(errno, "cannot create a pipe");
	pid = fork();
	if (!pid) {
		close(ends[0]);
		*ready = ends[1];
		return STATUS_OK;
	}
	status = pid < 0 ? fail_errno(errno, "cannot fork") : STATUS_OK;
	close(ends[1]);
	status = status ?: await_child(pid, ends[0], name);
	close(ends[0]);
	return status;
}

void background_ready(int ready)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);
	struct stat st;

	setsid();
	if (null < 0)
		exit(fail_errno(errno, "cannot open /dev/null"));
	dup2(null, STDIN_FILENO);
	dup2(null, STDOUT_FILENO);
	/* Whoever reads a pipe would wait for its end. A terminal or a log can go on hearing. */
	if (!fstat(STDERR_FILENO, &st) && (S_ISFIFO(st.st_mode) || S_ISSOCK(st.st_mode)))
		dup2(null, STDERR_FILENO);
	close(null);
	if (write(ready, "", 1) != 1)
		note("recording, though the command that started this has gone");
	close(ready);
}
