#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What a sample costs, and how long it is from the end of sampling to folded stacks, beside perf.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

hz=10000
measured=100000
# A second, in which ktrail learns the workload's frames and stacks. perf learns nothing.
learning=500000

# each_sample TIME ROUNDS: the instructions that each sample added, its reader's included
each_sample()
{
	echo $((($1 - untraced * $2 / measured) * (1000000000 / hz) / $1))
}

# steady WARM COMMAND...: the cost of a sample, after WARM rounds
steady()
{
	each_sample "$("${@:2}" ktrail-spin syscalls "$1" syscalls "$measured" | tail -n 1)" "$measured"
}

by_perf()
{
	perf record -q -N -B -e cpu-clock -F "$hz" -o "$tmp/data" "$@"
}

without_stacks()
{
	echo "$hz" >"$ktrail/profile/frequency"
	echo 0 >"$ktrail/profile/call_graph"
	echo profile >"$ktrail/current_tracer"
	"$@"
	echo nop >"$ktrail/current_tracer"
}

# In thousands of instructions, which are the guest's microseconds.
perf_script()
{
	local start=$EPOCHREALTIME

	perf script -i "$tmp/data" "$@" >"$tmp/script" 2>/dev/null
	echo $((${EPOCHREALTIME/./} - ${start/./}))
}

# Print the workload's two times, then the microseconds from them to the first folded line.
# The workload writes once, as it ends, and so does ktrail.
by_ktrail()
{
	ktrail profile -F "$hz" --flame-graph '' -- \
		ktrail-spin syscalls "$learning" syscalls "$measured" 2>/dev/null | {
		read -r first && read -r second
		start=$EPOCHREALTIME
		read -r
		echo "$first" "$second" $((${EPOCHREALTIME/./} - ${start/./}))
		cat >"$tmp/folded"
	}
}

load ktrail_profile
untraced=$(ktrail-spin syscalls "$measured")
perf_bare=$(steady 1000 by_perf)
perf_stack=$(steady 1000 by_perf -g)
script_stack=$(perf_script)
perf_dwarf=$(steady 1000 by_perf --call-graph dwarf)
script_dwarf=$(perf_script --no-inline)
bare=$(steady "$measured" without_stacks)
read -r first second folded <<<"$(by_ktrail)"
whole=$(each_sample "$second" "$measured")
grep -q '^ktrail-spin;_start;.*;do_syscall_64' "$tmp/folded" || fail "ktrail's stacks are not whole"

heading "instructions for each sample" perf
row "without a stack" "$perf_bare" "$bare" ''
row "with: perf -g, ktrail's whole stacks" "$perf_stack" "$whole" 2
row "  the stack's share" $((perf_stack - perf_bare)) $((whole - bare)) 3
row "with: perf --call-graph dwarf" "$perf_dwarf" "$whole" 2
row "  the stack's share" $((perf_dwarf - perf_bare)) $((whole - bare)) 3
row "  in ktrail's first second" "$perf_dwarf" "$(each_sample "$first" "$learning")" ''

heading "thousands of instructions until folded stacks" "perf script"
row "after perf -g" "$script_stack" "$folded" 5
row "after perf --call-graph dwarf" "$script_dwarf" "$folded" 5
