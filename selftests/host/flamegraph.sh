#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail flamegraph. Its pages are tried in a browser by peers/flamegraph.sh.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

profile='main;parse;read_[k] 50
main;parse 10
main;walk;walk;operator new(unsigned long) 30
main;walk 10'

hottest='   self   total      samples  function
 50.00%  50.00%           50  read [k]
 30.00%  30.00%           30  operator new(unsigned long)
 10.00%  60.00%           10  parse
 10.00%  40.00%           10  walk'

# boxes FILE: "NAME X WIDTH", from the widest
boxes()
{
	sed -nE 's/^<svg x="([0-9]+)\.0+%" .* width="([0-9]+)\.0+%".*<title>(.*)/\3 \1 \2/p' "$1"
}

test_hottest_functions()
{
	equal "$hottest" "$(ktrail flamegraph <<<"$profile")"
	equal "$(head -n 2 <<<"$hottest")" "$(ktrail flamegraph -n 1 - <<<"$profile")"
}

test_files_as_people_save_them()
{
	local edit

	# shellcheck disable=SC2016 # these are for sed
	for edit in 's/$/\r/' '1s/^/\xef\xbb\xbf/' 's/^/  /; s/$/ \t/' 's/ ([0-9]+)$/\t\1/' G \
		's/$/.00/' '1i # samples: 100' '$a main;idle 0' 's/ 50$/ 20\nmain;parse;read_[k] 30/'; do
		equal "$hottest" "$(sed -E "$edit" <<<"$profile" | ktrail flamegraph)" "$edit"
	done
	equal "$hottest" "$(printf %s "$profile" | tr '\n' '\r' | ktrail flamegraph)"
}

test_fractions_are_kept()
{
	printf 'a 1\nb 0.25\nb .2499996\nc 0.000001\n' | ktrail flamegraph --unit s >out
	has ' s  function$' out
	has '^ 66.67% .* 1  a$' out
	has '^ 33.33% .* 0.5  b$' out
	has ' 0.000001  c$' out
}

test_bad_input_names_the_cause_and_writes_nothing()
{
	local draw=(ktrail flamegraph --svg kept) line

	echo before >kept
	for line in 'a;b' 'a;b -1' 'a;b 1,000' 'a;b 1e3' 'a;b 1.2.3' 'a;b .' 12; do
		printf 'a 1\r\n\r\n%s\n' "$line" >in
		fails_with 'in:3: expected a stack, a space and a count' "${draw[@]}" in
	done
	fails_with 'input:1: the counts add up' "${draw[@]}" <<<'a 99999999999999999999'
	fails_with 'input:2: the counts add up' "${draw[@]}" <<<$'a 9223372036854775807\nb 1'
	fails_with 'input:2: the counts add up' "${draw[@]}" <<<$'a 9223372036854775\nb 0.5'
	fails_with 'has no samples' "${draw[@]}" /dev/null
	fails_with 'compressed, or UTF-16' "${draw[@]}" <(iconv -t UTF-16 <<<"$profile")
	fails_with 'cannot open missing' "${draw[@]}" missing
	fails_with 'Is a directory' "${draw[@]}" .
	fails_with 'cannot create no/page' "${draw[@]}" --html no/page <<<"$profile"
	fails_with 'both name kept' "${draw[@]}" --html kept <<<"$profile"
	reads kept before
	fails_with 'No space left' ktrail flamegraph --svg /dev/full <<<"$profile"
}

test_two_columns_of_counts_are_pointed_out()
{
	ktrail flamegraph <<<$'a;b 1 2\na;c 3 4' >out 2>err
	has 'ends in two numbers' err
	ktrail flamegraph <<<$'worker 1 2\nmain 4' >out 2>err
	reads err ''
	has ' 2  worker 1$' out
}

test_boxes_are_as_wide_as_their_share()
{
	ktrail flamegraph --svg out.svg --html out.html <<<"$profile" >out
	reads out ''
	equal 'all 0 100
main 0 100
parse 0 60
read 0 50
walk 60 40
walk 60 30
operator new(unsigned long) 60 30' "$(boxes out.svg)"
	equal "$(boxes out.svg)" "$(boxes out.html)"
	equal 600 "$(stat -c %a out.svg)"
	lacks '(src|href)=|url\(|@import' out.html
}

test_a_huge_graph_keeps_its_widest_frames_and_says_so()
{
	seq 30000 | sed 's/.*/f& &/' | ktrail flamegraph --svg - >out
	equal 20000 "$(count '^<svg x=' out)"
	has '<title>f10002$' out
	lacks '<title>f10001$' out
	has 'only the 20000 widest frames, down to 0.0022%' out

	{ seq -s ';' 200000 | tr '\n' ' ' && echo 1; } | ktrail flamegraph --svg - >out
	equal 20000 "$(count '^<svg x=' out)"
}

test_comparison_is_by_share()
{
	printf 'main;grows 10\nmain;same 50\nmain;goes 40\n' >before
	printf 'main;grows 500\nmain;same 500\n' >after
	equal ' change  before   after  function
 +40.00  10.00%  50.00%  grows
 -40.00  40.00%   0.00%  goes
  +0.00  50.00%  50.00%  same' "$(ktrail flamegraph before after)"

	ktrail flamegraph before after --html - | paste -sd '|' >out
	has '>grows\|500 samples, 50.00%; before 10.00%, a change of \+40.00[^|]*"#f2594b"' out
	has '>same\|500 samples[^|]*"#e8e8e8"' out
	has '>goes\|40 samples, 40.00%; after 0.00%, a change of -40.00[^|]*"#4b8ff2"' out
	has 'not here had 40.00% before' out
}

test_hostile_names_stay_text()
{
	local name=$'</title><script>"\'&\e[2J\xff\xe2\x80\xae\xef\xbf\xbf]]>'

	echo "$name 1" >in
	ktrail flamegraph in >table
	has '</title><script>"'\''&\\x1b\[2J\\xff\\xe2\\x80\\xae' table
	ktrail flamegraph in --title "$name" --unit '<script>' --svg out.svg --html out.html
	for file in out.svg out.html; do
		equal 1 "$(count '<script' "$file")" "scripts in $file"
		equal 1 "$(count ']]>' "$file")" "ends of CDATA in $file"
		lacks $'[^\t -~]' "$file"
	done
}

run_tests
