# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the benchmarks share. They run in a guest that counts one instruction as
# one nanosecond, and compare ktrail with a peer in that same guest.

set -e
# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../ktrail/lib.sh"

[ -n "${KTRAIL_ICOUNT-}" ] || fail "this needs a guest that counts instructions: use make bench"
tmp=$(mktemp -d)
# Work left over from booting would count too. Guest seconds of sleep take no time.
sleep 20
mount_ktrail

# best COMMAND...: the least of the numbers that three runs print
best()
{
	{ "$@" && "$@" && "$@"; } | sort -n | head -n 1
}

# written DIR: how many events the tracer there has been given since it was cleared
written()
{
	awk -F ': ' '/^(entries|overrun|commit overrun|dropped events|read events):/ { sum += $2 }
		END { print sum }' "$1"/per_cpu/cpu*/stats
}

# traced_run DIR KIND ROUNDS: record just the workload, and print its instructions
traced_run()
{
	echo 0 >"$1/tracing_on"
	: >"$1/trace"
	ktrail-workload "$2" "$3" "$1/tracing_on"
}

# added_cost DIR BASELINE KIND ROUNDS: instructions added for each event, and how many events
added_cost()
{
	local total events

	total=$(best traced_run "$1" "$3" "$4")
	events=$(written "$1")
	((events > 0)) || fail "$1 recorded nothing of $3" >&2
	awk "BEGIN { printf \"%.1f %d\n\", ($total - $2) / $events, $events }"
}

# These three are for a tracer of calls. They take the workloads from $rounds, and
# fill $base by workload, and $cost and $events by "DIR WORKLOAD".
declare -A rounds base cost events

measure_untraced()
{
	local kind

	for kind in "${!rounds[@]}"; do
		base[$kind]=$(best ktrail-workload "$kind" "${rounds[$kind]}")
	done
}

# measure_traced DIR
measure_traced()
{
	local kind

	for kind in "${!rounds[@]}"; do
		read -r "cost[$1 $kind]" "events[$1 $kind]" \
			< <(added_cost "$1" "${base[$kind]}" "$kind" "${rounds[$kind]}")
	done
}

# workload_rows WHAT TARGET
workload_rows()
{
	local kind

	for kind in $(printf '%s\n' "${!rounds[@]}" | sort); do
		same_count "$kind" "${events[$tracefs $kind]}" "${events[$ktrail $kind]}"
		row "$1: $kind" "${cost[$tracefs $kind]}" "${cost[$ktrail $kind]}" "$2"
	done
}

# one_function_cost DIR: instructions added for each event, with a single function hooked
one_function_cost()
{
	echo vfs_write >"$1/set_ftrace_filter"
	added_cost "$1" "${base[syscalls]}" syscalls "${rounds[syscalls]}" | cut -d ' ' -f 1
}

# line_cost DIR FILE: instructions for each line read. With its hooks in place, a
# tracer would be charged for tracing its own reader.
line_cost()
{
	local lines

	echo acct_process >"$1/set_ftrace_filter"
	lines=$(grep -vc '^#' "$1/trace")
	echo $(($(ktrail-workload drain 0 <"$1/$2") / lines))
}

# heading WHAT [PEER]
heading()
{
	printf '\n%-46s %10s %10s %7s  %s\n' "$1" "${2:-ftrace}" ktrail ratio target
}

# row WHAT PEER OURS TARGET [more]: less is better, unless the last word is "more"
row()
{
	awk -v what="$1" -v peer="$2" -v ours="$3" -v target="$4" -v more="${5-}" 'BEGIN {
		ratio = more ? ours / peer : peer / ours
		printf "%-46s %10s %10s %6.2fx  %s\n", what, peer, ours, ratio,
			target ? target "x" (ratio < target ? "  MISSED" : "") : ""
	}'
}

# same_count WHAT PEER OURS: a cost for each event means little unless both had about as many
same_count()
{
	((10 * $2 <= 12 * $3 && 10 * $3 <= 12 * $2)) || fail "$1: the peer had $2 events, and ktrail $3"
}
