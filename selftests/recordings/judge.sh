#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Read what make.sh has left in $RECORDINGS. Each file must hold what its workload did, and
# Perfetto's own reader must find no error in it, and give the same rows as ours.
# Unless its guest counted instructions, a time has only a lower bound.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../host/lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/../host/agreement-lib.sh"

workload="sched_slice JOIN thread USING (utid) WHERE name = 'ktrail-workload'"

# holds FILE [EXCUSED]
holds()
{
	trace_holds "$RECORDINGS/$1" "${@:2}"
}

# The kernel's tracer has rounded its times to microseconds, and took each a moment from ours.
test_default()
{
	local switches=$RECORDINGS/default.switches times

	times=$(sed -n '1~50s/.*/(&)/p' "$switches" | paste -sd ,)
	holds default.pftrace <<-EOF
		$(wc -l <"$switches"): count(*) FROM ftrace_event WHERE name = 'sched_switch' AND $(arg next_comm) = 'ktrail-workload'
		1: count(*) > 1000 FROM $workload
		1: avg(EXISTS (SELECT 1 FROM $workload AND abs(ts - column1) < 100000)) > 0.5 FROM (VALUES $times)
		2: count(DISTINCT cpu) FROM sched_slice
		1: count(*) > 500 FROM thread_state JOIN thread USING (utid) WHERE name = 'ktrail-workload' AND waker_utid
		ktrail-workload: parent.name FROM process p JOIN process parent ON parent.upid = p.parent_upid WHERE p.name = 'ktrail-workload' ORDER BY p.pid DESC
		bash: thread.name FROM slice $threads WHERE slice.name = 'outer'
		0: count(*) FROM $workload AND ts < (SELECT ts FROM slice WHERE name = 'outer')
		a plain marker: name FROM slice WHERE category = 'ktrail.marker'
		42: CAST(value AS INT) FROM counter JOIN counter_track t ON t.id = track_id WHERE name = 'widgets'
		1: count(*) >= 2 FROM counter JOIN counter_track t ON t.id = track_id WHERE name = 'MemFree'
		1: max(value) > 0 FROM counter JOIN process_counter_track t ON t.id = track_id WHERE name = 'mem.rss'
	EOF
	need_trace_processor
}

test_events()
{
	holds events.pftrace <<-EOF
		45: sum($(arg number)) FROM ftrace_event WHERE name = 'visit'
		5: count(*) FROM ftrace_event WHERE name = 'visit' AND $(arg parity) = 'odd'
		1: count(*) > 0 FROM ftrace_event WHERE name = 'sched_process_exec' AND $(arg filename) GLOB '*/ktrail-workload'
		1: count(*) > 0 FROM ftrace_event WHERE name = 'timer_start' AND $(arg function) GLOB '[a-z]*'
		50: count(*) FROM slice $threads WHERE slice.name = 'sys_getppid' AND thread.name = 'ktrail-workload'
	EOF
	need_trace_processor
}

# The module had been unloaded, and the guest is gone.
test_graph()
{
	holds graph.pftrace <<-EOF
		1: dur >= 3000000 FROM slice WHERE name = 'graph_a'
		graph_a: a.name FROM slice b JOIN slice a ON a.id = b.parent_id WHERE b.name = 'graph_b' AND b.dur >= 2000000
		5: count(DISTINCT depth) FROM slice $threads WHERE slice.name = 'graph_recurse' AND dur >= 100000
		6: count(*) FROM slice m, slice c WHERE m.name = 'both' AND c.name IN ('graph_a', 'graph_recurse') AND c.ts BETWEEN m.ts AND m.ts + m.dur
	EOF
	need_trace_processor
}

test_profile()
{
	holds profile.pftrace <<-EOF
		1: count(*) BETWEEN 30 AND 45 FROM perf_sample $frames $callers WHERE 'graph_b' IN (f.name, g.name) OR p.parent_id IN (SELECT c.id FROM stack_profile_callsite c JOIN stack_profile_frame f ON f.id = frame_id WHERE f.name = 'graph_b')
		1: count(*) > 0 FROM stack_profile_frame f JOIN stack_profile_mapping m ON m.id = mapping WHERE m.name GLOB '*/libc.so*' AND f.name GLOB '*write*'
		1: count(*) > 0 FROM perf_sample s JOIN sched USING (utid, cpu) WHERE s.ts BETWEEN sched.ts AND ts_end
	EOF
	need_trace_processor
}

