// SPDX-License-Identifier: GPL-2.0-only
/*
 * latency/action: stop or snapshot an instance, so that it keeps what led up to a stall.
 */
#include <linux/slab.h>

#include "latency.h"

/* Hooks find this with preemption off. @worst is the longest case that has had its snapshot. */
struct lat_action {
	struct kt_instance *target;
	bool snapshot;
	atomic64_t worst;
	char name[];
};

/* A snapshot replaces the one before, so only a worse case takes another. */
void lat_act(struct lat *lat, u64 length)
{
	struct lat_action *action = READ_ONCE(lat->action);
	s64 worst;

	if (!action)
		return;
	if (!action->snapshot) {
		kt_set_tracing(action->target, false);
		return;
	}

	worst = atomic64_read(&action->worst);
	do {
		if (length <= worst)
			return;
	} while (!atomic64_try_cmpxchg(&action->worst, &worst, length));
	kt_snapshot(action->target);
}

void lat_action_rearm(struct lat *lat)
{
	if (lat->action)
		atomic64_set(&lat->action->worst, 0);
}

static void replace(struct kt_instance *inst, struct lat *lat, struct lat_action *action)
{
	action = xchg(&lat->action, action);
	if (!action)
		return;

	kt_synchronize();
	if (action->snapshot)
		kt_snapshot_put(action->target);
	kt_instance_unhold(inst, action->target);
	kfree(action);
}

void lat_action_release(struct kt_instance *inst, struct lat *lat)
{
	replace(inst, lat, NULL);
}

int lat_action_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	const struct lat_action *action = ((struct lat *)state)->action;

	if (action)
		seq_printf(m, "%s %s\n", action->snapshot ? "snapshot" : "stop", action->name);
	else
		seq_puts(m, "none\n");
	return 0;
}

static int set(struct kt_instance *inst, struct lat *lat, bool snapshot, const char *name)
{
	struct kt_instance *target = kt_instance_hold(inst, name);
	size_t size = strlen(name) + 1;
	struct lat_action *action;

	if (IS_ERR(target))
		return PTR_ERR(target);
	action = kzalloc(struct_size(action, name, size), GFP_KERNEL);
	if (!action || (snapshot && kt_snapshot_get(target))) {
		kfree(action);
		kt_instance_unhold(inst, target);
		return kt_refuse(inst, -ENOMEM, "there is not enough memory for that");
	}

	action->target = target;
	action->snapshot = snapshot;
	memcpy(action->name, name, size);
	replace(inst, lat, action);
	return 0;
}

int lat_action_store(struct kt_instance *inst, void *state, char *text)
{
	const char *verb = strsep(&text, " \t");
	bool snapshot = !strcmp(verb, "snapshot");

	if (text && (snapshot || !strcmp(verb, "stop")))
		return set(inst, state, snapshot, skip_spaces(text));
	if (text || (*verb && strcmp(verb, "none") != 0))
		return kt_refuse(inst, -EINVAL,
				 "expected snapshot INSTANCE, stop INSTANCE or none");
	replace(inst, state, NULL);
	return 0;
}
