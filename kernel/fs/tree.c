// SPDX-License-Identifier: GPL-2.0-only
/*
 * The shape of the filesystem. The root is an instance like those in instances/.
 */
#include "fs/fs.h"

static const struct kt_entry cpu_folder = {
	.children = KT_TABLES(kt_trace_files, kt_raw_files, kt_cpu_buffer_files),
};

/* The next of a folder's entries that are named after a CPU. */
int kt_next_per_cpu(unsigned long *pos, struct kt_dirent *out, const char *prefix,
		    const struct kt_entry *entry)
{
	unsigned int cpu = *pos < nr_cpu_ids ? cpumask_next(*pos - 1, cpu_possible_mask) :
					       nr_cpu_ids;

	if (cpu >= nr_cpu_ids)
		return false;
	snprintf(out->buffer, sizeof(out->buffer), "%s%u", prefix, cpu);
	out->node.entry = entry;
	out->node.index = cpu;
	*pos = cpu + 1;
	return true;
}

static int next_cpu(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	return kt_next_per_cpu(pos, out, "cpu", &cpu_folder);
}

static int next_instance(const struct kt_node *dir, unsigned long *pos, struct kt_dirent *out)
{
	struct kt_instance *inst = xa_find_after(&kt_instances, pos, ULONG_MAX, XA_PRESENT);

	if (!inst)
		return false;
	out->name = inst->name;
	out->node.inst = inst;
	out->node.entry = &kt_instance_folder;
	return true;
}

static const struct kt_entry folders[] = {
	{
		.name = "instances",
		.help = "mkdir and rmdir here make and remove separate tracers",
		.root_only = true,
		.next = next_instance,
	},
	{
		.name = "per_cpu",
		.help = "cpuN/ has that CPU's records, statistics and size",
		.next = next_cpu,
	},
	{},
};

const struct kt_entry *const kt_instances_folder = &folders[0];

const struct kt_entry kt_instance_folder = {
	.children = KT_TABLES(kt_tracer_files, kt_trace_files, kt_marker_files, kt_buffer_files,
			      kt_setting_files, kt_stat_files, kt_filter_files, kt_pid_files,
			      kt_event_files, kt_format_files, kt_about_files, folders),
	.next = kt_next_plugin_folder,
	.load = kt_load_plugin_folder,
};
