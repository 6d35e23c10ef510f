# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034,SC2154 # $top and $tmp are lib.sh's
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

# Pieces of queries.
problems="FROM stats WHERE value > 0 AND (severity != 'info' OR name = 'tokenizer_skipped_packets')"
threads='JOIN thread_track t ON t.id = track_id JOIN thread USING (utid)'
frames='JOIN stack_profile_callsite c ON c.id = callsite_id JOIN stack_profile_frame f ON f.id = c.frame_id'
callers='JOIN stack_profile_callsite p ON p.id = c.parent_id JOIN stack_profile_frame g ON g.id = p.frame_id'

arg()
{
	echo "extract_arg(arg_set_id, '$1')"
}

# trace_holds FILE [EXCUSED]: each line of input is "EXPECTED: QUERY", where the query gives one value.
# In stats, only the names that match the glob EXCUSED may show a problem.
trace_holds()
{
	local expected query lines=() wanted=() number

	while IFS=: read -r expected query; do
		wanted+=("$expected") lines+=("$query")
	done < <(echo "none: ifnull(group_concat(name), 'none') $problems AND name NOT GLOB '${2-}'" && cat)
	for number in "${!lines[@]}"; do
		echo "UNION ALL SELECT 'fact $number=' || ifnull((SELECT ${lines[number]}), 'NULL')"
	done >facts.sql

	if [ -n "${TRACE_PROCESSOR-}" ]; then
		readers_agree "$1" facts.sql
	else
		ktrail query --csv "$1" "SELECT '' $(<facts.sql)" >ours
	fi
	for number in "${!lines[@]}"; do
		equal "${wanted[number]}" "$(sed -nE "s/^\"?fact $number=([^\"]*)\"?$/\1/p" ours)" \
			"$1:${lines[number]}"
	done
}
