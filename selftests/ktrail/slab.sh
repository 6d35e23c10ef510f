#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The slab tracer's records, and the filters.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/slab-lib.sh
. "$(dirname "$0")/slab-lib.sh"

hex='0x[0-9a-f]{16}'

start()
{
	await_hashing
	echo 4096 >slab/max_objects
	echo slab >current_tracer
}

# events: put the trace in $tmp/events, with each record on one line, and clear it
events()
{
	awk '/^#/ { next } /(TRACE|DEFER) / { printf "%s%s", n++ ? "\n" : "", $0; next }
		{ printf " |%s", $0 } END { print "" }' trace >"$tmp/events"
	: >trace
}

# counts ALLOCS FREES WHAT: in the trace since the last time
counts()
{
	events
	equal "$1 $2" "$(count ' alloc 0x' "$tmp/events") $(count ' free 0x' "$tmp/events")" "$3"
}

has_frees()
{
	(($(count ' free 0x' trace) >= $1))
}

test_records_match_the_kernels_events()
{
	local peer=$tracefs/instances/$instance event

	mkdir "$peer"
	echo "$BASHPID" >"$peer/set_event_pid"
	echo "$BASHPID" >set_event_pid
	start
	for event in kmalloc kfree kmem_cache_alloc kmem_cache_free; do
		echo 1 >"$peer/events/kmem/$event/enable"
	done
	for event in kmalloc cache cache_kfree large; do
		slab_do "$event" 20
	done
	echo 0 >"$peer/tracing_on"
	echo 0 >tracing_on
	grep -E "call_site=(get|put)_.*$in_module" "$peer/trace" | sed -E 's/.*call_site=(.*) ptr=([0-9a-f]+)( name=[^ ]*)?/\1 \2/
		s/ accounted=.*//' >"$tmp/theirs"
	rmdir "$peer"

	events
	grep -E "call_site=(get|put)_.*$in_module" "$tmp/events" >"$tmp/ours"
	equal $((4 * (20 + 13))) "$(wc -l <"$tmp/ours")" records
	sed -E 's/.* 0x([0-9a-f]+) inuse.*call_site=(.*\])/\2 \1/' "$tmp/ours" | diff "$tmp/theirs" -
	equal 33 "$(count "TRACE kmalloc-128 (alloc|free) $hex inuse=[0-9]+ fp=$hex \|" "$tmp/ours")"
	equal 66 "$(count 'TRACE ktrail_test ' "$tmp/ours")"
	equal 33 "$(count 'TRACE kmalloc-large ' "$tmp/ours")"
	lacks 'Object|=>' "$tmp/events"
}

test_silent_paths_have_one_record_each()
{
	echo :mod:ktrail_slab_test >slab/callers
	start
	slab_do bulk 40
	counts 40 33 bulk
	equal 73 "$(count 'ktrail_test .* via=bulk call_site=(get|put)_bulk' "$tmp/events")"
	slab_do in_place 10
	counts 20 13 krealloc
	equal 10 "$(count 'via=krealloc call_site=resize.* bytes_req=500' "$tmp/events")"
	if [ -e "$slab_test/do_nolock" ]; then
		slab_do nolock 10
		counts 10 3 nolock
	fi

	slab_set size 200000
	slab_do kmalloc 10
	counts 10 3 "large, which can fire its tracepoint twice"
	slab_set size 100

	# A kernel with sheaves frees none until it has a sheaf full, or the cache is shrunk.
	slab_do rcu 27
	echo 1 >/sys/kernel/slab/kmalloc-128/shrink
	wait_for has_frees 20
	counts 27 20 kfree_rcu
	equal 20 "$(count "DEFER kmalloc-128 kfree_rcu $hex \| call_site=put_rcu" "$tmp/events")"
}

test_contents_and_stacks()
{
	echo ktrail_test >slab/caches
	echo 1 >options/stacktrace
	echo 20 >slab/object_bytes
	start
	slab_do pattern 1
	slab_do bulk 1
	events
	has ' free .*\|Object [0-9a-f]+: 00 01 02 .* 0e 0f  \.{16} \|Object [0-9a-f]+: 10 11 12 13 +\.{4} \| =>' \
		"$tmp/events"
	equal 2 "$(count '\| => run_pattern.*\| => param_attr_store' "$tmp/events")"
	has 'node=-1 \| => get_bulk.*\| => run_bulk.*\| => param_attr_store' "$tmp/events"

	echo 4000 >slab/object_bytes
	slab_do pattern 1
	equal 13 "$(count '^Object ' trace)" "lines for 200 bytes"
	refused slab/object_bytes 4001 Invalid "from 0 to 4000"
}

