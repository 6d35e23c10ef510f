// SPDX-License-Identifier: GPL-2.0-only
/*
 * The PID lists, and keeping them up to date as tasks come and go.
 *
 * A list is a bitmap of every possible PID, so that a fork never allocates.
 */
#include <linux/slab.h>
#include <trace/events/sched.h>
#include <ktrail/probe.h>

#include "events/events.h"

unsigned long **kt_pid_list(struct kt_instance *inst, enum kt_pid_list list)
{
	struct kt_pid_filter *filter = list < KT_EVENT_PIDS ? &inst->sink.function_pids :
							      &inst->sink.event_pids;

	return list == KT_FUNCTION_PIDS || list == KT_EVENT_PIDS ? &filter->only : &filter->never;
}

/* The list, if it exists and an option makes it follow this kind of task. */
static unsigned long *followed_list(struct kt_instance *inst, enum kt_pid_list list, bool thread)
{
	enum kt_option fork = list < KT_EVENT_PIDS ? KT_OPT_FUNCTION_FORK : KT_OPT_EVENT_FORK;

	if (kt_option(&inst->sink, fork) ||
	    (thread && kt_option(&inst->sink, KT_OPT_FOLLOW_THREADS)))
		return READ_ONCE(*kt_pid_list(inst, list));
	return NULL;
}

static void on_fork(void *data, struct task_struct *parent, struct task_struct *child)
{
	int list;

	kt_probe_enter();
	for (list = 0; list < KT_NR_PID_LISTS; list++) {
		unsigned long *pids = followed_list(data, list, child->tgid == parent->tgid);

		/* Clearing matters too: the PID may have belonged to a listed task. */
		if (pids)
			assign_bit(child->pid, pids, test_bit(parent->pid, pids));
	}
	kt_forget_task(data, child->pid);
	kt_probe_exit();
}

static void on_free(void *data, struct task_struct *task)
{
	int list;

	kt_probe_enter();
	for (list = 0; list < KT_NR_PID_LISTS; list++) {
		unsigned long *pids = followed_list(data, list, true);

		if (pids)
			clear_bit(task->pid, pids);
	}
	kt_forget_task(data, task->pid);
	kt_probe_exit();
}

/* A thread that calls exec takes over its leader's PID. */
static void on_exec(void *data, struct task_struct *task, pid_t old_pid,
		    struct linux_binprm *binary)
{
	int list;

	kt_probe_enter();
	for (list = 0; old_pid != task->pid && list < KT_NR_PID_LISTS; list++) {
		unsigned long *pids = followed_list(data, list, true);

		if (pids && test_bit(old_pid, pids))
			set_bit(task->pid, pids);
	}
	kt_forget_task(data, task->pid);
	kt_probe_exit();
}

static const struct kt_probe follow_probes[] = {
	KT_PROBE(sched_process_fork, on_fork),
	KT_PROBE(sched_process_exec, on_exec),
	KT_PROBE(sched_process_free, on_free),
	{},
};

/* Attach or detach those probes, as the lists and options now need. */
int kt_pids_follow(struct kt_instance *inst)
{
	bool needed = false;
	int list, err = 0;

	lockdep_assert_held(&kt_mutex);
	for (list = 0; list < KT_NR_PID_LISTS; list++)
		needed |= !!followed_list(inst, list, true);

	if (needed && !inst->following) {
		err = kt_probes_attach(inst, follow_probes, inst);
	} else if (!needed && inst->following) {
		kt_probes_detach(follow_probes, inst);
		kt_synchronize();
	}
	if (!err)
		inst->following = needed;
	return err;
}

/* Replace a list by @pids, from kvmalloc() or NULL, which this takes over even on failure. */
int kt_pids_set(struct kt_instance *inst, enum kt_pid_list list, unsigned long *pids)
{
	unsigned long **slot = kt_pid_list(inst, list);
	int err;

	if (!pids && !*slot)
		return 0;

	pids = xchg(slot, pids);
	err = kt_pids_follow(inst);
	if (err)
		pids = xchg(slot, pids);
	kt_events_configure(inst);
	kt_wait_for_writers();
	kt_forget_task(inst, KT_NO_PID);
	kvfree(pids);
	return err;
}
