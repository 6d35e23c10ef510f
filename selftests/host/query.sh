#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail query: its tables, against Perfetto's reader and against SQLite's own, and its outputs.

# shellcheck source=selftests/host/query-lib.sh
. "$(dirname "$0")/query-lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/agreement-lib.sh"

test_perfetto_gives_the_same_rows()
{
	ktrail-tracegen mixed 30 "${SEED:-1}" >trace
	readers_agree trace
	equal "$(count '^-- [a-z_]+$' "$top/selftests/host/agreement.sql")" \
		"$(grep -oP '^"\K\w+ ' ours | uniq | wc -l)" "queries that gave rows"
}

test_perfetto_agrees_about_losses_and_disorder()
{
	spell >trace <<-'EOF'
		1{ 10=1 45{ 1{ 1"Linux" 3"4.9.0" } } }
		1{ 50z{ 1{ 10=2 1{ 1=0 3=1 9=150
			2{ 1=400 2=7 4{ 1"b" 2=7 4=4096 5"a" 6=5 } }
			2{ 1=200 2=0 4{ 1"i" 2=0 4=0 5"a" 6=5 } }
			2{ 1=300 2=5 3{ 2"free text" } }
			2{ 1=500 2=5 4{ 1"a" 2=5 4=130 5"b" 6=7 } }
			2{ 1=600 2=7 437{ 2=1 } } 2{ 1=610 2=7 437{ 2=2 } } 2{ 1=620 2=7 438{ 3=1 } }
			2{ 1=630 2=7 437{ 2=3 } } } } } }
		1{ 10=2 1{ 1=1 4{ 5"c" 1{ ,100,20,80,100 } 2{ ,1,1,1,1 } 3{ ,8,9,8,9 } 4{ ,1,1,1,1 } 6{ ,0,0,0,0 } } } }
		1{ 10=3 13=1 8=700 12{ 2{ 1=1 2"kept" } } 11{ 9=3 10=1 } }
		1{ 10=3 13=2 42=1 8=710 11{ 9=3 10=1 } }
		1{ 10=3 13=3 8=720 12{ 2{ 1=1 2"again" } } 11{ 9=3 10=1 } }
		1{ 10=4 8=730 66{ 1=1 17=12 } }
	EOF
	readers_agree trace
	has "misplaced_end_event',null,1" ours
	has "mismatched_sched_switch_tids',null,1" ours
	has "'again'" ours
}

test_forms_that_only_newer_recorders_write()
{
	spell >trace <<-'EOF'
		1{ 10=1 1{ 1=0 10=100 11{ 1=65536 2{ 1"novel" 2{ 1"n" 3=1 5=3 } 2{ 1"s" 3=2 5=9 } } }
			2{ 1=200 2=1 65536{ 1=-3 2"x" } } 2{ 1=210 2=1 600{ 1=4 } } } }
		1{ 10=1 1{ 1=1 5=2 6=1000 7=0 2{ 1=1050 2=1 3{ 2"B|1|early" } } 2{ 1=1300 2=1 3{ 2"B|1|late" } } } }
		1{ 133Z{ 1{ 10=2 13=1 8=400 12{ 5{ 1=1 2"f" } 6{ 1=1 2=1 } 7{ 1=1 2{ ,1,1 } } } 66{ 2=1 3=1 4=1 } } } }
	EOF
	gives '200,novel,n,-3 200,novel,s,x 210,event_600,field_1,4' trace \
		'SELECT ts, name, key, display_value FROM ftrace_event JOIN args USING (arg_set_id) WHERE cpu = 0 ORDER BY ts, key'
	gives 300,late trace 'SELECT ts, name FROM slice'
	gives 'f;f' trace 'SELECT callstack(callsite_id) FROM perf_sample'
}

