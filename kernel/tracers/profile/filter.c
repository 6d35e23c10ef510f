// SPDX-License-Identifier: GPL-2.0-only
/*
 * Which samples are wanted. Some filters look at the task, and others at the
 * moment: what its CPU was doing.
 */
#include <linux/slab.h>
#include <ktrail/btf.h>

#include "compat/sample.h"
#include "profile.h"

/* Copying faster than this would leave a CPU little time for anything else. */
#define MAX_COPIED_PER_SECOND (4ULL << 30)

#define LIST_SEPARATORS ", \t\r\n"

static bool in_cgroups(struct cgroup *const *cgroup, struct task_struct *task)
{
	while (*cgroup && !task_under_cgroup_hierarchy(task, *cgroup))
		cgroup++;
	return *cgroup;
}

static bool is_allowed(const unsigned long *list, unsigned int size, unsigned int value)
{
	return (value < size && test_bit(value, list)) || bitmap_empty(list, size);
}

bool prof_task_matches(const struct prof *prof, struct task_struct *task)
{
	pid_t excluded = prof->set.exclude_pid;

	if (excluded && (task->pid == excluded || task->tgid == excluded))
		return false;
	/* A deadline task's priority is -1. */
	return is_allowed(prof->policies, PROF_POLICIES, task->policy) &&
	       is_allowed(prof->priorities, MAX_PRIO, max(task->prio, 0)) &&
	       (!prof->cgroups[0] || in_cgroups(prof->cgroups, task));
}

static bool filters_run_queue(const struct prof_settings *set)
{
	return set->nr_running_min || set->nr_running_max != U32_MAX;
}

static bool run_queue_matches(const struct prof *prof)
{
	const void *rq = *(void *const *)(kt_task_cfs_rq(current) + prof->rq_offset);
	unsigned int length = READ_ONCE(*(const unsigned int *)(rq + prof->nr_running_offset));

	return length >= prof->set.nr_running_min && length <= prof->set.nr_running_max;
}

static bool is_as_wanted(u64 wanted, bool value)
{
	return wanted == PROF_EITHER || wanted == value;
}

bool prof_moment_matches(const struct prof *prof, struct pt_regs *regs, u8 flags)
{
	const struct prof_settings *set = &prof->set;

	return !(flags & KT_PROFILE_IN_USER ? set->exclude_user : set->exclude_kernel) &&
	       !(flags & KT_PROFILE_IN_GUEST ? set->exclude_guest : set->exclude_host) &&
	       is_as_wanted(set->irqs_disabled, kt_regs_irqs_disabled(regs)) &&
	       is_as_wanted(set->tif_need_resched,
			    read_thread_flags() & (_TIF_NEED_RESCHED | KT_TIF_LAZY)) &&
	       (!filters_run_queue(set) || run_queue_matches(prof));
}

static bool filters_moments(const struct prof_settings *set)
{
	return set->exclude_user || set->exclude_kernel || set->exclude_guest ||
	       set->exclude_host || set->irqs_disabled != PROF_EITHER ||
	       set->tif_need_resched != PROF_EITHER || filters_run_queue(set);
}

/* Why the settings could give no sample, or would do harm. NULL if they are sound. */
static const char *find_fault(const struct prof_settings *set)
{
	if (set->exclude_user && set->exclude_kernel)
		return "exclude_user and exclude_kernel leave nothing to sample";
	if (set->exclude_guest && set->exclude_host)
		return "exclude_guest and exclude_host leave nothing to sample";
	if (set->exclude_kernel && set->exclude_host)
		return "a guest is seen from the host's kernel, so exclude_kernel leaves nothing of it";
	if (set->exclude_kernel && set->irqs_disabled == 1)
		return "only the kernel runs with interrupts off, so exclude_kernel leaves nothing";
	if (set->nr_running_min > set->nr_running_max)
		return "nr_running_min is above nr_running_max";
	if (set->wall && filters_moments(set))
		return "wall can filter by task, but not by the state of a CPU: a sleeping task has none";
	if (set->wall && !(set->count && set->call_graph))
		return "wall needs count and call_graph";
	if (set->frequency * set->stack_bytes > MAX_COPIED_PER_SECOND)
		return "copying so much stack at this frequency could stall the machine";
	return NULL;
}

int prof_filters_check(struct kt_instance *inst, void *state)
{
	const char *fault = find_fault(&((struct prof *)state)->wanted);

	return fault ? kt_refuse(inst, -EINVAL, "%s", fault) : 0;
}

