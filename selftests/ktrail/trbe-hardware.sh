#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The TRBE tracers on a CPU that has one. Run it twice: with coresight_trbe and
# coresight_etm4x loaded, for trbe_irq, and with both unloaded, for the rest.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/trbe-lib.sh
. "$suite_dir/trbe-lib.sh"

prepare()
{
	mount_ktrail
	load ktrail_trbe
	unload_model
}

# need_tracer NAME: skip with the kernel's reason, unless it can be selected
need_tracer()
{
	put current_tracer "$1" 2>/dev/null || skip "$(sed -n 's/.*error: //p' error_log)"
	put current_tracer nop
}

# record ROUNDS OPTION...: without address randomisation, so that addresses can be reused
record()
{
	rm -rf "$tmp/capture"
	ktrail trbe record -o "$tmp/capture" "${@:2}" -- setarch -R ktrail-trbe-path spin "$1" 2>"$tmp/err"
}

test_a_known_path_in_each_mode()
{
	local mode address

	need_tracer trbe
	for mode in auto fill circular; do
		[[ $mode != circular || $(<trbe/registers) != *2253138* ]] || continue
		record 10000 --mode "$mode"
		lacks 'gaps|faulted' "$tmp/err"
		shows_spin "$tmp/capture" 10000
	done
	address=$(awk '/ known_leaf\+0x0 / { print $5; exit }' "$tmp/ranges")

	record 10000 --range "$address"
	ktrail trbe decode "$tmp/capture" >"$tmp/ranges"
	equal 10000 "$(count ' known_leaf\+0x0 ' "$tmp/ranges")" "calls within the range"
	lacks ' (run|call|return) .* main\+' "$tmp/ranges"

	record 1000000 --trigger "${address%-*}" --after-trigger 4K
	has 'gaps: trigger=' "$tmp/err"
	ktrail trbe decode "$tmp/capture" >"$tmp/ranges"
	within 1 100000 "$(count ' known_leaf\+0x0 ' "$tmp/ranges")" "calls after the trigger"
}

test_interrupts_idle_and_the_kernel()
{
	need_tracer trbe
	record 10000000 --mode fill -b 1M
	has 'gaps: filled=' "$tmp/err"
	ktrail trbe decode "$tmp/capture" --folded >"$tmp/folded" 2>"$tmp/err"
	has 'known_leaf [0-9]+$' "$tmp/folded"
	lacks corrupt "$tmp/err"

	ktrail trbe record -o "$tmp/idle" -k -- sh -c 'sleep 2; exec ktrail-trbe-path spin 100'
	shows_spin "$tmp/idle" 100
	has ';do_el0_svc;' "$tmp/folded"
}

test_watching_perf()
{
	need_tracer trbe_irq
	compgen -G '/sys/bus/coresight/devices/trbe*' >/dev/null || skip "coresight_trbe found no TRBE"
	command -v perf >/dev/null || skip "needs perf"
	put current_tracer trbe_irq
	perf record -o "$tmp/perf.data" -e cs_etm//u -m ,16 -- ktrail-trbe-path spin 10000000
	has 'trbe_irq: filled bytes=[1-9]' trace
}

run_tests