# The tables do their own searching and sorting. Copies of them leave that to SQLite.
test_searches_and_sorts_match_sqlite()
{
	local table clause value query

	ktrail-tracegen mixed 10 >trace
	for table in thread_state sched_slice; do
		for value in NULL -1 0 3 3.0 3.5 "'3'" "'R'" "'none'" 65535 4294967295 1e30 -1e30 \
			1000010000000 1000010000000.5 9223372036854775807; do
			for clause in 'id =' 'id >' 'id <=' 'ts >=' 'ts <' 'cpu =' 'utid = 4 AND ts >' 'dur =' \
				'cpu = 1 AND utid =' 'file_id =' 'id > 9 AND id <'; do
				echo "SELECT count(*), sum(id) FROM @$table WHERE $clause $value;"
			done
		done
		for clause in cpu 'cpu DESC, id DESC' 'utid, dur, id' 'ts DESC' 'dur, cpu DESC' 'ts, utid'; do
			echo "SELECT ${clause// DESC/} FROM @$table ORDER BY $clause;"
			echo "SELECT ${clause// DESC/} FROM @$table WHERE utid IN (2, 5) AND ts > 1000005000000 ORDER BY $clause;"
		done
	done >queries
	cat >>queries <<-'EOF'
		SELECT state, cpu, count(*), sum(dur) FROM @thread_state GROUP BY state, cpu;
		SELECT DISTINCT end_state FROM @sched_slice ORDER BY end_state DESC;
		SELECT priority, count(*) FROM @sched_slice GROUP BY priority;
		SELECT count(*) FROM @thread_state WHERE state = 'r' COLLATE NOCASE;
		SELECT count(*) FROM @thread_state WHERE state = 'R' OR waker_utid = 3;
		SELECT count(*), sum(b.id) FROM @sched_slice a JOIN @thread_state b USING (ts, utid);
		SELECT sum((SELECT ts FROM @thread_state WHERE utid = s.utid AND ts > s.ts ORDER BY ts LIMIT 1)) AS x FROM @sched_slice s;
	EOF
	query='CREATE TABLE plain_thread_state AS SELECT * FROM thread_state;
		CREATE TABLE plain_sched_slice AS SELECT * FROM sched_slice;'
	# With two files, time is not in order of row.
	for value in trace 'trace trace'; do
		# shellcheck disable=SC2086
		{ echo "$query" && sed 's/@/plain_/g' queries; } | ktrail query --json $value >expected
		# shellcheck disable=SC2086
		tr -d @ <queries | ktrail query --json $value >actual
		equal "$(wc -l <queries)" "$(wc -l <actual)" results
		cmp -s expected actual || fail "$(sed -n "$(cmp expected actual | grep -oP '\d+$')p" queries)"
	done
}

test_groups_of_a_join_need_no_sorter()
{
	local key

	known_trace >trace
	for key in utid name cpu; do
		exits 0 query trace "EXPLAIN QUERY PLAN
			SELECT name, sum(dur) FROM sched_slice JOIN thread USING (utid) GROUP BY $key"
		has 'SCAN sched_slice' out
		lacks 'TEMP B-TREE' out
	done
}

test_ids_outlast_the_building_of_more_tables()
{
	ktrail-tracegen mixed 5 >trace
	gives 0 trace 'CREATE TABLE early AS SELECT id, track_id, arg_set_id, name FROM slice;
		CREATE TABLE others AS SELECT 1 FROM thread_state, ftrace_event LIMIT 1;
		SELECT count(*) FROM (SELECT * FROM early EXCEPT SELECT id, track_id, arg_set_id, name FROM slice)'
}

test_metrics()
{
	known_trace >trace
	exits 0 query trace --json --metric cpu,memory -m sched_latency -m slab
	has '"cpu_by_cpu":\[\{"cpu":0,"busy_ms":6,"busy_percent":60,"switches":5\}\]' out
	has '"cpu_by_process":\[\{"pid":10,"process":"prog","cpu_ms":6,"cpu_percent":60,"threads":2\}\]' out
	has '"cpu_by_thread":\[\{"tid":10,"thread":"a",[^}]*"cpu_ms":4,[^}]*\},\{"tid":11,[^}]*"cpu_ms":2,' out
	has '"name":"MemFree","first_kb":900,"last_kb":800,"min_kb":700,"max_kb":900' out
	has '"process":"prog","max_rss_kb":300,"last_rss_kb":250,"growth_kb":150' out
	has '"waits":2,"mean_us":1250,"p50_us":1250,"p99_us":1985,"max_us":2000' out
	has '"cache":"dentry","live_objects":7,"live_bytes":1344,"max_bytes":1920' out
	has '"function":"leaky","module":"ext4","cache":"dentry","live_objects":7,"live_bytes":1344' out

	exits 0 query trace -m sched_latency --top 1
	has '^ *11 +b ' out
	lacks '^ *10 +a ' out
	ktrail-tracegen compact 100 >trace
	exits 0 query trace -m slab
	has 'the trace has no figures of the slab' err
}

test_ktrails_own_tables()
{
	known_trace >trace
	gives 4000000,1500000,irqsoff,0,b,spin trace 'SELECT ts, dur, tracer, cpu, comm, function FROM latency'
	gives alloc,dentry,190 trace 'SELECT kind, cache, bytes_req FROM slab_event'
	gives 'dentry,1920,10 dentry,1344,7' trace 'SELECT cache, bytes, objects FROM slab_usage'
	gives 'leaky;dentry,7' trace 'SELECT callstack(callsite_id), sum(count) FROM slab_allocation'
}

test_several_files_do_not_mix()
{
	known_trace >one
	ktrail-tracegen compact 1000 >two
	gives 'one,5,3 two,996,16' one two 'SELECT f.name, count(*), count(DISTINCT t.name)
		FROM sched_slice s JOIN thread t USING (utid) JOIN trace_file f ON f.id = t.file_id
		WHERE s.file_id = t.file_id GROUP BY f.id'
	gives '0,6.0,0 0,6.0,1' one one 'SELECT cpu, busy_ms, file_id FROM cpu_by_cpu'
}

