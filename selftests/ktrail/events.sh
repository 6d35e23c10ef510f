#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Trace events and their filters, against the kernel's own tracer.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

visits=events/ktrail_visitor/visit

prepare()
{
	mount_ktrail
	load ktrail_visitor
}

# Something of everything, in a task whose PID it prints.
workload()
{
	sh -c 'echo $$; for kind in syscalls files pipes faults packets forks; do
		ktrail-workload $kind 3 >/dev/null; done; sleep 0.05; cat /proc/self/stat >"$0"; rm "$0"
		exec ktrail-workload pipes 20 >/dev/null' "$tmp/file"
}

# lines_from PID DIR: the records of tasks from PID on, without their names and times.
# For a system call, the kernel counts its own tracepoint in the preempt depth.
# A zombie's parent can reap it between the two tracers' looks at its state.
lines_from()
{
	sed -nE 's/^.{16}-([0-9]+) +(\[[0-9]+\]) (.).(...) +[0-9.]+:/\1 \2 \3\4/p' "$2/trace" |
		awk -v first="$1" '$1 >= first && $1 <= last' last="$last_pid" |
		sed -E 's/.. (sys_[a-z0-9_]+[ (])/ \1/; s/prev_state=X/prev_state=Z/' | sort
}

# both FILE TEXT
both()
{
	echo "$2" >"$1"
	echo "$2" >"$peer/$1"
}

# Run the workload under both tracers, which must record the same.
compare()
{
	local first

	both buffer_size_kb 4000
	both trace ''
	first=$(workload)
	last_pid=$(sh -c 'echo $(($$ - 1))')
	sleep 0.2
	both tracing_on 0
	lines_from "$first" "$peer" >"$tmp/theirs"
	lines_from "$first" . >"$tmp/ours"
	both tracing_on 1
	[ -s "$tmp/theirs" ] || fail "the kernel recorded nothing"
	diff "$tmp/theirs" "$tmp/ours" >"$tmp/diff" || fail "$(head -n 20 "$tmp/diff")"
}

test_every_event_is_listed_with_its_format()
{
	local event

	make_peer
	diff <(sort "$tracefs/available_events") <(sort available_events)
	for event in sched/sched_switch syscalls/sys_enter_read ktrail_visitor/visit; do
		cmp "$tracefs/events/$event/format" "events/$event/format"
		cmp "$tracefs/events/$event/id" "events/$event/id"
	done
	equal "$(count ^sched: available_events)" "$(find events/sched -name format | wc -l)"
}

test_fields_equal_the_kernels()
{
	local event wanted=(
		sched:sched_{switch,waking,wakeup,wakeup_new,migrate_task,stat_runtime}
		sched:sched_process_{fork,exec,exit,wait} task:task_{newtask,rename}
		irq:softirq_{entry,exit,raise} irq:irq_handler_{entry,exit} raw_syscalls:sys_{enter,exit}
		kmem:{kmalloc,kfree,kmem_cache_alloc,kmem_cache_free,mm_page_alloc,mm_page_free,rss_stat}
		syscalls:sys_{enter,exit}_{read,write,close,munmap,getppid,sendto,unlinkat}
		timer:hrtimer_{start,cancel} signal:signal_{generate,deliver} net:{netif_rx,net_dev_queue}
		skb:consume_skb mmap:{vm_unmapped_area,exit_mmap} exceptions:page_fault_user
		filemap:mm_filemap_add_to_page_cache pagemap:mm_lru_insertion
	)

	make_peer
	event=$(printf '%s\n' "${wanted[@]}" | grep -xFf available_events)
	both set_event "$event"
	compare
	within 35 100 "$(awk '{ sub(/\(.*/, "", $4); print $4, $5 == "->" }' "$tmp/ours" | sort -u | wc -l)" \
		"kinds of event"
}

test_filters_choose_what_the_kernels_do()
{
	make_peer
	both events/sched/sched_switch/filter 'prev_state & 1 && (next_comm ~ "ktrail*" || !(next_pid != 0))'
	both events/kmem/kmalloc/filter 'bytes_req >= 64 && bytes_alloc < 1024 || node > 0'
	both events/kmem/kmem_cache_free/filter 'name == "filp" || name ~ "*dentr?*"'
	both events/raw_syscalls/sys_exit/filter 'ret < 0 || comm != "sh" && cpu == 0'
	both events/syscalls/sys_enter_write/filter 'count == 1 && fd != 0x4'
	both events/sched/sched_process_exec/filter 'filename ~ "*/[cs]*"'
	both set_event 'sched_switch kmalloc kmem_cache_free raw_syscalls:sys_exit sys_enter_write
		sched_process_exec'
	compare
	within 6 6 "$(awk '{ sub(/\(.*/, "", $4); print $4 }' "$tmp/ours" | sort -u | wc -l)" "kinds of event"
}