test_filters()
{
	local size

	printf '\xef\xbb\xbfktrail_t?st,\r\n  kmalloc-large # two\r\n' >"$tmp/list"
	cat "$tmp/list" >slab/caches
	reads slab/caches $'ktrail_t?st\nkmalloc-large'
	echo 'ktrail_t?st' >slab/caches
	start
	slab_do cache 10
	slab_do kmalloc 10
	counts 10 3 caches

	echo 'get_km*:mod:ktrail_slab_test get_large' >slab/callers
	echo >slab/caches
	: >trace
	slab_do cache 10
	slab_do kmalloc 10
	slab_do large 9
	counts 19 5 callers

	echo 100 >slab/min_size
	echo 101 >slab/max_size
	for size in 99 100 101 102; do
		slab_set size "$size"
		slab_do kmalloc 10
	done
	counts 20 6 sizes
	refused slab/min_size 102 Invalid "above slab/max_size"

	slab_set size 100
	slab_set keep 0
	echo $((10 * $(slot kmalloc-128))) >slab/sample_bytes
	slab_do kmalloc 2000
	events
	within 120 280 "$(count ' alloc ' "$tmp/events")" samples
	equal "$(count ' alloc ' "$tmp/events")" "$(count ' free ' "$tmp/events")" "frees of samples"
}

test_address_filter_takes_real_and_hashed()
{
	local form real shown

	echo ktrail_test >slab/caches
	start
	for form in real shown; do
		echo >slab/address
		slab_do cache 7
		real=$(printf '%x' "$(<"$slab_test/last")")
		shown=$(sed -n 's/.* alloc \(0x[0-9a-f]*\) .*/\1/p' trace | tail -n 1)
		echo "${!form}" >slab/address
		reads slab/address "$shown"
		: >trace
		slab_set release 0
		counts 0 1 "$form $real"
		has " free $shown " "$tmp/events"
	done
}

test_an_alias_stands_for_its_merged_cache()
{
	need_merging
	echo ktrail_second >slab/caches
	has '^# ktrail_second is merged into ktrail_first' slab/caches
	start
	slab_do second 8
	slab_do first 8
	slab_do cache 8
	counts 16 2 "both users"
	equal 18 "$(count 'TRACE ktrail_first ' "$tmp/events")"
}

test_names_outlive_their_caches()
{
	local i

	echo 'ktrail_fleeting_*' >slab/caches
	has '^# .* matched no cache' slab/caches
	start
	for i in 1 2 3; do
		slab_do fleeting "$i"
	done
	equal "1 1 2 2 3 3" "$(sed -n 's/.*TRACE ktrail_fleeting_\([0-9]\) .*/\1/p' trace | xargs)"
}

test_does_not_trace_itself()
{
	start
	cat trace slab/stats >/dev/null
	echo 0 >tracing_on
	has 'TRACE ' trace
	lacks 'call_site=.* \[ktrail(_slab)?\]' trace
}

test_bad_input_changes_nothing()
{
	echo dentry >slab/caches
	refused slab/caches "dentry dentyr" Invalid "no cache is named dentyr"
	refused slab/caches $'a\033b*' Invalid "printable ASCII"
	refused slab/caches '!dentry' Invalid "! is not supported"
	echo vfs_read >slab/callers
	refused slab/callers a:b Invalid "expected FUNCTION"
	refused slab/callers :mod: Invalid "expected FUNCTION"
	refused slab/callers vfs_read+0x10 Invalid "no offset"
	refused slab/address zebra Invalid hexadecimal
	refused slab/address 7fff12345678 Invalid "neither a kernel address"
	refused slab/settle 2 Invalid "expected 1"
}

test_degrades_without_btf()
{
	rmmod ktrail_slab || skip "the plugin is in use"
	export -f load
	suite_dir=$suite_dir unshare -m bash -c 'mount -t tmpfs none /sys/kernel/btf && load ktrail_slab'
	has '^slab: ok \(no cache names.*cannot be opened' "$ktrail/features"
	refused slab/caches dentry "No such device" "caches have no names"
	echo :mod:ktrail_slab_test >slab/callers
	start
	slab_do bulk 10
	counts 10 3 bulk
	has "TRACE \? alloc $hex inuse=\? fp=\?" "$tmp/events"

	echo slab_live >current_tracer
	slab_do rcu 30
	has '^# caches have no names' slab/live
	equal 7 "$(sum 1 ' \? get_kmalloc' slab/live)"
	echo nop >current_tracer
	rmmod ktrail_slab
}

run_tests
