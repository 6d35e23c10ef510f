#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# function_graph and its text, beside the kernel's.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

rounds=([syscalls]=3000 [files]=500 [pipes]=1000)
declare -A figure

# The target is for fprobe. Kretprobes cannot take every function.
if grep -q '^function_graph: .*kretprobes' "$ktrail/features"; then
	filter='vfs_* ksys_* security_file_* security_inode_*' what="on kretprobes" target=
else
	filter='' what="all functions" target=2
fi

measure()
{
	local dir=$1

	echo 1408 >"$dir/buffer_size_kb"
	echo "$filter" >"$dir/set_ftrace_filter"
	echo function_graph >"$dir/current_tracer"
	measure_traced "$dir"
	traced_run "$dir" files 60 >/dev/null
	figure[$dir text]=$(line_cost "$dir" trace)
	figure[$dir one]=$(one_function_cost "$dir")
	echo nop >"$dir/current_tracer"
}

measure_untraced
measure "$tracefs"
measure "$ktrail"

heading "instructions for each entry or exit"
workload_rows "$what" "$target"
row "one filtered function" "${figure[$tracefs one]}" "${figure[$ktrail one]}" ""

heading "instructions for each line"
row "reading trace" "${figure[$tracefs text]}" "${figure[$ktrail text]}" ""
