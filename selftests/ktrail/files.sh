#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The control files behave as those of tracefs do, but that a refused write changes nothing.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

test_a_new_instance_has_the_defaults()
{
	reads current_tracer nop
	reads tracing_on 1
	reads buffer_size_kb "7 (expanded: 1408)"
	reads set_ftrace_filter "#### all functions enabled ####"
	reads set_ftrace_notrace "#### no functions disabled ####"
	reads set_ftrace_pid "no pid"
	reads error_log ""
	has '^\[local\] global counter' trace_clock
	has '\bfunction\b.*\bnop$' available_tracers
	has '^overwrite$' trace_options
}

test_the_header_and_lines_are_ftraces()
{
	local dir option

	make_peer
	taskset -pc 0 "$BASHPID" >/dev/null
	for option in irq-info noirq-info; do
		for dir in . "$peer"; do
			echo "$option" >"$dir/trace_options"
			: >"$dir/trace"
			echo hello >"$dir/trace_marker"
			# The kernel knows a task's name only once it has been switched out.
			sed -E -e 's/[0-9]/0/g; s/^[^#].{15}/TASK/; s/\] [.a-zA-Z0]{5} /] FLAGS /' \
				-e 's/[ 0]{4}0\.0{6}:/TIME:/' \
				"$dir/trace" >>"$tmp/$(basename "$(realpath "$dir/../..")")"
		done
	done
	diff "$tmp/tracing" "$tmp/ktrail"
}

test_sizes_round_as_in_tracefs()
{
	local pair

	for pair in 1:7 8:11 100:103 1408:1410; do
		echo "${pair%:*}" >buffer_size_kb
		reads buffer_size_kb "${pair#*:}"
	done
	reads buffer_total_size_kb $((1410 * $(getconf _NPROCESSORS_ONLN)))
	need_cpus 2
	echo 100 >per_cpu/cpu1/buffer_size_kb
	reads buffer_size_kb X
	reads per_cpu/cpu1/buffer_size_kb 103
}

test_bad_writes_are_refused_and_logged()
{
	local text

	echo 100 >buffer_size_kb
	echo kept >trace_marker
	for text in 0 -1 1M junk '' '1 2' 99999999999999999999999; do
		refused buffer_size_kb "$text" "Invalid argument" "number"
	done
	refused current_tracer nosuch "Invalid argument" "no such tracer"
	refused current_tracer ../../x "Invalid argument" "no such tracer"
	refused trace_clock nosuch "Invalid argument" "no such clock"
	refused trace_options 'nooverwrite nosuch' "Invalid argument" "no such option"
	refused options/overwrite 2 "Invalid argument" "from 0 to 1"
	refused tracing_on yes "Invalid argument" "whole number"
	refused snapshot junk "Invalid argument" "whole number"
	refused tracing_cpumask zz "Invalid argument" hexadecimal
	refused tracing_cpumask "$(printf 'ffffffff,%.0s' {1..300})f" "too large" "more than"
	refused buffer_percent 101 "Invalid argument" "from 0 to 100"
	refused trace_clock "$(printf %020000d 0)" "Invalid argument" ""
	echo 1 >set_ftrace_pid
	refused set_ftrace_pid '2 junk' "Invalid argument" "whole number"
	refused set_ftrace_pid 99999999 "Invalid argument" "from 0 to"
	has kept trace
}

test_an_oversized_buffer_is_refused_without_the_oom_killer()
{
	local kills size

	kills=$(grep oom_kill /proc/vmstat)
	echo 100 >buffer_size_kb
	size=$(awk '/^MemTotal/ { print $2 }' /proc/meminfo)
	refused buffer_size_kb "$size" "Cannot allocate memory" "can be spared"
	refused buffer_size_kb 1000000000 "Cannot allocate memory" "can be spared"
	refused buffer_size_kb 18446744073709551615 "Cannot allocate memory" "at most"
	equal "$kills" "$(grep oom_kill /proc/vmstat)"
}

test_the_error_log_keeps_eight_with_carets()
{
	local i

	for i in {1..10}; do
		put trace_options "overwrite bad$i" 2>/dev/null || :
	done
	equal 24 "$(wc -l <error_log)"
	has '^\[ *[0-9]+\.[0-9]{6}\] trace_options: error: ' error_log
	equal $'  Command: overwrite bad10\n                     ^' "$(tail -n 2 error_log)"
	reads "$ktrail/instances/$instance/error_log" "$(<error_log)"
	: >error_log
	reads error_log ""
}

test_values_are_taken_as_people_type_them()
{
	printf '\xef\xbb\xbf  mono \r\n\r\n' >trace_clock
	has '\[mono\]' trace_clock
	printf 0 >tracing_on
	reads tracing_on 0
	printf ' 5\r\n' >tracing_on
	reads tracing_on 1
	printf '\xef\xbb\xbf# tasks\r\n7\t3\r\n\r\n5' >set_ftrace_pid
	reads set_ftrace_pid $'3\n5\n7'
	fails_with "Invalid argument" dd of=set_ftrace_pid < <(printf '\xff\xfe1\x002\x00\n\x00')
	has UTF-16 error_log
	reads set_ftrace_pid $'3\n5\n7'
}

