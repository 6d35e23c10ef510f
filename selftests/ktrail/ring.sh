#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Records are all kept or all counted, in order, whatever is done to the buffer.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

leaf='ktrail_test_leaf <-ktrail_test_calls$'

# on_cpu CPU ACTION NUMBER
on_cpu()
{
	taskset -c "$1" bash -c "echo $3 >/sys/module/ktrail_test/parameters/$2"
}

# The sum of the LOST lines of a file.
lost_in()
{
	awk '/^CPU:[0-9]+ \[LOST/ { sum += $3 } END { print sum + 0 }' "$1"
}

accounted()
{
	echo $(($(stat_sum 'read events') + $(stat_sum entries) + $(stat_sum overrun) +
		$(stat_sum 'dropped events') + $(stat_sum 'commit overrun')))
}

# The time column never goes back.
in_order()
{
	awk '!/^(#|CPU:)/ { if ($4 + 0 < last) { print; exit 1 } last = $4 + 0 }' "$1" ||
		fail "$1 is out of order"
}

test_each_call_gives_one_record()
{
	trace_functions ktrail_test_leaf
	act calls 100000
	equal 100000 "$(count "$leaf" trace)"
	has '^# entries-in-buffer/entries-written: 100000/100000 ' trace
	drain trace_pipe >"$tmp/pipe"
	equal 100000 "$(count "$leaf" "$tmp/pipe")"
	equal 100000 "$(stat_sum 'read events')"
	equal 0 "$(count '^[^#]' trace)" "lines left after consuming"
}

test_overwriting_keeps_the_newest_and_counts_the_rest()
{
	echo 8 >buffer_size_kb
	trace_functions ktrail_test_leaf
	on_cpu 0 calls 20000
	taskset -c 0 bash -c 'echo newest >trace_marker'
	has "entries-written: $(stat_sum entries)/20001 " trace
	equal 20001 "$(accounted)"
	drain trace_pipe >"$tmp/pipe"
	has '^CPU:0 \[LOST [0-9]+ EVENTS\]$' <(head -n 1 "$tmp/pipe")
	has 'newest$' <(tail -n 1 "$tmp/pipe")
	equal 20000 $(($(count "$leaf" "$tmp/pipe") + $(lost_in "$tmp/pipe")))
}

test_discarding_keeps_the_oldest_and_counts_the_rest()
{
	echo 8 >buffer_size_kb
	echo 0 >options/overwrite
	trace_functions ktrail_test_leaf
	taskset -c 0 bash -c 'echo oldest >trace_marker'
	on_cpu 0 calls 20000
	equal 0 "$(stat_sum overrun)"
	equal 20001 "$(accounted)"
	drain trace_pipe >"$tmp/pipe"
	has 'oldest$' <(head -n 1 "$tmp/pipe")
	has LOST <(tail -n 1 "$tmp/pipe")
	equal 20000 $(($(count "$leaf" "$tmp/pipe") + $(lost_in "$tmp/pipe")))
	on_cpu 0 calls 10
	equal 10 "$(count "$leaf" trace)" "calls once there is room again"
}

test_a_racing_reader_accounts_for_everything()
{
	local mode

	need_cpus 2
	echo 16 >buffer_size_kb
	trace_functions ktrail_test_leaf
	for mode in 1 0; do
		echo "$mode" >options/overwrite
		: >trace
		echo 1 >tracing_on
		taskset -c 1 cat trace_pipe >"$tmp/pipe" &
		on_cpu 0 calls 300000
		wait_for test -s "$tmp/pipe"
		echo 0 >tracing_on
		wait $!
		equal 300000 $(($(count "$leaf" "$tmp/pipe") + $(lost_in "$tmp/pipe")))
		equal 300000 "$(accounted)"
		in_order "$tmp/pipe"
	done
}

test_task_softirq_hardirq_and_nmi_writers_nest()
{
	local calls names=(task softirq hardirq nmi) columns=('\.' '[s.]' '[hH]' '[zZ]') i

	need_cpus 2
	echo 0 >options/overwrite
	echo 16000 >per_cpu/cpu0/buffer_size_kb
	trace_functions 'ktrail_test_in_*'
	act nest 200
	IFS=, read -ra calls </sys/module/ktrail_test/parameters/nested
	cat trace >"$tmp/trace"
	equal $((calls[0] + calls[1] + calls[2] + calls[3])) "$(accounted)"
	equal 0 $(($(stat_sum 'dropped events') + $(stat_sum 'commit overrun'))) lost
	for i in 0 1 2 3; do
		equal "${calls[i]}" "$(count "\] ..${columns[i]}.. .* ktrail_test_in_${names[i]} " "$tmp/trace")" \
			"${names[i]} calls"
	done
	[ "$(uname -m)" != x86_64 ] || equal 10000 "${calls[3]}" "NMI calls"
	in_order "$tmp/trace"
}

