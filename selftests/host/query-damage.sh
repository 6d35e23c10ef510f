#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Traces that are cut short, corrupt or built to exhaust the reader.

# shellcheck source=selftests/host/query-lib.sh
. "$(dirname "$0")/query-lib.sh"

names='SELECT name FROM slice'

# instant NAME: a packet of 14 bytes, for a name of one letter
instant()
{
	echo "1{ 10=1 8=5 11{ 9=3 23\"$1\" } }"
}

# spoil FILE OFFSET BYTES
spoil()
{
	printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# stat_is NAME VALUE ARGUMENT...
stat_is()
{
	gives "$2" "${@:3}" "SELECT value FROM stats WHERE name = '$1'"
	has "$1" err
}

test_a_cut_anywhere_leaves_the_whole_packets()
{
	local size whole

	echo "$(instant a) $(instant b) $(instant c)" | spell >whole
	equal 42 "$(stat -c %s whole)" size
	for ((size = 14; size <= 42; size++)); do
		head -c "$size" whole >trace
		whole=$((size / 14))
		gives "$whole,$((size % 14))" trace \
			"SELECT (SELECT count(*) FROM slice), value FROM stats WHERE name = 'trace_truncated_bytes'"
		if ((size % 14)); then
			has "at byte $((whole * 14)): it ends inside a packet" err
		else
			reads err ''
		fi
	done
}

test_reading_goes_on_after_corruption()
{
	local damage

	# A wrong tag, a length past the end, a short length, and a broken field
	for damage in '14 \xff' '15 \x7f' '15 \x01' '16 \x07'; do
		echo "$(instant a) $(instant b) $(instant c)" | spell >trace
		spoil trace "${damage% *}" "${damage#* }"
		gives 'a c' trace "$names"
		has 'at byte 14: it is corrupt' err
		stat_is trace_corrupt_bytes 14 trace
	done
}

test_a_hole_costs_only_what_it_touches()
{
	ktrail-tracegen compact 200000 >trace
	dd if=/dev/zero of=trace bs=4096 seek=100 count=10 conv=notrunc status=none
	exits 0 query trace --assert 'SELECT count(*) BETWEEN 195000 AND 196000 FROM sched_slice'
	has 'bytes skipped as corrupt' err
}

test_damaged_compression()
{
	local method many

	many=$(for i in {1..20000}; do instant "$i"; done)
	for method in 50z 133Z; do
		echo "$(instant a) 1{ $method{ $(instant b) } } $(instant c)" | spell >trace
		gives 'a b c' trace "$names"
		spoil trace 20 '\x55\x55'
		gives 'a c' trace "$names"
		stat_is trace_decompression_errors 1 trace

		echo "1{ $method{ $(instant a) 1{ $method{ $(instant b) } } } }" | spell >trace
		gives a trace "$names"
		has 'a compressed packet holds another' err

		echo "1{ $method{ $many } }" | spell | head -c -100 >trace
		exits 0 query trace --assert 'SELECT count(*) BETWEEN 10000 AND 19999 AND max(id) + 1 = max(0 + name) FROM slice'
		has 'it ends inside a packet' err
	done
	spell <<<"$many" | gzip | head -c -100 >trace
	exits 0 query trace --assert 'SELECT count(*) BETWEEN 10000 AND 19999 FROM slice'
	has 'gzip stream is damaged or cut short' err
}

test_what_is_no_trace_is_refused()
{
	: >empty
	exits 1 query empty 'SELECT 1'
	has 'empty: it is empty' err
	printf '\n{"traceEvents": []}\n' >text
	exits 1 query text 'SELECT 1'
	has 'no packet of a Perfetto trace' err
}

test_unpacking_is_limited()
{
	local i

	# A packet of 1 MiB that takes 100 bytes
	printf '1{ 133Z{ 1{ 10=1 900"%*s" } } }' $((1 << 20)) '' | spell >one
	{ instant a | spell && for i in {1..300}; do echo one; done | xargs cat && instant b | spell; } >trace
	gives a trace "$names"
	has 'it unpacks to too much.*--max-size' err
	gives 'a b' trace --max-size 1G "$names"
	stat_is trace_over_size_limit 1 trace --max-size 2M

	{ instant a | spell && head -c 3M /dev/zero; } | gzip >trace
	stat_is trace_over_size_limit 1 trace --max-size 1M

	printf '%s 1{ 133Z{ 1{ 900"%*s" } } } %s' "$(instant a)" $((65 << 20)) '' "$(instant b)" | spell >trace
	gives 'a b' trace "$names"
	has 'a packet unpacks to more than 64 MiB' err
}

test_nesting_is_limited()
{
	{
		printf '1{ 10=1 8=1 11{ 9=3 4{ 10"a" 4=1 } 4{ 10"b"'
		printf ' 11{ 10"c"%.0s' {1..1000}
	} | spell >trace
	gives debug.a trace 'SELECT key FROM args'
	stat_is trace_over_limits 1 trace

	{
		printf '1{ 10=1 8=%d 11{ 9=1 } }' {1..600}
		printf '1{ 10=1 8=%d 11{ 9=2 } }' {601..1200}
	} | spell >trace
	gives 512,511,177,1199 trace 'SELECT count(*), max(depth), min(dur), max(dur) FROM slice'
	stat_is trace_over_limits 88 trace

	echo '1{ 10=1 60{ 1=1 5=2 } } 1{ 10=1 60{ 1=2 5=1 } } 1{ 10=1 8=1 11{ 9=3 11=1 23"a" } }' | spell >trace
	gives a trace "$names"
	stat_is trace_over_limits 1 trace
}

test_what_cannot_be_used_is_counted()
{
	spell >trace <<-'EOF'
		1{ 10=1 1{ 2{ 1=1 2=1 3{ } } } }
		1{ 10=1 1{ 1=0 4{ 5"a" 1{ ,1,1,1 } 2{ ,0,0,0 } 3{ ,1,2,3 } 4{ ,0,0,0 } 6{ ,0,0,1 } } } }
		1{ 10=1 8=5 58=9 11{ 9=3 } }
		1{ 10=1 8=5 2{ 1=1 } }
		1{ 10=1 8=5 66{ 4=9 } }
	EOF
	gives 'clock_sync_failure compact_sched_has_parse_errors ftrace_bundle_tokenizer_errors stackprofile_invalid_callstack_id trace_malformed_messages' \
		trace "SELECT name FROM stats WHERE value AND severity != 'info' ORDER BY name"
	equal 5 "$(wc -l <err)" warnings
	gives 1 trace 'SELECT count(*) FROM sched_slice'
}

run_tests
