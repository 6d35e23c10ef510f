/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef KTRAIL_MODULES_H
#define KTRAIL_MODULES_H

#include "util.h"

#define CORE_MODULE "ktrail"

/* Every tracer plugin, then NULL. */
extern const char *const plugin_modules[];

/*
 * A command that is run from its build tree takes the modules of that tree, and
 * any other takes those installed for the running kernel. Nothing here prints.
 */

bool module_is_loaded(const char *name);
/* Returns 0, also if it was loaded already, or a negative errno. */
int module_load(const char *name);

struct module_file {
	char *path;
	char *release; /* of the kernel that it was built for; NULL if it is no module */
	bool is_signed;
	bool in_build_tree;
};

/* Describe the file that module_load() would use. False if there is none. */
bool module_find(const char *name, struct module_file *file);
void module_file_free(struct module_file *file);

#endif /* KTRAIL_MODULES_H */
