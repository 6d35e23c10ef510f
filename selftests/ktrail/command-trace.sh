#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail trace.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

trace=(trace -b 8M)

# The text of each line of a trace that is of the event NAME
fields_of()
{
	sed -n "s/^.* [0-9.]*: $1: //p" "$2"
}

test_every_event_is_shown_once()
{
	exits 0 ktrail trace -e syscalls:sys_enter_getppid -o "$tmp/trace" -- \
		ktrail-workload syscalls 20000
	equal 20000 "$(count '^ ktrail-workload-[0-9]+ +\[[0-9]{3}\] +[0-9.]+: sys_enter_getppid: ' \
		"$tmp/trace")" events
	reads "$tmp/err" ''
}

test_cpus_are_merged_in_time_order()
{
	need_cpus 2
	exits 0 ktrail "${trace[@]}" -e sys_enter_getppid --json -o "$tmp/trace" -- sh -c \
		'taskset 1 ktrail-workload syscalls 5000 & taskset 2 ktrail-workload syscalls 5000; wait'
	equal 5000 "$(count '"cpu":0,.*workload' "$tmp/trace")" "events of CPU 0"
	equal 5000 "$(count '"cpu":1,.*workload' "$tmp/trace")" "events of CPU 1"
	sort -c -s -n -t : -k 2,2 "$tmp/trace"
}

test_fields_read_as_the_kernel_prints_them()
{
	local event events=(sched_process_fork sched_process_exec signal_generate sched_switch)

	printf '%s\n' "${events[@]}" >set_event
	exits 0 ktrail "${trace[@]}" "${events[@]/#/-e}" -- sh -c 'sleep 9 & sleep 0.1; kill $!; wait'
	put tracing_on 0
	cat trace >"$tmp/kernel"

	for event in "${events[@]}"; do
		fields_of "$event" "$tmp/out" >"$tmp/ours"
		fields_of "$event" "$tmp/kernel" >"$tmp/theirs"
		has . "$tmp/ours"
		equal '' "$(grep -vxFf "$tmp/theirs" "$tmp/ours" || :)" "$event, unknown to the kernel"
	done
}

test_a_filter_applies_to_the_events_before_it()
{
	exits 0 ktrail "${trace[@]}" -e sys_enter_write -f 'count == 7' -e sched_process_exec --json -- \
		sh -c 'printf 123456 >/dev/null; printf 1234567 >/dev/null'
	equal 2 "$(wc -l <"$tmp/out")" events
	has '"comm":"sh","event":"sched:sched_process_exec","fields":\{"filename":"[^"]*/sh",' "$tmp/out"
	has '"event":"syscalls:sys_enter_write","fields":\{.*"fd":1,.*"count":7[,}]' "$tmp/out"
}

test_pid_follows_threads_that_start_later()
{
	traces_five_threads /dev/null 123 "${trace[@]}" -e sys_enter_write -f 'count == 3'
}

test_events_are_shown_as_they_happen_but_not_the_readers()
{
	start "${trace[@]}" -e sys_enter_read
	read -r </proc/uptime
	wait_for grep -q "[-]$BASHPID .*sys_enter_read" "$tmp/out"
	stop INT
	lacks "[-]$tracer " "$tmp/out"
}

test_stacks_and_call_sites_have_names()
{
	exits 0 ktrail "${trace[@]}" -e kmem_cache_alloc -g -- true
	has 'kmem_cache_alloc: call_site=[a-z_][a-z0-9_.]*\+0x' "$tmp/out"
	has '<stack trace>$' "$tmp/out"
	has '^ => do_execveat_common' "$tmp/out"
}

test_losses_are_marked_and_counted()
{
	local lost total

	exits 0 ktrail trace -b 16K -e sys_enter_getppid -o "$tmp/trace" -- \
		sh -c "kill -STOP \$PPID; ktrail-workload syscalls 5000; kill -CONT \$PPID"
	read -r _ _ lost _ total _ <"$tmp/err"
	within 1 4999 "$lost" lost
	# The shell makes such a call or two of its own.
	within 5000 5002 "$total" events
	equal $((total - lost)) "$(count sys_enter_getppid "$tmp/trace")" "events shown"
	has '^CPU:[0-9]+ \[LOST ' "$tmp/trace"
}

test_a_hostile_name_cannot_drive_the_terminal()
{
	exits 0 ktrail "${trace[@]}" -e task_rename -- sh -c "printf 'a\\033[2J\\233b' >/proc/self/comm"
	has 'newcomm=a\\x1b\[2J\\x9bb' "$tmp/out"
	lacks '[^ -~]' "$tmp/out"
}

test_refusals_give_the_reason()
{
	rejects 2 'name an event with -e' trace
	rejects 2 'must follow the -e' trace -f 'pid == 1' -e sched
	rejects 1 "no event matches 'no_such'" "${trace[@]}" -e no_such
	rejects 1 'sched:sched_switch does not take that filter' "${trace[@]}" -e sched_switch -f 'frob == 1'
	has '^  Command: frob == 1' "$tmp/err"
	left_nothing
}

test_list_takes_the_same_names()
{
	exits 0 ktrail list events 'sched/*_process_f???'
	equal $'sched:sched_process_fork\nsched:sched_process_free' "$(sort "$tmp/out")" events
}

run_tests
