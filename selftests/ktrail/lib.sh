# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the suites share. A suite sources this, defines functions named test_*,
# and calls run_tests. Each test runs under "set -e" in a new instance, which is
# its working directory, with an empty folder in $tmp. It prints TAP.

ktrail=/sys/kernel/ktrail
tracefs=/sys/kernel/tracing
suite_dir=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
KSFT_SKIP=4
needs_root=1
export LC_ALL=C

fail()
{
	echo "$*"
	exit 1
}

skip()
{
	echo "$*" >"$tmp/.skip"
	exit "$KSFT_SKIP"
}

# equal EXPECTED ACTUAL [WHAT]
equal()
{
	[ "$1" = "$2" ] || fail "${3:-value}: expected '$1', got '$2'"
}

# within LOW HIGH ACTUAL [WHAT], in whole numbers
within()
{
	(($1 <= $3 && $3 <= $2)) || fail "${4:-value}: expected $1 to $2, got $3"
}

# reads FILE EXPECTED
reads()
{
	equal "$2" "$(<"$1")" "$1"
}

# has PATTERN FILE, and lacks PATTERN FILE, in extended regular expressions
has()
{
	grep -qE -e "$1" "$2" || fail "$2 lacks /$1/; it starts:"$'\n'"$(head -n 30 "$2")"
}

lacks()
{
	! grep -m 3 -E -e "$1" "$2" || fail "$2 has /$1/"
}

# count PATTERN FILE
count()
{
	grep -cE -e "$1" "$2" || [ $? = 1 ]
}

# fails_with MESSAGE COMMAND...
fails_with()
{
	! "${@:2}" >/dev/null 2>"$tmp/.stderr" || fail "succeeded: ${*:2}"
	[[ $(<"$tmp/.stderr") = *"$1"* ]] || fail "${*:2}: expected '$1', got '$(<"$tmp/.stderr")'"
}

# put FILE TEXT
put()
{
	echo "$2" >"$1"
}

# refused FILE TEXT MESSAGE REASON: the write fails, is logged, and changes nothing.
refused()
{
	local before

	before=$(<"$1")
	: >error_log
	fails_with "$3" put "$1" "$2"
	[[ $(<error_log) = *"error: "*"$4"* ]] || fail "$1: '$4' is not in: $(<error_log)"
	reads "$1" "$before"
}

# stat_sum NAME: a line of per_cpu/*/stats, summed over the CPUs
stat_sum()
{
	awk -F ': ' -v name="$1" '$1 == name { sum += $2 } END { print sum }' per_cpu/cpu*/stats
}

# wait_for COMMAND...: until it succeeds, for at most a minute
wait_for()
{
	local deadline=$((SECONDS + 60))

	until "$@"; do
		((SECONDS < deadline)) || fail "timed out waiting for: $*"
		sleep 0.05
	done
}

need_cpus()
{
	(($(nproc) >= $1)) || skip "needs $1 CPUs"
}

# load MODULE [PARAMETER...]: the one built in this tree, or else the installed one
load()
{
	local file

	[ ! -d "/sys/module/$1" ] || return 0
	for file in "$suite_dir"/{../..,../modules,../../samples/*}/"$1.ko"; do
		[[ -z ${KTRAIL_BUILD-} && -e $file ]] || continue
		insmod "$file" "${@:2}"
		return
	done
	modprobe "$@"
}

mount_ktrail()
{
	load ktrail
	[ -e "$ktrail/trace" ] || mount -t ktrailfs ktrailfs "$ktrail"
}

# For a test that expects system calls and interrupts to take next to none of a workload's time.
needs_stock_speed()
{
	[ "${KTRAIL_KERNEL-}" != debug ] || skip "the debug kernel's checkers distort the workload's times"
}

# Leave the machine as if ktrail had never been loaded. The root instance must be idle.
unload_ktrail()
{
	cd /
	[ ! -e "$ktrail/trace" ] || umount "$ktrail"
	while [ -d /sys/module/ktrail ]; do
		for holder in /sys/module/ktrail/holders/*; do
			[ ! -e "$holder" ] || rmmod "${holder##*/}" || return
		done
		rmmod ktrail || return
	done
}

# act ACTION NUMBER: have the test module do something; see modules/ktrail_test.c
act()
{
	echo "$2" >"/sys/module/ktrail_test/parameters/$1"
}

# visit COUNT: have the visitor module fire its event with the numbers from 1 to COUNT
visit()
{
	echo "$1" >/sys/module/ktrail_visitor/parameters/visit
}

# trace_functions GLOB...
trace_functions()
{
	echo "$@" >set_ftrace_filter
	echo function >current_tracer
}

# Make an instance of the kernel's own tracefs, $peer, which goes when the test ends.
make_peer()
{
	[ -d "$tracefs/instances" ] || skip "tracefs is not mounted"
	peer=$tracefs/instances/$instance
	mkdir "$peer"
}

# drain FILE: what a pipe has now
drain()
{
	dd if="$1" iflag=nonblock bs=64k 2>/dev/null || :
}

run_test()
{
	set -eE
	trap 'echo "line $LINENO: $BASH_COMMAND" >&2' ERR
	trap 'kill $(jobs -p) 2>/dev/null || :; wait' EXIT
	enter_test
	"$1"
}

enter_test()
{
	prepare
	mkdir "$ktrail/instances/$instance"
	cd "$ktrail/instances/$instance"
}

# Runs before each test. A suite may replace it.
prepare()
{
	mount_ktrail
	load ktrail_function
	load ktrail_test
}

# Remove the test's instance, and any whose names start with its name.
remove_instances()
{
	local dir

	for dir in {"$ktrail","$tracefs"}/instances/"$instance"*; do
		[ ! -d "$dir" ] || rmdir "$dir" || return
	done
}

# TESTS="name ..." in the environment picks some.
run_tests()
{
	local tests test name status number=0 failed=0 instance=selftest$$

	read -ra tests <<<"${TESTS:-$(sed -n 's/^test_\(.*\)()$/\1/p' "$0" | tr '\n' ' ')}"
	echo "TAP version 13"
	if [[ $needs_root && $EUID != 0 ]]; then
		echo "1..0 # SKIP needs root"
		exit "$KSFT_SKIP"
	fi

	echo "1..${#tests[@]}"
	for test in "${tests[@]}"; do
		name="$((++number)) ${test//_/ }"
		tmp=$(mktemp -d)
		(run_test "test_$test") >"$tmp/.log" 2>&1
		status=$?
		remove_instances >>"$tmp/.log" 2>&1 || status=1
		if [ "$status" = 0 ]; then
			echo "ok $name"
		elif [ "$status" = "$KSFT_SKIP" ] && [ -e "$tmp/.skip" ]; then
			echo "ok $name # SKIP $(<"$tmp/.skip")"
		else
			sed 's/^/# /' "$tmp/.log"
			echo "not ok $name"
			failed=1
		fi
		rm -rf "$tmp"
	done
	exit "$failed"
}
