#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The durations that return hooks measure, in a guest whose time is exact.
#
# guest: --icount
# shellcheck disable=SC2119 # the helpers' arguments are optional

# shellcheck source=selftests/ktrail/graph-lib.sh
. "$(dirname "$0")/graph-lib.sh"

[ -n "${KTRAIL_ICOUNT-}" ] || { echo "1..0 # SKIP needs a guest that counts instructions" && exit "$KSFT_SKIP"; }
# Let the work of booting finish. Guest seconds of sleep take no time.
sleep 20

# near EXPECTED ACTUAL WHAT: within 1% and a timer interrupt, in microseconds
near()
{
	within $(($1 * 99 / 100)) $(($1 * 101 / 100 + slack)) "$2" "$3"
}

slack=60
[ "$KTRAIL_KERNEL" != debug ] || slack=400

# Nothing else may run within the calls.
urgently()
{
	# shellcheck disable=SC2016
	chrt -f 99 sh -c 'echo "$1" >"$0"' "$params/$1" "$2"
}

test_a_caller_and_its_callee()
{
	local times

	needs_stock_speed
	graph
	echo 1 >function_profile_enabled
	urgently spin 1000
	mapfile -t times < <(durations)
	near 2000 "${times[0]}" graph_b
	near 3000 "${times[1]}" graph_a
	near 3000 "$(profiled graph_a 3)" "graph_a's total"
	near 1000 "$(profiled graph_a 9)" "graph_a's own"
	near 2000 "$(profiled graph_b 9)" "graph_b's own"

	# With one of 4 ms, the mean is 3 ms, and the variance 2 square ms.
	urgently spin 2000
	near 3000 "$(profiled graph_b 5)" mean
	within 1500000 2500000 "$(profiled graph_b 7)" variance
}

test_recursion()
{
	local times level

	graph
	urgently recurse 5
	mapfile -t times < <(durations)
	equal 5 "${#times[@]}" durations
	for level in 1 2 3 4 5; do
		near $((100 * level)) "${times[level - 1]}" "$level levels"
	done
	has '\| {10}graph_recurse.*\(\);' trace
}

test_the_threshold_divides_calls()
{
	graph
	echo 2700 >tracing_thresh
	echo 2700 >function/slow_us
	echo graph_b >function/slow_functions
	urgently spin 1000
	equal '} /* graph_a */' "$(shape)" graph
	reads tracing_on 1
	urgently spin 1400
	reads tracing_on 0
}

run_tests
