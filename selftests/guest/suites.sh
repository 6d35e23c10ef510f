# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Finding suites, and reading the header lines that say how to run them:
#
#   # kernels: debug 6.12   only on these kernels
#   # guest: --icount       in a guest of its own, with these options of run
#   # timeout: 300          seconds allowed; tripled on the slow kernels

# header SUITE KEY
header()
{
	sed -n "/^#/!{/./q}; s/^# $2: *//p" "$1"
}

# find_suites DIR KERNEL: those that SUITES, if set, names, and that apply to KERNEL.
find_suites()
{
	local suite kernels wanted=${SUITES-}

	for suite in "$1"/*.sh; do
		[ -x "$suite" ] || continue
		[[ -z $wanted || " ${wanted//,/ } " = *" $(basename "$suite" .sh) "* ]] || continue
		kernels=$(header "$suite" kernels)
		[[ -z $kernels || " $kernels " = *" $2 "* ]] || continue
		echo "$suite"
	done
}

# time_limit SUITE KERNEL
time_limit()
{
	local seconds

	seconds=$(header "$1" timeout)
	case $2 in
	arm64 | debug) echo $((${seconds:-300} * 3)) ;;
	*) echo "${seconds:-300}" ;;
	esac
}
