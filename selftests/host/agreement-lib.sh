# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # $top and $tmp are lib.sh's
#
# Comparing "ktrail query" with Perfetto's own reader, $TRACE_PROCESSOR.

need_trace_processor()
{
	[ -n "${TRACE_PROCESSOR-}" ] || skip "TRACE_PROCESSOR does not name a trace_processor_shell"
}

# The queries of agreement.sql as one, since the reader is slow to start. It does not escape quotes.
agreement_query()
{
	awk -v RS= -v quote="'" '/^-- [a-z_]+\n/ {
		name = $2
		sub(/^[^\n]*\n/, "")
		printf "%s\nSELECT %s || replace(r, char(34), char(39)) AS line FROM ", count++ ? "UNION ALL" : "",
			quote name " " quote
		printf "(WITH q(r) AS (%s) SELECT r FROM q)\n", $0
	}' "$top/selftests/host/agreement.sql"
}

# readers_agree TRACE [FILE]: the rows, each after its query's name, are left in $tmp/ours.
# FILE has further queries, each after UNION ALL.
readers_agree()
{
	need_trace_processor
	agreement_query | cat - "${@:2}" >"$tmp/agreement.sql"
	"$TRACE_PROCESSOR" -q "$tmp/agreement.sql" "$1" >"$tmp/raw" 2>"$tmp/theirs.err" ||
		fail "$1: $(<"$tmp/theirs.err")"
	grep . "$tmp/raw" | sort >"$tmp/theirs"
	ktrail query --csv -q "$tmp/agreement.sql" "$1" | sort >"$tmp/ours"
	diff "$tmp/theirs" "$tmp/ours" >"$tmp/difference" ||
		fail "$1: < Perfetto, > ktrail"$'\n'"$(awk '/^[<>]/ && seen[$1 $2]++ < 3' "$tmp/difference")"
}
