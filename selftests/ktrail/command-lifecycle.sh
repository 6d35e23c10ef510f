#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# However a tracing subcommand ends, it shows what it has and leaves nothing behind.
#
# slow: yes

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

leaf=(function -b 1M -l ktrail_test_leaf)

test_signals_end_it_after_the_last_record()
{
	local signal

	for signal in INT TERM HUP; do
		start "${leaf[@]}"
		reads "$ktrail/instances/ktrail.$tracer/current_tracer" function
		reads "$ktrail/current_tracer" nop
		act calls 1000
		stop "$signal"
		equal 1000 "$(wc -l <"$tmp/out")" "lines after SIG$signal"
		left_nothing
	done
}

test_the_status_is_that_of_the_command()
{
	exits 42 ktrail "${leaf[@]}" -- sh -c 'exit 42'
	exits 141 ktrail "${leaf[@]}" -- sh -c 'kill -PIPE $$'
	rejects 127 'cannot run no-such-program: No such file' "${leaf[@]}" -- no-such-program
	rejects 126 'cannot run /etc/passwd: Permission denied' "${leaf[@]}" -- /etc/passwd
	left_nothing
}

test_the_command_inherits_no_descriptor()
{
	exits 0 ktrail "${leaf[@]}" -- ls /proc/self/fd
	equal "$(ls /proc/self/fd)" "$(<"$tmp/out")" descriptors
}

test_a_signal_is_passed_to_the_command()
{
	exits 143 ktrail "${leaf[@]}" -- sh -c "echo 5 >$calls; kill \$PPID; exec sleep 100"
	equal 5 "$(wc -l <"$tmp/out")" lines
	left_nothing
}

test_the_duration_ends_the_command()
{
	exits 0 timeout 60 ktrail "${leaf[@]}" -d 500ms -- sleep 100
	# Here time is up before the command has even started.
	exits 0 timeout 60 ktrail "${leaf[@]}" -d 1ns -o /dev/null -- sh -c "while :; do echo 99999 >$calls; done"
	left_nothing
}

test_a_reader_that_leaves_ends_it()
{
	timeout 60 ktrail "${leaf[@]}" -- sh -c "while :; do echo 100 >$calls; done" | head -n 1 >"$tmp/out"
	equal 0 "${PIPESTATUS[0]}" status
	has ktrail_test_leaf "$tmp/out"
	left_nothing
}

test_a_second_signal_gets_past_a_stalled_reader()
{
	mkfifo "$tmp/pipe"
	exec 3<>"$tmp/pipe"
	start "${leaf[@]}" -o "$tmp/pipe"
	act calls 20000
	kill -INT "$tracer"
	wait_for grep -q 0 "$ktrail/instances/ktrail.$tracer/tracing_on"
	sleep 1
	kill -INT "$tracer"
	ends_with 1
	has "cannot write to $tmp/pipe: Interrupted" "$tmp/err"
	left_nothing
}

test_a_killed_run_leaves_no_instance()
{
	start "${leaf[@]}"
	kill -KILL "$tracer"
	ends_with 137
	wait_for is_tidy
}

test_stale_instances_are_reaped_but_not_live_ones()
{
	start "${leaf[@]}"
	mkdir "$ktrail/instances/ktrail.1"
	ktrail "${leaf[@]}" -- sh -c "echo 2 >$calls" >"$tmp/second"
	[ ! -d "$ktrail/instances/ktrail.1" ] || fail "the stale instance is still there"
	act calls 3
	stop INT
	equal 2 "$(wc -l <"$tmp/second")" "lines of the second run"
	equal 5 "$(wc -l <"$tmp/out")" "lines of the first run"
	reads current_tracer nop
}

run_tests
