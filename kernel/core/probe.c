// SPDX-License-Identifier: GPL-2.0-only
/*
 * Attaching probes to the kernel's tracepoints by name.
 */
#include <ktrail/probe.h>

#include "compat/rcu.h"
#include "core/core.h"

const unsigned int kt_probe_held = KT_TRACEPOINT_HELD + 1;
EXPORT_SYMBOL_GPL(kt_probe_held);

struct search {
	const char *name;
	struct tracepoint *found;
};

static void compare(struct tracepoint *tracepoint, void *data)
{
	struct search *search = data;

	if (!search->found && !strcmp(tracepoint->name, search->name))
		search->found = tracepoint;
}

static struct tracepoint *find(const char *name)
{
	struct search search = { .name = name };

	for_each_kernel_tracepoint(compare, &search);
	return search.found;
}

static int attach(struct kt_instance *inst, const struct kt_probe *probe, void *data)
{
	struct tracepoint *tracepoint = find(probe->name);

	if (!tracepoint)
		return kt_refuse(inst, -ENODEV, "this kernel has no %s tracepoint", probe->name);
	if (!probe->function)
		return kt_refuse(inst, -ENODEV, "this kernel has changed the arguments of %s",
				 probe->name);
	return tracepoint_probe_register(tracepoint, probe->function, data);
}

static void detach(const struct kt_probe *probe, void *data)
{
	tracepoint_probe_unregister(find(probe->name), probe->function, data);
}

int kt_probes_attach(struct kt_instance *inst, const struct kt_probe *probes, void *data)
{
	const struct kt_probe *probe;
	int err;

	for (probe = probes; probe->name; probe++) {
		err = attach(inst, probe, data);
		if (err)
			goto undo;
	}
	return 0;

undo:
	while (probe-- > probes)
		detach(probe, data);
	kt_synchronize();
	return err;
}
EXPORT_SYMBOL_GPL(kt_probes_attach);

void kt_probes_detach(const struct kt_probe *probes, void *data)
{
	for (; probes->name; probes++)
		detach(probes, data);
}
EXPORT_SYMBOL_GPL(kt_probes_detach);
