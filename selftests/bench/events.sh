#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Trace events, their stacks and their text, beside the kernel's.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

rounds=([syscalls]=3000 [files]=1000 [pipes]=3000 [faults]=300 [packets]=1000)

# compare WHAT TARGET KIND EVENTS [FILE TEXT]
compare()
{
	local dir costs=() counts=() each count

	for dir in "$tracefs" "$ktrail"; do
		echo "$4" >"$dir/set_event"
		[ -z "${5-}" ] || echo "$6" >"$dir/$5"
		read -r each count < <(added_cost "$dir" "${base[$3]}" "$3" "${rounds[$3]}")
		# A stack is a record of its own.
		[ "${5-}" != options/stacktrace ] || each=$(awk "BEGIN { print 2 * $each }")
		costs+=("$each") counts+=("$count")
		[ -z "${5-}" ] || echo 0 >"$dir/$5"
		: >"$dir/set_event"
	done
	same_count "$1" "${counts[@]}"
	row "$1" "${costs[@]}" "$2"
}

# text_cost DIR EVENTS KIND: instructions for each line of trace
text_cost()
{
	echo "$2" >"$1/set_event"
	traced_run "$1" "$3" 1000 >/dev/null
	: >"$1/set_event"
	echo $(($(ktrail-workload drain 0 <"$1/trace") / $(written "$1")))
}

softirqs='softirq_raise softirq_entry softirq_exit'
measure_untraced
echo 1408 | tee "$tracefs/buffer_size_kb" >"$ktrail/buffer_size_kb"

heading "instructions for each native event"
compare "sched_switch, sched_waking, sched_wakeup" 3 pipes 'sched_switch sched_waking sched_wakeup'
compare "sched_switch" 3 pipes sched_switch
compare "raw_syscalls" 3 syscalls raw_syscalls
compare "kmalloc, kfree, kmem_cache_alloc and free" 3 files 'kmalloc kfree kmem_cache_alloc kmem_cache_free'
compare "softirq_raise, entry and exit" 3 packets "$softirqs"
compare "sched_switch, with a filter" "" pipes sched_switch events/sched/sched_switch/filter \
	'prev_prio > 99 && next_pid != 1'

heading "instructions for each generic event"
compare "syscalls" 1 syscalls "$(echo sys_{enter,exit}_{getppid,write,newfstatat})"
compare "net, skb" 1 packets 'netif_rx net_dev_queue net_dev_xmit consume_skb'
if [ -d "$tracefs/events/exceptions" ]; then
	compare "page faults, mmap_lock" 1 faults 'page_fault_user mmap_lock:*'
fi

heading "instructions for each event with its stack"
compare "kmem" 8 files 'kmalloc kfree kmem_cache_alloc kmem_cache_free' options/stacktrace 1
compare "sched" 8 pipes 'sched_switch sched_waking' options/stacktrace 1
compare "softirq" 8 packets "$softirqs" options/stacktrace 1

heading "instructions for each line of trace"
row "sched_switch" "$(text_cost "$tracefs" sched_switch pipes)" "$(text_cost "$ktrail" sched_switch pipes)" ""
