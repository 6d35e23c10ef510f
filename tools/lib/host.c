// SPDX-License-Identifier: GPL-2.0-only
/* Facts about the running kernel and this process. */
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/mount.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "file.h"
#include "host.h"

/* The kernel's fixed inode number for the initial PID namespace. */
#define PROC_PID_INIT_INO 0xeffffffcU

const char *host_release(void)
{
	static struct utsname names;

	uname(&names);
	return names.release;
}

static char *read_release_file(const char *before, const char *after)
{
	char *path = xasprintf("%s%s%s", before, host_release(), after);
	char *text = file_read(AT_FDCWD, path);

	free(path);
	return text;
}

char *host_config(void)
{
	char *config = read_release_file("/boot/config-", "");

	if (!config)
		config = read_release_file("/lib/modules/", "/config");
	if (!config)
		config = read_release_file("/lib/modules/", "/build/.config");
	return config;
}

bool host_has_headers(void)
{
	char *makefile = read_release_file("/lib/modules/", "/build/Makefile");
	bool found = makefile;

	free(makefile);
	return found;
}

/* Read a file of securityfs through a mount that is attached nowhere. */
static char *read_unmounted_securityfs(const char *name)
{
	int context, mount = -1;
	char *text;

	context = syscall(SYS_fsopen, "securityfs", FSOPEN_CLOEXEC);
	if (context < 0)
		return NULL;
	if (!syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0))
		mount = syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	if (mount < 0)
		return NULL;
	text = file_read(mount, name);
	close(mount);
	return text;
}

enum lockdown host_lockdown(void)
{
	char *levels = file_read(AT_FDCWD, "/sys/kernel/security/lockdown");
	enum lockdown level = LOCKDOWN_NONE;

	if (!levels)
		levels = read_unmounted_securityfs("lockdown");
	if (!levels)
		return LOCKDOWN_UNKNOWN;

	if (strstr(levels, "[integrity]"))
		level = LOCKDOWN_INTEGRITY;
	else if (strstr(levels, "[confidentiality]"))
		level = LOCKDOWN_CONFIDENTIALITY;
	free(levels);
	return level;
}

static bool is_switched_on(const char *path)
{
	char *text = file_read(AT_FDCWD, path);
	bool on = text && (*text == '1' || *text == 'Y');

	free(text);
	return on;
}

bool host_demands_signatures(void)
{
	return is_switched_on("/sys/module/module/parameters/sig_enforce") ||
	       host_lockdown() >= LOCKDOWN_INTEGRITY;
}

bool host_refuses_modules(void)
{
	return is_switched_on("/proc/sys/kernel/modules_disabled");
}

uint64_t host_available_memory(void)
{
	char *meminfo = file_read(AT_FDCWD, "/proc/meminfo");
	uint64_t kb = meminfo ? find_number(meminfo, "MemAvailable:") : 0;

	free(meminfo);
	return kb << 10;
}

bool host_capable(int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3];

	return !syscall(SYS_capget, &header, sets) &&
	       (sets[CAP_TO_INDEX(capability)].effective & CAP_TO_MASK(capability));
}

bool host_in_initial_pid_namespace(void)
{
	struct stat st;

	/* Without the file, the kernel has no other PID namespace. */
	return stat("/proc/self/ns/pid", &st) || st.st_ino == PROC_PID_INIT_INO;
}
