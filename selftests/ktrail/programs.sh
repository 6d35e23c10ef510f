#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What programs' events and heaps need of the kernel: its timeline, namespaces and uprobes.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"
# shellcheck source=selftests/host/heap-lib.sh
. "$(dirname "$0")/../host/heap-lib.sh"

prepare()
{
	mount_ktrail
}

# calls_are_enclosed COMMAND...: each slice has one system call of its own thread's, whole.
calls_are_enclosed()
{
	exits 0 ktrail record -o "$tmp/trace" -e sys_enter_getppid,sys_exit_getppid -- "$@"
	exits 0 ktrail query --csv "$tmp/trace" "SELECT count(*), min(n), max(n) FROM (
		SELECT count(*) AS n FROM slice s JOIN thread_track t ON t.id = s.track_id
		JOIN ftrace_event e ON e.utid = t.utid AND e.ts BETWEEN s.ts AND s.ts + s.dur
		WHERE s.name = 'call' AND e.name GLOB 'sys_*_getppid' GROUP BY s.id)"
	equal 200,2,2 "$(tail -n 1 "$tmp/out")" "slices, and the events in each"
}

test_a_slice_encloses_its_system_call()
{
	calls_are_enclosed ktrail-tracked calls 100
}

test_a_container_has_its_own_numbers()
{
	exits 0 ktrail record -o "$tmp/trace" -- unshare --pid --fork ktrail-tracked plain 7
	exits 0 ktrail query "$tmp/trace" --assert "SELECT count(*) = 7 FROM slice s
		JOIN thread_track t ON t.id = s.track_id JOIN thread USING (utid)
		WHERE s.name = 'plain' AND utid IN (SELECT utid FROM sched) AND tid > 1"
}

test_the_heap_of_a_command()
{
	KTRAIL_HEAP_SEED=1 exits 0 ktrail heap --flame-graph "$tmp/folded" -- ktrail-allocs leaks 20000
	leak_is_first "$tmp/out" "$tmp/folded" 20000
}

# probe INTERVAL SCENARIO NUMBER
probe()
{
	local process

	[ -e /sys/bus/event_source/devices/uprobe ] || skip "the kernel has no uprobes"
	ktrail-allocs -w "${@:2}" 2>"$tmp/ready" &
	process=$!
	wait_for test -s "$tmp/ready"
	start heap -p "$process" --sample-bytes "$1" --flame-graph "$tmp/folded"
	kill -USR1 "$process"
	ends_with 0
	wait "$process"
	lacks lost "$tmp/err"
}

# Nine in ten leaked objects are samples, so five per cent is over six standard deviations.
test_a_running_processs_leak()
{
	probe 3300 leaks 2000
	leak_is_first "$tmp/out" "$tmp/folded" 2000
}

test_a_running_processs_whole_family_in_new_threads_too()
{
	probe 1 family
	family_is_exact "$tmp/folded"
}

run_tests
