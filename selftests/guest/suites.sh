# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Finding suites and running them. A suite's header lines say how:
#
#   # kernels: debug 6.12   only on these kernels
#   # guest: --icount       in a guest of its own, with these options of run
#   # timeout: 300          seconds allowed; tripled on the slow kernels
#   # slow: yes             not in KERNEL:quick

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

# judge_guest KERNEL LOG RUN-ARGUMENT...: boot a guest that calls run-suites and
# report on it. Leaves its output in LOG and its counts in LOG.tally.
judge_guest()
{
	local status=0

	{
		selftests/guest/run -k "$1" "${@:3}" 2>&1 || status=$?
		printf '\n@guest %d\n' "$status"
	} | tee "$2" | gawk -v kernel="$1" -v tally="$2.tally" -f selftests/guest/tap.awk
}

# add_up LOG...: print the total. A guest that left no counts has failed.
add_up()
{
	cat "${@/%/.tally}" | awk -v guests=$# '
		{ passed += $1; failed += $2; skipped += $3 }
		END {
			failed += guests - NR
			printf "%d passed, %d failed, %d skipped\n", passed, failed, skipped
			exit failed != 0
		}'
}
