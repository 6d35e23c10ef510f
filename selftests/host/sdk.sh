#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# libktrail, in its process and beside a recorder that has no source in the kernel.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/agreement-lib.sh"

programs=$(dirname "$(command -v ktrail)")
compiler=$("$top/scripts/compiler")
events='data_sources { config { name: "track_event" } }'
sensor='data_sources { config { name: "example.sensor" legacy_config: "rate=5" } }'

enter_test()
{
	cd "$tmp" || exit
	export KTRAIL_RUNTIME_DIR=$tmp/run
}

# alone SCENARIO NUMBER: into "trace"
alone()
{
	KTRAIL_OUTPUT=trace ktrail-tracked "$@"
}

# recorded CONFIG COMMAND...: into "trace"
recorded()
{
	ktrail record -c - -o trace -- "${@:2}" <<<"buffers { size_kb: 8192 } write_into_file: true $1"
}

# holds FILE: by our own reader, which starts far sooner
holds()
{
	TRACE_PROCESSOR='' trace_holds "$@"
}

named()
{
	echo "count(*) FROM slice WHERE name = '$1' AND dur >= 0"
}

# has_sixteen_threads JUDGE FILE
has_sixteen_threads()
{
	"$@" <<-END
		16000: count(*) FROM slice WHERE dur >= 0
		16000: count(*) FROM slice
		3200: $(named round) AND depth = 0 AND category = 'test'
		16: count(DISTINCT utid) FROM slice $threads WHERE thread.name GLOB 'worker*'
		3200: count(*) FROM slice s $threads WHERE s.name = thread.name AND s.dur = 0 AND depth = 1
		3200: $(named send) AND $(arg debug.result) = 1
		16: count(DISTINCT track_id) FROM slice WHERE name = 'request'
		3200: count(*) FROM slice JOIN process_track t ON t.id = track_id WHERE t.name = 'queue'
		3200: count(*) FROM flow JOIN slice a ON a.id = slice_out JOIN slice b ON b.id = slice_in WHERE a.name = 'send' AND b.parent_id = a.parent_id
		3200: count(*) FROM flow
		-318400: sum($(arg debug.int)) FROM slice
		3200: count(DISTINCT $(arg debug.uint)) FROM slice
		1600: sum($(arg debug.bool)) FROM slice
		3200: count(*) FROM slice WHERE $(arg debug.double) = 0.5 AND $(arg debug.pointer) = 16
		3200: count(*) FROM slice s $threads WHERE extract_arg(s.arg_set_id, 'debug.string') = thread.name
		3216: count(*) FROM counter
		318404: CAST(sum(value) AS INT) FROM counter
		ktrail-tracked: max(name) FROM process WHERE upid IN (SELECT upid FROM process_counter_track)
	END
}

test_both_modes_at_once_are_exact_for_sixteen_threads()
{
	recorded "$events" env KTRAIL_OUTPUT=own ktrail-tracked threads 200 2>err
	reads err ''
	has_sixteen_threads trace_holds trace
	has_sixteen_threads trace_holds own
	equal 600 "$(stat -c %a own)" mode
}

test_categories()
{
	local list="group_concat(category, ' ') FROM (SELECT DISTINCT category FROM slice ORDER BY 1)"

	KTRAIL_CATEGORIES='io*, debug' alone threads 1
	holds trace <<<"debug io.disk: $list"
	KTRAIL_CATEGORIES=-debug alone threads 1
	holds trace <<<"io.disk test: $list"
	recorded 'data_sources { config { name: "track_event" track_event_config {
		disabled_categories: "*" enabled_categories: "te?t" } } }' ktrail-tracked threads 1
	holds trace <<<"test: $list"
}

test_long_strings_are_cut_between_characters()
{
	alone strings
	holds trace <<-END
		2047: length($(arg debug.a)) FROM slice
		0: count(*) FROM args WHERE trim(string_value, char(233)) != '' AND key GLOB 'debug.?'
		5: count(*) FROM args WHERE key GLOB 'debug.*'
	END
}

test_signal_handlers_nest()
{
	local made handled

	read -r made handled < <(alone signals 300)
	holds trace <<-END
		$made: $(named plain) AND depth = 0
		$handled: $(named handler) AND depth < 2
	END
}

