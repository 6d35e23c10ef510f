#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail graph.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

graph=(graph -b 1M)

test_callees_are_nested_under_the_function()
{
	exits 0 ktrail "${graph[@]}" ktrail_test_calls -l 'ktrail_test_*' -- \
		sh -c "echo 3 >$calls; echo 9 >${calls%/*}/tree"
	equal 1 "$(count ' sh-[0-9]+ .*\|  ktrail_test_calls( \[ktrail_test\])?\(\) \{$' "$tmp/out")" roots
	equal 3 "$(count ' us +\|    ktrail_test_leaf( \[ktrail_test\])?\(\);$' "$tmp/out")" leaves
	equal 1 "$(count ' us +\|  \}' "$tmp/out")" returns
	lacks ktrail_test_tree "$tmp/out"
}

test_depth_one_times_only_the_function()
{
	exits 0 ktrail "${graph[@]}" ktrail_test_calls -D 1 -- sh -c "echo 3 >$calls"
	equal 1 "$(count ' us +\|  ktrail_test_calls.*;$' "$tmp/out")" calls
	lacks ktrail_test_leaf "$tmp/out"
	reads "$tmp/err" ''
}

test_without_fprobe_the_function_is_still_timed()
{
	grep -q '^function_graph: .*kretprobe' "$ktrail/features" || skip "every function can be hooked"
	exits 0 ktrail "${graph[@]}" ktrail_test_calls -- sh -c "echo 3 >$calls"
	equal 1 "$(count ' us +\|  ktrail_test_calls.*;$' "$tmp/out")" calls
	has '^ktrail: current_tracer: ' "$tmp/err"
	has 'Callees are left out' "$tmp/err"
}

test_slower_than_keeps_the_slow_call()
{
	exits 0 ktrail "${graph[@]}" '__*_sys_clock_nanosleep' -D 1 --slower-than 900ms -- \
		sh -c 'sleep 0.001; sleep 1; sleep 0.001'
	equal 1 "$(count clock_nanosleep "$tmp/out")" calls
	within 1000000 5000000 "$(grep -oP '[0-9]+(?=[0-9.]* us)' "$tmp/out" | head -n 1)" microseconds
}

test_pid_follows_threads_that_start_later()
{
	traces_five_threads "$calls" 1 "${graph[@]}" ktrail_test_calls -D 1
}

test_refusals_give_the_reason()
{
	rejects 2 'an argument is missing' graph
	rejects 2 "--slower-than '5': expected a number and one of" graph vfs_read --slower-than 5
	rejects 1 'set_graph_function: no function matches' "${graph[@]}" no_such
	left_nothing
}

run_tests
