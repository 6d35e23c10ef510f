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
#define ALLOC_NODE { U(bytes_alloc), U(bytes_req), U(call_site), U(gfp_flags), S(node), U(ptr) }
#define FREE { U(call_site), U(ptr) }
#define PAGE { S(migratetype), U(order), U(page), U(pfn) }
#define CACHED_PAGE { U(pfn), U(i_ino), U(index), U(s_dev), U(page) }
#define RECLAIM { S(order), S(may_writepage), U(gfp_flags) }
#define BUFFER { U(dev), U(sector), U(size) }
#define SECTORS U(dev), U(sector), U(nr_sector)
#define BIO { SECTORS, T(rwbs), T(comm) }
#define REQUEST { SECTORS, U(bytes), T(rwbs), T(comm), T(cmd) }
#define IO { SECTORS, U(bytes), U(ioprio), T(rwbs), T(comm), T(cmd) }
#define CGROUP { S(root), S(id), T(cname), S(level), T(path) }
#define CGROUP_TASK { S(dst_root), S(dst_id), S(pid), T(comm), T(cname), S(dst_level), T(dst_path) }
#define HOTPLUG { U(cpu), U(fun), S(idx), S(target) }

const struct pf_ftrace_type pf_foreign_ftrace_types[] = {
	/* Tasks */
	{ "sched_blocked_reason", 18, { S(pid), K(caller), U(io_wait) } },
	{ "sched_process_hang", 241, { T(comm), S(pid) } },
	{ "sched_pi_setprio", 353, { T(comm), S(newprio), S(oldprio), S(pid) } },
	{ "sched_migrate_task", 491,
		{ T(comm), S(pid), S(prio), S(orig_cpu), S(dest_cpu), S(running), U(load) } },
	{ "workqueue_activate_work", 56, { U(work), K(function) } },
	{ "workqueue_queue_work", 59,
		{ U(work), K(function), U(workqueue), U(req_cpu), U(cpu), T(workqueue) } },
	{ "cgroup_attach_task", 67, CGROUP_TASK },
	{ "cgroup_mkdir", 68, CGROUP },
	{ "cgroup_rmdir", 70, CGROUP },
	{ "cgroup_transfer_tasks", 71, CGROUP_TASK },
	{ "cgroup_release", 73, CGROUP },
	{ "cgroup_rename", 74, CGROUP },

	/* Interrupts and timers */
	{ "ipi_entry", 21, { T(reason) } },
	{ "ipi_exit", 22, { T(reason) } },
	{ "ipi_raise", 23, { U(target_cpus), T(reason) } },
	{ "hrtimer_start", 551, { U(hrtimer), K(function), S(expires), S(softexpires), U(mode) } },
	{ "hrtimer_cancel", 552, { U(hrtimer) } },
	{ "hrtimer_expire_entry", 553, { U(hrtimer), S(now), K(function) } },
	{ "hrtimer_expire_exit", 554, { U(hrtimer) } },
	{ "timer_start", 555, { U(timer), K(function), U(expires), U(now), U(deferrable), U(flags),
		U(bucket_expiry) } },
	{ "timer_cancel", 556, { U(timer) } },
	{ "timer_expire_entry", 557, { U(timer), U(now), K(function), U(baseclk) } },
	{ "timer_expire_exit", 558, { U(timer) } },
	{ "local_timer_entry", 559, { S(vector) } },
	{ "local_timer_exit", 560, { S(vector) } },

	/* Memory */
	{ "kfree", 298, FREE },
	{ "kmalloc", 299, ALLOC },
	{ "kmalloc_node", 300, ALLOC_NODE },
	{ "kmem_cache_alloc", 301, ALLOC },
	{ "kmem_cache_alloc_node", 302, ALLOC_NODE },
	{ "kmem_cache_free", 303, FREE },
	{ "mm_page_alloc", 307, { U(gfp_flags), S(migratetype), U(order), U(page), U(pfn) } },
	{ "mm_page_alloc_extfrag", 308, { S(alloc_migratetype), S(alloc_order),
		S(fallback_migratetype), S(fallback_order), U(page), S(change_ownership), U(pfn) } },
	{ "mm_page_alloc_zone_locked", 309, PAGE },
	{ "mm_page_free", 310, { U(order), U(page), U(pfn) } },
	{ "mm_page_free_batched", 311, { S(cold), U(page), U(pfn) } },
	{ "mm_page_pcpu_drain", 312, PAGE },
	{ "mm_filemap_add_to_page_cache", 97, CACHED_PAGE },
	{ "mm_filemap_delete_from_page_cache", 98, CACHED_PAGE },
	{ "mm_vmscan_direct_reclaim_begin", 46, RECLAIM },
	{ "mm_vmscan_direct_reclaim_end", 47, { U(nr_reclaimed) } },
	{ "mm_vmscan_kswapd_wake", 48, { S(nid), S(order), S(zid) } },
	{ "mm_vmscan_kswapd_sleep", 49, { S(nid) } },
	{ "mm_vmscan_memcg_reclaim_begin", 607, RECLAIM },
	{ "mm_vmscan_memcg_reclaim_end", 608, { U(nr_reclaimed) } },
	{ "mark_victim", 334, { S(pid) } },

	/* Storage */
	{ "block_rq_issue", 45, REQUEST },
	{ "block_bio_backmerge", 115, BIO },
	{ "block_bio_complete", 117, { SECTORS, S(error), T(rwbs) } },
	{ "block_bio_frontmerge", 118, BIO },
	{ "block_bio_queue", 119, BIO },
	{ "block_bio_remap", 120, { SECTORS, U(old_dev), U(old_sector), T(rwbs) } },
	{ "block_dirty_buffer", 121, BUFFER },
	{ "block_getrq", 122, BIO },
	{ "block_plug", 123, { T(comm) } },
	{ "block_rq_complete", 125, { SECTORS, S(errors), T(rwbs), T(cmd), S(error) } },
	{ "block_rq_insert", 126, REQUEST },
	{ "block_rq_remap", 128, { SECTORS, U(old_dev), U(old_sector), U(nr_bios), T(rwbs) } },
	{ "block_rq_requeue", 129, { SECTORS, S(errors), T(rwbs), T(cmd) } },
	{ "block_split", 131, { U(dev), U(sector), U(new_sector), T(rwbs), T(comm) } },
	{ "block_touch_buffer", 132, BUFFER },
	{ "block_unplug", 133, { S(nr_rq), T(comm) } },
	{ "block_io_start", 546, IO },
	{ "block_io_done", 547, IO },
	{ "ext4_da_write_begin", 41, { U(dev), U(ino), S(pos), U(len), U(flags) } },
	{ "ext4_da_write_end", 42, { U(dev), U(ino), S(pos), U(len), U(copied) } },
	{ "ext4_sync_file_enter", 43, { U(dev), U(ino), U(parent), S(datasync) } },
	{ "ext4_sync_file_exit", 44, { U(dev), U(ino), S(ret) } },

	/* Network */
	{ "netif_receive_skb", 360, { U(len), T(name), U(skbaddr) } },
	{ "net_dev_xmit", 361, { U(len), T(name), S(rc), U(skbaddr) } },
	{ "inet_sock_set_state", 362, { U(daddr), U(dport), U(family), S(newstate), S(oldstate),
		U(protocol), U(saddr), U(skaddr), U(sport) } },
	{ "tcp_retransmit_skb", 363,
		{ U(daddr), U(dport), U(saddr), U(skaddr), U(skbaddr), U(sport), S(state) } },
	{ "kfree_skb", 367, { U(location), U(protocol), U(skbaddr) } },

	/* The machine */
	{ "clk_enable", 320, { T(name) } },
	{ "clk_disable", 321, { T(name) } },
	{ "clk_set_rate", 322, { T(name), U(rate) } },
	{ "thermal_temperature", 341, { S(id), S(temp), S(temp_prev), T(thermal_zone) } },
	{ "cdev_update", 342, { U(target), T(type) } },
	{ "cpuhp_exit", 343, { U(cpu), S(idx), S(ret), S(state) } },
	{ "cpuhp_multi_enter", 344, HOTPLUG },
	{ "cpuhp_enter", 345, HOTPLUG },
	{ "console", 408, { T(msg) } },
	{},
};
/* clang-format on */
