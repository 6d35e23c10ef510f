#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Loading switches and answering a grouped query: CPU time and peak memory of the whole
# process, beside those of Perfetto's reader if TRACE_PROCESSOR names one.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../lib.sh"

set -e
"$top/scripts/need-packages" time
tmp=$(mktemp -d)
trap 'rm -r "$tmp"' EXIT
cd "$tmp"
missed=0

echo 'SELECT name, sum(dur) AS total FROM sched_slice JOIN thread USING (utid)
	GROUP BY utid ORDER BY total DESC LIMIT 5' >joined
echo 'SELECT utid, count(*) AS runs, sum(dur) AS total FROM sched_slice
	GROUP BY utid ORDER BY total DESC LIMIT 5' >grouped

# generate FORM COUNT
generate()
{
	ktrail-tracegen "$@" >"$1.pftrace"
}

# measure LABEL RUNS COMMAND...: sets $ms and $mib to those of the quickest run.
measure()
{
	local i

	for ((i = 0; i < $2; i++)); do
		command time -f '%U %S %M' -a -o spent "${@:3}" >result 2>errors || fail "$(<errors)"
	done
	read -r ms mib < <(awk '{ printf "%d %d\n", 1000 * ($1 + $2), $3 / 1024 }' spent | sort -n)
	rm spent
	printf '%-52s %6d ms %5d MiB\n' "$1" "$ms" "$mib"
}

# target TEXT MET
target()
{
	if (($2)); then
		echo "  met: $1"
	else
		echo "  MISSED: $1"
		missed=1
	fi
}

# compare FORM QUERY
compare()
{
	local ours

	measure "ktrail, 2 million $1 switches, $2" 5 ktrail query --csv -q "$2" "$1.pftrace"
	target 'at most 170 MiB' $((mib <= 170))
	ours=$ms
	if [ -z "${TRACE_PROCESSOR-}" ]; then
		echo "  not compared: TRACE_PROCESSOR does not name a trace_processor_shell"
		return
	fi
	mv result ours
	measure "Perfetto, the same" 2 "$TRACE_PROCESSOR" -q "$2" "$1.pftrace"
	grep . result | cmp - ours
	target "10x faster: $((ms / ours)).$((ms * 10 / ours % 10))x" $((ms >= 10 * ours))
}

generate compact 2000000
generate full 2000000
compare compact grouped
compare compact joined
compare full grouped
rm full.pftrace

measure 'ktrail, 2 million compact switches, grouped' 3 ktrail query -q grouped compact.pftrace
small_ms=$ms small_mib=$mib
generate compact 20000000
measure 'ktrail, 20 million compact switches, grouped' 2 ktrail query -q grouped compact.pftrace
target 'linear, within a half' $((ms <= 15 * small_ms && mib <= 11 * small_mib))
exit "$missed"
