#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Loading, unloading, plugins, and who may use the files.
#
# slow: yes

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

as_nobody()
{
	setpriv --reuid 65534 --regid 65534 --clear-groups "$@"
}

# Tests that unload ktrail would disturb whoever else is using it.
start_unloaded()
{
	cd /
	rmdir "$ktrail/instances/$instance"
	[ -n "${KTRAIL_BUILD-}" ] || skip "it unloads ktrail, so runs only in a throw-away guest"
	unload_ktrail
}

test_a_busy_instance_is_not_removed()
{
	local file dir=$PWD

	cd /
	for file in trace trace_pipe tracing_on set_ftrace_filter per_cpu/cpu0/trace_pipe_raw; do
		exec 3<"$dir/$file"
		fails_with busy rmdir "$dir"
		exec 3<&-
	done
	cd "$dir"
	trace_functions ktrail_test_leaf
	rmdir "$dir"
	fails_with "No such" cat trace
	mkdir "$dir"
	reads "$dir/current_tracer" nop
}

test_unloading_with_a_reader_is_refused()
{
	start_unloaded
	mount_ktrail
	exec 3<"$ktrail/trace_pipe"
	umount -l "$ktrail"
	fails_with "in use" rmmod ktrail
	exec 3<&-
	rmmod ktrail
	[ ! -e "$ktrail" ]
}

test_plugins_load_on_demand_and_instances_outlast_a_mount()
{
	start_unloaded
	mount_ktrail
	has '\bfunction\b' "$ktrail/available_tracers"
	[ ! -d /sys/module/ktrail_function ]
	mkdir "$ktrail/instances/$instance"
	cd "$ktrail/instances/$instance"
	trace_functions ktrail_test_leaf
	cd /
	umount "$ktrail"
	act calls 3
	mount_ktrail
	equal 3 "$(count ktrail_test_leaf "$ktrail/instances/$instance/trace")"
}

test_idle_it_has_no_hooks_and_little_memory()
{
	local before

	memory() { awk '/^(SUnreclaim|VmallocUsed|Percpu):/ { kb += $2 } END { print kb }' /proc/meminfo; }
	start_unloaded
	! grep -q CONFIG_KASAN=y "$KTRAIL_CONFIG" || skip "KASAN hides what is allocated"
	load ktrail
	before=$(memory)
	mount_ktrail
	cat "$ktrail"/{trace,tracing_on,buffer_size_kb,trace_options,current_tracer} >/dev/null
	within -100000 256 $((($(memory) - before) / $(nproc))) "KB a CPU"
	equal 0 "$(count kt_area_alloc /proc/vmallocinfo)" "rings"
	reads "$tracefs/enabled_functions" ""
	lacks ktrail /proc/timer_list

	cd "$ktrail"
	trace_functions ktrail_test_leaf
	has ktrail_test_leaf "$tracefs/enabled_functions"
	has kt_area_alloc /proc/vmallocinfo
	echo nop >current_tracer
	: >set_ftrace_filter
	reads "$tracefs/enabled_functions" ""
}

test_the_sample_plugin_traces_and_has_a_knob()
{
	load ktrail_switches
	within 1 99 "$(wc -l <"$suite_dir/../../samples/switches/ktrail_switches.c")" "its lines"
	has '\bswitches\b' available_tracers
	has '^  switches/max_prio +ignore' README
	reads switches/max_prio 139
	refused switches/max_prio 140 "Invalid argument" "from 0 to 139"
	echo 49 >switches/max_prio
	reads "$ktrail/switches/max_prio" 139

	echo switches >current_tracer
	taskset -c 0 sh -c 'while :; do :; done' &
	taskset -c 0 chrt -f 50 sh -c 'sleep 0.05; sleep 0.05; sleep 0.05'
	has "sh-$! .*: preempted: by [0-9]+, priority 49$" trace
	lacks 'priority (1[0-9][0-9]|[5-9][0-9])$' trace
}

test_a_plugin_is_pinned_while_it_is_needed()
{
	load ktrail_switches
	exec 3<switches/max_prio
	fails_with "in use" rmmod ktrail_switches
	exec 3<&-

	echo switches >current_tracer
	fails_with "in use" rmmod ktrail_switches
	taskset -c 0 timeout 0.3 sh -c 'while :; do :; done' &
	taskset -c 0 timeout 0.3 sh -c 'while :; do :; done' || wait $! || :
	echo 1 >snapshot
	echo nop >current_tracer
	has preempted snapshot
	fails_with "in use" rmmod ktrail_switches

	echo 0 >snapshot
	rmmod ktrail_switches
	[ ! -e switches ]
	lacks switches available_tracers
}

test_other_users_can_do_nothing()
{
	local file

	fails_with "Permission denied" as_nobody ls "$ktrail"
	# A working directory inside gets past the root's mode, but no further.
	for file in trace trace_pipe available_filter_functions events/enable per_cpu/cpu0/trace; do
		fails_with "Permission denied" as_nobody cat "$file"
	done
	fails_with "Permission denied" as_nobody sh -c 'echo x >trace_marker'
	fails_with "Permission denied" as_nobody sh -c 'echo 0 >tracing_on'
	equal "" "$(find . -maxdepth 3 -path ./events -prune -o -perm /o=rwx -print)"
}

test_gid_and_mode_let_a_group_in()
{
	start_unloaded
	mount_ktrail
	cat "$ktrail/trace" >/dev/null
	mount -o remount,gid=65534,mode=750 "$ktrail"
	has "$ktrail ktrailfs .*gid=65534,mode=750" /proc/mounts
	equal "750 65534" "$(stat -c '%a %g' "$ktrail")"
	as_nobody cat "$ktrail"/{trace,per_cpu/cpu0/stats,events/sched/sched_switch/format} >/dev/null
	fails_with "Permission denied" as_nobody sh -c "echo 0 >$ktrail/tracing_on"

	chmod g+w "$ktrail/set_event"
	echo 2 >/proc/sys/vm/drop_caches
	as_nobody sh -c "echo timer:hrtimer_start >$ktrail/set_event"
	reads "$ktrail/set_event" timer:hrtimer_start
	: >"$ktrail/set_event"
	fails_with "" mount -o remount,nosuch "$ktrail"

	umount "$ktrail"
	mount -t ktrailfs -o gid=65534 ktrailfs "$ktrail"
	equal "700 65534 640" "$(stat -c '%a %g' "$ktrail") $(stat -c %a "$ktrail/set_event")"
	umount "$ktrail"
}

test_the_kernels_tracefs_is_left_alone()
{
	[ -n "${KTRAIL_BUILD-}" ] || skip "it remounts tracefs, so runs only in a throw-away guest"
	snapshot() { cat "$tracefs"/{current_tracer,set_event,set_ftrace_filter,trace} && grep tracefs /proc/mounts; }
	mount -o remount,gid=5 "$tracefs"
	snapshot >"$tmp/before"
	echo sched:sched_switch timer:hrtimer_start >set_event
	trace_functions ktrail_test_leaf
	act calls 10
	snapshot >"$tmp/after"
	mount -o remount,gid=0 "$tracefs"
	diff "$tmp/before" "$tmp/after"
}

run_tests
