#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# In a guest: recordings of known work, into $RECORDINGS. judge.sh has a test of each name.

# shellcheck source=selftests/ktrail/record-lib.sh
. "$(dirname "$0")/../ktrail/record-lib.sh"

enter_test()
{
	mount_ktrail
	cd "$RECORDINGS" || exit
}

# The kernel's own tracer watches too, on the same clock.
test_default()
{
	make_peer
	put "$peer/trace_clock" boot
	put "$peer/events/sched/sched_switch/filter" 'next_comm == "ktrail-workload"'
	put "$peer/set_event" sched_switch
	# shellcheck disable=SC2016 # for the inner shell
	exits 0 ktrail record -o default.pftrace -- bash -c '
		exec >"$0/trace_marker"
		echo "B|$$|outer"
		echo "C|$$|widgets|42"
		taskset -c 1 ktrail-workload pipes 1000 >/dev/null
		echo "a plain marker"
		echo "E|$$"' "$ktrail"
	put "$peer/tracing_on" 0
	sed -nE 's/.* ([0-9]+)\.([0-9]{6}): sched_switch: .*/\1\2000/p' "$peer/trace" >default.switches
}

test_events()
{
	load ktrail_visitor
	exits 0 ktrail record -o events.pftrace -z deflate -e visit,sched,irq,raw_syscalls,timer_start -- \
		bash -c 'echo 9 >/sys/module/ktrail_visitor/parameters/visit; ktrail-workload syscalls 50; sleep 0.05'
	rmmod ktrail_visitor
}

test_graph()
{
	load ktrail_graph_test
	exits 0 ktrail record -o graph.pftrace --graph graph_a,graph_recurse,vfs_write \
		-l 'graph_*:mod:ktrail_graph_test,vfs_write' -e workqueue_execute_start,workqueue_execute_end -- \
		bash -c "exec 3>$ktrail/trace_marker; echo 'B|1|both' >&3
			echo 1000 >$graph/spin; echo 5 >$graph/recurse; echo E >&3"
	rmmod ktrail_graph_test
}

# A hundred objects are allocated. Seven are kept through several dumps, and three of a second lot.
test_slab()
{
	local module=/sys/module/ktrail_slab_test/parameters

	load ktrail_slab_test
	exits 0 ktrail record -o slab.pftrace -c - -- bash -c "
		echo 100 >$module/do_kmalloc
		ktrail clone slab -o slab-clone.pftrace
		sleep 0.5
		echo 0 >$module/release
		echo 3 >$module/keep
		echo 100 >$module/do_kmalloc" <<-EOF
			unique_session_name: "slab" write_into_file: true
			data_sources { config { name: "ktrail.slab" slab_config {
			  callers: ":mod:ktrail_slab_test" max_objects: 4096
			  counter_period_ms: 200 dump_interval_ms: 200 record_stacks: true } } }
		EOF
	put "$module/release" 0
	rmmod ktrail_slab_test
}

test_latency()
{
	load ktrail_stall
	exits 0 ktrail record -o latency.pftrace --latency --threshold 2ms -a --stop-on latency --after 2 -- \
		bash -c "echo 5000 >$stalls/irqs; echo 4000 >$stalls/ahead_of_watched; sleep 20; false"
	rmmod ktrail_stall
}

test_slow()
{
	load ktrail_graph_test
	background --slow graph_a --threshold 20ms --snapshot-on slow -o slow.pftrace
	put "$graph/spin" 10000
	wait_for test -s slow.pftrace.0
	ktrail stop "$session"
	rmmod ktrail_graph_test
}

test_profile()
{
	load ktrail_graph_test
	exits 0 ktrail record -o profile.pftrace --profile -F 2000 -- bash -c "echo 10000 >$graph/spin"
	rmmod ktrail_graph_test
}

test_full_buffers()
{
	local policy sessions=()

	for policy in RING_BUFFER DISCARD; do
		background -o "$policy.pftrace" -c - <<-EOF
			buffers { size_kb: 64 fill_policy: $policy }
			data_sources { config { name: "linux.ftrace" ftrace_config {
			  ftrace_events: ["sched/sched_switch", "sched/sched_waking", "ftrace/print"] } } }
			data_sources { config { name: "linux.process_stats" } }
		EOF
		sessions+=("$session")
	done
	put "$ktrail/trace_marker" first
	# The CPUs are read in turn, so a clone makes sure that each marker is in its place.
	ktrail clone "${sessions[0]}" -o /dev/null
	ktrail clone "${sessions[1]}" -o /dev/null
	taskset -c 1 ktrail-workload pipes 5000
	for session in "${sessions[@]}"; do
		ktrail clone "$session" -o /dev/null
	done
	put "$ktrail/trace_marker" last
	for session in "${sessions[@]}"; do
		ktrail stop "$session"
	done
}

test_loss()
{
	load ktrail_visitor
	background -o loss.pftrace -e visit -b 16K
	kill -STOP "$session"
	visit 5000
	kill -CONT "$session"
	exits 0 ktrail stop "$session"
	sed -nE 's/.* lost ([0-9]+) of .*/\1/p' "$tmp/err" >loss.count
	rmmod ktrail_visitor
}

test_killed()
{
	background -o killed.pftrace
	put "$ktrail/trace_marker" 'before the kill'
	wait_for grep -q 'before the kill' killed.pftrace
	kill -KILL "$session"
	wait_for is_tidy
}

test_full_disk()
{
	mount -t tmpfs -o size=64k none "$tmp"
	ktrail record -o "$tmp/trace" -- taskset -c 1 ktrail-workload pipes 5000 2>full.err || :
	cp "$tmp/trace" full.pftrace
	umount "$tmp"
	has 'cannot write to .*: No space left on device' full.err
}

test_zstd()
{
	exits 0 ktrail record -o zstd.pftrace -z zstd -- taskset -c 1 ktrail-workload pipes 500
}

run_tests
