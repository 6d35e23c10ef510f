#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What ktrail flamegraph writes, as Chromium, pprof and flamegraph.pl see it.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../lib.sh"

driver=$(realpath "$(dirname "$0")/flamegraph.html")

test_zoom_and_search_in_chromium()
{
	local file start='all=0+100 main=0+100 parse=0+60 read=0+50 walk=60+40 walk=62+38 opera=62+38 rare=60+2'

	need chromium
	cat >in <<-EOF
		main;parse;read 50000
		main;parse 10000
		main;walk;walk;operator[] 38000
		main;walk;rare;</title><img src=x><script>$(printf '\xff\x01\xef\xbf\xbf')]]> 1
		main;walk;rare 1999
	EOF
	ktrail flamegraph in --svg out.svg --html out.html
	for file in out.svg out.html; do
		HOME=$tmp chromium --headless --no-sandbox --disable-gpu --user-data-dir="$tmp/profile" \
			--host-resolver-rules='MAP * ~NOTFOUND' --allow-file-access-from-files \
			--dump-dom "file://$driver?file://$tmp/$file" 2>err |
			sed -n '/<pre>/,/<\/pre>/{/pre>/d;/./p}' >seen
		diff - seen <<-EOF
			start: $start
			hover: 60000 samples, 60.00%: parse
			zoomed: all=0+100 main=0+100 walk=0+100 walk=5+95 opera=5+95 rare=0+5
			closer: all=0+100 main=0+100 walk=0+100 rare=0+100
			reset: $start
			search WALK: 2 boxes, 40.00% match
			search ^(read|rare)$: 2 boxes, 52.00% match
			search operator[]: 1 boxes, 38.00% match
			search (: 0 boxes, 0.00% match
			escape: 0 boxes
			scripts 1, images 0, errors 0
		EOF
	done
}

# A few thousand lines, with recursion and repeats.
random_profile()
{
	awk -v seed="$1" 'BEGIN {
		srand(seed)
		for (i = 0; i < 3000; i++) {
			line = "main"
			for (depth = int(rand() * 6); depth > 0; depth--)
				line = line sprintf(";f%02d", rand() * rand() * 12)
			print line, 1 + int(rand() * 100)
		}
	}'
}

test_pprof_finds_the_same_totals()
{
	need golang-go
	random_profile 1 >in
	ktrail flamegraph in --pprof out.pb.gz
	HOME=$tmp go tool pprof -top -nodefraction=0 out.pb.gz 2>err |
		awk '$2 ~ /[0-9]%$/ { printf "%d %.0f %s\n", $1, $4, $6 }' | sort >theirs
	reads err ''
	awk '{ depth = split($1, names, ";"); self[names[depth]] += $2; delete seen
		for (i = 1; i <= depth; i++) if (!seen[names[i]]++) total[names[i]] += $2 }
		END { for (name in total) print self[name] + 0, total[name], name }' in | sort >expected
	diff expected theirs
	ktrail flamegraph in | awk 'NR > 1 { print $3, $4 }' | sort | diff <(cut -d ' ' -f 1,3 theirs) -
}

test_pprof_reads_several_measures_and_hostile_names()
{
	need golang-go
	printf 'a;b\xff\e 3\n' >before
	printf 'a;b\xff\e 5\n' >after
	ktrail flamegraph before after --unit bytes --pprof out.pb.gz
	HOME=$tmp go tool pprof -raw out.pb.gz >out
	has '^before/bytes after/bytes\[dflt\]$' out
	has '^ +3 +5: ' out
	has ' b\\xff\\x1b ' out
}

test_flamegraph_pl_draws_the_same_boxes()
{
	need libdevel-nytprof-perl
	random_profile 2 >in
	perl /usr/share/perl5/Devel/NYTProf/flamegraph.pl --minwidth 0 in | tr -d , |
		sed -nE 's/.*<title>(\w+) \(([0-9]+) samples.*/\1 \2/p' | sort >theirs
	within 1000 20000 "$(wc -l <theirs)" boxes
	ktrail flamegraph in --svg - | sed -nE 's/.* ([0-9]+)"><title>(\w+)$/\2 \1/p' | sort | diff theirs -
}

run_tests
