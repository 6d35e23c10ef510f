#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The profile tracer's settings, and its choice of CPUs and tasks.

# shellcheck source=selftests/ktrail/profile-lib.sh
. "$(dirname "$0")/profile-lib.sh"

online=/sys/devices/system/cpu/cpu1/online

# sampled CPU: a task that runs there is sampled
sampled()
{
	taskset -c "$1" ktrail-spin name "on$1" spin 30
	grep -q "^on$1;" profile/stacks
}

test_bad_settings_are_refused()
{
	refused profile/frequency 1000000 'Invalid argument' 'from 1 to 20000'
	refused profile/source rdtsc 'Invalid argument' 'expected auto'
	refused profile/prio 100-140 'Invalid argument' 'from 0 to 139'
	! has_cgroups || refused profile/cgroup '/ /no/such' 'Invalid argument' 'has no /no/such'

	put profile/frequency 20000
	put profile/stack_bytes 1000000
	refused current_tracer profile 'Invalid argument' 'could stall the machine'
	put profile/stack_bytes 0
	put profile/exclude_user 1
	put profile/wall 1
	refused current_tracer profile 'Invalid argument' 'a sleeping task has none'
	put profile/exclude_kernel 1
	refused current_tracer profile 'Invalid argument' 'nothing to sample'

	choose frequency=99 wall=0 exclude_kernel=0
	refused profile/frequency 100 busy 'before selecting the tracer'
	refused profile/prio 1 busy 'before selecting the tracer'
}

test_rules_are_checked()
{
	choose frequency=99
	put profile/rules '1 1070 1100 sp 10 8 0'
	reads profile/rules 3
	fails_with 'Invalid argument' dd of=profile/rules <<<$'1 2000 2001 sp 10 8 0\n1 3000 2000 sp 10 8 0'
	refused profile/rules '1 0 ffffffff sp 10 8 0' 'Invalid argument' 'no rule'
	refused profile/rules '1 0 1 bx 10 8 0' 'Invalid argument' 'no rule'
}

test_follows_hotplug_and_the_mask()
{
	need_cpus 2
	[ -e "$online" ] || skip "CPU 1 cannot be taken offline"
	trap 'put "$online" 1' EXIT
	put "$online" 0
	choose frequency=997 source=auto
	put "$online" 1
	wait_for sampled 1

	put "$online" 0
	: >trace
	put "$online" 1
	wait_for sampled 1
	equal 0 "$(summary cpus_missed)"

	put tracing_cpumask 1
	: >trace
	wait_for sampled 0
	! sampled 1 || fail "CPU 1 is not in the mask"
}

test_clearing_races_with_samples_and_switches()
{
	choose frequency=997 wall=1 stack_bytes=8192
	ktrail-workload pipes 100000000 &
	for _ in 1 2 3; do
		put profile/settle 1
		put profile/settle 1
		has '^kthreadd;\[blocked\]' profile/stacks
		: >trace
	done
}

test_bad_command_lines()
{
	rejects 1 'could stall this machine' profile -F 1000000 -m 1 -- true
	rejects 1 'never samples with interrupts off' profile --source cpu-clock --irqs_disabled -m 1 -- true
	rejects 2 'expected 0 or 1' profile --irqs_disabled=2
	rejects 2 '--than' profile --than 101
	rejects 1 'no such thread' profile -m 1 -t 4194303
	left_nothing
}

test_each_flag_sets_its_file()
{
	local expected=(frequency:49 exclude_user:1 exclude_host:1 irqs_disabled:0 tif_need_resched:1
		exclude_pid:7 'sched_policy:1,5' 'prio:1-3,120' cgroup:/) files

	has_cgroups || skip "the kernel has no cgroups"
	files=("${expected[@]%%:*}")
	# shellcheck disable=SC2016 # the inner shell expands them
	exits 0 ktrail profile -F 49 -m 2 --exclude-user -G --irqs_disabled=0 --tif_need_resched \
		--exclude_pid 7 --sched_policy 1,5 --prio 1-3,120 --cgroups /sys/fs/cgroup/ \
		--flame-graph '' -- bash -c 'cd "$0"/ktrail.*/profile && grep . "$@"' \
		"$ktrail/instances" "${files[@]}"
	equal "$(printf '%s\n' "${expected[@]}")" "$(<"$tmp/out")"
	has 'no samples' "$tmp/err"
}

# It also takes the best source that there is.
test_one_thread_until_ctrl_c()
{
	ktrail-spin name other spin 1000000 &
	other=$!
	ktrail-spin name chosen spin 1000000 &
	chosen=$!
	wait_for grep -q chosen "/proc/$chosen/comm"
	# They would only slow the command's start.
	trap 'kill -KILL "$chosen" "$other"; kill $(jobs -p) 2>/dev/null || :; wait' EXIT
	kill -STOP "$chosen" "$other"
	ktrail profile -t "$chosen" -m 256 -i 100 --exclude-kernel --flame-graph "$tmp/folded" \
		--svg "$tmp/svg" 2>"$tmp/err" &
	tracer=$!
	wait_for grep -qs Ctrl-C "$tmp/err"
	kill -CONT "$chosen" "$other"
	wait_for grep -qs ';chosen;_start;.*;spin_plain ' "$tmp/folded"
	kill -STOP "$chosen" "$other"
	stop INT
	equal "$(weight .)" "$(weight '^[0-9-]+;[0-9:]+;chosen;')" "samples of the chosen thread"
	has spin_plain "$tmp/svg"
	equal 600 "$(stat -c %a "$tmp/folded")"
	left_nothing
}

run_tests
