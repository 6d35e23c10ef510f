#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# function_graph on every function, and under trace-cmd.
#
# slow: yes

# shellcheck disable=SC2119 # the arguments of the helpers are optional
# shellcheck source=selftests/ktrail/graph-lib.sh
. "$(dirname "$0")/graph-lib.sh"

test_all_functions_or_a_clear_refusal()
{
	if on_kretprobes; then
		refused current_tracer function_graph 'too long' 'can time only 1024'
		refused function_profile_enabled 1 'too long' 'can time only 1024'
		graph
		refused set_ftrace_filter '*e*' 'too long' 'can time only 1024'
		refused function/slow_functions '*e*' 'too long' 'can time only 1024'
	else
		echo graph_a >set_graph_function
		echo nofuncgraph-irqs >trace_options
		echo function_graph >current_tracer
	fi
	run spin 1
	echo 0 >tracing_on
	has '\|  graph_a.*\{' trace
	has '\|    graph_b' trace
	on_kretprobes || has '\|      ktime_get' trace
}

test_trace_cmd_reports_the_graph()
{
	command -v trace-cmd >/dev/null || skip "trace-cmd is not installed"
	[ -n "${KTRAIL_BUILD-}" ] || skip "it uses the root instance, so runs only in a throw-away guest"
	# trace-cmd leaves the root instance tracing, and filtered.
	trap 'echo nop >"$ktrail/current_tracer"; : >"$ktrail/set_ftrace_filter"' EXIT
	ktrail exec -- trace-cmd record -o "$tmp/trace.dat" -p function_graph -l graph_a -l graph_b \
		-l graph_leaf -l ktrail_test_leaf taskset -c 0 \
		sh -c "echo 1000 >$params/spin; echo 3000 >/sys/module/ktrail_test/parameters/calls"
	trace-cmd report -i "$tmp/trace.dat" >"$tmp/report"
	equal $'graph_a() {\n  graph_b();\n}' "$(shape "$tmp/report" | head -n 3)" graph
	equal 3000 "$(count '\|  ktrail_test_leaf.*\(\);' "$tmp/report")" calls
	(($(durations "$tmp/report" | head -n 1) >= 1960)) || fail "$(head "$tmp/report")"
}

run_tests
