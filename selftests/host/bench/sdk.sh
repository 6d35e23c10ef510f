#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What an event costs its thread, beside the clock that it has to read.

set -e
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
export KTRAIL_RUNTIME_DIR=$tmp/run

# row WHERE: the mean of the threads' lines
row()
{
	awk -v where="$1" '{ for (i = 1; i <= NF; i++) sum[i] += $i } END {
		printf "%-28s %10.1f %10.1f %6.2fx%-7s %9.1f %9.1f\n", where, sum[1] / NR, sum[2] / NR,
			sum[2] / sum[1], (sum[2] > 1.5 * sum[1] ? " MISSED" : ""), sum[3] / NR, sum[4] / NR }'
}

printf '\n%-28s %10s %10s %-14s %9s %9s\n' "ns for a begin and an end" "two clocks" libktrail \
	"  (1.5x)" argument disabled
export KTRAIL_CATEGORIES=test
KTRAIL_OUTPUT=/dev/null ktrail-tracked cost 1000000 | row "in its process"
KTRAIL_OUTPUT=/dev/null ktrail-tracked shared_cost 50000 | row "in its process, 16 threads"
ktrail record -c - -o "$tmp/trace" -- ktrail-tracked cost 1000000 2>/dev/null <<-END | row "to a recorder"
	data_sources { config { name: "track_event" track_event_config { disabled_categories: "debug" } } }
END
