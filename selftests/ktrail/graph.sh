#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# function_graph, the function profiler, and the watch for slow calls.

# shellcheck disable=SC2119 # the arguments of the helpers are optional
# shellcheck source=selftests/ktrail/graph-lib.sh
. "$(dirname "$0")/graph-lib.sh"

# shows LINE...: the graph's last column is exactly that
shows()
{
	diff -u <(printf '%s\n' "$@") <(shape) || fail "in: $(<trace)"
}

stay_on_cpu0()
{
	taskset -pc 0 "$BASHPID" >/dev/null
}

waiting()
{
	[ "$(<"$params/waiting")" = "$1" ]
}

no_waiters()
{
	[ "$(</sys/module/ktrail_graph_test/refcnt)" = 0 ]
}

# start_waiters COUNT
start_waiters()
{
	run wait "$1"
	wait_for waiting "$1"
}

finish_waiters()
{
	run open 1
	wait_for no_waiters
}

# A whole trace but for its digits, and the marks that depend on them.
layout()
{
	sed -E 's/[ +!#*@$] [0-9.]+ us +\|/DURATION|/; s/^ *[0-9]+\.[0-9]{6} \|/TIME|/' "$1"
}

reset_tracefs()
{
	echo nop >"$tracefs/current_tracer"
	: >"$tracefs/set_ftrace_filter"
}

# same_text: as the kernel's tracer, with each option turned the other way
same_text()
{
	local option dir was

	for option in funcgraph-{cpu,proc,duration,abstime,tail} context-info; do
		was=$(<"options/$option")
		for dir in . "$tracefs"; do
			echo $((!was)) >"$dir/options/$option"
		done
		layout "$tracefs/trace" >"$tmp/theirs"
		layout trace >"$tmp/ours"
		for dir in . "$tracefs"; do
			echo "$was" >"$dir/options/$option"
		done
		diff -u "$tmp/theirs" "$tmp/ours" || fail "the text differs with $option at $((!was))"
	done
}

test_text_and_nesting_equal_the_kernels()
{
	local dir

	stay_on_cpu0
	trap reset_tracefs EXIT
	for dir in "$tracefs" .; do
		echo ktrail_test_{tree,odd,even,leaf} >"$dir/set_ftrace_filter"
		echo function_graph >"$dir/current_tracer"
		echo 1 >"$dir/tracing_on"
	done
	act tree 40
	(act tree 3)
	echo hello | tee trace_marker >"$tracefs/trace_marker"
	within 150 1000 "$(shape | wc -l)" lines
	has '=>' trace
	same_text
}

test_every_call_is_recorded()
{
	echo 4096 >buffer_size_kb
	graph ktrail_test_{calls,leaf}
	act calls 5000
	equal 10002 "$(stat_sum entries)" records
	equal 5000 "$(count '\|    ktrail_test_leaf' trace)" "calls at depth 1"
	equal 0 "$(counted 'graph missed')" missed
	lacks '^# missed' trace
}

test_durations_agree_with_the_clock()
{
	local whole inner times

	graph
	run spin 1000
	shows 'graph_a() {' '  graph_b();' '}'
	IFS=, read -r whole inner <"$params/took"
	mapfile -t times < <(durations)
	# The kernel measures its counter's rate twice, and the results differ slightly.
	within 1960 $((inner / 980)) "${times[0]}" graph_b
	within $((times[0] + 980)) $((whole / 980)) "${times[1]}" graph_a
	has '^ *[0-9]+\) [#*@$] [0-9.]+ us +\|    graph_b' trace
	echo nofuncgraph-overhead >trace_options
	has '^ *[0-9]+\)   [0-9.]+ us +\|    graph_b' trace
}

test_sleep_and_migration()
{
	need_cpus 2
	stay_on_cpu0
	graph
	run travel 20
	shows 'graph_travel() {' '  graph_sleep();' '  graph_move() {' '  } /* graph_move */' \
		'  graph_leaf();' '} /* graph_travel */'
	has '^ 0\).*graph_travel.*\{' trace
	has '^ 1\).*\} /\* graph_travel' trace
	(($(durations | head -n 1) >= 19000 && $(durations | tail -n 1) >= 19000)) || fail "$(<trace)"
}

test_interrupts()
{
	need_cpus 2
	stay_on_cpu0
	graph
	run interrupt 1
	shows 'graph_interrupted() {' '  graph_irq() {' '    graph_leaf();' '  }' '  graph_leaf();' '}'
	equal $' 0)   ==========> |\n 0)   <========== |' "$(grep '===' trace)" markers

	echo nofuncgraph-irqs >trace_options
	shows 'graph_interrupted() {' '  graph_leaf();' '}'
	: >trace
	run interrupt 1
	equal 4 "$(stat_sum entries)" "records without interrupts"
}

