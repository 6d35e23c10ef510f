#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail profile finds the same stacks as perf does with DWARF, in the same shares.
#
# guest: --icount
# kernels: 6.1 6.12

# shellcheck source=selftests/ktrail/profile-lib.sh
. "$(dirname "$0")/../ktrail/profile-lib.sh"

# fold: from "perf script -F comm,ip,sym"
fold()
{
	awk -v RS= -F '\n' '{
		stack = ""
		for (i = 2; i <= NF; i++) {
			split($i, words, " ")
			stack = ";" words[2] stack
		}
		sub(/ +$/, "", $1)
		print $1 stack, 1
	}'
}

# heaviest FUNCTION FILE: the commonest stack that ends there, from main() on
heaviest()
{
	awk -v leaf=";$1" 'substr($1, length($1) - length(leaf) + 1) == leaf {
			sub(/.*;main;/, "", $1)
			gsub(/;[_A-Za-z]*write;entry/, ";write;entry", $1)
			if ((sum[$1] += $2) > sum[best])
				best = $1
		}
		END { print best }' "$2"
}

test_agrees_with_perf()
{
	local work=(ktrail-spin ratio 80 kernel_ratio 80) part ours theirs

	command -v perf >/dev/null || skip "needs perf"
	profile -- "${work[@]}"
	# The buffer holds the whole run, however late perf comes to read it.
	perf record -q -N -B -m 1024 -e cpu-clock -F 5000 --call-graph dwarf,2048 -o "$tmp/data" \
		-- "${work[@]}"
	perf script -i "$tmp/data" --no-inline -F comm,ip,sym | fold >"$tmp/perf"

	for part in spin_three spin_one hot_three hot_one; do
		ours=$(share "$part" '^ktrail-spin;')
		theirs=$(share "$part" '^ktrail-spin;' "$tmp/perf")
		echo "# $part: $ours% and, by perf, $theirs%" >&3
		within 10 40 "$theirs" "perf's share of $part"
		within $((theirs - 1)) $((theirs + 1)) "$ours" "share of $part"
		equal "$(heaviest "$part" "$tmp/perf")" "$(heaviest "$part" "$tmp/folded")" stack
	done
}

run_tests 3>&1
