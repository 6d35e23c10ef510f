#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Decoding a TRBE capture to folded stacks, beside OpenCSD's trc_pkt_lister.

set -e
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../lib.sh"

"$top/scripts/need-packages" libopencsd-bin time
program=$(command -v ktrail-trbe-O2) || fail "this needs aarch64-linux-gnu-gcc"
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$tmp"

# measure COMMAND...: the least CPU seconds of three runs, and that run's peak KiB
measure()
{
	for _ in 1 2 3; do
		/usr/bin/time -f '%U %S %M' "$@" 2>&1 >/dev/null | awk '{ print $1 + $2, $3 }'
	done | sort -n | head -n 1
}

ktrail-trbe-path capture small 20000 1q "$program"
ktrail-trbe-path capture large 200000 1q "$program"
read -r theirs _ < <(measure trc_pkt_lister -ss_dir small -decode_only -logstdout)
read -r ours small_kb < <(measure ktrail trbe decode small --folded)
read -r large_seconds large_kb < <(measure ktrail trbe decode large --folded)

printf '\n%-46s %10s %10s %7s  %s\n' "CPU seconds to decode" lister ktrail ratio target
awk -v theirs="$theirs" -v ours="$ours" -v bytes="$(stat -c %s small/cpu0.bin)" 'BEGIN {
	printf "%-46s %10.2f %10.2f %6.2fx  2x%s\n", bytes " bytes of ETE", theirs, ours, theirs / ours,
		theirs < 2 * ours ? "  MISSED" : ""
}'
printf 'ten times the trace takes %s s, and %d KiB of memory against %d%s\n' "$large_seconds" \
	"$large_kb" "$small_kb" "$( ((large_kb < small_kb + 2048)) || echo '  MISSED')"
