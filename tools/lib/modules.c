// SPDX-License-Identifier: GPL-2.0-only
/* Finding and loading ktrail's modules, through libkmod. */
#include <errno.h>
#include <libgen.h>
#include <libkmod.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "modules.h"

const char *const plugin_modules[] = {
	"ktrail_function", "ktrail_latency", "ktrail_slab", "ktrail_profile", "ktrail_trbe", NULL,
};

struct lookup {
	struct kmod_ctx *kmod;
	struct kmod_module *module;
	bool in_build_tree;
};

bool module_is_loaded(const char *name)
{
	char *path = xasprintf("/sys/module/%s/initstate", name);
	bool loaded = !access(path, F_OK);

	free(path);
	return loaded;
}

/* The path of the module if this program is TREE/tools/ktrail and TREE holds it, or NULL. */
static char *build_tree_path(const char *name)
{
	char *program = realpath("/proc/self/exe", NULL);
	char *folder, *path = NULL;

	if (!program)
		return NULL;
	folder = dirname(program);
	if (!strcmp(strrchr(folder, '/'), "/tools"))
		path = xasprintf("%s/%s.ko", dirname(folder), name);
	free(program);

	if (path && access(path, F_OK)) {
		free(path);
		return NULL;
	}
	return path;
}

static int lookup_begin(struct lookup *lookup, const char *name)
{
	char *path;
	int err;

	*lookup = (struct lookup){ .kmod = kmod_new(NULL, NULL) };
	if (!lookup->kmod)
		return -ENOMEM;
	/* The checks explain a failure better. */
	kmod_set_log_priority(lookup->kmod, 0);

	path = build_tree_path(name);
	lookup->in_build_tree = path;
	if (path)
		err = kmod_module_new_from_path(lookup->kmod, path, &lookup->module);
	else
		err = kmod_module_new_from_name(lookup->kmod, name, &lookup->module);
	free(path);

	if (!err && !kmod_module_get_path(lookup->module))
		err = -ENOENT;
	return err;
}

static void lookup_end(struct lookup *lookup)
{
	kmod_module_unref(lookup->module);
	kmod_unref(lookup->kmod);
}

int module_load(const char *name)
{
	struct lookup lookup;
	int err;

	if (module_is_loaded(name))
		return 0;

	err = lookup_begin(&lookup, name);
	if (!err && lookup.in_build_tree)
		err = kmod_module_insert_module(lookup.module, 0, NULL);
	else if (!err)
		err = kmod_module_probe_insert_module(lookup.module, 0, NULL, NULL, NULL, NULL);
	lookup_end(&lookup);

	/* A positive result is the status of an "install" command in modprobe.d. */
	if (err > 0)
		return -ECANCELED;
	return err == -EEXIST ? 0 : err;
}

static void read_modinfo(struct kmod_module *module, struct module_file *file)
{
	struct kmod_list *info = NULL, *entry;

	if (kmod_module_get_info(module, &info) < 0)
		return;
	for (entry = info; entry; entry = kmod_list_next(info, entry)) {
		const char *key = kmod_module_info_get_key(entry);
		const char *value = kmod_module_info_get_value(entry);

		if (!strcmp(key, "vermagic") && !file->release)
			file->release = xasprintf("%.*s", (int)strcspn(value, " "), value);
		else if (!strcmp(key, "sig_id"))
			file->is_signed = true;
	}
	kmod_module_info_free_list(info);
}

bool module_find(const char *name, struct module_file *file)
{
	struct lookup lookup;

	*file = (struct module_file){};
	if (!lookup_begin(&lookup, name) && !access(kmod_module_get_path(lookup.module), F_OK)) {
		file->path = xasprintf("%s", kmod_module_get_path(lookup.module));
		file->in_build_tree = lookup.in_build_tree;
		read_modinfo(lookup.module, file);
	}
	lookup_end(&lookup);
	return file->path;
}

void module_file_free(struct module_file *file)
{
	free(file->path);
	free(file->release);
}
