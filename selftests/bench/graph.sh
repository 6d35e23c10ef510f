#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# function_graph and its text, beside the kernel's.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

declare -A rounds=([syscalls]=3000 [files]=500 [pipes]=1000)
declare -A base cost events figure
kinds=(syscalls files pipes)

# The target is for fprobe. Kretprobes cannot take every function.
if grep -q '^function_graph: .*kretprobes' "$ktrail/features"; then
	filter='vfs_* ksys_* security_file_* security_inode_*' what="on kretprobes" target=
else
	filter='' what="all functions" target=2
fi

measure()
{
	local dir=$1 kind lines

	echo 1408 >"$dir/buffer_size_kb"
	echo "$filter" >"$dir/set_ftrace_filter"
	echo function_graph >"$dir/current_tracer"
	for kind in "${kinds[@]}"; do
		read -r "cost[$dir $kind]" "events[$dir $kind]" \
			< <(added_cost "$dir" "${base[$kind]}" "$kind" "${rounds[$kind]}")
	done

	# With its hooks in place, a tracer would be charged for tracing its own reader.
	traced_run "$dir" files 60 >/dev/null
	echo acct_process >"$dir/set_ftrace_filter"
	lines=$(wc -l <"$dir/trace")
	figure[$dir text]=$(($(ktrail-workload drain 0 <"$dir/trace") / lines))

	echo vfs_write >"$dir/set_ftrace_filter"
	read -r "figure[$dir one]" _ < <(added_cost "$dir" "${base[syscalls]}" syscalls "${rounds[syscalls]}")
	echo nop >"$dir/current_tracer"
}

for kind in "${kinds[@]}"; do
	base[$kind]=$(best ktrail-workload "$kind" "${rounds[$kind]}")
done
measure "$tracefs"
measure "$ktrail"

heading "instructions for each entry or exit"
for kind in "${kinds[@]}"; do
	same_count "$kind" "${events[$tracefs $kind]}" "${events[$ktrail $kind]}"
	row "$what: $kind" "${cost[$tracefs $kind]}" "${cost[$ktrail $kind]}" "$target"
done
row "one filtered function" "${figure[$tracefs one]}" "${figure[$ktrail one]}" ""

heading "instructions for each line"
row "reading trace" "${figure[$tracefs text]}" "${figure[$ktrail text]}" ""
