#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Recording the scheduler to a file, beside trace-cmd on the kernel's own tracer.
#
# guest: --mem 2048

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

chosen=(-e sched_switch -e sched_waking)
short=3000 long=33000

# The nanoseconds for which any task has run.
run_time()
{
	awk '/^cpu0 / { print $8 }' /proc/schedstat
}

# busy COMMAND...: the instructions that all tasks run meanwhile
busy()
{
	local start

	start=$(run_time)
	"$@" &>"$tmp/log" || fail "$*: $(<"$tmp/log")" >&2
	echo $(($(run_time) - start))
	! grep -E 'overrun: [1-9]| lost ' "$tmp/log" >&2 || fail "the recording lost events" >&2
}

peer()
{
	trace-cmd record -o "$tmp/peer" --compression none "${chosen[@]}" "$@"
}

ours()
{
	ktrail record -o "$tmp/ours" "${chosen[@]}" -- "$@"
}

# measure RECORDER: the instructions and the bytes that the longer run adds, and all of its instructions
measure()
{
	local cost size whole

	cost=$(busy "$1" ktrail-workload pipes "$short")
	size=$(stat -c %s "$tmp/$1")
	whole=$(busy "$1" ktrail-workload pipes "$long")
	echo "$((whole - cost - (alone_long - alone_short))) $(($(stat -c %s "$tmp/$1") - size))" \
		"$((whole - alone_long))"
}

per_event()
{
	awk "BEGIN { printf \"%.1f\", $1 / $nr_events }"
}

# peak ROUNDS: the recorder's most resident memory, in KB
peak()
{
	local pid

	pid=$(ktrail record --background -o /dev/null "${chosen[@]}" --ring 128K 2>/dev/null)
	ktrail-workload pipes "$1" >/dev/null
	ktrail clone "$pid" -o /dev/null
	awk '/^VmHWM:/ { print $2 }' "/proc/$pid/status"
	ktrail stop "$pid" 2>/dev/null
}

command -v trace-cmd >/dev/null || exit 0
# The first runs load the programs from the host.
peer true &>/dev/null
ours true
ktrail-workload pipes 1 >/dev/null
alone_short=$(busy ktrail-workload pipes "$short")
alone_long=$(busy ktrail-workload pipes "$long")

# The kernel's own tracer says how many events a round makes.
echo 'sched_switch sched_waking' >"$tracefs/set_event"
traced_run "$tracefs" pipes "$short" >/dev/null
nr_events=$(($(written "$tracefs") * (long - short) / short))
: >"$tracefs/set_event"

read -r peer_cost peer_bytes peer_whole < <(measure peer)
read -r our_cost our_bytes our_whole < <(measure ours)

heading "recording sched_switch and sched_waking" trace-cmd
row "instructions for each event" "$(per_event "$peer_cost")" "$(per_event "$our_cost")" 2
row "millions in all, with start and end" $((peer_whole / 1000000)) $((our_whole / 1000000)) 2
row "bytes for each event; at most 12" "$(per_event "$peer_bytes")" "$(per_event "$our_bytes")" ""
((our_bytes <= 12 * nr_events)) || echo "MISSED: 12 bytes for each event"

printf '\n%-46s %10s %10s\n' "the recorder's peak memory in KB" "1x events" "4x events"
printf '%-46s %10s %10s\n' "a ring of 128 KB" "$(peak 10000)" "$(peak 40000)"
