#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The kernel's own tests of tracefs, run on ktrail.
#
# timeout: 1800

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/../ktrail/lib.sh"

mapfile -t tests < <(grep -v "^#" "$(dirname "$0")/ftracetest.list" | grep -E "${TESTS:-.}")
logs=$(mktemp -d)
number=0 failed=0

echo "TAP version 13"
echo "1..${#tests[@]}"
cd "$KTRAIL_SRC/tools/testing/selftests/ftrace" || exit
for test in "${tests[@]}"; do
	if ktrail exec -- ./ftracetest --fail-unsupported --fail-unresolved --logdir "$logs/$((++number))" \
		"test.d/$test" >"$logs/output" 2>&1 && grep -q '^# of passed: *[1-9]' "$logs/output"; then
		echo "ok $number $test"
	else
		tail -qn 15 "$logs/output" "$logs/$number"/*.tc-* | sed 's/^/# /'
		echo "not ok $number $test"
		failed=1
	fi
done
exit "$failed"
