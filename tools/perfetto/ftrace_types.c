// SPDX-License-Identifier: GPL-2.0-only
/* The kernel events that Perfetto makes slices, counters or task names of, and the most frequent others. */
#include "fields.h"
#include "ftrace_types.h"

/* clang-format off */
#define U(name) { #name, PF_UNSIGNED }
#define S(name) { #name, PF_SIGNED }
#define T(name) { #name, PF_TEXT }
#define K(name) { #name, PF_SYMBOL }

#define WAKE { T(comm), S(pid), S(prio), S(success), S(target_cpu) }
#define TASK { T(comm), S(pid), S(prio) }

const struct pf_ftrace_type pf_ftrace_types[] = {
	{ "print", PF_FTRACE_PRINT, { U(ip), T(buf) } },
	{ "sched_switch", PF_FTRACE_SCHED_SWITCH, { T(prev_comm), S(prev_pid), S(prev_prio),
		S(prev_state), T(next_comm), S(next_pid), S(next_prio) } },
	{ "cpu_frequency", 11, { U(state), U(cpu_id) } },
	{ "cpu_frequency_limits", 12, { U(min_freq), U(max_freq), U(cpu_id) } },
	{ "cpu_idle", 13, { U(state), U(cpu_id) } },
	{ "sched_wakeup", 17, WAKE },
	{ "sched_waking", PF_FTRACE_SCHED_WAKING, WAKE },
	{ "softirq_entry", 24, { U(vec) } },
	{ "softirq_exit", 25, { U(vec) } },
	{ "softirq_raise", 26, { U(vec) } },
	{ "irq_handler_entry", 36, { S(irq), T(name) } },
	{ "irq_handler_exit", 37, { S(irq), S(ret) } },
	{ "workqueue_execute_end", 57, { U(work), K(function) } },
	{ "workqueue_execute_start", 58, { U(work), K(function) } },
	{ "suspend_resume", 113, { T(action), S(val), U(start) } },
	{ "sched_wakeup_new", 114, WAKE },
	{ "task_newtask", PF_FTRACE_TASK_NEWTASK,
		{ S(pid), T(comm), U(clone_flags), S(oom_score_adj) } },
	{ "task_rename", PF_FTRACE_TASK_RENAME, { S(pid), T(oldcomm), T(newcomm), S(oom_score_adj) } },
	{ "sched_process_exec", 237, { T(filename), S(pid), S(old_pid) } },
	{ "sched_process_exit", 238, { T(comm), S(pid), S(tgid), S(prio) } },
	{ "sched_process_fork", 239, { T(parent_comm), S(parent_pid), T(child_comm), S(child_pid) } },
	{ "sched_process_free", 240, TASK },
	{ "sched_process_wait", 242, TASK },
	{ "rss_stat", 313, { S(member), S(size), U(curr), U(mm_id) } },
	{ "signal_deliver", 324, { S(code), U(sa_flags), S(sig) } },
	{ "signal_generate", 325, { S(code), T(comm), S(group), S(pid), S(result), S(sig) } },
	{ "oom_score_adj_update", 326, { T(comm), S(oom_score_adj), S(pid) } },
	{ "sys_enter", 329, { S(id), U(args) } },
	{ "sys_exit", 330, { S(id), S(ret) } },
	{ "funcgraph_entry", PF_FTRACE_GRAPH_ENTRY, { S(depth), K(func) } },
	{ "funcgraph_exit", PF_FTRACE_GRAPH_EXIT,
		{ U(calltime), S(depth), K(func), U(overrun), U(rettime) } },
	{},
};

#define ALLOC { U(bytes_alloc), U(bytes_req), U(call_site), U(gfp_flags), U(ptr) }
#define FREE { U(call_site), U(ptr) }

const struct pf_ftrace_type pf_foreign_ftrace_types[] = {
	{ "sched_blocked_reason", 18, { S(pid), K(caller), U(io_wait) } },
	{ "block_rq_issue", 45,
		{ U(dev), U(sector), U(nr_sector), U(bytes), T(rwbs), T(comm), T(cmd) } },
	{ "workqueue_activate_work", 56, { U(work) } },
	{ "workqueue_queue_work", 59, { U(work), K(function), U(workqueue), U(req_cpu), U(cpu) } },
	{ "block_rq_complete", 125,
		{ U(dev), U(sector), U(nr_sector), S(errors), T(rwbs), T(cmd), S(error) } },
	{ "sched_process_hang", 241, { T(comm), S(pid) } },
	{ "kfree", 298, FREE },
	{ "kmalloc", 299, ALLOC },
	{ "kmem_cache_alloc", 301, ALLOC },
	{ "kmem_cache_free", 303, FREE },
	{ "mm_page_alloc", 307, { U(gfp_flags), S(migratetype), U(order), U(page), U(pfn) } },
	{ "mm_page_free", 310, { U(order), U(page), U(pfn) } },
	{ "sched_migrate_task", 491,
		{ T(comm), S(pid), S(prio), S(orig_cpu), S(dest_cpu), S(running), U(load) } },
	{},
};
/* clang-format on */
