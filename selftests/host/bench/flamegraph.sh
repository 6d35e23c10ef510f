#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Drawing a million folded lines, beside flamegraph.pl, and unwinding a user stack.

set -e
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../lib.sh"

peer=/usr/share/perl5/Devel/NYTProf/flamegraph.pl
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

# generate CALLEES: stacks of 10 to 30 frames, from 20,000 functions that each call that many
generate()
{
	awk -v callees="$1" 'BEGIN {
		srand(1)
		for (i = 0; i < 20000; i++)
			names[i] = ";module" i % 97 "_function_" i
		for (i = 0; i < 1000000; i++) {
			printf "main"
			f = 0
			for (depth = 9 + int(rand() * 21); depth > 0; depth--)
				printf "%s", names[f = (f * 31 + 1 + int(rand() ^ 4 * callees)) % 20000]
			print "", 1 + int(rand() * 20)
		}
	}'
}

# measure COMMAND...: CPU seconds and peak MB
measure()
{
	command time -o "$tmp/time" -f '%U %S %M' "$@" >"$tmp/out.svg"
	awk '{ printf "%.2f %d\n", $1 + $2, $3 * 1024 / 1e6 }' "$tmp/time"
}

"$top/scripts/need-packages" time
generate 3 >"$tmp/in"
read -r seconds size < <(measure ktrail flamegraph "$tmp/in" --svg -)
echo "a million folded lines, $(($(stat -c %s "$tmp/in") / 1000000)) MB, as SVG"
echo "  ktrail         $seconds s, $size MB (target: under 500 MB$( ((size < 500)) || echo ', MISSED'))"
if "$top/scripts/need-packages" libdevel-nytprof-perl && [ -e "$peer" ]; then
	measure perl "$peer" "$tmp/in" | awk -v ours="$seconds" '{
		printf "  flamegraph.pl  %s s, %s MB: %.1fx (target: 5x%s)\n", $1, $2, $1 / ours,
			$1 < 5 * ours ? ", MISSED" : "" }'
else
	echo "  flamegraph.pl  skipped: libdevel-nytprof-perl cannot be installed"
fi

generate 20000 >"$tmp/in"
read -r seconds size < <(measure ktrail flamegraph "$tmp/in" --svg -)
echo "  ktrail, when the stacks share almost nothing: $seconds s, $size MB"

ktrail-unwinder -s -t ktrail-frames obstacles | xargs \
	printf 'unwinding a user frame: %s ns on the first pass, %s ns once its rule is known\n'
