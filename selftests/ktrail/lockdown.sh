#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Confidentiality lockdown refuses tracing. It cannot be undone, so this has a guest to itself.
#
# guest: --append lsm=lockdown,capability

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

test_confidentiality_refuses_every_file()
{
	local level=/sys/kernel/security/lockdown

	[ -e "$level" ] || mount -t securityfs securityfs /sys/kernel/security
	echo integrity >"$level"
	trace_functions ktrail_test_leaf
	act calls 3
	equal 3 "$(stat_sum entries)"
	echo nop >current_tracer

	echo confidentiality >"$level"
	fails_with "not permitted" cat trace
	fails_with "not permitted" cat per_cpu/cpu0/trace_pipe_raw
	fails_with "not permitted" put current_tracer function
	fails_with "not permitted" put trace_marker x
	fails_with "not permitted" mkdir ../"$instance"b
}

run_tests
