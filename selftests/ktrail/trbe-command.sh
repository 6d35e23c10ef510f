#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail trbe status and record, on the model. host/trbe.sh has more of decode.
#
# slow: yes

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"
# shellcheck source=selftests/ktrail/trbe-lib.sh
. "$suite_dir/trbe-lib.sh"

prepare()
{
	load_model
}

# records_path CAPTURE ARGUMENT...: decoding gives back the path that the command printed
records_path()
{
	exits 0 ktrail trbe record -o "$@"
	cut -d ' ' -f 1,2 "$tmp/out" >"$tmp/path"
	ktrail trbe decode "$1" >"$tmp/ranges"
	instructions <"$tmp/ranges" >"$tmp/decoded"
	same_lines "$tmp/path" "$tmp/decoded" "the path and the decoded instructions"
	reads "$model/violation" ""
}

test_a_recorded_path_comes_back()
{
	local program

	program=$(command -v ktrail-trbe-O2) || skip "needs aarch64-linux-gnu-gcc"
	command -v trc_pkt_lister >/dev/null || skip "needs trc_pkt_lister"
	cp "$program" "$tmp/program"
	machine traits 2
	records_path "$tmp/capture" -b 64K -- ktrail-trbe-path walk 180 "$tmp/program"
	lacks gaps "$tmp/err"
	within 2 20 "$(count ^trace "$tmp/capture/cpu0.index")" "pieces"
	equal 700 "$(stat -c %a "$tmp/capture")" mode

	rm "$tmp/program"
	exits 0 ktrail trbe decode "$tmp/capture" --folded
	has '^ktrail-trbe-pat;work;recurse;recurse;leaf [0-9]+$' "$tmp/out"
	rejects 1 "File exists" trbe record -o "$tmp/capture" -b 64K -- true

	lister_ranges "$tmp/capture" 0 >"$tmp/theirs"
	our_ranges 0 <"$tmp/ranges" >"$tmp/ours"
	same_lines "$tmp/theirs" "$tmp/ours" "trc_pkt_lister's ranges and ours"
}

test_a_path_that_really_ran_comes_back()
{
	[ "$(uname -m)" = aarch64 ] || skip "needs an arm64 machine to run the code"
	records_path "$tmp/capture" -b 64K -- ktrail-trbe-path step 40
	shows_spin "$tmp/capture" 40
}

test_the_kernels_code_is_saved()
{
	local address

	[ "$(uname -m)" = aarch64 ] || skip "needs an arm64 kernel to decode"
	address=$(awk '$3 == "vfs_read" { print $1; exit }' /proc/kallsyms)
	exits 0 ktrail trbe record -o "$tmp/capture" -b 64K --kernel-only -- \
		ktrail-trbe run 5 from "0x$address" kernel 1
	exits 0 ktrail trbe decode "$tmp/capture"
	has " $address-[0-9a-f]+ vfs_read\\+0x0 \\(\\[kernel.kallsyms\\]\\)" "$tmp/out"
}

test_gaps_and_faults_are_reported()
{
	exits 0 ktrail trbe record -o "$tmp/capture" -b 64K --mode fill -- \
		ktrail-trbe run 2000 fault $((0x25 << 26 | 6)) run 100
	has 'gaps: filled=2 fault=1; 0 bytes' "$tmp/err"
	has 'cpu0 faulted .*EC=0x25' "$tmp/err"
}

test_status_explains_an_empty_buffer()
{
	knobs buffer_size_kb 64 range 1000-2000
	put current_tracer trbe
	put tracing_on 0
	exits 0 ktrail trbe status
	has '^trbe: ok \(never run on hardware' "$tmp/out"
	has '^cpu0 stopped mode=wrap' "$tmp/out"
	has '^cpu0 TRBLIMITR E=0 ' "$tmp/out"
	equal "tracing is on,a CPU is running its buffer,every address is traced," \
		"$(sed -n 's/^  NO  *\([^:]*\):.*/\1/p' "$tmp/out" | tr '\n' ,)" "failed checks"
}

test_without_a_trbe()
{
	machine dfr0 0
	rejects 3 "trbe: the CPU has no TRBE" trbe record -o "$tmp/capture" -- true
	[ ! -e "$tmp/capture" ] || fail "a folder was left"
	ktrail doctor >"$tmp/out" || :
	has '^  trbe +off +the CPU has no TRBE \(never run on hardware' "$tmp/out"
}

trap unload_model EXIT
run_tests