test_slab()
{
	holds slab.pftrace <<-EOF
		3: sum(count) FROM heap_profile_allocation WHERE heap_name = 'slab'
		1: count(DISTINCT ts) >= 2 FROM heap_profile_allocation
		kmalloc-: substr(f.name, 1, 8) FROM heap_profile_allocation $frames
		/ktrail_slab_test: m.name FROM heap_profile_allocation $frames $callers JOIN stack_profile_mapping m ON m.id = g.mapping
		3: CAST(value AS INT) FROM counter JOIN counter_track t ON t.id = track_id WHERE name = 'slab.objects' ORDER BY ts DESC
		200: count(*) FROM slice WHERE name = 'alloc' AND $(arg debug.bytes_req) = 100 AND $(arg debug.stack) GLOB '*vfs_write*'
		197: count(*) FROM slice WHERE name = 'free' AND $(arg debug.object) IN (SELECT $(arg debug.object) FROM slice WHERE name = 'alloc')
	EOF
	holds slab-clone.pftrace <<<'7: sum(count) FROM heap_profile_allocation'
	need_trace_processor
}

test_latency()
{
	holds latency.pftrace <<-EOF
		1: count(*) FROM slice WHERE name = 'irqsoff' AND abs(dur - 5000000) < 300000 AND $(arg debug.stack) GLOB '*ktrail_stall_irqs*' AND $(arg debug.comm) = 'bash'
		bash: $(arg debug.comm) FROM slice WHERE name = 'wakeup' AND abs(dur - 4000000) < 300000 AND $(arg debug.waiter_comm) = 'watched'
		1: count(*) FROM slice s, sched JOIN thread USING (utid) WHERE s.name = 'wakeup' AND thread.name = 'watched' AND abs(sched.ts - s.ts - s.dur) < 50000
	EOF
	need_trace_processor
}

test_slow()
{
	holds slow.pftrace.0 <<-EOF
		graph_a: name FROM slice WHERE category = 'ktrail.slow' AND dur >= 30000000
		1: count(*) > 0 FROM sched_slice
	EOF
	need_trace_processor
}

test_full_buffers()
{
	within 32768 70000 "$(stat -c %s "$RECORDINGS/RING_BUFFER.pftrace")" "size of the ring"
	holds RING_BUFFER.pftrace 'traced_buf_*' <<-EOF
		last: group_concat(name) FROM slice WHERE category = 'ktrail.marker'
		1: count(*) > 500 FROM $workload
	EOF
	holds DISCARD.pftrace 'traced_buf_*' <<-EOF
		first: group_concat(name) FROM slice WHERE category = 'ktrail.marker'
		1: value > 0 FROM stats WHERE name = 'traced_buf_chunks_discarded'
	EOF
	need_trace_processor
}

test_loss()
{
	local lost

	lost=$(<"$RECORDINGS/loss.count")
	within 1000 6000 "$lost" "events lost"
	holds loss.pftrace 'ftrace_cpu_*' <<-EOF
		$lost: sum($(arg debug.count)) FROM slice WHERE category = 'ktrail.loss'
		$lost: sum(value) FROM stats WHERE name = 'ftrace_cpu_overrun_delta'
		1: count(*) + $lost >= 5000 AND max($(arg number)) = 5000 FROM ftrace_event WHERE name = 'visit'
	EOF
	need_trace_processor
}

test_killed()
{
	holds killed.pftrace <<<"before the kill: name FROM slice WHERE category = 'ktrail.marker'"
	need_trace_processor
}

test_full_disk()
{
	holds full.pftrace <<<"1: count(*) > 500 FROM sched_slice"
	need_trace_processor
}

# A reader that is older than Perfetto's use of zstd finds nothing in the file.
test_zstd()
{
	local fact="1: count(*) > 500 FROM $workload"

	TRACE_PROCESSOR='' holds zstd.pftrace <<<"$fact"
	need_trace_processor
	echo 'SELECT count(*) > 0 AS has_rows FROM sched_slice' >sql
	"$TRACE_PROCESSOR" -q sql "$RECORDINGS/zstd.pftrace" >rows 2>err || :
	grep -qx 1 rows || skip "ktrail reads it, but this TRACE_PROCESSOR has no zstd"
	holds zstd.pftrace <<<"$fact"
}

run_tests
