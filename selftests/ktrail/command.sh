#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The ktrail command: its command line, status and list.
#
# kernels: 6.12 arm64

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

subcommands()
{
	ktrail --help | awk '/^  [a-z]/ { print $1 }'
}

test_bad_command_lines_name_the_cause()
{
	rejects 2 "unknown subcommand 'frob'" frob
	rejects 2 'unknown option --frob' function --frob
	rejects 2 'unknown option -Z' function -aZ
	rejects 2 '--limit needs a value' function -l
	rejects 2 "--limit '': it is empty" function -l ''
	rejects 2 "unexpected argument 'ls'" function ls
	rejects 2 'the command to run is missing' function --
	rejects 2 "--duration '5x': expected a number and one of" function -d 5x
	rejects 2 "--pid '0': must be more than zero" function -p 0
	rejects 2 'no such CPU' function -C 8000
	rejects 2 'contradict' function -a -p 1
	rejects 2 'status does not run a command' status -- ls
	rejects 2 "cannot list 'frobs'" list frobs
}

test_every_option_is_in_the_manual()
{
	local name option pages=$suite_dir/../../tools/man

	cat "$suite_dir"/../../Documentation/*.md >"$tmp/guide"
	for name in $(subcommands); do
		has "ktrail-$name\\b" "$pages/ktrail.8"
		sed 's/\\-/-/g' "$pages"/ktrail{,"-$name"}.8 >"$tmp/manual"
		for option in $(ktrail "$name" --help | grep -oP '^  (-., |    )\K--[a-z_-]+'); do
			has "$option\\b" "$tmp/manual"
			has "$option\\b" "$tmp/guide"
		done
	done
}

test_completion()
{
	# shellcheck source=tools/completion.bash
	. "$suite_dir/../../tools/completion.bash"
	equal status "$(completes sta)"
	equal --limit "$(completes function --li)"
	equal functions "$(completes list f)"
	equal ktrail_test_leaf "$(completes function -l ktrail_test_le)"
}

test_status_shows_each_instance()
{
	trace_functions ktrail_test_leaf
	act calls 25
	put tracing_on 0

	exits 0 ktrail status
	has '^modules: ktrail .*ktrail_function' "$tmp/out"
	has '^\(top\) +nop ' "$tmp/out"
	has "^${PWD##*/} +function +no +0 +[0-9]+ +25 +0$" "$tmp/out"

	exits 0 ktrail status --json
	has '^\{"version":"[0-9.]+","kernel":".*\]\}$' "$tmp/out"
	has '"name":"'"${PWD##*/}"'","tracer":"function","on":false,[^}]*"entries":25,' "$tmp/out"
}

test_list()
{
	exits 0 ktrail list
	equal "$(tr ' ' '\n' <available_tracers)" "$(<"$tmp/out")" tracers
	exits 0 ktrail list functions 'ktrail_test_l??f'
	reads "$tmp/out" 'ktrail_test_leaf [ktrail_test]'
	exits 0 ktrail list tracers 'no?' --json
	reads "$tmp/out" '["nop"]'
	rejects 1 "none of the functions matches 'no_such_*'" list functions 'no_such_*'
}

test_a_full_disk_is_an_error()
{
	exits 1 sh -c 'ktrail status >/dev/full'
	has 'cannot write to standard output: No space left' "$tmp/err"
}

run_tests
