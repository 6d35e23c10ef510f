#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Races, repetition and failed allocations, where KASAN, lockdep and kmemleak are watching.
#
# kernels: debug
# timeout: 600

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

# Every fiftieth cycle runs a tracer, and then unloads with events, stacks and a trigger in use.
test_500_loads_and_unloads()
{
	local tracer

	cd /
	rmdir "$ktrail/instances/$instance"
	unload_ktrail
	for tracer in function{,_graph} slab{,_live} wakeup{,_rt} {irqs,preempt,softirqs}off nop; do
		ktrail-cycler "$KTRAIL_BUILD/ktrail.ko" "$ktrail" 49
		mount_ktrail
		mkdir "$ktrail/instances/left"
		cd "$ktrail/instances/left"
		echo 8 >buffer_size_kb
		echo ktrail_test_leaf >set_ftrace_filter
		echo sched:sched_switch timer:hrtimer_start >set_event
		echo 1 >options/stacktrace
		echo "$tracer" >current_tracer
		act calls 9
		echo nop >current_tracer
		echo vfs_read:snapshot >set_ftrace_filter
		unload_ktrail
	done
}

test_a_cpu_toggled_100_times_under_tracing()
{
	local i online=/sys/devices/system/cpu/cpu1/online

	echo 0 >"$online"
	echo 100 >buffer_size_kb
	trace_functions ktrail_test_leaf 'cpuhp_*' '*cpu_dead*' '*_idle*'
	echo sched:sched_switch 'cpuhp:*' power:cpu_idle syscalls:sys_enter_getppid >set_event
	cat trace_pipe >/dev/null &
	for i in {1..100}; do
		echo 1 >"$online"
		((i % 20)) || echo $((8 + i)) >buffer_size_kb
		echo 0 >"$online"
	done
	kill $!
	wait

	echo 1 >"$online"
	echo ktrail_test_leaf >set_ftrace_filter
	echo syscalls:sys_enter_getppid >set_event
	: >trace
	taskset -c 1 bash -c 'ktrail-workload syscalls 7; echo 5 >/sys/module/ktrail_test/parameters/calls'
	equal 5 "$(count '\[001\].*ktrail_test_leaf' trace)"
	equal 7 "$(count 'ktrail-workload.*\[001\].*sys_getppid' trace)"
}

test_instances_come_and_go_under_readers_writers_and_resizes()
{
	load ktrail_switches
	(while :; do act calls 200; done) &
	ktrail-racer "../${instance}r" 60 buffer_size_kb={1,9,200} snapshot={0,1,2} \
		set_ftrace_filter=ktrail_test_{leaf,calls:snapshot} current_tracer={switches,nop} \
		'set_event=sched:sched_switch timer:hrtimer_start' options/{stacktrace,event-fork}=1 \
		set_event_pid=$! trace= trace_clock=mono trace_marker=mark \
		'events/sched/sched_switch/trigger=traceoff:2 if prev_pid > 1' \
		trace snapshot trace_pipe per_cpu/cpu{0,1}/{stats,trace_pipe_raw} >"$tmp/jobs"
	has '^[1-9][0-9]+ trace_marker$' "$tmp/jobs"
	has '^[1-9][0-9]+ buffer_size_kb$' "$tmp/jobs"
	has '^[1-9][0-9]+ trace$' "$tmp/jobs"
}

# each_failure OPERATION PATH [TEXT]: see helpers/ktrail-failer.c
each_failure()
{
	ktrail-failer "$@" || fail "while failing the allocations of: $*"
}

test_every_allocation_fails_in_turn()
{
	local knob

	for knob in /sys/kernel/debug/{failslab,fail_page_alloc}; do
		echo 0 >"$knob/verbose"
		echo N >"$knob/ignore-gfp-wait"
	done
	echo 0 >/sys/kernel/debug/fail_page_alloc/min-order
	echo N >/sys/kernel/debug/fail_page_alloc/ignore-gfp-highmem
	load ktrail_switches

	each_failure mkdir "../${instance}f"
	each_failure write buffer_size_kb 12
	each_failure write buffer_size_kb 30
	each_failure write snapshot 1
	each_failure write set_ftrace_filter ktrail_test_leaf
	each_failure write set_ftrace_notrace 'x:mod:absent'
	each_failure write current_tracer function
	each_failure write set_ftrace_filter 'ktrail_test_leaf ktrail_test_calls'
	each_failure write options/function-fork 1
	each_failure write set_ftrace_pid 1
	each_failure write switches/max_prio 5
	each_failure write current_tracer switches
	each_failure write set_event 'sched:sched_switch timer:hrtimer_start'
	each_failure write events/sched/sched_waking/filter 'pid > 1 && comm ~ "a*"'
	each_failure write events/sched/sched_switch/trigger 'enable_event:irq:softirq_entry if prev_pid == 1'
	each_failure write set_ftrace_filter 'ktrail_test_odd:disable_event:irq:softirq_exit'
	each_failure write options/stacktrace 1
	echo 0 >tracing_on
	for knob in trace snapshot per_cpu/cpu0/{stats,trace_pipe_raw} trace_pipe set_ftrace_filter \
		events/irq/softirq_raise/format; do
		each_failure read "$knob"
	done

	cd /
	remove_instances
	unload_ktrail
	each_failure insmod "$KTRAIL_BUILD/ktrail.ko"
	each_failure mount "$ktrail"
	has '^nop$' "$ktrail/current_tracer"
}

run_tests