static const char *find_run_queue(struct prof *prof)
{
	const char *reason = "the kernel lacks CONFIG_FAIR_GROUP_SCHED";
	struct kt_btf *btf = kt_task_cfs_rq(current) ? kt_btf_open(&reason) : NULL;

	if (!btf)
		return reason;
	prof->rq_offset = kt_btf_offset(btf, "cfs_rq", "rq", sizeof(void *));
	prof->nr_running_offset = kt_btf_offset(btf, "rq", "nr_running", sizeof(unsigned int));
	kt_btf_close(btf);
	return prof->rq_offset < 0 || prof->nr_running_offset < 0 ? "its layout is new" : NULL;
}

int prof_filters_start(struct kt_instance *inst, struct prof *prof)
{
	const char *reason = filters_run_queue(&prof->set) ? find_run_queue(prof) : NULL;

	if (reason)
		return kt_refuse(inst, -EOPNOTSUPP, "cannot read the run queue: %s", reason);
	prof->filters_moments = filters_moments(&prof->set);
	prof->filters_tasks = prof->set.exclude_pid || prof->cgroups[0] ||
			      !bitmap_empty(prof->policies, PROF_POLICIES) ||
			      !bitmap_empty(prof->priorities, MAX_PRIO);
	return 0;
}

static int store_list(struct kt_instance *inst, const struct prof *prof, char *text,
		      unsigned long *list, unsigned int size)
{
	DECLARE_BITMAP(parsed, MAX_PRIO);

	if (prof->running)
		return prof_refuse_change(inst);
	/* The parser would stop at the end of the first line. */
	strreplace(text, '\n', ' ');
	if (bitmap_parselist(text, parsed, size))
		return kt_refuse(inst, -EINVAL, "expected numbers from 0 to %u, such as 1,3-5",
				 size - 1);
	bitmap_copy(list, parsed, size);
	return 0;
}

int prof_policy_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	seq_printf(m, "%*pbl\n", PROF_POLICIES, ((struct prof *)state)->policies);
	return 0;
}

int prof_policy_store(struct kt_instance *inst, void *state, char *text)
{
	return store_list(inst, state, text, ((struct prof *)state)->policies, PROF_POLICIES);
}

int prof_prio_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	seq_printf(m, "%*pbl\n", MAX_PRIO, ((struct prof *)state)->priorities);
	return 0;
}

int prof_prio_store(struct kt_instance *inst, void *state, char *text)
{
	return store_list(inst, state, text, ((struct prof *)state)->priorities, MAX_PRIO);
}

static void put_cgroups(struct cgroup *const *cgroup)
{
	for (; *cgroup; cgroup++)
		cgroup_put(*cgroup);
}

void prof_filters_release(struct kt_instance *inst, void *state)
{
	put_cgroups(((struct prof *)state)->cgroups);
}

int prof_cgroup_show(struct kt_instance *inst, void *state, struct seq_file *m)
{
	struct cgroup *const *cgroup = ((struct prof *)state)->cgroups;
	char *path = kmalloc(PATH_MAX, GFP_KERNEL);

	if (!path)
		return -ENOMEM;
	for (; *cgroup; cgroup++) {
		if (cgroup_path(*cgroup, path, PATH_MAX) < 0)
			continue;
		seq_escape(m, path, "\033\r");
		seq_putc(m, '\n');
	}
	kfree(path);
	return 0;
}

/* On failure too, the caller puts what @cgroups holds. */
static int get_cgroups(struct kt_instance *inst, char *text, struct cgroup **cgroups)
{
	unsigned int count = 0;
	const char *path;

	while ((path = strsep(&text, LIST_SEPARATORS))) {
		struct cgroup *cgroup;

		if (!*path)
			continue;
		if (!IS_ENABLED(CONFIG_CGROUPS))
			return kt_refuse(inst, -EOPNOTSUPP, "the kernel lacks CONFIG_CGROUPS");
		if (count == PROF_CGROUPS)
			return kt_refuse(inst, -EINVAL, "at most %d cgroups", PROF_CGROUPS);
		cgroup = cgroup_get_from_path(path);
		if (IS_ERR(cgroup))
			return kt_refuse(inst, -EINVAL, "the cgroup2 hierarchy has no %s", path);
		cgroups[count++] = cgroup;
	}
	return 0;
}

int prof_cgroup_store(struct kt_instance *inst, void *state, char *text)
{
	struct cgroup *cgroups[PROF_CGROUPS + 1] = {};
	struct prof *prof = state;
	int err = prof->running ? prof_refuse_change(inst) : get_cgroups(inst, text, cgroups);

	put_cgroups(err ? cgroups : prof->cgroups);
	if (!err)
		memcpy(prof->cgroups, cgroups, sizeof(cgroups));
	return err;
}