test_options_have_two_faces()
{
	echo noprint-parent >trace_options
	reads options/print-parent 0
	echo 1 >options/sym-offset
	has '^sym-offset$' trace_options
	trace_functions ktrail_test_leaf
	act calls 1
	has ': ktrail_test_leaf\+0x[0-9a-f]+/0x[0-9a-f]+ \[ktrail_test\]$' trace
	echo record-tgid nosym-offset sym-addr >trace_options
	has "\( *$BASHPID\) .*: ktrail_test_leaf <[0-9a-f]{16}>$" trace
	echo nosym-addr nocontext-info >trace_options
	has '^ktrail_test_leaf$' trace
	echo context-info latency-format >trace_options
	has '^ *[^ ]+-[0-9]+ +[0-9]+[.a-zA-Z0-9]{5} +0us : ktrail_test_leaf$' trace
}

test_only_truncating_a_new_clock_or_a_new_tracer_clears()
{
	echo one >trace_marker
	echo >>trace
	echo nop >current_tracer
	echo 200 >buffer_size_kb
	has one trace
	: >trace
	lacks one trace
	echo two >trace_marker
	echo mono >trace_clock
	lacks two trace
	echo three >trace_marker
	trace_functions ktrail_test_leaf
	lacks three trace
}

test_markers_split_and_refuse()
{
	printf %05000d 0 >"$tmp/long"
	dd if="$tmp/long" of=trace_marker bs=5000 status=none
	equal "4054 946" "$(awk '!/^#/ { print length($NF) }' trace | xargs)"
	fails_with "Invalid argument" cat trace_marker
	echo 0 >options/markers
	fails_with "Invalid argument" put trace_marker no
	echo 1 >options/markers
	echo 0 >tracing_on
	fails_with "Bad file descriptor" put trace_marker no
}

test_traced_text_stays_text()
{
	local pid=$BASHPID

	printf 'a\033[2J' >/proc/self/comm
	printf 'caf\xc3\xa9 \033]0;x\a \xc2\x9b \xff\n# tracer: forged\n' >"$tmp/mark"
	dd if="$tmp/mark" of=trace_marker status=none
	echo mine >trace_marker
	grep -qF 'caf'$'\xc3\xa9'' \x1b]0;x\x07 \xc2\x9b \xff\x0a# tracer: forged' trace
	has "a.x1b\[2J-$pid .*mine$" trace
	has "^$pid a.x1b\[2J$" saved_cmdlines
	lacks $'\033' <(cat trace saved_cmdlines)
}

test_names_follow_exec_and_outlive_the_task()
{
	trace_functions vfs_write
	cp /bin/echo "$tmp/renamed"
	(echo before && exec "$tmp/renamed" after) >/dev/null
	has '^ +renamed-[0-9]+ .* vfs_write' trace
	has '^[0-9]+ renamed$' saved_cmdlines
}

test_the_cpumask_chooses_cpus()
{
	need_cpus 2
	trace_functions ktrail_test_leaf
	echo 2 >tracing_cpumask
	equal 2 $((16#$(tr -d , <tracing_cpumask)))
	for cpu in 0 1; do
		taskset -pc "$cpu" "$BASHPID" >/dev/null
		act calls 10
	done
	equal 10 "$(count '\[001\]' trace)"
	equal 10 "$(stat_sum entries)"
}

test_the_tree_cannot_be_changed()
{
	fails_with "Permission denied" touch new
	fails_with "not permitted" rm trace
	fails_with "not permitted" mkdir new
	fails_with "not permitted" rmdir options
	fails_with "not permitted" mv ../"$instance" ../"$instance"2
	fails_with "File exists" mkdir ../"$instance"
	fails_with "Invalid argument" put available_tracers x
	[ ! -e instances ]
}

test_every_file_and_option_is_documented()
{
	local name manual readme

	# shellcheck disable=SC2016 # these are Markdown's backquotes
	manual=$(grep -ohE '`[^` ]+`' "$suite_dir"/../../Documentation/*.md)
	readme=$(<README)
	for name in "$ktrail"/* per_cpu/cpu0/* options/*; do
		name=${name##*/}
		# These are the folders of the sample and of a test.
		[[ ! $name =~ ^(switches|unwind)$ ]] || continue
		[[ $name =~ ^(stats|trace_pipe_raw)$ || $readme = *$'\n'"  $name"[\ /]* ]] ||
			fail "README lacks $name"
		[[ $manual =~ [\`/]"$name"/?\` ]] || fail "the manual lacks $name"
	done
}

run_tests
