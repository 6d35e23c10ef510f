#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The latency tracers, against stalls of known length. Time is counted, so the host cannot add to it.
#
# guest: --icount
# slow: yes

# shellcheck source=selftests/ktrail/latency-lib.sh
. "$(dirname "$0")/latency-lib.sh"

# What the code around a stall adds to it, in microseconds.
overhead=60
[ "${KTRAIL_KERNEL-}" != debug ] || overhead=400

# measures LENGTH FOUND ERROR WHAT
measures()
{
	within 0 999 "$3" "$4: the error bound"
	within $(($1 - $3 - 1)) $(($1 + $3 + overhead)) "$2" "$4"
}

# finds STALL FUNCTION CONTEXT LENGTH...: each is logged once, by name, within its bound
finds()
{
	local length found error context i=0 cases

	: >trace
	for length in "${@:4}"; do
		stall "$1" "$length"
	done
	mapfile -t cases < <(logged "$2")
	[ "${#cases[@]}" = $(($# - 3)) ] || fail "$1: not one case each:"$'\n'"$(<trace)"
	for length in "${@:4}"; do
		read -r found error context <<<"${cases[i++]}"
		measures "$length" "$found" "$error" "$1"
		equal "$3" "$context" "$1: context"
	done
}

lengths=(2000 5000 23000 200000)

test_irqsoff_finds_each_section()
{
	put current_tracer irqsoff
	finds irqs ktrail_stall_irqs task "${lengths[@]}"
	finds tasklet_irqs ktrail_stall_irqs softirq "${lengths[@]}"
	finds timer ktrail_stall_timer hardirq "${lengths[@]}"
	finds irq_work 'irq_work|ipi_handler' hardirq 5000
	stall preempt 5000
	stall bh 5000
	equal "" "$(logged 'stall_(preempt|bh)')" "sections with interrupts on"
}

test_preemptoff_finds_each_section()
{
	put current_tracer preemptoff
	finds preempt ktrail_stall_preempt task "${lengths[@]}"
	finds tasklet_preempt ktrail_stall_tasklet_preempt softirq "${lengths[@]}"
	finds timer ktrail_stall_timer hardirq "${lengths[@]}"
	grep -qx CONFIG_PREEMPT_COUNT=y "$KTRAIL_CONFIG" || has 'reschedule was put off' trace
}

test_softirqsoff_finds_each_section()
{
	put current_tracer softirqsoff
	finds bh ktrail_stall_bh task "${lengths[@]}"
	finds tasklet ktrail_stall_tasklet softirq "${lengths[@]}"
	finds timer ktrail_stall_timer hardirq "${lengths[@]}"
	stall preempt 5000
	equal "" "$(logged stall_preempt)" "a section with softirqs on"
}

test_preemptirqsoff_joins_both()
{
	put current_tracer preemptirqsoff
	finds overlap ktrail_stall_overlap task 6000 24000
	finds irqs ktrail_stall_irqs task 2000 23000
	finds preempt ktrail_stall_preempt task 2000 23000
	finds tasklet_preempt ktrail_stall_tasklet_preempt softirq 2000 23000
	finds timer ktrail_stall_timer hardirq 2000 23000
}

test_short_period_is_finer()
{
	local found error

	put latency/method sampled
	put latency/period_us 100
	put current_tracer irqsoff
	stall irqs 400
	read -r found error _ < <(logged ktrail_stall_irqs)
	measures 400 "$found" "$error" irqs
	within 50 $((50 + overhead / 4)) "$error" "the error bound"
	has 'method: sampled every 100 us' trace
}

test_many_short_sections_are_not_one()
{
	local tracer

	put latency/method sampled
	for tracer in preemptoff softirqsoff; do
		put current_tracer "$tracer"
		stall brief 20000
		equal "" "$(logged ktrail_stall_brief)" "$tracer"
	done
}

test_idle_blames_nothing()
{
	local both seconds=60

	# A minute is a quarter of a million interrupts to emulate, so one kernel stands for all.
	[ "${KTRAIL_KERNEL-}" = 6.12 ] || seconds=3
	both=$(sibling both)
	put "$both/current_tracer" preemptirqsoff
	put current_tracer softirqsoff
	# Without a fork, whose work is not idleness.
	mkfifo "$tmp/never"
	: >trace
	: >"$both/trace"
	read -rt "$seconds" <>"$tmp/never" || :
	put "$both/tracing_on" 0
	stall bh 30000
	put tracing_on 0
	equal 0 "$(summary over_threshold "$both")" preemptirqsoff
	equal 1 "$(summary cases)" softirqsoff
	equal 1 "$(logged ktrail_stall_bh | wc -l)" "cases of the stall"
}

test_report_is_in_latency_format()
{
	local max

	put tracing_thresh 20000
	put current_tracer irqsoff
	stall irqs 30000
	stall irqs 25000
	stall irqs 5000
	max=$(<tracing_max_latency)
	measures 30000 "$max" 300 tracing_max_latency
	has '^# irqsoff latency trace v1.1.5 on ' trace
	has "^# latency: $max us, #3/3, CPU#0 \\| \\(M:" trace
	has "^#    \\| task: latency.sh-$BASHPID \\(uid:0 nice:0 policy:0 rt_prio:0\\)" trace
	has '^#  => ended at:   ktrail_stall_irqs' trace
	has "^latency.-$BASHPID +0d\\.\\.\\.\\. ${max}us : <stack trace>" trace
	has '^ => param_attr_store' trace
	equal 2 "$(summary over_threshold)"

	put tracing_max_latency 0
	stall irqs 21000
	measures 21000 "$(<tracing_max_latency)" 300 "after a reset"
	has "^# latency: $(<tracing_max_latency) us" trace

	put tracing_on 0
	stall irqs 40000
	equal 3 "$(summary over_threshold)" "with tracing off"
	: >trace
	reads tracing_max_latency 0
	lacks 'latency:' trace
	reads latency/culprits ""
}

test_histogram_and_culprits()
{
	put tracing_thresh 9000
	put current_tracer preemptirqsoff
	stall irqs 10000
	stall irqs 12000
	stall timer 40000
	stall tasklet_irqs 20000
	equal "8192:2 16384:1 32768:1" \
		"$(awk 'NR > 1 && $1 >= 8192 { print $1 ":" $2 }' latency/histogram | xargs)"
	equal "hardirq softirq task" "$(sed -n 's/^context: //p' latency/culprits | xargs)"
	equal "1 1 2" "$(sed -n 's/^cases: //p' latency/culprits | xargs)"
	measures 12000 "$(sed -n 's/^max_us: //p' latency/culprits | tail -n 1)" 600 "the third"
	put latency/max_culprits 1
	equal 1 "$(count ^max_us latency/culprits)"
	has '=> ktrail_stall_timer\+0x0/' latency/culprits
}

test_pid_filter_and_hostile_name()
{
	put set_ftrace_pid "$BASHPID"
	put current_tracer irqsoff
	(stall irqs 9000)
	printf 'a\033b\r# c' >/proc/self/comm
	stall irqs 5000
	equal 1 "$(logged ktrail_stall_irqs | wc -l)"
	has 'task: a\\x1bb\\x0d# c-' latency/culprits
	lacks $'\033' trace
}

# flight ACTION: another instance takes marks 1 to 4, between stalls of 12, 30 and 15 ms
flight()
{
	local length mark=1

	recorder=$(sibling recorder)
	put latency/action "$1 ${recorder##*/}"
	put tracing_thresh 10000
	put current_tracer irqsoff
	for length in 12000 30000 15000 0; do
		put "$recorder/trace_marker" "mark $((mark++))" 2>/dev/null || :
		stall irqs "$length"
	done
}

test_action_stops_another_instance()
{
	flight stop
	reads "$recorder/tracing_on" 0
	equal "mark 1" "$(grep -o 'mark [0-9]' "$recorder/trace")"
	reads tracing_on 1
}

test_action_keeps_a_snapshot_of_the_worst()
{
	flight snapshot
	equal "mark 2" "$(grep -o 'mark [0-9]' "$recorder/snapshot")"
	fails_with busy rmdir "$recorder"
	fails_with busy put "$recorder/snapshot" 0
	put latency/action none
	rmdir "$recorder"
}

test_wakeup_names_who_held_the_cpu()
{
	local pid max

	pid=$(<"$stalls/watched_pid")
	chrt -f -p 5 "$pid"
	put set_ftrace_pid "$pid"
	put options/stacktrace 1
	put current_tracer wakeup
	stall ahead_of_watched 2000
	stall ahead_of_bystander 20000
	max=$(<tracing_max_latency)
	measures 2000 "$max" 0 "the wait"
	equal 1 "$(summary cases)"
	has "^#    \\| task: watched-$pid \\(uid:0 nice:0 policy:1 rt_prio:5\\)" trace
	has " 0us : +$BASHPID:120:R   \\+ \\[000\\] +$pid: 94:R watched$" trace
	has " ${max}us : +$BASHPID:120:R ==> \\[000\\] +$pid: 94:R watched$" trace
	has '^ => (try_to_wake_up|wake_up_process)' trace
	has "^# +$max us  latency.sh-$BASHPID$" trace
	has '^# +=> ktrail_stall_ahead_of' trace
	has "^waiter: watched-$pid$" latency/culprits
	has '=> ktrail_stall_ahead_of' latency/culprits
}

# waits TRACER POLICY...: how many cases the tracer has after a task of that policy waits
waits()
{
	local pid

	pid=$(<"$stalls/watched_pid")
	chrt "${@:2:$#-2}" -p "${!#}" "$pid"
	put set_ftrace_pid "$pid"
	put current_tracer "$1"
	: >trace
	stall ahead_of_watched 2000
	summary cases
}

test_wakeup_classes()
{
	local deadline=(-d -T 10000000 -P 100000000 0)

	equal 1 "$(waits wakeup -o 0)"
	equal 0 "$(waits wakeup_rt -o 0)"
	equal 1 "$(waits wakeup_rt -f 5)"
	equal 1 "$(waits wakeup_rt "${deadline[@]}")"
	equal 1 "$(waits wakeup_dl "${deadline[@]}")"
	equal 0 "$(waits wakeup_dl -f 5)"
}

test_wakeup_counts_as_the_kernel_does()
{
	local events=$tracefs/instances/latency$$ pid

	pid=$(<"$stalls/bystander_pid")
	mkdir "$events"
	put "$events/events/sched/sched_wakeup/filter" "pid == $pid"
	put "$events/events/sched/sched_wakeup/enable" 1
	put set_ftrace_pid "$pid"
	put current_tracer wakeup
	for _ in {1..25}; do
		stall ahead_of_bystander 100
	done
	count sched_wakeup: "$events/trace" >"$tmp/count"
	rmdir "$events"
	reads "$tmp/count" 25
	equal 25 "$(summary cases)"
	equal 0 "$(summary not_timed)"
}

# beside TRACER STALL: the kernel's tracer, the exact method and the sampled one see the same stall
beside()
{
	local sampled found error theirs

	grep -qw "$1" "$tracefs/available_tracers" || skip "the kernel has no $1 tracer"
	sampled=$(sibling sampled)
	put "$sampled/latency/method" sampled
	put "$sampled/current_tracer" "$1"
	put current_tracer "$1"
	put "$tracefs/options/function-trace" 0
	put "$tracefs/current_tracer" "$1"
	put "$tracefs/tracing_max_latency" 0
	: >trace
	stall "$2" 60000
	theirs=$(<"$tracefs/tracing_max_latency")
	put "$tracefs/current_tracer" nop
	put "$tracefs/options/function-trace" 1

	has '^# method: exact' trace
	within $((theirs - 200)) $((theirs + 200)) "$(<tracing_max_latency)" "exact, beside ftrace"
	[ "$1" != wakeup ] || return 0
	read -r found error _ < <(logged "ktrail_stall_$2" "$sampled")
	measures "$(($(<tracing_max_latency) - overhead / 2))" "$found" "$error" "sampled, beside exact"
}

test_irqsoff_agrees_with_the_kernel()
{
	beside irqsoff irqs
}

test_preemptoff_agrees_with_the_kernel()
{
	beside preemptoff preempt
}

test_preemptirqsoff_agrees_with_the_kernel()
{
	beside preemptirqsoff overlap
}

test_wakeup_agrees_with_the_kernel()
{
	chrt -f -p 99 "$(<"$stalls/watched_pid")"
	put set_ftrace_pid "$(<"$stalls/watched_pid")"
	beside wakeup ahead_of_watched
}

test_command_ranks_culprits_and_fails_over_the_threshold()
{
	# The line on standard error comes once a second.
	exits 4 ktrail latency irqsoff --threshold 10ms -- sh -c \
		"echo 12000 >$stalls/irqs; echo 5000 >$stalls/irqs; echo 30000 >$stalls/irqs; sleep 1.2"
	has '^== irqsoff: [0-9]+ measured, 2 of 10.0 ms or more, the longest (29|30)\.[0-9] ms' "$tmp/out"
	has '^method: (exact|sampled every 500 us)' "$tmp/out"
	has '^ +16384 - +32767 +1 #' "$tmp/out"
	has '^  1\. (29|30)\.[0-9] ms.* on CPU 0: sh-[0-9]+, context task; 2 cases took 4[12]\.' "$tmp/out"
	has '^ +ktrail_stall_irqs\+0x' "$tmp/out"
	has '^ktrail: irqsoff: longest ' "$tmp/err"
	exits 0 ktrail latency irqsoff --threshold 50ms -- sh -c "echo 12000 >$stalls/irqs"
	exits 7 ktrail latency irqsoff --threshold 10ms -- sh -c "echo 12000 >$stalls/irqs; exit 7"
	left_nothing
}

test_command_runs_all_tracers_to_json()
{
	exits 4 ktrail latency --json --threshold 20ms -a -- sh -c \
		"echo 30000 >$stalls/irqs; echo 40000 >$stalls/ahead_of_watched"
	has '^\{"failed":true,"tracers":\[\{"tracer":"irqsoff".*"preemptoff".*"wakeup"' "$tmp/out"
	has '"cpus":\[0\],"histogram":\[.*\{"from_us":32768,"cases":\[1\]\}' "$tmp/out"
	has '"context":"task","stack":\["ktrail_stall_irqs\+' "$tmp/out"
	has '"task":\{"comm":"sh","pid":[0-9]+\},"waiter":\{"comm":"watched"' "$tmp/out"
	! command -v jq >/dev/null || equal 3 "$(jq '.tracers | length' "$tmp/out")"
	left_nothing
}

# It comes last: once a CPU has had time stolen, its sections are reported later.
test_stolen_time_is_not_blamed()
{
	put latency/method sampled
	stall stolen 1
	put current_tracer irqsoff
	stall stolen 5000
	equal "" "$(logged ktrail_stall)" "a stall that was all stolen"
	equal 1 "$(summary late_from_stealing)"
	finds irqs ktrail_stall_irqs task 2000 5000
}

run_tests
