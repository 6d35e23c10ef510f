#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Stacks, against the kernel's unwinder.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

prepare()
{
	mount_ktrail
	load ktrail_function
	load ktrail_test
	load ktrail_unwind
}

# stack_from FUNCTION DIR: the first stack that has it, from there outwards
stack_from()
{
	awk -v from="$1" '$1 == "=>" && $2 == from { on = 1 } on && $1 != "=>" { exit } on { print $2 }' "$2/trace"
}

test_a_calls_stack_is_the_kernels()
{
	local dir

	make_peer
	for dir in "$peer" .; do
		echo ktrail_test_leaf >"$dir/set_ftrace_filter"
		echo function >"$dir/current_tracer"
		echo 1 >"$dir/options/func_stack_trace"
	done
	act calls 3
	equal 3 "$(count '<stack trace>' trace)"
	equal "=> ktrail_test_leaf" "$(grep -A 1 -m 1 '<stack trace>' trace | tail -n 1 | xargs)"
	has vfs_write <(stack_from ktrail_test_calls .)
	diff <(stack_from ktrail_test_calls "$peer") <(stack_from ktrail_test_calls .)
}

test_an_events_stack_is_the_kernels()
{
	local dir top

	make_peer
	for dir in "$peer" .; do
		echo "$BASHPID" >"$dir/set_event_pid"
		echo 1 >"$dir/options/stacktrace"
		echo task:task_rename signal:signal_generate >"$dir/set_event"
	done
	printf renamed >/proc/self/comm
	kill -CONT "$BASHPID"
	echo 0 >tracing_on
	# Ours start in the function that has the event. The kernel's also have its own probe.
	while read -r top; do
		within 4 64 "$(stack_from "$top" . | wc -l)" "frames from $top"
		diff <(stack_from "$top" "$peer") <(stack_from "$top" .)
	done < <(awk 'after { print $2 } { after = /<stack trace>/ }' trace)
	equal 2 "$(count '<stack trace>' trace)"
	lacks '=> (kt_|on_|perf_)' trace
}

test_a_full_table_loses_no_stack()
{
	trace_functions ktrail_test_leaf
	echo 1 >options/func_stack_trace
	echo 1 >unwind/fill
	act calls 2
	equal 2 "$(count '=> vfs_write' trace)"
	lacks '^not stored: 0' stack_table

	echo 0 >options/func_stack_trace
	equal 2 "$(count '=> vfs_write' trace)"
	: >trace
	has '^stacks: 0$' stack_table
}

# STACKS sets how many. The peers suite asks for a million.
test_varied_stacks_equal_the_kernels()
{
	local compared=0 in_interrupts differed kind

	echo unwind_check >current_tracer
	while ((compared < ${STACKS:-30000})); do
		for kind in files:100 pipes:100 faults:20 packets:100 forks:5; do
			ktrail-workload "${kind%:*}" $((${kind#*:} * (1 + compared / 30000)))
		done
		find /proc/self/ /sys/kernel/mm -type f >/dev/null
		read -r compared _ in_interrupts _ _ differed _ < <(grep compared trace)
	done
	grep -v '^#' trace
	equal 0 "$differed" "stacks that differ"
	within 50 "$compared" "$in_interrupts" "stacks in interrupts"
}

run_tests
