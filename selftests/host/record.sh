#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Configs, sessions and triggers. The only sources here read /proc, so nothing is loaded.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/agreement-lib.sh"

memory='data_sources { config { name: "linux.sys_stats" sys_stats_config {
	meminfo_period_ms: 10 meminfo_counters: MEMINFO_MEM_TOTAL } } }'

stop_sessions()
{
	local socket

	for socket in run/*; do
		[ ! -S "$socket" ] || ktrail stop "${socket#*/}"
	done
}

enter_test()
{
	cd "$tmp" || exit
	export KTRAIL_RUNTIME_DIR=$tmp/run
	trap stop_sessions EXIT
}

# record TEXT ARGUMENT...: with that config, to the file "trace"
record()
{
	printf '%b' "$1" >config
	ktrail record -c config -o trace "${@:2}"
}

# background NAME TEXT: a session that writes to the file NAME
background()
{
	equal "$1" "$(ktrail record --background -c - -o "$1" <<<"unique_session_name: '$1' $memory $2")"
}

# waits NAME MODE [TEXT]: the same, for the trigger "go"
waits()
{
	background "$1" "trigger_config { trigger_mode: $2 triggers { name: 'go' ${3-} } }"
}

# The file has the machine's memory, as /proc/meminfo gives it.
is_good()
{
	local total

	total=$(awk '/^MemTotal:/ { print $2 }' /proc/meminfo)
	ktrail query "$1" --assert "SELECT min(value) = 1024 * $total FROM counter" >/dev/null 2>warnings
	reads warnings ''
}

has_ended()
{
	[ ! -e "run/$1" ]
}

test_configs_as_people_type_them()
{
	record "\xef\xbb\xbf# a comment\r\nbuffers{size_kb:0x400,fill_policy:2},\r\n// another\r
		buffers: < name: 'se' \"c\\\\157nd\"; > duration_ms: 1\r\n
		data_sources: [{ config { name: 'linux.sys_stats' target_buffer_name: 'second'
		sys_stats_config { meminfo_period_ms:\xc2\xa010 meminfo_counters: [MEMINFO_MEM_TOTAL,] }}}]" \
		--txt 2>err
	reads err ''
	is_good trace
	equal 600 "$(stat -c %a trace)" mode
	record "# a line that ends with CR alone\r$memory duration_ms: 1"
}

test_mistakes_are_placed_and_the_nearest_name_given()
{
	echo precious >trace
	fails_with "config:3: BufferConfig has no field 'size_kbb'; the nearest is size_kb" \
		record '#\r\nbuffers {\r\n size_kbb: 4 }'
	fails_with "config:1: fill_policy has no value 'RING'; the nearest is" \
		record 'buffers { fill_policy: RING }'
	fails_with 'the nearest is linux.sys_stats' record 'data_sources { config { name: "linux.sys_stat" } }'
	fails_with 'config:2: duration_ms is given twice' record 'duration_ms: 1\nduration_ms: 2'
	fails_with "expected a whole number for duration_ms, not '10s'" record 'duration_ms: 10s'
	fails_with '4294967296 is out of range' record 'duration_ms: 4294967296'
	fails_with 'config:3: the bracket on line 1 is never closed' record 'buffers {\n\n'
	fails_with 'a string lacks its closing' record 'output_path: "a\n"'
	fails_with 'nested more than 32 deep' record "producers $(printf '{ a %.0s' {1..40})"
	fails_with UTF-16 record '\xff\xfeb\0u\0'
	fails_with 'there are no data_sources' record ''
	fails_with 'the last buffer is number 0' record 'data_sources { config { name: "x" target_buffer: 1 } }'
	fails_with 'use trigger_timeout_ms' \
		record "$memory duration_ms: 1 trigger_config { trigger_mode: 1 triggers { name: 'a' } }"
	fails_with 'at most 1048576 bytes' ktrail record -c /dev/zero -o trace
	fails_with 'cannot run no-such-command' record "$memory" -- no-such-command
	reads trace precious
}

test_what_ktrail_lacks_is_named()
{
	record "$memory duration_ms: 1\nbuiltin_data_sources { disable_system_info: true }
		data_sources { config { name: 'android.log' android_log_config { log_ids: [A, B] } } }" 2>err
	has '^ktrail: config:3: builtin_data_sources is not supported' err
	has '^ktrail: config:4: android_log_config is not supported' err
	has 'data source android.log is not supported' err
	is_good trace

	record "$memory duration_ms: 1 data_sources { config { name: 'gpu.counters' } }" 2>err
	has "data source gpu.counters is not ktrail's, and no program had it" err

	rm trace
	fails_with 'no data source that is supported' record 'data_sources { config { name: "android.log" } }'
	[ ! -e trace ] || fail "a failed start left a file"
}

