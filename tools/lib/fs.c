// SPDX-License-Identifier: GPL-2.0-only
/* Getting ktrailfs loaded, mounted and open. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mount.h>
#include <unistd.h>

#include "checks.h"
#include "diag.h"
#include "fs.h"
#include "modules.h"

static bool load(struct fs_attempt *attempt, const char *module)
{
	attempt->load_error = module_load(module);
	if (attempt->load_error)
		attempt->module = module;
	return !attempt->load_error;
}

static int mount_if_needed(void)
{
	/* The bare mount point is an empty folder that anyone may search. */
	if (!access(FS_PATH "/instances", F_OK) || errno != ENOENT)
		return 0;
	/* EBUSY means that another ktrail has just mounted it. */
	if (mount("ktrail", FS_PATH, FS_TYPE, MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) &&
	    errno != EBUSY)
		return -errno;
	return 0;
}

static int open_root(int access)
{
	/* Lockdown refuses only when a file is opened. */
	int fd = open(FS_PATH "/tracing_on", O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	close(fd);
	if (faccessat(AT_FDCWD, FS_PATH "/instances", access, AT_EACCESS))
		return -errno;
	fd = open(FS_PATH, O_PATH | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

bool fs_try(struct fs_attempt *attempt, int access, const char *const *plugins)
{
	int root;

	*attempt = (struct fs_attempt){ .root = -1, .module = CORE_MODULE };
	if (!load(attempt, CORE_MODULE))
		return false;

	attempt->mount_error = mount_if_needed();
	if (attempt->mount_error)
		return false;

	root = open_root(access);
	if (root < 0) {
		attempt->open_error = root;
		return false;
	}
	attempt->root = root;

	for (; plugins && *plugins; plugins++) {
		if (!load(attempt, *plugins))
			return false;
	}
	return true;
}

int fs_open(int *root, int access, const char *const *plugins)
{
	struct fs_attempt attempt;
	bool ready = fs_try(&attempt, access, plugins);

	*root = attempt.root;
	return ready ? STATUS_OK : checks_explain(&attempt);
}

int fs_open_with_all_plugins(int *root, int access)
{
	int status = fs_open(root, access, plugin_modules);

	return *root < 0 ? status : STATUS_OK;
}
