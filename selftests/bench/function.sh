#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The function tracer, its buffer and its text, beside the kernel's.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

rounds=([syscalls]=5000 [files]=1000 [pipes]=1500 [faults]=500 [packets]=1000 [forks]=30)
declare -A figure
target=4
[ "$(uname -m)" = x86_64 ] || target=2

# quiet_cost DIR: instructions added for each call of the syscall workload that is not recorded
quiet_cost()
{
	local total

	total=$(best ktrail-workload syscalls "${rounds[syscalls]}")
	awk "BEGIN { printf \"%.1f\", ($total - ${base[syscalls]}) / ${events[$1 syscalls]} }"
}

measure()
{
	local dir=$1

	echo 1408 >"$dir/buffer_size_kb"
	echo function >"$dir/current_tracer"
	measure_traced "$dir"
	traced_run "$dir" pipes 5000 >/dev/null
	figure[$dir history]=$(awk '/^entries:/ { print $2 }' "$dir/per_cpu/cpu0/stats")
	figure[$dir off]=$(quiet_cost "$dir")

	echo 1 >"$dir/set_ftrace_pid"
	echo 1 >"$dir/tracing_on"
	figure[$dir rejected]=$(quiet_cost "$dir")
	echo >"$dir/set_ftrace_pid"

	figure[$dir one]=$(one_function_cost "$dir")
	echo nop >"$dir/current_tracer"
	echo >"$dir/set_ftrace_filter"
}

measure_text()
{
	local dir=$1 file

	for file in trace trace_pipe; do
		echo function >"$dir/current_tracer"
		traced_run "$dir" files 60 >/dev/null
		ktrail-workload packets 60 "$dir/tracing_on" >/dev/null
		figure[$dir $file]=$(line_cost "$dir" "$file")
		echo >"$dir/set_ftrace_filter"
	done
	echo nop >"$dir/current_tracer"
	echo 1 >"$dir/tracing_on"
	figure[$dir marker]=$(($(best ktrail-workload marks 5000 2>"$dir/trace_marker") / 5000))
}

# compare WHAT FIGURE TARGET [more]
compare()
{
	row "$1" "${figure[$tracefs $2]}" "${figure[$ktrail $2]}" "${@:3}"
}

measure_untraced
for dir in "$tracefs" "$ktrail"; do
	measure "$dir"
	measure_text "$dir"
done

heading "instructions for each call"
workload_rows "all functions" "$target"
compare "one filtered function" one 1
compare "a PID filter that rejects" rejected 1
compare "tracing_on is 0" off 1

heading "instructions for each line"
compare "reading trace" trace 5
compare "reading trace_pipe" trace_pipe 5
compare "writing trace_marker, with the system call" marker ""

heading "events kept"
compare "in 1408 KB" history 2 more
