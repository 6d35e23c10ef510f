#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The slab_live tracer reports a test module's known leaks, and no others.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/slab-lib.sh
. "$(dirname "$0")/slab-lib.sh"

# start [MAX_OBJECTS]
start()
{
	echo "${1:-20000}" >slab/max_objects
	echo slab_live >current_tracer
}

# outstanding: how many objects the module has
outstanding()
{
	sum 1 "$in_module" slab/live
}

all_freed()
{
	echo 1 >slab/settle
	[ -z "$(<slab/live)" ]
}

# leaks_seven ACTION COUNT CACHE BYTES FUNCTION
leaks_seven()
{
	slab_do "$1" "$2"
	cat slab/live >"$tmp/live"
	equal "7 $((7 * $4)) $3 $5" "$(grep "^[0-9].*$in_module" "$tmp/live" |
		sed -E 's/^([0-9]+ [0-9]+) [0-9]+ ([^ ]+ [a-z_]+).*/\1 \2/')" "$1"
	has "^    run_$1\+0x.* $in_module" "$tmp/live"
	slab_set release 0
	equal 0 "$(outstanding)" "$1, once released"
}

test_every_path_is_exact()
{
	local own small large=$((8 * $(getconf PAGESIZE)))

	own=$(slot ktrail_test)
	small=$(slot kmalloc-128)
	echo :mod:ktrail_slab_test >slab/callers
	start
	leaks_seven kmalloc 200 kmalloc-128 "$small" get_kmalloc
	leaks_seven cache 200 ktrail_test "$own" get_cache
	leaks_seven cache_kfree 200 ktrail_test "$own" get_cache
	leaks_seven bulk 200 ktrail_test "$own" get_bulk
	leaks_seven mixed 200 kmalloc-128 "$small" get_kmalloc
	leaks_seven rcu 200 kmalloc-128 "$small" get_kmalloc
	leaks_seven headless 20 kmalloc-128 "$small" get_kmalloc
	leaks_seven large 20 kmalloc-large "$large" get_large
	leaks_seven large_rcu 20 kmalloc-large "$large" get_large
	slab_set size $((large - 1))
	leaks_seven kmalloc 20 kmalloc-large "$large" get_kmalloc
	slab_set size 100
	leaks_seven in_place 200 kmalloc-512 "$(slot kmalloc-512)" resize
	leaks_seven moved 200 kmalloc-1k "$(slot kmalloc-1k)" resize
	[ ! -e "$slab_test/do_nolock" ] || leaks_seven nolock 200 kmalloc-128 "$small" get_nolock
	[ ! -e "$slab_test/do_rcu_nolock" ] || leaks_seven rcu_nolock 200 kmalloc-128 "$small" get_nolock
	slab_do failing 10
	reads slab/live ""
	equal "$(slab_stat allocations)" "$(slab_stat frees)" frees
}

# No module can prefill a sheaf. Where there are sheaves, the tree of a task's mappings does.
test_the_nodes_of_a_finished_task_are_all_freed()
{
	echo maple_node >slab/caches
	echo 1 >set_event_pid
	start
	(
		echo "$BASHPID" >set_event_pid
		exec ktrail-workload faults 100
	) >/dev/null
	within 50 100000 "$(slab_stat allocations)" allocations
	wait_for all_freed
}

test_frees_in_interrupts_under_load()
{
	local churner

	need_cpus 2
	start 200000
	while :; do cat /proc/self/maps; done >/dev/null &
	churner=$!
	slab_do remote 100000
	kill "$churner"
	equal 7 "$(outstanding)"
	equal "0 0" "$(slab_stat stale) $(slab_stat untracked)" "stale and untracked"
	equal $((200000 * 32)) "$(slab_stat "object table bytes")"
	lacks '^[0-9].* \[ktrail(_slab)?\]' slab/live
}

