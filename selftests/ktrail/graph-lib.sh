# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the suites of the return hooks share.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

params=/sys/module/ktrail_graph_test/parameters
graph_functions='graph_*:mod:ktrail_graph_test'

prepare()
{
	mount_ktrail
	load ktrail_function
	load ktrail_test
	load ktrail_graph_test
}

# run ACTION NUMBER: see modules/ktrail_graph_test.c
run()
{
	echo "$2" >"$params/$1"
}

# graph [GLOB...]: trace those, or else the test module's functions
graph()
{
	echo "${@:-$graph_functions}" >set_ftrace_filter
	echo function_graph >current_tracer
}

# shape [FILE]: the last column of a graph, without the names of modules
shape()
{
	sed -nE '/^#/d; s/ \[ktrail_[a-z_]*\]//; s/^[^|]*\|  (.+)/\1/p' "${1:-trace}"
}

# durations [FILE]: of each line that has one, in whole microseconds
durations()
{
	sed -nE 's/^[^|]* ([0-9]+)(\.[0-9]*)? us *\|.*/\1/p' "${1:-trace}"
}

# profiled FUNCTION COLUMN: summed over the CPUs. Calls are column 2, time 3, and own time 9.
profiled()
{
	awk -v name="$1" -v column="$2" '$1 == name { sum += $column } END { printf "%d\n", sum }' \
		trace_stat/function*
}

# counted NAME: a line of function/stats
counted()
{
	sed -n "s/^$1: //p" function/stats
}

on_kretprobes()
{
	grep -q '^function_graph: .*kretprobes' features
}
