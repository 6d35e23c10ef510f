# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the suites of the ktrail command share.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

# Writing N here calls ktrail_test_leaf() N times.
# shellcheck disable=SC2034 # the suites use it
calls=/sys/module/ktrail_test/parameters/calls

# exits STATUS COMMAND...: its output is left in $tmp/out and $tmp/err.
exits()
{
	local status=0

	"${@:2}" >"$tmp/out" 2>"$tmp/err" || status=$?
	equal "$1" "$status" "status of ${*:2} ($(<"$tmp/err"))"
}

# rejects STATUS MESSAGE ARGUMENT...
rejects()
{
	exits "$1" ktrail "${@:3}"
	[[ $(<"$tmp/err") = *"$2"* ]] || fail "${*:3}: expected '$2', got '$(<"$tmp/err")'"
}

# start ARGUMENT...: run ktrail in the background, as $tracer, until it is tracing.
start()
{
	: >"$tmp/err"
	ktrail "$@" >"$tmp/out" 2>"$tmp/err" &
	tracer=$!
	wait_for test -s "$tmp/err"
	has 'press Ctrl-C' "$tmp/err"
}

# ends_with STATUS: wait for $tracer.
ends_with()
{
	local status=0

	wait "$tracer" || status=$?
	equal "$1" "$status" "status ($(<"$tmp/err"))"
}

# stop SIGNAL
stop()
{
	kill "-$1" "$tracer"
	ends_with 0
}

# completes WORD...: what bash would offer for the last
completes()
{
	local COMP_WORDS=(ktrail "$@") COMP_CWORD=$# COMP_LINE="ktrail $*" COMPREPLY=()
	local COMP_POINT=${#COMP_LINE}

	_ktrail ktrail
	echo "${COMPREPLY[*]}"
}

is_tidy()
{
	! compgen -G "$ktrail/instances/ktrail.*" >/dev/null
}

left_nothing()
{
	is_tidy || fail "left behind: $(echo "$ktrail"/instances/ktrail.*)"
}

# traced_pids FILE: each PID of a trace, once
traced_pids()
{
	sed -nE 's/^.*-([0-9]+) +(\[[0-9]{3}\]|\|) .*/\1/p' "$1" | sort -nu
}

# traces_five_threads FILE TEXT ARGUMENT...: with -p, ktrail follows a process that
# starts a fifth thread, but neither its child nor this shell. Each writes TEXT to FILE.
traces_five_threads()
{
	local process

	ktrail-threads "$1" "$2" >"$tmp/tasks" &
	process=$!
	wait_for test -s "$tmp/tasks"
	start "${@:3}" -p "$process"
	put "$1" "$2"
	kill -USR1 "$process"
	ends_with 0

	equal 5 "$(count ^thread "$tmp/tasks")" threads
	has ^child "$tmp/tasks"
	equal "$(sed -n 's/^thread //p' "$tmp/tasks" | sort -n)" "$(traced_pids "$tmp/out")" PIDs
}
