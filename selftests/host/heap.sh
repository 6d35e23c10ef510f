#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail heap on a command, which needs nothing of the kernel. ktrail/programs.sh has -p.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/agreement-lib.sh"
# shellcheck source=selftests/host/heap-lib.sh
. "$(dirname "$0")/heap-lib.sh"

enter_test()
{
	cd "$tmp" || exit
	export KTRAIL_RUNTIME_DIR=$tmp/run KTRAIL_HEAP_SEED=1
}

# exactly COMMAND...: every allocation of 64 bytes or more is a sample
exactly()
{
	ktrail heap --sample-bytes 1 --flame-graph folded -o report -- "$@"
}

test_a_known_leak_is_estimated_and_ranked_first()
{
	ktrail heap --flame-graph folded --perfetto trace --pprof pprof --html page -o report -- \
		ktrail-allocs leaks 50000
	leak_is_first report folded 50000
	near $((750 * 50000)) "$(bytes_in drip folded)" "small objects"
	has '>leak<' page
	gzip -dc pprof | grep -aq inuse_space
	trace_holds trace <<-END
		$(bytes_in leak folded): sum(size) FROM heap_profile_allocation $frames WHERE f.name = 'leak'
		1: abs(sum(count) - 50000) < 2500 FROM heap_profile_allocation $frames WHERE f.name = 'drip'
		ktrail-allocs: max(name) FROM heap_profile_allocation JOIN process USING (upid)
	END

	ktrail heap --total --top 1 --json -- ktrail-allocs leaks 50000 >json
	has '"stacks":\[\{"live_bytes":0,[^]]*"frames":\["churn","leaks","main",[^]]*\]\}\]\}$' json
	near $((9750 * 50000)) "$(grep -oP '^\{[^[]*"total_bytes":\K\d+' json)" "all bytes"
}

test_the_whole_family_is_seen()
{
	exactly ktrail-allocs family
	family_is_exact folded
}

test_new_and_delete()
{
	need g++
	c++ -w -O1 -fno-inline -fno-optimize-sibling-calls -x c++ - -o program <<-'END'
		#include <new>
		struct alignas(256) wide { char bytes[512]; };
		namespace shop { void *volatile kept;
		void stock() { kept = new char[1000]; kept = new wide; kept = new (std::nothrow) long[11]; }
		void sell() { delete[] (char *)(kept = new char[999]); delete (wide *)(kept = new wide); } }
		int main() { shop::stock(); shop::sell(); }
	END
	exactly ./program
	equal 1600 "$(bytes_in shop::stock folded)" live
	equal 0 "$(bytes_in shop::sell folded)" deleted
}

test_deep_stacks_are_whole_by_either_walk()
{
	exactly ktrail-allocs deep 800
	has "^ktrail-allocs;_start;.*;main;deep(;descend){801};leak 30000$" folded
}

test_objects_pass_between_threads()
{
	exactly ktrail-allocs trades 20000
	equal $((64 * 3000)) "$(bytes_in trade folded)" live
}

test_forks_and_execs_have_heaps_of_their_own()
{
	exactly ktrail-allocs forks
	has ';main;forks;drip 750$' folded
	has ';main;forks;leak 3000$' folded
	has ';main;drip 750$' folded
}

# shellcheck disable=SC2016 # the traced shell expands it
test_periodic_dumps()
{
	ktrail heap --sample-bytes 1 --every 20ms --json --perfetto trace -o json -- sh -c \
		'until [ "$(wc -l <json)" -ge 2 ]; do sleep 0.02; done; ktrail-allocs drips'
	within 3 10000 "$(wc -l <json)" reports
	TRACE_PROCESSOR='' trace_holds trace <<-END
		1: count(DISTINCT ts) > 1 FROM heap_profile_allocation
		750: sum(size) FROM heap_profile_allocation $frames WHERE f.name = 'drip'
	END
}

test_heapprofd_in_a_config()
{
	ktrail record -c - -o trace -- ktrail-allocs deep 3 <<<"write_into_file: true
		data_sources { config { name: 'android.heapprofd' heapprofd_config {
		sampling_interval_bytes: 1 continuous_dump_config { dump_interval_ms: 10 } } } }"
	trace_holds trace <<-END
		30000: sum(size) FROM heap_profile_allocation $frames $callers WHERE f.name = 'leak' AND g.name = 'descend'
		libc.malloc: max(heap_name) FROM heap_profile_allocation
	END
	fails_with 'needs a pid' ktrail record -c - -o trace <<<"data_sources { config { name: 'android.heapprofd' } }"
}

# unchanged FRAME COMMAND...
unchanged()
{
	"${@:2}" >alone
	ktrail heap --total --flame-graph folded -o report -- "${@:2}" >profiled 2>err
	cmp alone profiled
	reads err ''
	has ";$1" folded
	equal 0 "$(grep -cv '^[^;]*;\(_start\|\[[^]]*\]\);' folded)" "stacks that stop short"
}

test_real_programs_give_unchanged_output()
{
	need python3 sqlite3
	unchanged sqlite3_step sqlite3 :memory: 'CREATE TABLE t AS SELECT value * 7919 % 1009 AS k,
		hex(value) AS v FROM generate_series(1, 20000); SELECT k, group_concat(v) FROM t GROUP BY k'
	unchanged Py_BytesMain /usr/bin/python3 -c 'import json, os, sqlite3
print(json.dumps({n: "x" * n for n in range(900)}), os.listdir("/proc/self/fd"))'
	unchanged main gcc -O2 -S -o - -I"$top/tools" -std=gnu2x -D_GNU_SOURCE -include stdbool.h "$top/tools/lib/dict.c"
}

test_statuses_and_mistakes()
{
	ktrail heap -o report -- sh -c 'exit 7' || equal 7 $? status
	fails_with 'either -p PID or -- CMD' ktrail heap
	fails_with 'from 1 byte to 1G' ktrail heap --sample-bytes 2G -- touch ran
	fails_with 'cannot create no/such' ktrail heap --flame-graph no/such -- touch ran
	[ ! -e ran ] || fail "the command ran"
}

run_tests
