#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What the latency tracers cost: sampling beside no tracer, and wakeup beside hist triggers.

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"

rounds=([syscalls]=20000 [files]=2000 [pipes]=4000 [packets]=2000)
kinds=(syscalls files pipes packets)
switches=$((2 * rounds[pipes]))

run()
{
	best ktrail-workload "$1" "${rounds[$1]}"
}

for kind in "${kinds[@]}"; do
	base[$kind]=$(run "$kind")
done

printf '\n%-46s' "per cent of instructions added by sampling"
printf ' %9s' "${kinds[@]}"
printf '  target\n'
echo sampled >"$ktrail/latency/method"
for tracer in irqsoff preemptoff preemptirqsoff softirqsoff; do
	echo "$tracer" >"$ktrail/current_tracer"
	for kind in "${kinds[@]}"; do
		echo "${base[$kind]} $(run "$kind")"
	done | awk -v tracer="$tracer" 'BEGIN { printf "%-46s", tracer }
		{ added = 100 * ($2 - $1) / $1; printf " %9.2f", added; missed += added >= 1 }
		END { print "  under 1" (missed ? "  MISSED" : "") }'
done

each_switch()
{
	echo $((($(run pipes) - base[pipes]) / switches))
}

echo wakeup >"$ktrail/current_tracer"
ours=$(each_switch)
our_cases=$(sed -n 's/^cases: //p' "$ktrail/latency/summary")
echo nop >"$ktrail/current_tracer"

# The recipe of the kernel's histogram manual: a synthetic event, and a histogram of that.
# shellcheck disable=SC2016 # the variables are the kernel's
{
	echo 'wakeup_latency u64 lat' >"$tracefs/synthetic_events"
	echo 'hist:keys=pid:ts0=common_timestamp.usecs' >"$tracefs/events/sched/sched_wakeup/trigger"
	echo 'hist:keys=next_pid:lat=common_timestamp.usecs-$ts0:onmatch(sched.sched_wakeup).wakeup_latency($lat)' \
		>"$tracefs/events/sched/sched_switch/trigger"
	echo 'hist:keys=lat.log2' >"$tracefs/events/synthetic/wakeup_latency/trigger"
}
theirs=$(each_switch)
same_count wakeups "$(awk '/Hits:/ { print $2 }' "$tracefs/events/synthetic/wakeup_latency/hist")" \
	"$our_cases"

heading "instructions for each context switch" hist
row "a histogram of wakeup latency" "$theirs" "$ours" 3
