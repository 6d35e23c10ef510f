#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail report, export and open.

# shellcheck source=selftests/host/query-lib.sh
. "$(dirname "$0")/query-lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/agreement-lib.sh"

origin=http://127.0.0.1:10000

test_the_page_has_every_part()
{
	local title

	known_trace >trace
	exits 0 report trace --html page
	equal 600 "$(stat -c %a page)" mode
	for title in 'Time busy' 'Top threads' System 'Largest processes, resident' 'Live bytes' \
		'Top callers' 'Waits for a CPU' 'Stalls: irqsoff' Samples 'Live at the end: slab' Stalls; do
		has ">$title<" page
	done
	lacks '(src|href)="[^#]|url\(|@import' page

	# The CPU is busy from a tenth of the way to six tenths, and for the last tenth.
	equal '40 204.0 200 10.0 120 204.0 40 10.0' "$(grep -m 1 '<path' page | grep -oP '[ML]\S+ \K[0-9.]+' |
		uniq -c | xargs)" "heights in the plot"
	# The slab's last level is given at a fifth of the way, and holds to the end.
	equal '41 319' "$(grep '<path' page | tail -n 1 | grep -oP '[ML]\S+ \K[0-9.]+' | uniq -c |
		awk '{ print $1 }' | xargs)" "lengths of the levels"
	sed 's/<[^>]*>/ /g' page | tr -s ' ' >text
	has '^ 256 µs 512 µs 1 $' text
	has '^ 512 µs 1.024 ms 0 $' text
	has '^ 1.024 ms 2.048 ms 1 $' text
	has '^ leaky ext4 dentry 7 1344 $' text
}

test_the_page_tells_of_losses()
{
	known_trace | head -c -3 >trace
	exits 0 report trace --html page
	has 'trace_truncated_bytes' page
	echo '1{ 10=1 }' | spell >trace
	exits 0 report trace --html page
	has 'nothing that this page shows' page
	exits 1 report missing --html page
	has '</html>' page
}

test_hostile_names_stay_text()
{
	hostile_trace >'<b>'
	exits 0 report '<b>' --html page
	has '&#60;img src=x' page
	lacks '<img|<b>' page
	equal 1 "$(grep -o '</script>' page | wc -l)" "ends of scripts"
	is_plain_text page

	exits 0 export '<b>' -o json
	is_plain_text json
	gives 1 '<b>' "SELECT json_valid('$(sed "s/'/''/g" json)')"
}

test_perfetto_reads_the_export_as_it_does_the_trace()
{
	need_trace_processor
	ktrail-tracegen mixed 10 >trace
	exits 0 export trace -o trace.json
	cat >sql <<-'EOF'
		SELECT 'slice ' || ts || ' ' || dur || ' ' || name || ' ' ||
			coalesce(extract_arg(arg_set_id, 'debug.size'), extract_arg(arg_set_id, 'args.size'), '') AS line
		FROM slice WHERE coalesce(category, '') NOT IN ('sched', 'ftrace', 'perf_sample')
		UNION ALL SELECT 'counter ' || ts || ' ' || value FROM counter
		UNION ALL SELECT 'flows ' || count(*) FROM flow
		UNION ALL SELECT 'error ' || name FROM stats WHERE value AND severity != 'info'
		ORDER BY 1
	EOF
	"$TRACE_PROCESSOR" -q sql trace.json >theirs 2>err || fail "$(<err)"
	ktrail query --csv -q sql trace >ours
	within 500 2000 "$(wc -l <ours)" rows
	grep . theirs | diff - ours >difference || fail "$(head difference)"
}

test_the_export_has_the_schedule()
{
	known_trace >trace
	exits 0 export trace
	has '"ph":"X","name":"b","cat":"sched",.*"ts":4000.000,"dur":2000.000,"args":\{"tid":11\}' out
	has '"name":"sample",.*"pid":10,"tid":10,"ts":3000.000,.*"stack":"leaky"' out
	has '"name":"sched_waking",.*"args":\{"comm":"b","pid":11\}' out
}

serve()
{
	ktrail open --no-browser --port 0 --ui "$origin/v1" "$1" >url 2>err &
	await_server
}

# Sets $server, $port and $path.
await_server()
{
	server=$!
	wait_for test -s url
	[[ $(<url) =~ ^"$origin/v1/#!/?url=http://127.0.0.1:"([0-9]+)(/[0-9a-f]{32}/.*)$ ]] || fail "$(<url)"
	port=${BASH_REMATCH[1]} path=${BASH_REMATCH[2]}
}

# ask STATUS METHOD PATH HOST ORIGIN: the answer is left in "answer".
ask()
{
	local fd

	exec {fd}<>"/dev/tcp/127.0.0.1/$port"
	printf '%s %s HTTP/1.1\r\nHost: %s\r\norigin: %s\r\n\r\n' "${@:2}" >&"$fd"
	cat <&"$fd" >answer
	exec {fd}>&-
	equal "$1" "$(head -n 1 answer | cut -d ' ' -f 2)" "${*:2}"
}

test_open_serves_one_file_to_one_origin()
{
	local host idle

	ktrail-tracegen compact 200000 >'my trace'
	echo secret >other
	serve 'my trace'
	host=127.0.0.1:$port
	has "^ *[0-9]+: 0100007F:$(printf %04X "$port") 00000000:0000 0A" /proc/net/tcp
	exec {idle}<>"/dev/tcp/127.0.0.1/$port"

	ask 404 GET /my_trace "$host" "$origin"
	ask 404 GET "${path%/*}/other" "$host" "$origin"
	ask 404 GET "$path/../other" "$host" "$origin"
	ask 403 GET "$path" "$host" "${origin}0"
	lacks Access-Control answer
	ask 403 GET "$path" "localhost:$port" "$origin"
	ask 405 POST "$path" "$host" "$origin"
	ask 200 OPTIONS "$path" "$host" "$origin"
	ask 200 GET "$path" "$host" "$origin"
	equal "Access-Control-Allow-Origin: $origin" "$(grep -a -m 1 Allow-Origin answer | tr -d '\r')"
	tail -c "$(stat -c %s 'my trace')" answer | cmp - 'my trace'
	wait "$server"
	exec {idle}>&-
}

test_a_browser_that_was_started_must_be_the_users()
{
	local as_nobody=(setpriv --reuid=65534 --regid=65534 --clear-groups)

	[[ $EUID = 0 ]] || skip "needs to be two users"
	"${as_nobody[@]}" true || skip "cannot change user"
	mkdir -m 777 shared
	cd shared
	known_trace >trace
	cp "$(command -v ktrail)" .
	# shellcheck disable=SC2016
	printf '#!/bin/sh\necho "$1" >opened\n' >xdg-open
	chmod a+rx trace ktrail xdg-open
	DISPLAY=:none PATH=.:$PATH "${as_nobody[@]}" ./ktrail open --port 0 --ui "$origin/v1" trace >url 2>err &
	await_server
	wait_for cmp -s url opened
	ask 403 GET "$path" "127.0.0.1:$port" "$origin"
	rm answer
	"${as_nobody[@]}" bash -c "$(declare -f ask equal fail); port=$port; ask \"\$@\"" - \
		200 GET "$path" "127.0.0.1:$port" "$origin"
	wait "$server"
}

test_open_names_the_cause()
{
	known_trace >trace
	serve trace
	exits 1 open -n --ui "$origin" --port "$port" trace
	has "cannot listen on 127.0.0.1:$port: Address already in use" err
	exits 1 open -n --ui "$origin" --port 0 .
	has 'not a regular file' err
	exits 2 open -n --ui 'javascript:x' trace
}

run_tests