test_children_are_processes_of_their_own()
{
	local file

	echo "an older trace" >own
	recorded "$events" env KTRAIL_OUTPUT=own ktrail-tracked forks
	for file in trace own; do
		holds "$file" <<-END
			1 2 3 4: group_concat(n, ' ') FROM (SELECT count(*) AS n FROM slice $threads WHERE dur >= 0 GROUP BY upid ORDER BY 1)
		END
	done
}

test_a_crash_loses_nothing()
{
	local facts=("1000: $(named plain)" "-1: dur FROM slice WHERE name = 'fatal'")

	ulimit -c 0
	recorded "$events" ktrail-tracked crashes 9 || equal 137 $? status
	printf '%s\n' "${facts[@]}" | holds trace
	alone crashes 11 || equal 139 $? status
	printf '%s\n' "${facts[@]}" | holds trace
}

# The buffer has 4,096 chunks of 1,020 plain events. The outer slice is never ended.
test_a_full_buffer_drops_and_counts()
{
	local dropped

	ktrail record -c - -o trace -- ktrail-tracked floods 2100000 2>err <<<"buffers { size_kb: 256 }
		data_sources { config { name: 'track_event' buffer_exhausted_policy: BUFFER_EXHAUSTED_DROP } }"
	dropped=$((1 + 2 * 2100000 - 4096 * 1020))
	has "programs dropped $dropped events" err
	holds trace 'traced_buf*' <<<"$dropped: sum($(arg debug.count)) FROM slice"
}

test_a_full_buffer_makes_a_thread_wait()
{
	mkfifo slow
	(sleep 0.3 && cat) <slow | wc -c >size &
	KTRAIL_OUTPUT=slow ktrail-tracked plain 2300000 2>err
	wait
	reads err ''
	within $((4600000 * 20)) $((4600000 * 40)) "$(<size)" bytes
}

test_sessions_overlap_while_threads_come_and_go()
{
	ktrail-tracked sessions 10
	holds first <<<"test both: group_concat(category || ' ' || name) FROM slice WHERE dur = 0 AND name != 'plain'"
	holds second <<<"3: count(*) FROM slice WHERE name != 'plain'"
}

test_a_running_programs_source_is_set_up_started_and_stopped()
{
	ktrail-tracked source 1 >calls 2>ready &
	wait_for test -s ready
	ktrail record -c - -o trace <<<"$sensor trigger_config { trigger_mode: STOP_TRACING
		trigger_timeout_ms: 60000 triggers { name: 'sensor is on' } }"
	wait $!
	reads calls $'setup rate=5\nstart\nstop'
	holds trace <<<"started stopped: group_concat(name, ' ') FROM slice WHERE category GLOB '[et][xe]*'"

	equal $'setup \nstart\nstop' "$(alone source)" "callbacks in its own process"
	holds trace <<<"1: $(named stopped)"
	recorded "$sensor" true 2>err
	has 'example.sensor is not ktrail.s, and no program had it' err
}

test_a_program_starts_a_recording()
{
	recorded "$events trigger_config { trigger_mode: START_TRACING trigger_timeout_ms: 60000
		triggers { name: 'go' } }" ktrail-tracked triggers
	holds trace <<<"after: group_concat(name) FROM slice WHERE category = 'test'"
}

test_a_program_cannot_pass_as_another_or_spoil_the_trace()
{
	# shellcheck disable=SC2016 # for the inner shell
	recorded "$events" sh -c 'echo $$ >victim; ktrail-tracked lies $$; ktrail-tracked threads 1' 2>err
	has 'spoilt its buffer' err
	holds trace '*' <<-END
		0: count(*) FROM thread WHERE tid = $(<victim)
		16: $(named round)
		ktrail-tracked: p.name FROM slice s JOIN process_track t ON t.id = track_id JOIN process p USING (upid) WHERE s.name = 'forged'
	END
}

test_another_users_recorder_is_ignored()
{
	[ "$EUID" = 0 ] || skip "needs root, to be two users"
	chmod 777 .
	cp "$programs/ktrail" .
	echo "$events" >config
	setpriv --reuid=65534 ./ktrail record -c config -o trace 2>err &
	wait_for test -s err
	ktrail-tracked plain 5
	cp "$(command -v ktrail-tracked)" .
	setpriv --reuid=65534 ./ktrail-tracked plain 3
	kill -TERM $!
	wait $!
	holds trace <<<"3: $(named plain)"
}

