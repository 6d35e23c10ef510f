#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Everything at once, for TORTURE_SECONDS, from TORTURE_SEED. The guest's runner
# looks for warnings, hangs and leaks. One instance is left in peace, and must
# account for every call.
#
# guest: --smp 2
# kernels: 6.12 6.12-rt debug
# slow: yes

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

seconds=${TORTURE_SECONDS:-15}
seed=${TORTURE_SEED:-1}

# meanwhile PAUSE COMMAND...: again and again in the background, until the time is up
meanwhile()
{
	(
		trap - ERR EXIT
		set +e
		while ((SECONDS < seconds)); do
			"${@:2}"
			sleep "$1"
		done
	) &>/dev/null &
}

toggle_a_cpu()
{
	put /sys/devices/system/cpu/cpu1/online 0
	put /sys/devices/system/cpu/cpu1/online 1
}

# The plugins go only when no instance happens to use them.
cycle_modules()
{
	modprobe -a ktrail_visitor ktrail_switches
	visit 100
	rmmod ktrail_visitor ktrail_switches ktrail_{slab,latency,profile,trbe}
}

use_the_kernels_tracer()
{
	put "$peer/current_tracer" function
	put "$peer/set_event" 'sched_switch hrtimer_start kfree'
	sleep 1
	put "$peer/current_tracer" nop
	put "$peer/set_event" ''
}

# Only make torture installs these, and gives them the time that they need.
use_peers()
{
	perf record -q -a -g -F 50 -e cpu-clock -e timer:hrtimer_start -o "$tmp/perf.data" -- \
		stress-ng -q -t 5 --temp-path "$tmp" --fork 1 --switch 1 --open 1 --vm 1 --vm-bytes 40%
	put /proc/sys/vm/drop_caches 3
}

make_calls()
{
	act calls 1000 && echo >>"$tmp/thousands"
}

test_everything_at_once()
{
	local total

	make_peer
	put "$peer/set_ftrace_filter" 'vfs_read ksys_write'
	put buffer_size_kb 16
	trace_functions ktrail_test_leaf
	cat trace_pipe >/dev/null &

	SECONDS=0
	meanwhile 0.1 make_calls
	meanwhile 3 toggle_a_cpu
	meanwhile 2 cycle_modules
	meanwhile 2 use_the_kernels_tracer
	[ -z "${TORTURE_SECONDS-}" ] || meanwhile 5 use_peers
	ktrail-torturer "$seed" "$seconds" "$PWD"-{a,b,c} >"$tmp/done"
	kill %1
	wait

	echo "# seed $seed, $seconds s: $(<"$tmp/done")" >&3
	has '^[1-9][0-9]* writes taken' "$tmp/done"
	total=$(($(stat_sum entries) + $(stat_sum 'read events') + $(stat_sum overrun)))
	total=$((total + $(stat_sum 'commit overrun') + $(stat_sum 'dropped events')))
	equal $((1000 * $(wc -l <"$tmp/thousands"))) "$total" "calls accounted for"

	cd /
	remove_instances
	put "$ktrail/snapshot" 0
	unload_ktrail
}

run_tests 3>&1