test_a_filter_on_a_function()
{
	local site

	echo kmem:kmalloc >set_event
	workload >/dev/null
	site=$(grep -m 1 -oP 'workload.*call_site=\K\w+(?=\+)' trace)
	echo "call_site.function == $site" >events/kmem/kmalloc/filter
	: >trace
	workload >/dev/null
	echo 0 >tracing_on
	has "call_site=$site\+" trace
	equal "$(count kmalloc: trace)" "$(count "call_site=$site\+" trace)"
}

test_a_bad_filter_gets_a_caret_and_changes_nothing()
{
	echo 'number > 7' >"$visits"/filter
	refused "$visits"/filter 'number > 1 && nosuch == 2' "Invalid argument" "Field not found"
	equal $'  Command: number > 1 && nosuch == 2\n                                ^' "$(tail -n 2 error_log)"
	refused "$visits"/filter "$(printf '(%.0s' {1..4000})" "Invalid argument" "Missing field"
	echo 1 >"$visits"/enable
	visit 10
	equal 3 "$(stat_sum entries)"

	printf '%s\r\n\r\n' "$(printf '!(%.0s' {1..1001})parity == odd$(printf ')%.0s' {1..1001})" >"$visits"/filter
	visit 10
	equal 8 "$(stat_sum entries)"
	echo 0 >"$visits"/filter
	reads "$visits"/filter none
}

test_a_systems_filter_goes_where_its_fields_are()
{
	echo 'next_pid == 1' >events/sched/filter
	reads events/sched/sched_switch/filter 'next_pid == 1'
	reads events/sched/sched_waking/filter none
	refused events/sched/filter 'nosuch == 1' "Invalid argument" "Field not found"
	echo 0 >events/sched/filter
	reads events/sched/sched_switch/filter none
}

test_set_event_and_enable_agree()
{
	echo sched:sched_switch >set_event
	reads events/sched/sched_switch/enable 1
	reads events/sched/enable X
	reads events/enable X
	echo task 'sched_wak*' '!sched:sched_wake_idle_without_ipi' '!task:*' >>set_event
	equal "sched:sched_switch sched:sched_wakeup sched:sched_wakeup_new sched:sched_waking" \
		"$(sort set_event | xargs)"
	refused set_event 'irq:* nosuch' "Invalid argument" "no event matches"
	refused events/irq/enable 2 "Invalid argument" "from 0 to 1"
	echo 1 >events/task/enable
	reads events/task/enable 1
	echo 0 >events/sched/enable
	lacks sched set_event
	echo 0 >events/enable
	reads set_event ""
	reads "$ktrail/set_event" ""
}

test_each_event_gives_one_record()
{
	echo 4000 >buffer_size_kb
	echo 1 >"$visits"/enable
	visit 30000
	equal 30000 "$(count ' visit: #[0-9]+ is (odd|even)$' trace)"
}

test_pid_lists_choose_tasks_and_their_wakers()
{
	local self=$BASHPID

	echo "$self" >set_event_pid
	echo ktrail_visitor:visit sched:sched_switch sched:sched_waking >set_event
	visit 1
	(visit 10)
	sleep 0.05
	equal 1 "$(count visit: trace)"
	has "next_pid=$self " trace
	has "sleep-.* sched_waking: .* pid=$self " trace
	lacks sched_switch <(grep -v "pid=$self " trace)

	echo 1 >options/event-fork
	(visit 100)
	equal 101 "$(count visit: trace)"
	: >set_event_pid
	echo "$self" >set_event_notrace_pid
	(visit 1000)
	equal 101 "$(count visit: trace)"
}

test_a_modules_records_outlive_it()
{
	echo 1 >"$visits"/enable
	visit 1
	fails_with "in use" rmmod ktrail_visitor
	echo 0 >"$visits"/enable
	rmmod ktrail_visitor
	[ ! -e events/ktrail_visitor ]
	lacks ktrail_visitor available_events
	has 'visit: number=1 parity=odd$' trace

	load ktrail_visitor
	echo 1 >"$visits"/enable
	visit 2
	has 'visit: number=1 parity=odd$' trace
	has 'visit: #2 is even$' trace
}

test_a_dynamic_event_appears_at_once()
{
	local probes=$tracefs/kprobe_events

	[ -e "$probes" ] || skip "this kernel has no kprobe events"
	ls events >/dev/null
	# shellcheck disable=SC2016 # the kernel expands it
	echo 'p:selftest/entry ktrail_visitor:ktrail_visitor_visit count=$arg1:u32' >>"$probes"
	echo 1 >events/selftest/entry/enable
	visit 7
	cat trace >"$tmp/trace"
	echo 0 >events/selftest/entry/enable
	echo -:selftest/entry >>"$probes"
	has 'entry: \(ktrail_visitor_visit.* count=7$' "$tmp/trace"
	has 'entry: .* count=7$' trace
	lacks selftest available_events
}

test_hostile_names_stay_text()
{
	echo task:task_rename >set_event
	printf 'x\033[1m' >/proc/self/comm
	has 'newcomm=x.x1b\[1m ' trace
}

run_tests
