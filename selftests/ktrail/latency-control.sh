#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The latency tracers' knobs and life cycle, on CPUs that run in parallel.

# shellcheck source=selftests/ktrail/latency-lib.sh
. "$(dirname "$0")/latency-lib.sh"

# Emulation is too slow for the default period.
period=10000

# timers CPU: how many samplers it has
timers()
{
	awk -v cpu="$1" '$1 == "cpu:" { here = $2 == cpu } here && / take_sample / { n++ }
		END { print n + 0 }' /proc/timer_list
}

# One that is running is not listed.
has_timer()
{
	[ "$(timers "$1")" = 1 ]
}

test_bad_settings_are_refused()
{
	refused latency/period_us 0 Invalid "from 100 to"
	refused latency/period_us 99 Invalid "from 100 to"
	refused latency/max_culprits 65 Invalid "from 1 to 64"
	refused latency/method guess Invalid "auto, exact or sampled"
	refused latency/action "stop nowhere" "No such" "no such instance"
	refused latency/action stop Invalid "expected snapshot"
	refused latency/action "panic /" Invalid "expected snapshot"
	put latency/action $'stop \t /\r'
	reads latency/action "stop /"
	put latency/action "snapshot ${PWD##*/}"

	put latency/method exact
	put current_tracer wakeup
	refused current_tracer softirqsoff Invalid "no tracepoints"
	refused latency/method sampled busy "before the tracer"
	has '^method: exact' latency/summary
}

test_instances_share_a_limit_on_sampling()
{
	local i other

	# With no CPU in their masks, they claim their rates without sampling.
	for i in 1 2 3 4; do
		other=$(sibling "$i")
		put "$other/tracing_cpumask" 0
		put "$other/latency/period_us" $((i < 4 ? 100 : 200))
		put "$other/current_tracer" softirqsoff
	done
	put tracing_cpumask 0
	put latency/period_us 100
	refused current_tracer softirqsoff busy "samples a second"
	put latency/period_us 200
	put current_tracer softirqsoff
	refused latency/period_us 199 busy "samples a second"
	put "$other/current_tracer" nop
	put latency/period_us 100
}

test_timers_follow_the_mask()
{
	need_cpus 2
	put latency/period_us "$period"
	put current_tracer softirqsoff
	wait_for has_timer 0
	wait_for has_timer 1
	put tracing_cpumask 2
	equal 0 "$(timers 0)"
	equal "from_us cpu1" "$(: >trace && head -n 1 latency/histogram | xargs)"
	put current_tracer nop
	equal 00 "$(timers 0)$(timers 1)"
}

test_cpu_hotplug()
{
	local online=/sys/devices/system/cpu/cpu1/online wakeup softirqs

	need_cpus 2
	[ -w "$online" ] || skip "CPU 1 cannot go offline"
	wakeup=$(sibling wakeup)
	softirqs=$(sibling softirqs)
	put "$online" 0
	put latency/period_us "$period"
	put "$softirqs/latency/period_us" "$period"
	put current_tracer preemptirqsoff
	put "$softirqs/current_tracer" softirqsoff
	put "$wakeup/current_tracer" wakeup
	for _ in 1 2 3 4 5; do
		put "$online" 1
		put "$online" 0
	done
	put "$online" 1

	taskset -pc 1 "$BASHPID" >/dev/null
	stall irqs 100000
	wait_for grep -q '=> ktrail_stall_irqs' trace
	has '\[001\] .* latency: ' trace
	has 'cpu1' "$wakeup/latency/histogram"
}

is_asleep()
{
	[[ $(<"/proc/$1/stat") = *"(sleep) S "* ]]
}

test_wakeup_follows_a_migration()
{
	local hog waiter

	need_cpus 2
	taskset -pc 0 "$BASHPID" >/dev/null
	taskset -c 1 chrt -f 1 sleep 1000 &
	waiter=$!
	wait_for is_asleep "$waiter"
	put set_ftrace_pid "$waiter"
	put current_tracer wakeup_rt

	# shellcheck disable=SC2016 # it is the hog's script
	taskset -c 1 chrt -f 2 sh -c 'printf hog >/proc/self/comm; while :; do :; done' &
	hog=$!
	wait_for grep -qx hog "/proc/$hog/comm"
	kill -STOP "$waiter"
	sleep 0.5
	taskset -pc 0 "$waiter" >/dev/null
	wait_for grep -q 'ran in its place' trace
	kill -KILL "$hog" "$waiter"
	has '\+ \[001\]' trace
	has '==> \[000\]' trace
	has "^# +[0-9]+ us  (hog|sh|chrt|taskset)-$hog$" trace
}

test_switching_under_a_reader()
{
	local tracer

	put latency/period_us "$period"
	put tracing_thresh 1
	while :; do
		cat trace latency/{summary,histogram,culprits} >/dev/null
	done &
	for tracer in wakeup irqsoff wakeup_rt preemptoff softirqsoff preemptirqsoff wakeup; do
		put current_tracer "$tracer"
		stall irqs 1000
		has '^method: ' latency/summary
	done
	within 1 1000000000 "$(summary over_threshold)"
	fails_with "in use" rmmod ktrail_latency
	put current_tracer nop
	reads latency/summary ""
}

test_command_refuses_and_tidies_up()
{
	rejects 2 "'frob' is none of" latency frob
	rejects 1 'from 100 to' latency --period 10us -d 1
	rejects 1 'from 1 to 64' latency wakeup --top 65 -d 1
	exits 0 ktrail latency softirqsoff --period 90ms --threshold 350ms -C 0 -d 100ms
	has 'may miss a section of under 360000 us' "$tmp/err"
	left_nothing

	start latency wakeup wakeup_rt wakeup_dl
	equal 3 "$(compgen -G "$ktrail/instances/ktrail.*" | wc -l)"
	kill -KILL "$tracer"
	wait_for is_tidy
	exits 0 ktrail doctor
	has 'softirqsoff.*sampled' "$tmp/out"
}

test_unloading_lets_go_of_the_target()
{
	local target

	target=$(sibling target)
	put latency/action "snapshot ${target##*/}"
	rmmod ktrail_latency
	rmdir "$target"
	reads latency/action none
}

run_tests
