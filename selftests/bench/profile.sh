#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a sample costs, and how long it is from the end of sampling to folded stacks, beside perf.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

hz=10000
rounds=100000

# each_sample WARM COMMAND...: the instructions that it adds to a workload for each sample, its
# reader's included. What is done only once, in the first WARM rounds, is left out.
each_sample()
{
	local first second

	first=$("${@:2}" ktrail-workload syscalls "$1")
	second=$("${@:2}" ktrail-workload syscalls $(($1 + rounds)))
	echo $(((second - first - base) * (1000000000 / hz) / (second - first)))
}

by_perf()
{
	perf record -q -N -B -e cpu-clock -F "$hz" -o "$tmp/data" "$@"
}

by_ktrail()
{
	ktrail profile -F "$hz" --flame-graph "$tmp/folded" -- "$@" 2>/dev/null
}

# by_files CALL_GRAPH COMMAND...
by_files()
{
	echo "$hz" >"$ktrail/profile/frequency"
	echo "$1" >"$ktrail/profile/call_graph"
	echo profile >"$ktrail/current_tracer"
	"${@:2}"
	echo nop >"$ktrail/current_tracer"
}

# In thousands of instructions, which are the guest's microseconds.
perf_script()
{
	local start=$EPOCHREALTIME

	perf script -i "$tmp/data" "$@" >"$tmp/script" 2>/dev/null
	echo $((${EPOCHREALTIME/./} - ${start/./}))
}

# The same, from the workload's last word to the first folded line. All come in one write.
until_folded()
{
	ktrail profile -F "$hz" --flame-graph '' -- ktrail-workload syscalls "$rounds" 2>/dev/null | {
		read -r
		start=$EPOCHREALTIME
		read -r
		echo $((${EPOCHREALTIME/./} - ${start/./}))
		cat >/dev/null
	}
}

base=$(ktrail-workload syscalls "$rounds")
perf_bare=$(each_sample 1000 by_perf)
perf_stack=$(each_sample 1000 by_perf -g)
script_stack=$(perf_script)
perf_dwarf=$(each_sample 1000 by_perf --call-graph dwarf)
script_dwarf=$(perf_script --no-inline)
bare=$(each_sample 1000 by_files 0)
whole=$(each_sample "$rounds" by_ktrail)
grep -q '^ktrail-workload;_start;.*;do_syscall_64' "$tmp/folded" || fail "ktrail's stacks are not whole"
folded=$(until_folded)

heading "instructions for each sample" perf
row "without a stack" "$perf_bare" "$bare" ''
row "with: perf -g, ktrail's whole stacks" "$perf_stack" "$whole" 2
row "  the stack's share" $((perf_stack - perf_bare)) $((whole - bare)) 3
row "with: perf --call-graph dwarf" "$perf_dwarf" "$whole" 2

heading "thousands of instructions until folded stacks" "perf script"
row "after perf -g" "$script_stack" "$folded" 5
row "after perf --call-graph dwarf" "$script_dwarf" "$folded" 5