test_order_age_waste_and_lifetimes()
{
	local wasted=$(($(slot kmalloc-128) - 100))

	echo :mod:ktrail_slab_test >slab/callers
	start
	slab_do linger 300
	awk '$2 > 300e6 && $3 == 1 { found++ } END { exit !(found == 1 && NR == 1) }' slab/lifetimes

	slab_do kmalloc 100
	equal "7 100 $((100 * wasted))" "$(awk '/get_kmalloc/ { print $1, $3, $5 }' slab/usage)"
	sleep 0.3
	slab_do large 7
	equal "kmalloc-large kmalloc-128" "$(awk '/^[0-9]/ { print $4 }' slab/live | xargs)" order
	within 300 1000000 "$(sum 3 get_kmalloc slab/live)" "oldest"
	echo 300 >slab/min_age_ms
	equal 7 "$(sum 1 get_kmalloc slab/live)"
	echo 1000000 >slab/min_age_ms
	reads slab/live ""
	echo 0 >slab/min_age_ms

	# While tracing is off no object is taken in, but frees still count.
	echo 0 >tracing_on
	slab_do cache 10
	equal 14 "$(outstanding)"
	slab_set release 0
	equal 0 "$(outstanding)"

	refused slab/max_objects 1000 busy "cannot change while slab_live runs"
	refused slab/sample_bytes 1000 busy "cannot change while slab_live runs"
	echo nop >current_tracer
	reads slab/live "# slab_live is not the current tracer"
}

test_pid_filter_sees_the_frees_of_other_tasks()
{
	start
	(
		echo "$BASHPID" >set_event_pid
		slab_do cache 50
	)
	slab_do kmalloc 50
	equal 7 "$(outstanding)"
	slab_set release 0
	equal 0 "$(outstanding)"
}

test_full_tables_keep_charging_the_call_site()
{
	echo descend >slab/callers
	echo 8 >slab/max_sites
	start 64
	slab_set size 1024
	slab_do stacks 1024
	has '^# overflow: the object table' slab/live
	has '^# overflow: a stack table' slab/live
	has '^    # untracked: ' slab/live
	equal $((1024 * $(slot kmalloc-1k))) "$(sum 2 ' descend\+' slab/live)" bytes
	within $((1024 - 112)) $((1024 - 64)) "$(slab_stat untracked)"
}

test_full_stack_table_keeps_charging_the_call_site()
{
	echo descend >slab/callers
	start
	slab_set depth 48
	slab_do churn 25000
	lacks '^not stored: 0' "$ktrail/stack_table"
	slab_set size 1024
	slab_do stacks 1024
	has '^# overflow: a stack table' slab/live
	equal $((1024 * $(slot kmalloc-1k))) "$(sum 2 ' descend\+' slab/live)" bytes
}

test_sampling_estimates_the_bytes()
{
	local bytes

	bytes=$((8000 * $(slot kmalloc-128)))
	echo run_hold get_large >slab/callers
	echo $((bytes / 1000)) >slab/sample_bytes
	start
	slab_do hold 8000
	slab_do large 20
	has '^# estimated' slab/live
	# A thousand are expected, and a fifth of that is over six standard deviations.
	within 800 1220 "$(slab_stat allocations)" samples
	within $((bytes * 4 / 5)) $((bytes * 6 / 5)) "$(sum 2 run_hold slab/live)" bytes
	equal 7 "$(sum 1 get_large slab/live)" "objects above the period"
}

test_leaks_keep_their_names_when_the_module_goes()
{
	rmmod ktrail_slab_test
	echo :mod:ktrail-slab-test >slab/callers
	start
	load ktrail_slab_test lose_in_init=3
	slab_do lose 5
	rmmod ktrail_slab_test
	load ktrail_visitor
	cat slab/live >"$tmp/live"
	rmmod ktrail_visitor
	equal 3 "$(sum 1 "(ktrail_slab_test_init|init_module)\+.* $in_module" "$tmp/live")"
	equal 5 "$(sum 1 "run_lose\+.* $in_module" "$tmp/live")"
	equal 8 "$(sum 1 . "$tmp/live")"
}

test_refuses_to_run_blind()
{
	start
	fails_with "write error" put /proc/sys/kernel/ftrace_enabled 0
	reads /proc/sys/kernel/ftrace_enabled 1
	echo nop >current_tracer
	echo $((1 << 30)) >slab/max_objects
	refused current_tracer slab_live "allocate memory" "not enough memory"
}

run_tests
