#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Trace events, their stacks and their readers, beside the kernel's.
#
# guest: --mem 3072

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

declare -A rounds=([syscalls]=3000 [files]=1000 [pipes]=3000 [faults]=300 [packets]=1000) base

# compare WHAT TARGET KIND EVENTS [FILE TEXT]
compare()
{
	local dir costs=() counts=() cost count

	base[$3]=${base[$3]:-$(best ktrail-workload "$3" "${rounds[$3]}")}
	for dir in "$tracefs" "$ktrail"; do
		echo "$4" >"$dir/set_event"
		[ -z "${5-}" ] || echo "$6" >"$dir/$5"
		read -r cost count < <(added_cost "$dir" "${base[$3]}" "$3" "${rounds[$3]}")
		# A stack is a record of its own.
		[ "${5-}" != options/stacktrace ] || cost=$(awk "BEGIN { print 2 * $cost }")
		costs+=("$cost") counts+=("$count")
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

# recording_cost WRAPPER KIND ROUNDS ARGUMENT...: instructions that a whole recording takes
recording_cost()
{
	local start=$EPOCHREALTIME idle

	idle=$(awk '/^cpu / { print $5 + $6 }' /proc/stat)
	$1 trace-cmd record -o "$tmp/trace.dat" --compression none "${@:4}" ktrail-workload "$2" "$3" &>"$tmp/log"
	! grep -E 'overrun: [1-9]' "$tmp/log" >&2 || fail "the recording lost events"
	awk -v start="$start" -v end="$EPOCHREALTIME" -v idle="$idle" \
		'/^cpu / { printf "%.0f\n", (end - start - ($5 + $6 - idle) / 100) * 1e9 }' /proc/stat
}

# compare_recordings WHAT KIND ROUNDS ARGUMENT...: millions of instructions added to the workload's
compare_recordings()
{
	local alone wrapper costs=()

	alone=$(ktrail-workload "$2" "$3")
	for wrapper in env "ktrail exec --"; do
		costs+=($((($(recording_cost "$wrapper" "${@:2}") - alone) / 1000000)))
	done
	row "$1" "${costs[@]}" 2
}

softirqs='softirq_raise softirq_entry softirq_exit'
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

command -v trace-cmd >/dev/null || exit 0
heading "trace-cmd record: millions of instructions" tracefs
compare_recordings "three sched events" pipes 300000 -e sched_switch -e sched_waking -e sched_wakeup
compare_recordings "-p function, all functions" syscalls 30000 -p function
