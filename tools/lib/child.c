// SPDX-License-Identifier: GPL-2.0-only
/* Running the user's command. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "diag.h"
#include "signals.h"

#define EXEC_PATIENCE_MS 2000

static int cannot_run(const char *name, int err)
{
	return fail(err == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_EXECUTE, "cannot run %s: %s",
		    name, strerror(err));
}

/* Returns 0 or a positive errno. */
static int check_program(const char *path)
{
	struct stat st;

	if (stat(path, &st) || access(path, X_OK))
		return errno;
	return S_ISREG(st.st_mode) ? 0 : EACCES;
}

/* execvp() would search too, but its failed attempts would be in the trace. */
static int search_path(const char *name, char **path)
{
	const char *dir = getenv("PATH") ?: "/usr/local/bin:/usr/bin:/bin";
	int result = ENOENT;

	do {
		int len = strcspn(dir, ":"), err;

		*path = xasprintf("%.*s/%s", len ?: 1, len ? dir : ".", name);
		err = check_program(*path);
		if (!err)
			return 0;
		if (err == EACCES && *name)
			result = err;
		free(*path);
		dir += len;
	} while (*dir++);

	*path = NULL;
	return result;
}

int child_find(struct child *child, char **argv)
{
	int err;

	child->argv = argv;
	if (strchr(argv[0], '/')) {
		child->path = xasprintf("%s", argv[0]);
		err = check_program(child->path);
	} else {
		err = search_path(argv[0], &child->path);
	}
	return err ? cannot_run(argv[0], err) : STATUS_OK;
}

int child_exec(const struct child *child)
{
	execv(child->path, child->argv);
	/* This one gives a script that has no "#!" line to the shell. */
	if (errno == ENOEXEC)
		execvp(child->path, child->argv);
	return cannot_run(child->argv[0], errno);
}

static int child_main(const struct child *child, const struct instance *instance, int gate)
{
	char go;

	signals_restore();
	/* A rehearsal that fails, so that the page faults on the way to the exec are not traced. */
	execv("", child->argv);
	if (read(gate, &go, 1) != 1)
		return STATUS_FAILED;
	return (instance ? instance_record(instance, true) : STATUS_OK) ?: child_exec(child);
}

int child_fork(struct child *child, const struct instance *instance)
{
	int ends[2], status = STATUS_OK;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return fail_errno(errno, "cannot create a pipe");
	pid = fork();
	if (!pid) {
		close(ends[1]);
		_exit(child_main(child, instance, ends[0]));
	}
	if (pid < 0) {
		status = fail_errno(errno, "cannot fork");
		close(ends[1]);
	} else {
		child->pid = pid;
		child->gate = ends[1];
	}
	close(ends[0]);
	return status;
}

int child_release(struct child *child)
{
	if (write(child->gate, "", 1) != 1)
		return fail_errno(errno, "cannot start %s", child->argv[0]);
	child->released = true;
	return STATUS_OK;
}

void child_await_exec(const struct child *child)
{
	/* With no events asked for, this waits for the other end to be closed. */
	struct pollfd gate = { .fd = child->gate };

	poll(&gate, 1, EXEC_PATIENCE_MS);
}

int child_finish(struct child *child, int sig)
{
	pid_t pid = child->pid;
	int status;

	/* A child that is still waiting takes this as its cue to leave. */
	close(child->gate);
	if (child->released && sig)
		kill(pid, sig);

	child->pid = 0;
	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return fail_errno(errno, "cannot wait for %s", child->argv[0]);
	return WIFSIGNALED(status) ? STATUS_SIGNALLED + WTERMSIG(status) : WEXITSTATUS(status);
}

int child_conclude(struct child *child, bool ended)
{
	int sig = signals_caught();

	if (child->released && ended)
		return child_finish(child, 0);
	if (child->released && sig && sig != SIGALRM)
		return child_finish(child, signals_from_terminal() ? 0 : sig);
	child_finish(child, SIGTERM);
	return STATUS_OK;
}
