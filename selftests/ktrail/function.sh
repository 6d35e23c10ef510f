#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The function tracer and its filters.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

# The "function <-parent" column of a trace, with the flags that depend only on the code.
calls_in()
{
	awk '!/^#/ { print substr($3, 1, 1) substr($3, 3), $5, $6 }' "$1"
}

filter_is()
{
	equal "$*" "$(cut -d ' ' -f 1 set_ftrace_filter | sort | xargs)" set_ftrace_filter
}

# compare_with_kernel GLOB ACTION NUMBER: both tracers see the same calls
compare_with_kernel()
{
	local dir side=kernel

	make_peer
	for dir in "$peer" .; do
		echo "$1" >"$dir/set_ftrace_filter"
		echo function >"$dir/current_tracer"
		taskset -c 0 bash -c "echo $3 >/sys/module/ktrail_test/parameters/$2"
		calls_in "$dir/trace" >"$tmp/$side"
		echo nop >"$dir/current_tracer"
		side=ours
	done
	within 20 100000 "$(wc -l <"$tmp/kernel")" calls
	diff "$tmp/kernel" "$tmp/ours"
}

test_calls_and_parents_equal_the_kernels()
{
	compare_with_kernel 'ktrail_test_*' tree 3000
}

test_flags_equal_the_kernels()
{
	compare_with_kernel ktrail_test_leaf states 12
}

test_all_functions_can_be_traced_beside_the_kernels_tracer()
{
	make_peer
	echo ktrail_test_leaf >"$peer/set_ftrace_filter"
	echo function >"$peer/current_tracer"
	echo 0 >tracing_on
	echo 8000 >buffer_size_kb
	echo function >current_tracer
	echo 1 >tracing_on
	act calls 1000
	echo 0 >tracing_on
	cat trace >"$tmp/ours"
	echo nop >current_tracer
	cat "$peer/trace" >"$tmp/theirs"
	equal 1000 "$(count ktrail_test_leaf "$tmp/theirs")"
	equal 1000 "$(count 'ktrail_test_leaf <-' "$tmp/ours")"
	has 'vfs_write <-' "$tmp/ours"
	lacks ': (0x|kt_)' "$tmp/ours"
}

test_the_function_list_is_the_kernels()
{
	make_peer
	cmp available_filter_functions <(grep -v __ftrace_invalid "$tracefs/available_filter_functions")
}

test_filters_replace_add_and_remove()
{
	echo 'ktrail_test_[eo]*' >set_ftrace_filter
	has '^ktrail_test_odd \[ktrail_test\]$' set_ftrace_filter
	echo ktrail_test_odd vfs_read >set_ftrace_filter
	filter_is ktrail_test_odd vfs_read
	echo 'vfs_writ?' >>set_ftrace_filter
	filter_is ktrail_test_odd vfs_read vfs_write
	echo '!vfs_*' '!schedule' >>set_ftrace_filter
	filter_is ktrail_test_odd
	echo '!ktrail_test_odd' >>set_ftrace_filter
	has 'all functions' set_ftrace_filter
	echo '*_leaf:mod:ktrail-test' >set_ftrace_filter
	filter_is ktrail_test_leaf
	echo ':mod:ktrail_test' >set_ftrace_filter
	cmp set_ftrace_filter <(grep -F '[ktrail_test]' available_filter_functions)
	: >set_ftrace_filter
	has 'all functions' set_ftrace_filter
}

test_filters_take_line_numbers_pieces_and_their_own_output()
{
	printf '%s ' "$(grep -nx vfs_read available_filter_functions | cut -d : -f 1)" >set_ftrace_filter
	filter_is vfs_read
	{ printf ktrail_te && printf st_leaf; } >set_ftrace_filter
	filter_is ktrail_test_leaf

	echo '*lock*' ':mod:ktrail_test' >set_ftrace_filter
	cat set_ftrace_filter >"$tmp/saved"
	: >set_ftrace_filter
	sed '1s/^/\xef\xbb\xbf/; s/$/\r/' "$tmp/saved" >set_ftrace_filter
	cmp "$tmp/saved" set_ftrace_filter
}