# A kretprobe cannot fire in an interrupt that comes during another's handler.
test_calls_in_every_context_are_recorded_or_counted()
{
	local calls seen

	need_cpus 2
	echo 'ktrail_test_in_*' >set_ftrace_filter
	echo 1 >function_profile_enabled
	act nest 40
	echo 0 >function_profile_enabled
	calls=$(($(tr , + </sys/module/ktrail_test/parameters/nested)))
	seen=$(awk '/ktrail_test_in_/ { sum += $2 } END { print sum }' trace_stat/function*)
	equal "$calls" $((seen + $(counted 'profile missed'))) "profiled and missed"

	graph 'ktrail_test_in_*'
	act nest 40
	calls=$(($(tr , + </sys/module/ktrail_test/parameters/nested)))
	seen=$(($(stat_sum entries) + $(stat_sum overrun) + $(stat_sum 'commit overrun')))
	equal $((2 * calls)) $((seen + 2 * $(counted 'graph missed'))) "recorded and missed"
}

# Each further instance changes the room that a call takes on the kernel's shadow stack.
test_calls_too_deep_are_counted()
{
	local other before

	graph graph_recurse
	for other in 1 2 3; do
		: >trace
		before=$(counted 'graph missed')
		run recurse 100
		equal 200 $(($(stat_sum entries) + 2 * ($(counted 'graph missed') - before))) \
			"recorded and missed, in $other instances"
		mkdir "../$instance$other"
		(cd "../$instance$other" && echo 8 >buffer_size_kb && graph graph_recurse)
	done
}

test_flags_are_the_callers()
{
	echo ktrail_test_leaf >set_ftrace_filter
	echo function >current_tracer
	act states 2
	sed -nE 's/.*\] (.).(...) .*ktrail_test_leaf.*/\1\2/p' trace >"$tmp/function"
	equal 7 "$(wc -l <"$tmp/function")" calls
	[ "$(uname -m)" = x86_64 ] || ! on_kretprobes || skip "kretprobes trap here, masking interrupts"

	echo latency-format >trace_options
	echo function_graph >current_tracer
	act states 2
	diff -u "$tmp/function" <(sed -nE 's/^ *[0-9]+\)  (.).(...) \|.*ktrail_test_leaf.*/\1\2/p' trace)
}

test_return_values()
{
	graph
	echo funcgraph-retval >trace_options
	fails_with 'Input/output error' run fail 42
	shows 'graph_fail() {' '  graph_value(); /* = 0x2a */' '} /* graph_fail = -5 */'
	echo funcgraph-retval-hex >trace_options
	has 'graph_fail.* = 0xf*fffffffb \*/' trace
}

test_depth_limit_and_threshold()
{
	graph
	echo 2 >max_graph_depth
	run recurse 5
	shows 'graph_recurse() {' '  graph_recurse();' '}'

	echo 0 >max_graph_depth
	echo 1500 >tracing_thresh
	: >trace
	run spin 1000
	shows '  } /* graph_b */' '} /* graph_a */'
	echo 100000000 >tracing_thresh
	: >trace
	run spin 1000
	equal 0 "$(stat_sum entries)" records

	refused tracing_thresh -1 'Invalid argument' 'whole number'
	refused max_graph_depth x 'Invalid argument' 'whole number'
}

test_graph_function_and_notrace()
{
	reads set_graph_function '#### all functions enabled ####'
	graph
	echo graph_b graph_fail >set_graph_function
	run spin 1
	run recurse 2
	run fail 1
	shows 'graph_b();' 'graph_fail() {' '  graph_value();' '}'

	: >trace
	echo graph_a >set_graph_notrace
	run spin 1
	run fail 1
	shows 'graph_fail() {' '  graph_value();' '}'

	: >trace
	: >set_graph_function
	echo graph_value >>set_graph_notrace
	run spin 1
	run fail 1
	run recurse 1
	shows 'graph_fail();' 'graph_recurse();'
	refused set_graph_function no_such_function 'Invalid argument' 'no function matches'
}

test_pid_filter()
{
	local self=$BASHPID

	graph
	echo funcgraph-proc >trace_options
	echo "$self" >set_ftrace_pid
	(run recurse 1)
	run spin 1
	equal 3 "$(count "-$self " trace)" "our lines"
	lacks graph_recurse trace

	echo function-fork >trace_options
	(run recurse 1)
	has graph_recurse trace
}

test_instances_are_independent()
{
	local other=$PWD-other

	mkdir "$other"
	(cd "$other" && graph graph_b graph_recurse && echo 1 >max_graph_depth)
	graph
	run spin 1
	run recurse 2
	echo 0 >tracing_on
	run recurse 1
	shows 'graph_a() {' '  graph_b();' '}' 'graph_recurse() {' '  graph_recurse();' '}'
	echo nop >current_tracer
	run spin 1
	cd "$other"
	shows 'graph_b();' 'graph_recurse();' 'graph_recurse();' 'graph_b();'
}

