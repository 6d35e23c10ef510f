/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The names of the tasks that have written records.
 */
#ifndef _KT_TASKS_H
#define _KT_TASKS_H

#include <linux/sched.h>

#define KT_NR_TASKS 16384

struct kt_task {
	pid_t pid;
	pid_t tgid;
	char name[TASK_COMM_LEN] __aligned(8);
};

int kt_tasks_alloc(void);
void kt_tasks_free(void);
void kt_tasks_watch(void);
void kt_tasks_unwatch(void);
/* The rest need no lock. */
void kt_task_save(struct task_struct *task);
bool kt_task_find(pid_t pid, struct kt_task *task);
bool kt_task_next(unsigned int *position, struct kt_task *task);

extern struct kt_task *kt_tasks;

static __always_inline struct kt_task *kt_task_entry(const struct task_struct *task)
{
	return &kt_tasks[task->pid & (KT_NR_TASKS - 1)];
}

static_assert(TASK_COMM_LEN == 2 * sizeof(u64));

/* Each context switch asks this. The idle task needs no entry. */
static __always_inline bool kt_task_is_saved(const struct task_struct *task)
{
	const struct kt_task *entry = kt_task_entry(task);
	const u64 *saved = (const void *)entry->name, *name = (const void *)task->comm;

	return likely(entry->pid == task->pid && saved[0] == name[0] && saved[1] == name[1]) ||
	       !task->pid;
}

#endif /* _KT_TASKS_H */
