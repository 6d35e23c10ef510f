# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the latency suites share.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/command-lib.sh"

stalls=/sys/module/ktrail_stall/parameters

prepare()
{
	mount_ktrail
	load ktrail_stall
}

# stall KIND MICROSECONDS: see modules/ktrail_stall.c
stall()
{
	echo "$2" >"$stalls/$1"
}

# summary NAME [INSTANCE]: a line of latency/summary
summary()
{
	sed -n "s/^$1: //p" "${2:-.}/latency/summary"
}

# logged PATTERN [INSTANCE]: "LENGTH ERROR CONTEXT" for each logged case with a frame that matches
logged()
{
	awk -v pattern="^ => .*($1)" '
		/^#/ { found = "" }
		/: latency: [0-9]+ us/ {
			sub(/.*: latency: /, "")
			context = match($0, /[a-z]+ context/) ? substr($0, RSTART, RLENGTH - 8) : "wait"
			found = $1 " " ($3 ~ /^\+-/ ? substr($3, 3) : 0) " " context
		}
		found != "" && $0 ~ pattern { print found; found = "" }' "${2:-.}/trace"
}

# sibling SUFFIX: make another instance, which goes when the test ends, and print its path
sibling()
{
	mkdir "$PWD$1"
	echo "$PWD$1"
}
