#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Triggers on functions and on events.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

visits=events/ktrail_visitor/visit

prepare()
{
	mount_ktrail
	load ktrail_function
	load ktrail_test
	load ktrail_visitor
}

numbers()
{
	sed -n 's/.* visit: #\([0-9]*\) .*/\1/p' "${1:-trace}" | xargs
}

test_a_function_stops_tracing_a_counted_number_of_times()
{
	local expected

	echo ktrail_test_leaf:traceoff:2 >set_ftrace_filter
	reads set_ftrace_filter $'#### all functions enabled ####\nktrail_test_leaf [ktrail_test]:traceoff:count=2'
	for expected in 0 0 1; do
		echo 1 >tracing_on
		act calls 5
		reads tracing_on "$expected"
	done
	has 'traceoff:count=0$' set_ftrace_filter
}

test_function_triggers_survive_truncation_until_removed()
{
	echo 'ktrail_test_[eo][vd]*:traceon' >set_ftrace_filter
	echo vfs_read >set_ftrace_filter
	equal 2 "$(count :traceon:unlimited set_ftrace_filter)"
	refused set_ftrace_filter '!vfs_read:traceon' "No such device" "no such trigger"
	refused set_ftrace_filter 'vfs_write:snapshot nosuch' "Invalid argument" "no function matches"
	refused set_ftrace_filter 'vfs_write:traceon:x' "Invalid argument" "count"
	refused set_ftrace_filter 'vfs_write:enable_event:a:b' "Invalid argument" "no such event"
	refused set_ftrace_notrace 'vfs_write:traceon' "Invalid argument" "only set_ftrace_filter"

	echo '!ktrail_test_even:traceon' >>set_ftrace_filter
	echo 0 >tracing_on
	act tree 1
	reads tracing_on 0
	act tree 2
	reads tracing_on 1
	echo '!*:traceon' >>set_ftrace_filter
	reads set_ftrace_filter vfs_read
}

test_a_function_takes_stacks_and_snapshots()
{
	echo ktrail_test_leaf:stacktrace:2 >set_ftrace_filter
	act calls 5
	equal 2 "$(count '<stack trace>' trace)"
	equal "ktrail_test_leaf ktrail_test_calls" "$(awk '/=>/ && !/^#/ { print $2 }' trace | head -n 2 | xargs)"

	echo ktrail_test_tree:snapshot:1 >>set_ftrace_filter
	refused snapshot 0 busy "needs the snapshot"
	act tree 0
	act tree 0
	equal 2 "$(count '<stack trace>' snapshot)"
	equal 0 "$(stat_sum entries)"
}

test_functions_switch_an_event()
{
	echo ktrail_test_calls:enable_event:ktrail_visitor:visit \
		ktrail_test_tree:disable_event:ktrail_visitor:visit:1 >set_ftrace_filter
	reads "$visits"/enable '0*'
	visit 1
	act calls 0
	reads "$visits"/enable '1*'
	visit 2
	act tree 0
	visit 3
	equal "1 2" "$(numbers)"

	act calls 0
	act tree 0
	echo '!*:enable_event:ktrail_visitor:visit' '!*:disable_event:ktrail_visitor:visit' >set_ftrace_filter
	reads "$visits"/enable 1
}

test_an_event_opens_and_closes_a_window()
{
	echo 0 >tracing_on
	echo 1 >"$visits"/enable
	echo 'traceon if number == 4' >"$visits"/trigger
	echo 'traceoff:1 if number >= 7 && parity == "even"' >"$visits"/trigger
	reads "$visits"/trigger \
		$'traceon:unlimited if number == 4\ntraceoff:count=1 if number >= 7 && parity == "even"'
	visit 20
	equal "4 5 6 7 8" "$(numbers)"

	refused "$visits"/trigger traceon "File exists" "already has"
	refused "$visits"/trigger 'snapshot when x' "Invalid argument" '"if"'
	refused "$visits"/trigger 'snapshot if nosuch == 1' "Invalid argument" "Field not found"
	equal "$(printf '%31s' ^)" "$(tail -n 1 error_log)"
	echo '!traceon' >"$visits"/trigger
	echo '!traceoff:count=0 if number >= 7' >"$visits"/trigger
	has '^# Available triggers' "$visits"/trigger
}

test_a_snapshot_ends_with_its_event()
{
	echo 1 >"$visits"/enable
	echo 'snapshot:1 if number > 2' >"$visits"/trigger
	visit 5
	equal "1 2 3" "$(numbers snapshot)"
	equal "4 5" "$(numbers)"
}

test_a_disabled_event_still_triggers()
{
	echo 'stacktrace if number == 2' >"$visits"/trigger
	echo 'enable_event:task:task_rename:1' >"$visits"/trigger
	reads "$visits"/enable '0*'
	visit 3
	equal "" "$(numbers)"
	equal 1 "$(count '<stack trace>' trace)"
	has '=> ktrail_visitor_visit' trace
	reads events/task/task_rename/enable '1*'

	echo 'disable_event:task:task_rename if newcomm == "last"' >events/task/task_rename/trigger
	for name in first last never; do
		printf %s "$name" >/proc/self/comm
	done
	has newcomm=first trace
	lacks newcomm=never trace
}

test_a_trigger_goes_with_its_functions_module()
{
	echo 'ktrail_visitor_*:traceoff' vfs_statfs:traceon >set_ftrace_filter
	rmmod ktrail_visitor
	lacks traceoff set_ftrace_filter
	load ktrail_visitor
	reads tracing_on 1
}

run_tests
