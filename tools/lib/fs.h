/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_FS_H
#define KTRAIL_FS_H

#include "util.h"

#define FS_TYPE "ktrailfs"
#define FS_PATH "/sys/kernel/ktrail"

/* How far getting ktrail ready went. The errors are negative errnos. */
struct fs_attempt {
	int root; /* the filesystem's top folder, or -1 */
	const char *module; /* the one that failed to load, or else the core */
	int load_error;
	int mount_error;
	int open_error;
};

/*
 * Load the core, mount the filesystem, check that it can be used for @access
 * (R_OK, or W_OK to trace) and load @plugins, a list that ends with NULL or is
 * NULL. Steps that are done already are skipped. Prints nothing.
 */
bool fs_try(struct fs_attempt *attempt, int access, const char *const *plugins);

/* The same, but says why it failed. *@root stays open until the program ends. */
int fs_open(int *root, int access, const char *const *plugins);
/* The same with every plugin, where one that fails to load earns only a message. */
int fs_open_with_all_plugins(int *root, int access);

#endif /* KTRAIL_FS_H */
