#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Debian's trace-cmd, unchanged, on ktrail: and so trace_pipe_raw and the formats.
#
# kernels: 6.1 6.12 7.3 debug
# slow: yes

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

prepare()
{
	mount_ktrail
	load ktrail_function
	load ktrail_test
	load ktrail_visitor
}

calls=/sys/module/ktrail_test/parameters/calls
visit=/sys/module/ktrail_visitor/parameters/visit

# It drives the root instance. The kernel's own tracefs is covered only within the namespace.
tc()
{
	(cd "$tmp" && ktrail exec -- trace-cmd "$@")
}

report()
{
	trace-cmd report -i "$tmp/trace.dat" >"$tmp/report"
}

begin()
{
	command -v trace-cmd >/dev/null || skip "trace-cmd is not installed"
	[ -n "${KTRAIL_BUILD-}" ] || skip "it resets the root instance, so runs only in a throw-away guest"
	cd /
	rmdir "$ktrail/instances/$instance"
}

test_list_start_stop_show_extract_and_reset()
{
	begin
	has '\bfunction\b' <(tc list -t)
	has '^ktrail_visitor:visit$' <(tc list -e)
	tc start -p function -l ktrail_test_leaf -e visit
	echo 300 >"$calls"
	echo 20 >"$visit"
	echo 'a marker' >"$ktrail/trace_marker"
	tc stop
	echo 5 >"$calls"
	reads "$tracefs/current_tracer" nop
	equal 300 "$(count 'ktrail_test_leaf <-' <(tc show))"

	tc extract >/dev/null
	report
	equal 300 "$(count 'function: +ktrail_test_leaf$' "$tmp/report")"
	equal 20 "$(count 'visit: +#[0-9]+ is ' "$tmp/report")"
	has 'print: +tracing_mark_write: a marker$' "$tmp/report"
	tc reset
	reads "$ktrail/current_tracer" nop
	reads "$ktrail/set_event" ""
	has 'all functions' "$ktrail/set_ftrace_filter"
}

# More than the buffer holds, so it has to be spliced out as it comes.
test_a_long_recording_has_every_call()
{
	begin
	tc record -b 400 -p function -l ktrail_test_leaf \
		sh -c "for i in 1 2 3 4 5 6 7 8; do echo 10000 >$calls; sleep 0.3; done" >/dev/null
	report
	equal 80000 "$(count 'function: +ktrail_test_leaf$' "$tmp/report")"
	lacks DROPPED "$tmp/report"
}

test_events_filters_and_stacks_in_an_instance()
{
	begin
	tc record -B "$instance" -T -e visit -f 'number > 90' -e sched_switch -e sched_process_exec \
		sh -c "echo 100 >$visit; sleep 0.01" >/dev/null
	report
	equal "$(seq 91 100 | xargs)" "$(sed -n 's/.* visit: *#\([0-9]*\) .*/\1/p' "$tmp/report" | xargs)"
	has "^$instance: .*sched_switch: +sleep:[0-9]+ \[120\] S ==> " "$tmp/report"
	has 'sched_process_exec: +filename=.*/sleep ' "$tmp/report"
	has '=> ktrail_visitor_visit' "$tmp/report"
	[ ! -e "$ktrail/instances/$instance" ]
}

test_losses_and_long_gaps_under_a_plain_bind_mount()
{
	local dropped time

	begin
	echo 1 >"$ktrail/tracing_on"
	echo 8 >"$ktrail/buffer_size_kb"
	echo ktrail_visitor:visit >"$ktrail/set_event"
	taskset -c 0 sh -c "echo 5000 >$visit; sleep 0.3; echo 1 >$visit"
	time=$(awk 'END { print $4 }' "$ktrail/trace")
	unshare -m sh -c "umount /sys/kernel/debug/tracing 2>/dev/null; mount --bind $ktrail $tracefs
		trace-cmd extract -o $tmp/trace.dat >/dev/null && trace-cmd reset"
	report
	dropped=$(sed -n 's/^CPU:0 \[\([0-9]*\) EVENTS DROPPED\]$/\1/p' "$tmp/report")
	equal 5001 $((dropped + $(count visit: "$tmp/report")))
	has " $time +visit: +#1 is odd" <(tail -n 1 "$tmp/report")
	echo 1408 >"$ktrail/buffer_size_kb"
}

run_tests