test_a_task_already_within_a_call()
{
	start_waiters 1
	graph graph_wait graph_leaf
	finish_waiters
	shows 'graph_leaf();' 'graph_leaf();'
}

# New threads soon get the task_structs of the dead.
test_tasks_that_exit_within_a_call()
{
	local round

	graph
	for round in {1..8}; do
		start_waiters 10
		finish_waiters
	done
	equal 80 "$(count '\|  graph_wait.*\{' trace)" "outermost calls in $round rounds"
	equal 80 "$(count '\|  graph_exit.*\{' trace)" exits
	equal 0 "$(counted 'graph missed')" missed
}

test_a_cpu_that_goes_offline_within_a_call()
{
	local online=/sys/devices/system/cpu/cpu1/online

	[ -w "$online" ] || skip "needs a CPU that can go offline"
	stay_on_cpu0
	graph do_idle
	taskset -c 1 sleep 0.1
	echo 0 >"$online"
	echo 1 >"$online"
	: >trace
	taskset -c 1 sleep 0.1
	echo 0 >tracing_on
	has '\|  do_idle' per_cpu/cpu1/trace
	lacks '\|   +do_idle' per_cpu/cpu1/trace
}

test_returns_lost_to_a_new_filter_are_counted()
{
	graph graph_wait graph_leaf
	start_waiters 3
	echo graph_a >>set_ftrace_filter
	finish_waiters
	equal 3 "$(counted 'graph missed')" missed
	has '^# missed calls or returns: 3$' trace
	equal 6 "$(count '\|  graph_leaf' trace)" "outermost calls"
}

test_unloading_with_calls_in_progress()
{
	graph
	echo 1 >function_profile_enabled
	start_waiters 3
	echo nop >current_tracer
	fails_with 'in use' rmmod ktrail_function
	echo 0 >function_profile_enabled
	: >trace
	rmmod ktrail_function
	finish_waiters

	graph
	run recurse 1
	rmmod ktrail_graph_test
	echo "$graph_functions" >>set_ftrace_filter
	load ktrail_graph_test
	: >trace
	run recurse 1
	shows 'graph_recurse();'
}

test_profile()
{
	local total

	echo "$graph_functions" ktrail_test_leaf >set_ftrace_filter
	echo function >current_tracer
	echo 1 >function_profile_enabled
	reads function_profile_enabled 1
	act calls 1234
	run spin 1000
	run spin 1000
	echo '!ktrail_test_leaf' >>set_ftrace_filter
	act calls 10
	echo 0 >function_profile_enabled
	run spin 1

	equal 1234 "$(profiled ktrail_test_leaf 2)" calls
	equal 1234 "$(count ' ktrail_test_leaf ' trace)" "calls that the function tracer saw"
	equal 2 "$(profiled graph_a 2)" "calls of graph_a"
	equal "$(profiled graph_b 3)" "$(profiled graph_b 9)" "a leaf's own time"
	total=$(($(profiled graph_a 9) + $(profiled graph_b 3)))
	within $((total - 2)) $((total + 2)) "$(profiled graph_a 3)" "own time plus the callee's"

	echo 1 >function_profile_enabled
	equal 0 "$(profiled graph_a 2)" "calls in a new profile"
}

test_a_slow_call_freezes_the_ring()
{
	trace_functions "$graph_functions"
	echo 100000000 >function/slow_us
	echo graph_b >function/slow_functions
	reads function/slow_functions 'graph_b [ktrail_graph_test]'
	run spin 1000
	reads tracing_on 1

	echo 1500 >function/slow_us
	run recurse 1
	run spin 1000
	reads tracing_on 0
	run fail 1
	equal 'graph_a graph_b graph_recurse graph_a graph_b slow_call:' \
		"$(sed -nE 's/^[^#].* [0-9.]+: ([^ ]+) .*/\1/p' trace | xargs)" history
	has 'slow_call: graph_b .*took [0-9]{4,}\.[0-9]{3} us$' trace
	equal 1 "$(counted 'slow calls')" "slow calls"

	: >function/slow_functions
	echo 1 >tracing_on
	run spin 1000
	reads tracing_on 1
}

test_a_slow_call_takes_one_snapshot()
{
	refused function/slow_action explode 'Invalid argument' 'traceoff or snapshot'
	echo snapshot >function/slow_action
	echo graph_a graph_b >function/slow_functions
	echo before >trace_marker
	run spin 1000
	echo after >trace_marker
	reads tracing_on 1
	reads function/slow_snapshots 0
	has before snapshot
	has 'slow_call: graph_b' snapshot
	lacks after snapshot
	has 'slow_call: graph_a' trace

	: >function/slow_functions
	fails_with 'in use' rmmod ktrail_function
}

run_tests