# data_sources { config { name sys_stats_config { 10, MEM_TOTAL } } } duration_ms: 1 deferred_start: 1
test_a_binary_config()
{
	local config='\x12\x1a\x0a\x18\x0a\x0flinux.sys_stats\xc2\x06\x04\x08\x0a\x10\x01\x18\x01\x60\x01'

	record "$config" 2>err
	reads err 'ktrail: config: deferred_start is not supported, and is ignored'
	is_good trace
	fails_with 'neither text nor a whole binary' record "${config:0:24}"
}

test_options_that_contradict()
{
	fails_with 'need --graph' ktrail record --print-config -D 2
	fails_with "needs --latency" ktrail record --print-config --stop-on latency
	fails_with 'only one of' ktrail record --print-config --stop-on a --start-on b
	fails_with '--config says what to record' ktrail record -c /dev/null --slab
	ktrail record --print-config --name 'a"b' -d 2 >config
	has '^unique_session_name: "a\\042b"$' config
	has '^duration_ms: 2000$' config
}

test_programs_are_in_the_default_config()
{
	ktrail record --print-config >config
	has 'name: "track_event"' config
	lacks 'heapprofd|_categories' config
	ktrail record --print-config --categories 'net*,-net.slow' --heap | tr -s ' \n' ' ' >config
	has ' enabled_categories: "net\*" disabled_categories: "net.slow" disabled_categories: "\*"' config
	has 'name: "android.heapprofd"' config
}

# The kernel's timer softirq is its second, and has always run.
test_interrupts_are_counted_one_by_one()
{
	local before after

	before=$(awk '/^softirq / { print $4 }' /proc/stat)
	((before)) || skip "this machine does not count softirqs"
	record 'duration_ms: 1 data_sources { config { name: "linux.sys_stats" sys_stats_config {
		stat_period_ms: 1000 stat_counters: STAT_SOFTIRQ_COUNTS } } }'
	after=$(awk '/^softirq / { print $4 }' /proc/stat)
	trace_holds trace <<-EOF
		1: count(*) > 0 FROM counter JOIN counter_track t ON t.id = track_id WHERE name IN ('num_softirq', 'num_softirq (id: 1)') AND value BETWEEN $before AND $after
		0: count(*) FROM counter_track WHERE name NOT GLOB 'num_softirq*'
	EOF
}

test_a_command_gives_its_status()
{
	local status=0

	record "$memory" -- sh -c 'exit 7' || status=$?
	equal 7 "$status" status
	is_good trace
}

test_sessions_are_cloned_and_stopped_by_name()
{
	background ring ''
	background stream 'write_into_file: true compression { zstd {} }'
	fails_with 'a session named ring is already running' record "$memory unique_session_name: 'ring'"
	fails_with 'there are: ring, stream' ktrail clone rung -o copy
	[ ! -e copy ] || fail "a failed clone left a file"
	fails_with "the recording's own file" ktrail clone stream -o stream
	fails_with 'No space left' ktrail clone ring -o /dev/full

	for name in ring stream; do
		ktrail clone "$name" -o copy
		is_good copy
		ktrail stop "$name"
		is_good "$name"
	done
	fails_with 'none is running' ktrail stop ring
}

test_a_killed_session_frees_its_name()
{
	ktrail record -c - -o trace <<<"$memory unique_session_name: 'it' write_into_file: true" 2>err &
	wait_for test -s err
	kill -KILL $!
	wait
	background it ''
}

test_one_trigger_starts_stops_and_snapshots()
{
	waits starts START_TRACING 'stop_delay_ms: 20'
	waits stops STOP_TRACING
	waits clones CLONE_SNAPSHOT 'max_per_24_h: 2'
	fails_with "no session is waiting for the trigger 'gone'" ktrail trigger gone
	fails_with 'still waiting for its trigger' ktrail clone starts -o copy

	ktrail trigger go
	wait_for has_ended starts
	wait_for has_ended stops
	wait_for test -s clones.0
	ktrail record -c - <<<'activate_triggers: "go"'
	wait_for test -s clones.1
	fails_with 'no session is waiting' ktrail trigger go
	ktrail stop clones
	for name in starts stops clones{,.0,.1}; do
		is_good "$name"
	done
}

test_a_trigger_that_never_comes_writes_nothing()
{
	echo precious >trace
	record "$memory trigger_config { trigger_mode: STOP_TRACING triggers { name: 'go' }
		trigger_timeout_ms: 20 }" 2>err
	has 'no trigger came' err
	reads trace precious
}

test_the_file_stops_at_its_limit()
{
	record "$memory write_into_file: true file_write_period_ms: 100 max_file_size_bytes: 800" 2>err
	has 'reached its size limit' err
	within 700 800 "$(stat -c %s trace)" size
	is_good trace
}

run_tests