test_a_refused_filter_changes_nothing()
{
	local text

	trace_functions ktrail_test_leaf
	for text in nosuch 'vfs_read nosuch vfs_write' '!nosuch' 'nosuch:mod:ktrail_test' 9999999 0 '['; do
		refused set_ftrace_filter "$text" "Invalid argument" "no function matches"
	done
	refused set_ftrace_filter $'vfs_read\nvfs_read:junk' "Invalid argument" "no such command"
	refused set_ftrace_filter "$(printf %02000d 1)" "Invalid argument" "at most 1024"
	fails_with "Invalid argument" dd of=set_ftrace_filter < <(printf nosuch)
	act calls 5
	equal 5 "$(stat_sum entries)"
}

test_filters_change_under_a_running_tracer()
{
	trace_functions ktrail_test_leaf
	echo ktrail_test_calls >>set_ftrace_filter
	act calls 5
	equal 6 "$(stat_sum entries)"
	echo ktrail_test_leaf >set_ftrace_notrace
	act calls 5
	equal 7 "$(stat_sum entries)"
	# Nothing is left, which to ftrace would mean everything.
	echo ktrail_test_calls >>set_ftrace_notrace
	act calls 5
	equal 7 "$(stat_sum entries)"
	: >set_ftrace_notrace
	act calls 5
	equal 13 "$(stat_sum entries)"
}

test_a_filter_waits_for_its_module_and_outlasts_it()
{
	[ ! -d /sys/module/ktrail_visitor ] || rmmod ktrail_visitor
	trace_functions '*greet:mod:ktrail_visitor'
	reads set_ftrace_filter '*greet:mod:ktrail_visitor'
	load ktrail_visitor
	cat trace set_ftrace_filter >"$tmp/loaded"
	rmmod ktrail_visitor
	has ': ktrail_visitor_greet <-' "$tmp/loaded"
	has '^ktrail_visitor_greet \[ktrail_visitor\]$' "$tmp/loaded"
	reads set_ftrace_filter ""
	act calls 5
	equal 1 "$(stat_sum entries)"
}

test_pid_lists_choose_tasks()
{
	trace_functions ktrail_test_leaf
	echo "$BASHPID" >set_ftrace_pid
	act calls 1
	(act calls 10)
	equal 1 "$(stat_sum entries)"
	echo "$BASHPID" >set_ftrace_notrace_pid
	act calls 100
	equal 1 "$(stat_sum entries)"
	: >set_ftrace_pid
	act calls 100
	(act calls 1000)
	equal 1001 "$(stat_sum entries)"
	: >set_ftrace_notrace_pid
	act calls 10000
	equal 11001 "$(stat_sum entries)"
}

test_function_fork_follows_children()
{
	local self=$BASHPID

	trace_functions ktrail_test_leaf
	echo 1 >options/function-fork
	echo "$self" >set_ftrace_pid
	( (act calls 3) && act calls 4)
	equal 7 "$(stat_sum entries)"
	: >set_ftrace_pid
	echo "$self" >set_ftrace_notrace_pid
	(act calls 100)
	equal 7 "$(stat_sum entries)"
}

test_tracing_on_gates_the_inline_path()
{
	local i

	trace_functions ktrail_test_leaf
	for i in 0 1 0 1; do
		act calls 100
		echo "$i" >tracing_on
	done
	act calls 100
	equal 300 "$(stat_sum entries)"
}

test_instances_are_independent()
{
	local other=../${instance}b

	mkdir "$other"
	trace_functions ktrail_test_leaf
	(cd "$other" && echo counter >trace_clock && echo 0 >options/print-parent &&
		trace_functions ktrail_test_calls)
	act calls 10
	echo 0 >"$other/tracing_on"
	act calls 10
	equal 20 "$(count 'ktrail_test_leaf <-' trace)"
	equal 20 "$(stat_sum entries)"
	equal 1 "$(count '^[^#]' "$other/trace")"
	has ' [0-9]+: ktrail_test_calls$' "$other/trace"
	rmdir "$other"
	act calls 10
	equal 30 "$(stat_sum entries)"
	reads "$ktrail/current_tracer" nop
}

run_tests