test_mistakes_are_named()
{
	KTRAIL_OUTPUT=no/such ktrail-tracked plain 1 2>err
	has 'cannot record to no/such: No such file' err
	KTRAIL_OUTPUT=/dev/full ktrail-tracked plain 1 2>err
	has 'cannot write to KTRAIL_OUTPUT: No space' err
	KTRAIL_WHEN_FULL=block alone plain 1 2>err
	has 'must be wait or drop' err
}

# run_sample PROGRAM
run_sample()
{
	KTRAIL_OUTPUT=trace "$1"
	holds trace <<-END
		30: count(*) FROM slice WHERE dur > 0
		10: count(*) FROM flow
		10: count(*) FROM counter
	END
}

test_the_samples_build_against_an_installed_library()
{
	local flags strict=(-Wall -Wextra -Wpedantic -Werror)

	make -s -C "$top/tools" O="$programs" DESTDIR="$tmp/root" PREFIX=/opt install-sdk
	export PKG_CONFIG_PATH=$tmp/root/opt/lib/pkgconfig PKG_CONFIG_SYSROOT_DIR=$tmp/root
	export LD_LIBRARY_PATH=$tmp/root/opt/lib
	read -ra flags < <(pkg-config --cflags --libs ktrail)

	cc -std=c99 -D_DEFAULT_SOURCE "${strict[@]}" "$top/samples/sdk/frames.c" "${flags[@]}" -o shared
	run_sample ./shared
	cc "$top/samples/sdk/frames.c" "${flags[0]}" root/opt/lib/libktrail.a -o static
	run_sample ./static
	need g++
	c++ -std=c++11 -fsyntax-only "${strict[@]}" "$top/samples/sdk/server.cpp" "${flags[0]}"
	c++ -std=c++23 "${strict[@]}" "$top/samples/sdk/server.cpp" "${flags[@]}" -o server
	./server
	holds server.pftrace <<<"serve serve error serve: group_concat(name, ' ') FROM slice WHERE depth = 0 AND dur >= 0"

	nm -D --defined-only root/opt/lib/libktrail.so | awk '$2 != "A" { print $3 }' >exported
	equal "$(wc -l <exported)" "$(count '^ktrail_\w+@@KTRAIL_' exported)" "versioned symbols"
	nm -g --defined-only root/opt/lib/libktrail.a | awk 'NF == 3 && $3 !~ /^ktrail_/' >strays
	reads strays ''
}

test_a_library_that_has_events_can_be_unloaded()
{
	local with=("-I$top/include" "-L$programs/libktrail" "-Wl,-rpath,$programs/libktrail" -lktrail)

	cc -shared -fPIC -x c - -o plugin.so "${with[@]}" <<-'END'
		#include <ktrail/sdk.h>
		void run(void) { KTRAIL_INSTANT("test", "plugin"); }
	END
	cc -x c - -o host "${with[@]}" <<-'END'
		#include <dlfcn.h>
		#include <ktrail/sdk.h>
		int main(void) {
			for (int i = 0; i < 3; i++) {
				void *plugin = dlopen("./plugin.so", RTLD_NOW);
				((void (*)(void))dlsym(plugin, "run"))();
				dlclose(plugin);
				ktrail_stop(ktrail_start("other", NULL, 0));
			}
		}
	END
	KTRAIL_OUTPUT=trace ./host
	holds trace <<<"3: $(named plugin)"
}

test_the_amalgamation_is_clean_under_tsan()
{
	"$compiler" -std=gnu23 -D_GNU_SOURCE -O1 -g -fsanitize=thread -I"$top/include" -I"$top/tools" \
		"$top/selftests/helpers/ktrail-tracked.c" "$programs/libktrail/ktrail.c" -o ktrail-tracked
	# The sanitizer's own mappings need the addresses that randomisation may take.
	export TSAN_OPTIONS=halt_on_error=1
	recorded "$events" env KTRAIL_OUTPUT=own setarch -R ./ktrail-tracked threads 200
	has_sixteen_threads holds own
	setarch -R ./ktrail-tracked sessions 5
	KTRAIL_OUTPUT=own setarch -R ./ktrail-tracked signals 50
	recorded "$sensor" setarch -R ./ktrail-tracked source
}

run_tests
