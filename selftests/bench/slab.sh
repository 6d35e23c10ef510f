#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The slab tracers, beside ftrace's kmem events, bpftrace and slub_debug=T.
#
# guest: --mem 1536 --append slub_debug=T,ktrail_test
# timeout: 400

# shellcheck source=selftests/bench/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/slab-lib.sh
. "$(dirname "$0")/../ktrail/slab-lib.sh"


declare -A title=([files]="files" [packets]="packets" [few]="one stack" [many]="4,096 stacks")
kinds=(files packets few many)
crowd=${CROWD:-10000000}

# timed COMMAND...: its instructions, to the nearest thousand
timed()
{
	local start=${EPOCHREALTIME/./}

	"$@"
	echo $(((${EPOCHREALTIME/./} - start) * 1000))
}

# work KIND [SWITCH]
work()
{
	case $1 in
	few | many)
		slab_set depth "$([ "$1" = few ] && echo 0 || echo 12)"
		[ -z "${2-}" ] || echo 1 >"$2"
		timed slab_do churn 8192
		[ -z "${2-}" ] || echo 0 >"$2"
		;;
	*) ktrail-workload "$1" 1000 "${@:2}" ;;
	esac
}

traced_work()
{
	echo 0 >"$1/tracing_on"
	: >"$1/trace"
	work "$2" "$1/tracing_on"
}

# each TOTAL BASE COUNT
each()
{
	awk "BEGIN { printf \"%.1f\", ($1 - $2) / $3 }"
}

# Each side is charged by its own records. Only ftrace has kfree(NULL), which favours it.
measure_stream()
{
	local dir=$1 stacks kind total

	for stacks in 0 1; do
		echo "$stacks" >"$dir/options/stacktrace"
		for kind in "${kinds[@]}"; do
			total=$(best traced_work "$dir" "$kind")
			[ "$stacks" = 1 ] || events[$dir $kind]=$(written "$dir")
			cost[$dir $stacks $kind]=$(each "$total" "${base[$kind]}" "${events[$dir $kind]}")
		done
	done
	echo 0 >"$dir/options/stacktrace"
	echo 1 >"$dir/tracing_on"
}

# measure_live NAME
measure_live()
{
	local kind

	for kind in "${kinds[@]}"; do
		cost[$1 $kind]=$(each "$(best work "$kind")" "${base[$kind]}" "${events[$ktrail $kind]}")
	done
}

# It keeps each object's stack and no more: neither its size nor its age.
measure_bpftrace()
{
	BPFTRACE_MAP_KEYS_MAX=100000 bpftrace -e '
		tracepoint:kmem:kmalloc, tracepoint:kmem:kmem_cache_alloc { @live[args->ptr] = kstack; }
		tracepoint:kmem:kfree, tracepoint:kmem:kmem_cache_free { delete(@live[args->ptr]); }
		interval:s:1 /!@ready/ { @ready = 1; printf("ready\n"); }' -B none >"$tmp/bpftrace" 2>&1 &
	until grep -q '^ready' "$tmp/bpftrace"; do
		kill -0 $! 2>/dev/null || fail "bpftrace failed: $(<"$tmp/bpftrace")"
		sleep 1
	done
	measure_live bpftrace
	kill -KILL $!
	wait $! 2>/dev/null || :
}

# Instructions for each object of a batch that is allocated and kept.
hold_batch()
{
	each "$(timed slab_do hold 100000)" "${base[hold]}" 100000
}

prepare
for kind in "${kinds[@]}"; do
	base[$kind]=$(best work "$kind")
done
slab_set size 8
base[hold]=$(timed slab_do hold 100000)
slab_set release 0
slab_set size 100

echo slab >"$ktrail/current_tracer"
measure_stream "$ktrail"
echo nop >"$ktrail/current_tracer"
echo kmem:{kmalloc,kfree,kmem_cache_alloc,kmem_cache_free} >"$tracefs/set_event"
measure_stream "$tracefs"
echo >"$tracefs/set_event"

heading "instructions for each event"
for kind in "${kinds[@]}"; do
	row "${title[$kind]} (${events[$tracefs $kind]} and ${events[$ktrail $kind]} events)" \
		"${cost[$tracefs 0 $kind]}" "${cost[$ktrail 0 $kind]}" 4
done
heading "the same with stacks"
for kind in "${kinds[@]}"; do
	row "${title[$kind]}" "${cost[$tracefs 1 $kind]}" "${cost[$ktrail 1 $kind]}" 8
done

# With the console quiet, this is the least that it can cost.
dmesg -n 1
slab_set keep 0
heading "with stack and contents" slub_debug
cost[debug]=$(each "$(timed slab_do cache 50)" 0 100)
dmesg -n 5
echo 1 >"$ktrail/options/stacktrace"
echo 200 >"$ktrail/slab/object_bytes"
echo slab >"$ktrail/current_tracer"
slab_set size 192
row "an object of about 200 bytes" "${cost[debug]}" \
	"$(each "$(best work few)" "${base[few]}" "${events[$ktrail few]}")" ""
slab_set size 100
echo 0 >"$ktrail/options/stacktrace"

echo slab_live >"$ktrail/current_tracer"
measure_live live
echo nop >"$ktrail/current_tracer"
heading "slab_live: instructions for each operation" bpftrace
if command -v bpftrace >/dev/null; then
	measure_bpftrace
else
	echo "bpftrace is not installed: make test-peers installs it"
fi
for kind in "${kinds[@]}"; do
	row "${title[$kind]}" "${cost[bpftrace $kind]:-0}" "${cost[live $kind]}" "${cost[bpftrace $kind]:+8}"
done

cd "$ktrail"
echo "$crowd" >slab/max_objects
echo slab_live >current_tracer
slab_set size 8
cost[empty]=$(hold_batch)
slab_do hold $((crowd - 200000))
cost[crowded]=$(hold_batch)
heading "slab_live with $crowd objects" empty
row "instructions for each allocation" "${cost[empty]}" "${cost[crowded]}" 0.9
heading "" allowed
row "table bytes for each object" 48 "$(each "$(slab_stat "object table bytes")" 0 "$crowd")" 1
equal 0 "$(slab_stat untracked)" "objects that found no room"
equal "$crowd" "$(sum 1 run_hold slab/live)" "objects reported"
