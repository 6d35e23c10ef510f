#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail trbe decode, on the model's packets for known paths through real arm64 programs.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$top/selftests/host/agreement-lib.sh"
# shellcheck source=selftests/ktrail/trbe-lib.sh
. "$suite_dir/trbe-lib.sh"

# capture FEATURES [ROUNDS]: two programs, at one address, into "capture"; their path into "path"
capture()
{
	programs=("$(command -v ktrail-trbe-O1)" "$(command -v ktrail-trbe-O2)") ||
		skip "needs aarch64-linux-gnu-gcc"
	rm -rf capture
	ktrail-trbe-path capture capture "${2:-300}" "$1" "${programs[@]:0:${nr_programs:-2}}" >path
	aarch64-linux-gnu-nm "${programs[0]}" | sed -n 's/^00000\(.* [tT] \)/ffff8\1k_/p' >capture/kallsyms
}

by_task()
{
	cut -d ' ' -f 1,2 | sort -s -k 1,1
}

# The folded stacks of the path, by what nm says.
expected_stacks()
{
	aarch64-linux-gnu-nm -n "${programs[0]}" >100.nm
	aarch64-linux-gnu-nm -n "${programs[1]}" >101.nm
	gawk 'FILENAME != "path" && $2 ~ /[tT]/ { names[FILENAME + 0][strtonum("0x" $1)] = $3 }
		function name(pid, address, at, prefix) {
			if (address ~ /^ffff/) {
				pid = 100; prefix = "k_"; address = substr(address, 9)
			}
			for (at = strtonum("0x" address); !(at in names[pid]); at -= 4);
			return prefix names[pid][at]
		}
		FILENAME == "path" {
			stack = "ktrail-trbe-O" $1 - 99
			for (i = 3; i <= NF; i++)
				stack = stack ";" name($1, $i)
			counts[stack ";" name($1, $2)]++
		}
		END { for (stack in counts) print stack, counts[stack] }' 100.nm 101.nm path | sort
}

test_the_path_comes_back()
{
	local features

	for features in 1 k vk 1n; do
		capture "$features"
		ktrail trbe decode capture 2>err | instructions | by_task >decoded
		by_task <path >expected
		same_lines expected decoded "with $features, the path and the decoded instructions"
		reads err ""
	done
}

test_ranges_have_symbols_and_times()
{
	capture 1
	ktrail trbe decode capture >ranges
	has '^    5\.000000000 \[000\]     100 [a-z]+ +4[0-9a-f]+-4[0-9a-f]+ work\+0x0 \(.*-O1\)$' ranges
	# An instruction takes 40 ns.
	gawk '$4 ~ /^(run|call|return)$/ {
		late = $1 * 1e9 - 5e9 - 40 * done
		if (late < -2 || late > 2) exit 1
		split($5, range, "-")
		done += (strtonum("0x" range[2]) - strtonum("0x" range[1])) / 4
	}' ranges || fail "a time is wrong"
}

test_trc_pkt_lister_reads_the_snapshot()
{
	local features cpu nr_programs=1

	need libopencsd-bin
	for features in k g; do
		capture "$features" 1000
		ktrail trbe decode capture >ranges
		for cpu in 0 1; do
			lister_ranges capture "$cpu" >theirs
			our_ranges "$cpu" <ranges >ours
			same_lines theirs ours "with $features, trc_pkt_lister's ranges and ours"
		done
	done
}

test_stacks_follow_threads_across_cpus_and_exceptions()
{
	capture k
	expected_stacks >expected
	ktrail trbe decode capture --folded --svg graph.svg | sed 's/_\[k\]//g' | sort >folded
	has ';work;recurse;.*k_work;k_tail_call;k_test_bits;k_leaf ' expected
	same_lines expected folded "the stacks"
	has '<svg' graph.svg
}

# stacks_of STEP...: the folded stacks of a path through helpers/trbe/detours.s. A step is
# FUNCTION:N for its Nth instruction, from 0, perhaps with :e or :u; see the helper's script().
stacks_of()
{
	local program

	program=$(command -v ktrail-trbe-detours) || skip "needs aarch64-linux-gnu-gcc"
	rm -rf capture
	printf '%s\n' "$@" | gawk -F '[ :]' 'NR == FNR { at[$3] = strtonum("0x" $1); next }
		{ printf "%x %s\n", at[$1] + 4 * $2, $3 ? $3 : "x" }' <(aarch64-linux-gnu-nm "$program") - |
		ktrail-trbe-path script capture "$program"
	ktrail trbe decode capture --folded | cut -d ';' -f 2- | sort
}

test_stacks_outlast_signals_and_longjmp()
{
	local enter=(main:0 outer:0 inner:0) leave=(inner:1 outer:1 main:1 main:2:u)

	stacks_of "${enter[@]}" inner:1:u handler:{0,1} restorer:0 restorer:1:u "${leave[@]}" >folded
	reads folded "main 2
main;outer 2
main;outer;inner 2
main;outer;inner;handler 2
main;outer;inner;restorer 1"

	stacks_of "${enter[@]}" inner:1:e vector:{0,1} handler:{0,1} restorer:0 restorer:1:e vector:{0,1} \
		"${leave[@]}" >folded
	reads folded "main 2
main;outer 2
main;outer;inner 2
main;outer;inner;handler 2
main;outer;inner;restorer 1
main;outer;inner;restorer;vector 2
main;outer;inner;vector 2"

	# The handler leaves for a place in outer that is no return address.
	stacks_of "${enter[@]}" inner:1:u handler:{0,1} outer:2 main:1 main:2:u >folded
	reads folded "main 2
main;outer 2
main;outer;inner 1
main;outer;inner;handler 2"
}

