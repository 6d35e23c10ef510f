#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# trace-cmd record from start to end, on tracefs and on ktrail.
#
# guest: --mem 3072
# kernels: 6.1 6.12 7.3

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

# busy COMMAND...: the instructions that all tasks run meanwhile
busy()
{
	local before

	before=$(awk '/^cpu0 / { print $8 }' /proc/schedstat)
	"$@" &>"$tmp/log"
	! grep -E 'overrun: [1-9]' "$tmp/log" >&2 || fail "the recording lost events"
	echo $(($(awk '/^cpu0 / { print $8 }' /proc/schedstat) - before))
}

# compare_recordings WHAT KIND ROUNDS ARGUMENT...: millions of instructions added to the workload's.
# Most of an empty recording is trace-cmd reading /proc/kallsyms.
compare_recordings()
{
	local alone wrapper record empty=() whole=()

	alone=$(busy ktrail-workload "$2" "$3")
	for wrapper in env "ktrail exec --"; do
		read -ra record <<<"$wrapper trace-cmd record -o $tmp/trace.dat --compression none ${*:4}"
		busy "${record[@]}" true >/dev/null
		empty+=($(($(busy "${record[@]}" ktrail-workload "$2" 1) / 1000000)))
		whole+=($((($(busy "${record[@]}" ktrail-workload "$2" "$3") - alone) / 1000000)))
	done
	row "$1: an empty recording" "${empty[@]}" ""
	row "$1: a whole recording" "${whole[@]}" ""
	row "$1: the whole less the empty" $((whole[0] - empty[0])) $((whole[1] - empty[1])) 2
}

heading "millions of instructions" tracefs
compare_recordings "three sched events" pipes "${ROUNDS:-300000}" -e sched_switch -e sched_waking -e sched_wakeup
[ -n "${ROUNDS-}" ] || compare_recordings "all functions" syscalls 30000 -p function