test_assertions()
{
	known_trace >trace
	exits 0 query trace --assert 'SELECT max(dur) < 2e6 FROM latency' --assert 'SELECT tid >= 0 FROM thread'
	reads out ''
	exits 4 query trace --assert 'SELECT tid < 11, name FROM thread ORDER BY tid' --assert 'SELECT 1'
	has 'assertion failed: .*row 4 is 0, b' err
	exits 4 query trace --assert 'SELECT max(dur) < 5 FROM slow_call'
	has 'row 1 is NULL' err
	exits 4 query trace --assert 'SELECT 1 FROM slow_call'
	has 'it gives no row' err
	exits 4 query trace --assert "SELECT 'false'"
	exits 4 query trace --assert '-- nothing'
	exits 1 query trace --assert 'SELECT nothing'
}

test_formats()
{
	local sql="SELECT 12 AS n, 0.1 + 0.2 AS r, 'é\"' AS s, NULL AS z, x'00ff' AS b UNION ALL SELECT 3, 1e999, '', 1, 2"

	known_trace >trace
	exits 0 query trace "$sql"
	reads out ' n    r  s      z     b
--  ---  --  ----  ----
12  0.3  é"  NULL  00ff
 3  Inf         1     2'
	exits 0 query trace --csv "$sql"
	reads out $'"n","r","s","z","b"\n12,0.3,"é""",,"00ff"\n3,Inf,"",1,2'
	exits 0 query trace --json "$sql" -o result
	reads result '[{"n":12,"r":0.30000000000000004,"s":"é\"","z":null,"b":"00ff"},{"n":3,"r":null,"s":"","z":1,"b":2}]'
	equal 600 "$(stat -c %a result)" mode

	ktrail-tracegen compact 5008 | gzip | ktrail query - 'SELECT id FROM sched_slice' >out
	equal 5002 "$(wc -l <out)" lines
}

test_hostile_text_stays_text()
{
	local format

	hostile_trace >trace
	for format in --csv --json --top=5; do
		exits 0 query trace "$format" 'SELECT * FROM thread; SELECT * FROM args' -m cpu,slab
		has 'onerror' out
		is_plain_text out
	done
	exits 4 query trace --assert 'SELECT name FROM slice'
	is_plain_text err
	exits 1 query trace "SELECT json_extract('1', name) FROM slice"
	is_plain_text err
	gives "'=cmd|x,-bash,'@SUM(1)" trace "SELECT '=cmd|x', '-bash', '@SUM(1)'"
}

test_scripts_as_people_type_them()
{
	known_trace >trace
	printf '\xef\xbb\xbf-- a comment\r\n.mode csv\r\nSELECT\r\n  ";" FROM (SELECT 1 AS ";");\r\n\r\nSELECT 2 AS x' >script
	exits 0 query trace -q script
	reads out $'";"\n1\n\n"x"\n2'
	tr -d '\n' <script | ktrail query trace | cmp - out
	exits 0 query trace <<<$'.tables\n.schema slice'
	has '^sched_slice$' out
	has '^latency$' out
	has '^track_id +INTEGER' out
}

test_the_shell_on_a_terminal()
{
	command -v script >/dev/null || skip "needs script(1)"
	known_trace >trace
	mkfifo keys
	TERM=dumb script -qfec 'ktrail query trace' /dev/null <keys >screen &
	exec 3>keys
	wait_for grep -q 'ktrail> ' screen
	echo 'WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n;' >&3
	wait_for grep -q 'Querying: ' screen
	printf '\3' >&3
	wait_for grep -q 'interrupted' screen
	printf 'SELECT 6 *\n7 + count(*) FROM thread_state WHERE dur = 3000000;\n.quit\n' >&3
	wait $!
	has '\.\.\.> ' screen
	has ' 43' screen
}

test_mistakes_name_the_cause()
{
	known_trace >trace
	exits 1 query trace $'SELECT ts,\n  durr FROM slice'
	reads err $'ktrail: no such column: durr\n    durr FROM slice\n    ^'
	exits 1 query trace other.pftrace </dev/null
	has 'cannot open other.pftrace: No such file' err
	exits 1 query . 'SELECT 1'
	has 'cannot read .: Is a directory' err
	exits 1 query trace 'DELETE FROM slice'
	exits 2 query trace -m cpus
	has 'expected cpu, memory, sched_latency or slab' err
	exits 2 query trace --csv --json
	exits 1 query trace 'SELECT 1' -o ./trace
	has 'the output would replace trace' err
	exits 1 query trace 'SELECT 1' -o /dev/full
	has 'No space left' err
}

run_tests
