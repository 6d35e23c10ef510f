# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the TRBE suites share, on the build machine too.

model=/sys/module/ktrail_trbe_model/parameters

# machine PARAMETER VALUE...: change the model's machine; see modules/trbe/model.h
machine()
{
	while (($#)); do
		echo "$2" >"$model/$1"
		shift 2
	done
}

load_model()
{
	mount_ktrail
	load ktrail_trbe
	load ktrail_trbe_model
	machine reset 1 dfr0 0x110000000010 mmfr0 0x2000000000000000 trbidr 0x26 trcidr4 0x70004 \
		traits 0 errata 0 claimed 0 stuck 0 wiring 0 lose_barriers 0
}

unload_model()
{
	[ ! -d "$model" ] || rmmod ktrail_trbe_model
}

# knobs NAME VALUE...
knobs()
{
	while (($#)); do
		echo "$2" >"trbe/$1"
		shift 2
	done
}

# Deselect the tracer, and fail if the model has seen anything illegal.
rules_were_kept()
{
	put current_tracer nop
	reads "$model/violation" ""
}

# instructions <RANGES: "TID ADDRESS" for each instruction that "ktrail trbe decode" printed
instructions()
{
	gawk '$4 ~ /^(run|call|return)$/ {
		split($5, range, "-")
		high = substr(range[1], 1, length(range[1]) - 5)
		end = strtonum("0x" substr(range[2], length(high) + 1))
		for (low = strtonum("0x" substr(range[1], length(high) + 1)); low < end; low += 4)
			printf "%d %s%05x\n", $3, high, low
	}'
}

# lister_ranges CAPTURE CPU: "START-END" for each range that OpenCSD's own program finds
lister_ranges()
{
	trc_pkt_lister -ss_dir "$1" -src_name "cpu$2" -decode_only -logstdout |
		sed -n 's/.*exec range=0x\([0-9a-f]*\):\[0x\([0-9a-f]*\)\].*/\1-\2/p'
}

# our_ranges CPU <RANGES: the same, of ours
our_ranges()
{
	gawk -v cpu="$1" '$2 == "[00" cpu "]" && $4 ~ /^(run|call|return)$/ { print $5 }'
}

# same_lines EXPECTED ACTUAL WHAT, of two files, the first of which has some
same_lines()
{
	[ -s "$1" ] || fail "$3: nothing is expected"
	[ "$(cksum <"$1")" = "$(cksum <"$2")" ] ||
		fail "$3 differ; first:"$'\n'"$(paste "$1" "$2" | gawk -F '\t' '$1 != $2 && n++ < 5 { print NR, $0 }')"
}

# shows_spin CAPTURE ROUNDS: it holds all that "ktrail-trbe-path spin ROUNDS" calls
shows_spin()
{
	ktrail trbe decode "$1" >"${tmp:?}/ranges"
	equal "$2" "$(count ' known_leaf\+0x0 ' "$tmp/ranges")" "calls of known_leaf"
	ktrail trbe decode "$1" --folded >"$tmp/folded"
	has '^ktrail-trbe-pat;(.*;)?known_spin;known_leaf [0-9]+$' "$tmp/folded"
}
