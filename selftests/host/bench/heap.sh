#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# How much longer three real programs take under the heap profiler, heaptrack
# and jemalloc's profiler. The last is set against jemalloc without it.

set -e
# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../lib.sh"

"$top/scripts/need-packages" gcc-12 heaptrack libjemalloc2 python3 sqlite3
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
cd "$tmp"
export KTRAIL_RUNTIME_DIR=$tmp/run
jemalloc=(env LD_PRELOAD=libjemalloc.so.2)

# elapsed COMMAND...: in microseconds
elapsed()
{
	local start=${EPOCHREALTIME/./}

	"$@" >/dev/null 2>err || fail "$*: $(<err)" >&2
	echo $((${EPOCHREALTIME/./} - start))
}

# compare NAME COMMAND...: each one's best time, of runs that take turns
compare()
{
	local round

	for round in $(seq "${ROUNDS:-5}"); do
		echo "$(elapsed "${@:2}") $(elapsed ktrail heap -- "${@:2}") $(elapsed "${jemalloc[@]}" "${@:2}")" \
			"$(elapsed "${jemalloc[@]}" MALLOC_CONF=prof:true,lg_prof_sample:12,prof_final:true "${@:2}")" \
			"$( ((round > 1)) || elapsed heaptrack -o heaptrack "${@:2}")"
	done | awk -v name="$1" '{ for (i = 1; i <= NF; i++) if (NR == 1 || $i < best[i]) best[i] = $i } END {
		ours = best[2] / best[1] - 1; jemalloc = best[4] / best[3] - 1; heaptrack = best[5] / best[1] - 1
		peer = jemalloc < heaptrack ? jemalloc : heaptrack
		printf "%-10s %7.2f s %9.0f%% %9.1f%% %9.1f%%  %s\n", name, best[1] / 1e6, 100 * heaptrack,
			100 * jemalloc, 100 * ours, (2 * ours > peer ? "MISSED" : "") }'
}

printf '\n%-10s %9s %10s %10s %10s  %s\n' "time added" alone heaptrack jemalloc ktrail \
	"target: half the better peer's"
compare sqlite3 sqlite3 :memory: "CREATE TABLE t AS SELECT value * 7919 % 100003 AS k, hex(value) AS v
	FROM generate_series(1, 1000000); CREATE INDEX i ON t (v); SELECT k, group_concat(v) FROM t GROUP BY k"
compare python3 /usr/bin/python3 -c 'import ast, glob
for path in sorted(glob.glob("/usr/lib/python3*/*.py")) * 2: ast.parse(open(path, "rb").read())'
# heaptrack does not follow a child, so this runs the compiler proper. It crashes GCC 16's.
gcc-12 -E -std=gnu2x -D_GNU_SOURCE "$top/selftests/helpers/ktrail-workload.c" -o input.i
compare gcc "$(gcc-12 -print-prog-name=cc1)" -quiet -O3 -g -fanalyzer -fsanitize=address,undefined \
	-std=gnu2x -fpreprocessed input.i -o /dev/null
