#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail exec.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

# The types of the mounts at the usual place, bottom first, and of every other tracefs
tracing_mounts=(awk "\$2 == \"$tracefs\" || \$3 == \"tracefs\" { print \$2, \$3 }" /proc/self/mounts)
covered="$tracefs tracefs"$'\n'"$tracefs ktrailfs"

test_the_command_finds_ktrail_and_nobody_else_does()
{
	local before marker=instances/${PWD##*/}/trace_marker

	before=$(</proc/self/mounts)
	exits 0 ktrail exec -- sh -c "echo inside >$tracefs/$marker"
	has 'inside$' trace
	equal "$before" "$(</proc/self/mounts)" mounts
}

test_the_old_place_is_ktrail_too()
{
	[ -d /sys/kernel/debug/tracing ] || skip "debugfs has no tracing folder"
	exits 0 ktrail exec test -d "/sys/kernel/debug/tracing/instances/${PWD##*/}"
}

test_other_tracefs_mounts_are_hidden()
{
	mkdir "$tmp/a b"
	exits 0 unshare -m sh -c "mount -t tracefs none '$tmp/a b' && exec \"\$@\"" - \
		ktrail exec -- "${tracing_mounts[@]}"
	reads "$tmp/out" "$covered"
}

test_a_missing_tracefs_is_supplied()
{
	exits 0 unshare -m sh -c 'umount -a -t tracefs && exec "$@"' - \
		ktrail exec -- "${tracing_mounts[@]}"
	reads "$tmp/out" "$covered"
}

test_arguments_and_status_pass_through()
{
	# shellcheck disable=SC2016 # for the inner shell
	exits 7 ktrail exec sh -c 'echo "$*"; exit 7' - --help -- x
	reads "$tmp/out" '--help -- x'
	rejects 127 'cannot run no-such-program' exec -- no-such-program
	rejects 2 'the command to run is missing' exec
}

test_trace_cmd_lists_our_tracers()
{
	command -v trace-cmd || skip "needs trace-cmd"
	exits 0 ktrail exec -- trace-cmd list -t
	reads "$tmp/out" "$(<available_tracers)"
}

run_tests
