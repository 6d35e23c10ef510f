// SPDX-License-Identifier: GPL-2.0-only
/*
 * Loading and unloading the core. The controls appear last and go first.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/cpuhotplug.h>
#include <linux/security.h>
#include <ktrail/version.h>

#include "events/events.h"
#include "fs/fs.h"

struct module *const kt_core_module = THIS_MODULE;
EXPORT_SYMBOL_GPL(kt_core_module);

static enum cpuhp_state prepare_state;

static int root_init(void)
{
	struct kt_instance *root;

	mutex_lock(&kt_mutex);
	root = kt_instance_create(NULL);
	mutex_unlock(&kt_mutex);
	if (IS_ERR(root))
		return PTR_ERR(root);
	kt_root = root;
	return 0;
}

static void instances_exit(void)
{
	struct kt_instance *inst;
	unsigned long index;

	mutex_lock(&kt_mutex);
	kt_for_each_instance(index, inst)
		kt_instance_remove(inst);
	mutex_unlock(&kt_mutex);
	kt_tasks_free();
	kt_layouts_free();
	kt_catalog_free();
}

static int __init ktrail_init(void)
{
	int err = security_locked_down(LOCKDOWN_TRACEFS);

	if (err) {
		pr_notice("tracing is refused under confidentiality lockdown\n");
		return err;
	}

	kt_clock_init();
	err = kt_plugin_register(&kt_nop_plugin);
	if (err)
		return err;

	err = cpuhp_setup_state_nocalls(CPUHP_BP_PREPARE_DYN, "ktrail:prepare",
					kt_buffers_cpu_prepare, NULL);
	if (err < 0)
		return err;
	prepare_state = err;

	err = root_init();
	if (err)
		goto err_hotplug;
	err = kt_follow_modules();
	if (err)
		goto err_instances;
	err = kt_generic_init();
	if (err)
		goto err_modules;
	err = kt_fs_init();
	if (err)
		goto err_generic;
	return 0;

err_generic:
	kt_generic_exit();
err_modules:
	kt_unfollow_modules();
err_instances:
	instances_exit();
err_hotplug:
	cpuhp_remove_state_nocalls(prepare_state);
	return err;
}

static void __exit ktrail_exit(void)
{
	kt_fs_exit();
	kt_generic_exit();
	kt_unfollow_modules();
	instances_exit();
	cpuhp_remove_state_nocalls(prepare_state);
}

module_init(ktrail_init);
module_exit(ktrail_exit);

MODULE_DESCRIPTION("ktrail: tracing core and control filesystem");
MODULE_VERSION(KTRAIL_VERSION);
MODULE_LICENSE("GPL");