test_cpus_are_merged_in_time_order()
{
	local clock i

	need_cpus 2
	for clock in local global counter mono mono_raw boot tai; do
		echo "$clock" >trace_clock
		has "\[$clock\]" trace_clock
		for i in 1 2 3 4; do
			taskset -pc $((i % 2)) "$BASHPID" >/dev/null
			echo "mark $i" >trace_marker
		done
		equal "1 2 3 4" "$(awk '/mark [0-9]/ { print $NF }' trace | xargs)" "order on $clock"
		equal "1 3" "$(awk '/mark [0-9]/ { print $NF }' per_cpu/cpu1/trace | xargs)"
	done
}

# The marks of the two tracers alternate, so their times must too, across short and long gaps.
test_the_local_clock_is_the_kernels()
{
	local pause

	make_peer
	taskset -pc 0 "$BASHPID" >/dev/null
	for pause in 0 0 0.01 0 0.3 0 2.2 0; do
		echo ours >trace_marker
		echo theirs >"$peer/trace_marker"
		[ "$pause" = 0 ] || sleep "$pause"
	done
	cat trace "$peer/trace" >"$tmp/both"
	equal "$(printf 'ours theirs %.0s' {1..8} | xargs)" \
		"$(awk '!/^#/ { print $4, $NF }' "$tmp/both" | sort -n | cut -d ' ' -f 2 | xargs)"
}

test_resizing_keeps_records()
{
	trace_functions ktrail_test_leaf
	on_cpu 0 calls 5000
	cat trace >"$tmp/before"
	echo 4000 >buffer_size_kb
	diff "$tmp/before" trace
	echo 100 >per_cpu/cpu0/buffer_size_kb
	diff "$tmp/before" trace
	echo 20 >buffer_size_kb
	within 1000 2500 "$(stat_sum entries)"
	equal 5000 "$(accounted)"
	equal "$(tail -n 1 "$tmp/before")" "$(tail -n 1 trace)"
}

test_resizing_under_a_writer_loses_nothing_uncounted()
{
	local size

	need_cpus 2
	trace_functions ktrail_test_leaf
	act calls 2000000 &
	for size in 8 3000 40 700 12 100; do
		echo "$size" >buffer_size_kb
	done
	wait $!
	equal 2000000 "$(accounted)"
}

test_snapshot_swaps_clears_and_frees()
{
	has 'Snapshot is freed' snapshot
	echo first >trace_marker
	echo 1 >snapshot
	echo second >trace_marker
	has first snapshot
	lacks first trace
	echo 1 >snapshot
	has second snapshot
	has first trace
	fails_with "Invalid argument" put per_cpu/cpu0/snapshot 1
	echo 2 >snapshot
	has 'Snapshot is allocated' snapshot
	echo 0 >snapshot
	echo 0 >snapshot
	has 'Snapshot is freed' snapshot
	has first trace
}

test_a_cpu_that_comes_up_later_is_traced()
{
	local online=/sys/devices/system/cpu/cpu1/online

	need_cpus 2
	[ -w "$online" ] || skip "CPU 1 cannot be taken down"
	echo 0 >"$online"
	trace_functions ktrail_test_leaf
	echo 1 >"$online"
	on_cpu 1 calls 100
	echo 0 >"$online"
	echo 200 >buffer_size_kb
	cat per_cpu/cpu1/trace >"$tmp/offline"
	echo 1 >"$online"
	equal 100 "$(count "$leaf" "$tmp/offline")"
	on_cpu 1 calls 50
	equal 150 "$(count "\[001\].*$leaf" trace)"
}

test_trace_pipe_blocks_polls_and_ends()
{
	local line

	fails_with "temporarily unavailable" dd if=trace_pipe iflag=nonblock
	exec 3<trace_pipe
	! read -r -t 0 -u 3 || fail "an empty pipe polls as readable"
	fails_with busy cat trace_pipe
	fails_with busy cat per_cpu/cpu0/trace_pipe
	refused current_tracer function busy trace_pipe

	(sleep 0.2 && echo wakes poll >trace_marker) &
	read -r -t 30 -u 3 line
	has 'wakes poll$' <(echo "$line")
	(sleep 0.2 && echo wakes read >trace_marker && sleep 0.2 && echo 0 >tracing_on) &
	cat <&3 >"$tmp/rest"
	has 'wakes read$' "$tmp/rest"
}

test_reading_trace_neither_consumes_nor_pauses()
{
	local lines=0

	trace_functions ktrail_test_leaf
	act calls 3000
	cat trace >"$tmp/whole"
	cmp "$tmp/whole" <(dd if=trace bs=37 status=none)
	cmp <(tail -c +70001 "$tmp/whole") <(dd if=trace bs=70000 skip=1 status=none)
	# The shell reads ahead, and seeks back after each line.
	while read -r _; do
		lines=$((lines + 1))
	done <trace
	equal "$(wc -l <"$tmp/whole")" "$lines"

	exec 3<trace
	act calls 1
	echo 1 >options/pause-on-trace
	exec 3<trace
	act calls 1
	fails_with "Bad file descriptor" put trace_marker paused
	exec 3<&-
	act calls 1
	equal 3002 "$(stat_sum entries)"
}

run_tests
