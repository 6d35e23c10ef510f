// SPDX-License-Identifier: GPL-2.0-only
/*
 * The files that choose which tasks are traced.
 */
#include <linux/slab.h>
#include <linux/threads.h>

#include "fs/fs.h"

struct pid_edit {
	struct kt_instance *inst;
	enum kt_pid_list list;
	bool truncate;
	struct xarray pids;
};

static int pids_show(const struct kt_node *node, struct seq_file *m)
{
	enum kt_pid_list list = node->entry->variant;
	unsigned long pid, *pids = *kt_pid_list(node->inst, list);

	if (pids) {
		for_each_set_bit(pid, pids, PID_MAX_LIMIT)
			seq_printf(m, "%lu\n", pid);
	} else if (list < KT_EVENT_PIDS) {
		seq_puts(m, "no pid\n");
	}
	return 0;
}

static void *pids_begin(const struct kt_node *node, bool truncate)
{
	struct pid_edit *edit = kmalloc(sizeof(*edit), GFP_KERNEL);

	if (edit) {
		edit->inst = node->inst;
		edit->list = node->entry->variant;
		edit->truncate = truncate;
		xa_init(&edit->pids);
	}
	return edit;
}

static int pids_word(void *data, char *word)
{
	struct pid_edit *edit = data;
	u64 pid;

	return kt_parse_number(edit->inst, word, 0, PID_MAX_LIMIT - 1, &pid) ?:
		       xa_err(xa_store(&edit->pids, pid, xa_mk_value(0), GFP_KERNEL));
}

static int pids_commit(void *data)
{
	struct pid_edit *edit = data;
	unsigned long pid, *pids = *kt_pid_list(edit->inst, edit->list);
	bool fresh = edit->truncate || !pids;
	void *entry;

	if (xa_empty(&edit->pids))
		return edit->truncate ? kt_pids_set(edit->inst, edit->list, NULL) : 0;

	/* A list that is in use grows in place, so as not to lose a fork that comes meanwhile. */
	if (fresh)
		pids = kvcalloc(BITS_TO_LONGS(PID_MAX_LIMIT), sizeof(long), GFP_KERNEL);
	if (!pids)
		return -ENOMEM;
	xa_for_each(&edit->pids, pid, entry)
		set_bit(pid, pids);

	if (fresh)
		return kt_pids_set(edit->inst, edit->list, pids);
	kt_forget_tasks(edit->inst);
	return 0;
}

static void pids_end(void *data)
{
	struct pid_edit *edit = data;

	xa_destroy(&edit->pids);
	kfree(edit);
}

static const struct kt_word_ops pid_ops = {
	.begin = pids_begin,
	.word = pids_word,
	.commit = pids_commit,
	.end = pids_end,
};

#define PID_FILE(file, list, text)                                                                \
	{                                                                                         \
		.name = file, .help = text, .variant = list, .show = pids_show, .words = &pid_ops \
	}

const struct kt_entry kt_pid_files[] = {
	PID_FILE("set_ftrace_pid", KT_FUNCTION_PIDS, "trace the functions of only these tasks"),
	PID_FILE("set_ftrace_notrace_pid", KT_FUNCTION_NOTRACE_PIDS,
		 "never trace the functions of these tasks"),
	PID_FILE("set_event_pid", KT_EVENT_PIDS, "record the events of only these tasks"),
	PID_FILE("set_event_notrace_pid", KT_EVENT_NOTRACE_PIDS,
		 "never record the events of these tasks"),
	{},
};
