// SPDX-License-Identifier: GPL-2.0-only
/*
 * The names of the tasks that records mention, kept for after they exit.
 *
 * One table serves all instances. It is indexed by the low bits of the PID, so
 * a name lasts until a traced task with the same low bits takes its place.
 */
#include <linux/slab.h>
#include <trace/events/task.h>
#include <ktrail/probe.h>

#include "core/core.h"

#define BUSY (-1)

struct kt_task *kt_tasks;
static unsigned int watchers;
static bool watching;

/* If another writer has the entry, it wins: this may be an NMI that interrupted it. */
static noinline void store(struct kt_task *entry, struct task_struct *task, const char *name)
{
	pid_t old = READ_ONCE(entry->pid);

	if (old == BUSY || cmpxchg(&entry->pid, old, BUSY) != old)
		return;
	entry->tgid = task->tgid;
	memcpy(entry->name, name, TASK_COMM_LEN);
	/* [named] pairs with the acquire in load(): the name belongs to this PID. */
	smp_store_release(&entry->pid, task->pid);
}

/* For any context, once kt_tasks_alloc() has succeeded. */
void kt_task_save(struct task_struct *task)
{
	if (!kt_task_is_saved(task))
		store(kt_task_entry(task), task, task->comm);
}

static bool load(unsigned int index, struct kt_task *task)
{
	struct kt_task *table = READ_ONCE(kt_tasks);

	if (!table)
		return false;
	do {
		/* [named] */
		task->pid = smp_load_acquire(&table[index].pid);
		task->tgid = table[index].tgid;
		memcpy(task->name, table[index].name, TASK_COMM_LEN);
		/* Pairs with the cmpxchg() in store(): a torn copy fails the check. */
		smp_rmb();
	} while (task->pid == BUSY || task->pid != READ_ONCE(table[index].pid));
	task->name[TASK_COMM_LEN - 1] = '\0';
	return task->pid;
}

bool kt_task_find(pid_t pid, struct kt_task *task)
{
	return load(pid & (KT_NR_TASKS - 1), task) && task->pid == pid;
}

bool kt_task_next(unsigned int *position, struct kt_task *task)
{
	while (*position < KT_NR_TASKS) {
		if (load((*position)++, task))
			return true;
	}
	return false;
}

/* Writers save a name only when the task changes, and exec renames one while it runs. */
static void on_rename(void *data, struct task_struct *task, const char *new_name)
{
	struct kt_task *entry = kt_task_entry(task);
	char name[TASK_COMM_LEN];

	kt_probe_enter();
	if (READ_ONCE(entry->pid) == task->pid) {
		strscpy_pad(name, new_name, sizeof(name));
		store(entry, task, name);
	}
	kt_probe_exit();
}

static const struct kt_probe rename_probes[] = { KT_PROBE(task_rename, on_rename), {} };

/* Without the probe a name is late by one context switch, which is no reason to refuse. */
void kt_tasks_watch(void)
{
	lockdep_assert_held(&kt_mutex);
	watchers++;
	if (!watching)
		watching = !kt_probes_attach(NULL, rename_probes, NULL);
}

/* The caller then waits for probes, as it must for its own. */
void kt_tasks_unwatch(void)
{
	lockdep_assert_held(&kt_mutex);
	if (--watchers || !watching)
		return;
	kt_probes_detach(rename_probes, NULL);
	watching = false;
}

int kt_tasks_alloc(void)
{
	lockdep_assert_held(&kt_mutex);
	if (kt_tasks)
		return 0;
	/* Pairs with the address dependency in load(): the entries are zero. */
	smp_store_release(&kt_tasks, kvcalloc(KT_NR_TASKS, sizeof(*kt_tasks), GFP_KERNEL));
	return kt_tasks ? 0 : -ENOMEM;
}

void kt_tasks_free(void)
{
	if (kt_tasks)
		kt_synchronize();
	kvfree(kt_tasks);
}
