// SPDX-License-Identifier: GPL-2.0-only
/*
 * Private instances.
 *
 * An instance that is left behind goes on slowing the machine, so there are
 * three ways for it to go. Its owner removes it. If the owner is killed, a guard
 * process does. If both are, the next ktrail does: a live owner holds a file of
 * its instance open, so that any instance that can be removed is stale.
 */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "diag.h"
#include "file.h"
#include "fs.h"
#include "instance.h"

#define NAME_PREFIX "ktrail."
#define CREATE_TRIES 10
#define REMOVE_TRIES 100
#define REMOVE_PAUSE_US 20000

void instance_reap_stale(int root)
{
	struct strlist names = {};

	file_list(root, "instances", &names);
	for (size_t i = 0; i < names.count; i++) {
		const char *owner = skip_prefix(names.items[i], NAME_PREFIX);
		char *path;

		if (!owner || !*owner || owner[strspn(owner, "0123456789.")])
			continue;
		path = xasprintf("instances/%s", names.items[i]);
		unlinkat(root, path, AT_REMOVEDIR);
		free(path);
	}
	strlist_free(&names);
}

/* Wait for a passing reader, such as "ktrail status", to leave. */
static int remove_folder(const struct instance *instance)
{
	for (int try = 0; unlinkat(instance->root, instance->path, AT_REMOVEDIR); try++) {
		if (errno != EBUSY || try == REMOVE_TRIES)
			return errno == ENOENT ? 0 : -errno;
		usleep(REMOVE_PAUSE_US);
	}
	return 0;
}

static void guard_main(const struct instance *instance, int pipe)
{
	char done;

	/* Stay clear of the owner's terminal, its process group and whoever reads its output. */
	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		close(fd);
	if (!read(pipe, &done, 1))
		remove_folder(instance);
	_exit(0);
}

static int guard_start(struct instance *instance)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	instance->guard = fork();
	if (!instance->guard) {
		close(ends[1]);
		guard_main(instance, ends[0]);
	}
	if (instance->guard < 0) {
		int err = -errno;

		close(ends[0]);
		close(ends[1]);
		return err;
	}
	close(ends[0]);
	instance->guard_pipe = ends[1];
	return 0;
}

static void guard_stop(const struct instance *instance)
{
	kill(instance->guard, SIGKILL);
	waitpid(instance->guard, NULL, 0);
	close(instance->guard_pipe);
}

static int make_and_hold(struct instance *instance)
{
	int err;

	if (mkdirat(instance->root, instance->path, 0700))
		return -errno;
	instance->dir = openat(instance->root, instance->path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (instance->dir < 0)
		return -errno;
	instance->tracing_on = openat(instance->dir, "tracing_on", O_WRONLY | O_CLOEXEC);
	if (instance->tracing_on >= 0)
		return 0;

	err = -errno;
	close(instance->dir);
	remove_folder(instance);
	return err;
}

int instance_create(struct instance *instance, int root)
{
	static unsigned int created;
	int err, status, try = 0;

	instance_reap_stale(root);
	instance->root = root;
	if (created++)
		instance->path = xasprintf("instances/" NAME_PREFIX "%d.%u", getpid(), created);
	else
		instance->path = xasprintf("instances/" NAME_PREFIX "%d", getpid());

	err = guard_start(instance);
	if (!err) {
		/* Until it is held, another ktrail may take the instance for a stale one. */
		do {
			err = make_and_hold(instance);
		} while ((err == -ENOENT || err == -ENODEV) && ++try < CREATE_TRIES);
		if (!err)
			return STATUS_OK;
		guard_stop(instance);
	}
	status = fail_errno(err, "cannot create " FS_PATH "/%s", instance->path);
	free(instance->path);
	return status;
}

int instance_destroy(struct instance *instance)
{
	int err, status = STATUS_OK;

	close(instance->tracing_on);
	close(instance->dir);
	err = remove_folder(instance);
	if (err)
		status = fail_errno(err, "cannot remove " FS_PATH "/%s", instance->path);
	guard_stop(instance);
	free(instance->path);
	return status;
}

int instance_record(const struct instance *instance, bool on)
{
	if (TEMP_FAILURE_RETRY(write(instance->tracing_on, on ? "1" : "0", 1)) < 0)
		return fail_errno(errno, "cannot write to tracing_on");
	return STATUS_OK;
}
