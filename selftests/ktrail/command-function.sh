#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail function: which calls it shows.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

leaf=(function -b 2M -l ktrail_test_leaf)
line=': ktrail_test_leaf <-ktrail_test_calls'

test_the_defaults_lose_nothing_of_a_burst()
{
	exits 0 ktrail function -l ktrail_test_leaf -o "$tmp/trace" -- sh -c "echo 200000 >$calls"
	equal 200000 "$(grep -cF "$line" "$tmp/trace")" calls
	equal 200000 "$(wc -l <"$tmp/trace")" lines
	reads "$tmp/err" ''
	equal 600 "$(stat -c %a "$tmp/trace")" mode
}

test_losses_are_reported()
{
	local lost

	# The reader is held still, so that the ring has to overflow.
	exits 0 ktrail "${leaf[@]}" -b 16K -- \
		sh -c "kill -STOP \$PPID; echo 50000 >$calls; kill -CONT \$PPID"
	lost=$(sed -n 's/^ktrail: lost \([0-9]*\) of 50000 events.*/\1/p' "$tmp/err")
	within 1 49999 "${lost:-0}" lost
	equal $((50000 - lost)) "$(count "$line" "$tmp/out")" calls
}

# A command that makes 3 calls, has a grandchild make 4, and waits while this shell makes 100.
family_and_bystander()
{
	mkfifo "$tmp/turn"
	(read -r <"$tmp/turn" && act calls 100 && echo >"$tmp/turn") &
	exits 0 ktrail "${leaf[@]}" "$@" -- sh -c \
		"echo 3 >$calls; (sh -c 'echo 4 >$calls'; :); echo >$tmp/turn; read _ <$tmp/turn"
}

test_a_command_is_traced_with_its_children_only()
{
	family_and_bystander
	equal 7 "$(count "$line" "$tmp/out")" calls
	equal 2 "$(traced_pids "$tmp/out" | wc -l)" tasks
}

test_all_tasks_takes_in_bystanders()
{
	family_and_bystander --all-tasks
	equal 107 "$(count "$line" "$tmp/out")" calls
}

test_tracing_starts_at_the_exec()
{
	PATH=/no/such:/nor/this:$PATH exits 0 ktrail function -b 1M -l '__*_sys_*exec*,vfs_read' -- true
	head -n 1 "$tmp/out" >"$tmp/first"
	has ': __[a-z0-9]+_sys_execve ' "$tmp/first"
	equal 1 "$(count ': __[a-z0-9]+_sys_execve ' "$tmp/out")" execs
}

test_pid_follows_threads_that_start_later()
{
	traces_five_threads "$calls" 10 "${leaf[@]}"
	equal 50 "$(count "$line" "$tmp/out")" calls
}

test_the_reader_is_not_traced()
{
	start function -b 1M -l vfs_read
	read -r </proc/uptime
	wait_for grep -q "vfs_read" "$tmp/out"
	stop INT
	traced_pids "$tmp/out" >"$tmp/pids"
	has "^$BASHPID$" "$tmp/pids"
	lacks "^$tracer$" "$tmp/pids"
}

test_cpus_notrace_and_options()
{
	need_cpus 2
	exits 0 ktrail function -b 1M -l 'ktrail_test_*' -n ktrail_test_calls -C 1 -O noprint-parent -- \
		sh -c "taskset 1 sh -c 'echo 3 >$calls'; taskset 2 sh -c 'echo 5 >$calls'"
	equal 5 "$(count '\[001\] .*: ktrail_test_leaf$' "$tmp/out")" calls
	equal 5 "$(wc -l <"$tmp/out")" lines
}

test_a_hostile_name_cannot_drive_the_terminal()
{
	exits 0 ktrail "${leaf[@]}" -- sh -c "printf 'a\\033[2J\\233b' >/proc/self/comm; echo 1 >$calls"
	has "$line" "$tmp/out"
	lacks '[^ -~]' "$tmp/out"
}

test_refusals_give_the_reason()
{
	rejects 1 'set_ftrace_filter: no function matches' function -b 1M -l no_such -- touch "$tmp/ran"
	has '^  Command: no_such' "$tmp/err"
	has '^ +\^$' "$tmp/err"
	rejects 1 'buffer_size_kb: ' "${leaf[@]}" -b 90000G -- touch "$tmp/ran"
	rejects 1 'cannot create /no/such: No such file' "${leaf[@]}" -o /no/such -- touch "$tmp/ran"
	[ ! -e "$tmp/ran" ] || fail "the command ran"
	rejects 1 'cannot trace process 4194304: No such process' "${leaf[@]}" -p 4194304
	left_nothing
}

run_tests