test_a_stack_has_a_limit()
{
	local calls

	mapfile -t calls < <(printf 'endless:0\n%.0s' {1..1100})
	stacks_of "${calls[@]}" endless:0:u >folded 2>err
	has '^ktrail: 78 calls were too deep' err
	equal "1023 78" "$(tail -n 1 folded | gawk -F '[; ]' '{ print NF - 1, $NF }')" "frames, instructions"
}

test_nothing_is_invented_around_a_gap()
{
	local nr_programs=1

	capture 1g 1000
	ktrail trbe decode capture >ranges 2>err
	has "gaps: overwritten=$(count ^gap capture/cpu0.index)\$" err
	within 5 100 "$(count ' gap overwritten$' ranges)" gaps

	# Each stretch between gaps is a stretch of the path, and they are in order.
	sed 's/ gap .*/ run 100000-100004/' ranges | instructions >decoded
	gawk 'NR == FNR { path = path $2 " "; total++; next }
		function find(at) {
			if (!(at = index(path, stretch)) && stretch) exit 1
			path = substr(path, at + length(stretch)); stretch = ""
		}
		$2 == "100000" { find(); next }
		{ stretch = stretch $2 " "; found++ }
		END { find(); exit found < 0.8 * total }' path decoded || fail "the path is not the true one"
}

test_perfetto_has_a_slice_for_each_call()
{
	local leaf leaves

	capture k
	ktrail trbe decode capture --perfetto trace
	leaf=$(aarch64-linux-gnu-nm -S "${programs[1]}" | sed -n 's/^0*\(.*\) t leaf$/\1/p')
	leaves="FROM slice $threads WHERE slice.name = 'leaf' AND tid = 101"
	trace_holds trace <<-EOF
		$(count "^101 ${leaf% *} " path): count(*) $leaves
		$((0x${leaf#* } * 10)): min(slice.dur) $leaves
		ktrail-trbe-O2: max(thread.name) $leaves
		0: count(*) FROM slice WHERE dur < 0
	EOF
}

test_damage_is_reported()
{
	fails_with "cannot open nowhere" ktrail trbe decode nowhere
	fails_with "not a whole capture" ktrail trbe decode .

	capture 1 2000
	printf '\0\7\377\377' | dd of=capture/cpu0.bin bs=1 seek=5000 conv=notrunc status=none
	dd if=capture/code/1 of=capture/cpu0.bin bs=500 seek=20 count=4 conv=notrunc status=none
	ktrail trbe decode capture --folded >folded 2>err
	has 'corrupt=' err
	has ';leaf [0-9]+$' folded

	rm capture/code/2
	ktrail trbe decode capture >ranges 2>err
	has 'code that the capture lacks' err
	truncate -s 100 capture/cpu0.bin
	fails_with "cpu0.bin is shorter than its index says" ktrail trbe decode capture
	echo "gap x" >capture/cpu0.index
	fails_with "cpu0.index has a line that is not valid" ktrail trbe decode capture
	echo "map 1 2" >>capture/manifest
	fails_with "manifest: line 7 is not valid" ktrail trbe decode capture
}

test_a_misprediction_of_no_branch_is_damage()
{
	capture 1 2000
	# A synchronisation, an address, and then the misprediction.
	printf '\0\0\0\0\0\0\0\0\0\0\0\200\1\0\225\1\60' |
		dd of=capture/cpu0.bin conv=notrunc status=none
	# What OpenCSD does with it depends on the state of its heap.
	ktrail trbe decode capture --folded >folded 2>err || equal 1 $? status
	has 'corrupt=|cpu0.bin has damage that OpenCSD cannot get past' err
}

test_a_capture_may_have_crlf()
{
	capture k 20
	ktrail trbe decode capture >expected
	sed -i 's/$/\r/' capture/{manifest,*.index}
	ktrail trbe decode capture >ranges
	same_lines expected ranges "the ranges"
}

test_names_cannot_drive_a_terminal()
{
	capture 1 5
	sed -i 's/trbe-O1/\x1b[2J/' capture/manifest
	ktrail trbe decode capture >out
	ktrail trbe decode capture --folded >>out
	has 'x1b\[2J' out
	lacks $'\e' out
}

test_only_decoding_loads_the_cxx_runtime()
{
	ldd "$(command -v ktrail)" >libraries
	lacks 'opencsd|libstdc' libraries
}

# The assembler has its own table of the encodings, and no test can execute them.
test_registers_have_the_architectures_encodings()
{
	command -v aarch64-linux-gnu-as >/dev/null || skip "needs aarch64-linux-gnu-as"
	{
		grep -v '^#include' "$top/kernel/tracers/trbe/regs.h"
		echo '#define ROW(name, a, b, c, d, e) @ name 0xd5200000 | a << 19 | b << 16 | (c) << 12 | (d) << 8 | (e) << 5'
		echo 'TRBE_REGISTERS(ROW)'
	} | cpp -P | tr @ '\n' | grep ' 0xd52' >rows
	while read -r name word; do
		printf '.inst %d\n' "$((word))" >>code.s
		echo "${name,,}"
	done <rows >expected
	aarch64-linux-gnu-as code.s -o code.o
	aarch64-linux-gnu-objdump -d code.o | sed -n 's/_el[01]//; s/.*x0, \([a-z0-9_]*\).*/\1/p' >names
	same_lines expected names "our registers and the disassembler's"
}

run_tests
