#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What ktrail record asks of the kernel. recordings/ judges the files, and host/record.sh the rest.

# shellcheck source=selftests/ktrail/record-lib.sh
. "$(dirname "$0")/record-lib.sh"

test_markers_are_copied_on_request()
{
	put "$ktrail/trace_marker" unwanted
	put options/copy_trace_marker 1
	put "$ktrail/trace_marker" wanted
	lacks unwanted trace
	equal 1 "$(count 'tracing_mark_write: wanted$' trace)" copies
	: >"$ktrail/trace"
}

test_clock_snapshot()
{
	local before after trace boot

	put trace_clock boot
	read -r before _ </proc/uptime
	{ read -r _ trace && read -r _ boot; } <clock_snapshot
	read -r after _ </proc/uptime
	within "$((10#${before/./}))" "$((10#${after/./}))" $((boot / 10000000)) boot
	within "$((10#${before/./}))" "$((10#${after/./}))" $((trace / 10000000)) trace
}

test_a_failed_start_changes_nothing()
{
	echo precious >"$tmp/trace"
	rejects 1 'no event sched:sched_swich; the nearest is sched:sched_switch' \
		record -o "$tmp/trace" -e sched/sched_swich
	rejects 1 no_such_function record -o "$tmp/trace" --slow no_such_function -- touch "$tmp/ran"
	reads "$tmp/trace" precious
	[ ! -e "$tmp/ran" ] || fail "the command ran"
	left_nothing
}

test_sessions_keep_apart_and_tidy_up()
{
	local first

	background -o "$tmp/first" --start-on go
	first=$session
	background -o "$tmp/second" -c - <<<'data_sources { config { name: "linux.ftrace"
		ftrace_config { ftrace_events: ["ftrace/print", "binder/no_such_event"] } } }'
	has 'no event binder:no_such_event, so it is left out' "$tmp/err"
	put "$ktrail/trace_marker" 'too early'
	ktrail trigger go
	put "$ktrail/trace_marker" 'for both'
	kill -TERM "$first"
	ktrail stop "$session"
	wait_for test ! -e "/run/ktrail/$first"
	left_nothing
	: >"$ktrail/trace"

	has 'for both' "$tmp/first"
	lacks 'too early' "$tmp/first"
	has 'too early' "$tmp/second"
}

# The recorder looks at the child before its exec, and is stopped until it has gone.
test_a_child_has_its_last_name()
{
	mkfifo "$tmp/go"
	background -o "$tmp/trace" -e sched_process_exec
	(read -r <"$tmp/go" && exec ktrail-workload syscalls 1 >/dev/null) &
	ktrail clone "$session" -o /dev/null
	kill -STOP "$session"
	put "$tmp/go" now
	wait $!
	kill -CONT "$session"
	ktrail stop "$session"
	exits 0 ktrail query "$tmp/trace" --assert "SELECT name = 'ktrail-workload', name FROM thread WHERE tid = $!"
}

test_a_cpu_that_comes_online_is_recorded()
{
	local online=/sys/devices/system/cpu/cpu1/online

	need_cpus 2
	[ -w "$online" ] || skip "CPU 1 cannot go offline"
	trap 'put /sys/devices/system/cpu/cpu1/online 1' EXIT
	put "$online" 0
	exits 0 ktrail record -o "$tmp/trace" -- bash -c "echo 1 >$online; taskset -c 1 ktrail-workload pipes 50"
	exits 0 ktrail query "$tmp/trace" --assert "SELECT count(*) >= 50 FROM sched_slice JOIN thread USING (utid)
		WHERE cpu = 1 AND name = 'ktrail-workload'"
	left_nothing
}

run_tests
