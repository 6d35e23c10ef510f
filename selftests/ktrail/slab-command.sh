#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# ktrail slab: trace, top, leaks and history.
#
# slow: yes

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"
# shellcheck source=selftests/ktrail/slab-lib.sh
. "$(dirname "$0")/slab-lib.sh"

small=(--max-objects 10000 --max-sites 2000)

test_leaks_has_a_status_for_regression_runs()
{
	exits 4 ktrail slab leaks "${small[@]}" -m ktrail_slab_test --json -- \
		sh -c "echo 100 >$slab_test/do_rcu"
	has '^\{"objects":7,"bytes":'$((7 * $(slot kmalloc-128)))',.*"complete":true,' "$tmp/out"
	has '"cache":"kmalloc-128","call_site":"get_kmalloc\+[^"]*","module":"ktrail_slab_test","stack":\["' \
		"$tmp/out"

	slab_set keep 0
	exits 9 ktrail slab leaks "${small[@]}" -m ktrail_slab_test -- \
		sh -c "echo 100 >$slab_test/do_bulk; exit 9"
	reads "$tmp/out" "outstanding: 0 objects, 0 bytes"

	exits 5 ktrail slab leaks --max-objects 64 -m ktrail_slab_test -- \
		sh -c "echo 500 >$slab_test/do_cache"
	has '^note: overflow: the object table' "$tmp/out"
	has 'may have been freed' "$tmp/out"
	left_nothing
}

test_leaks_blames_nothing_on_an_innocent_command()
{
	# The first run leaves the program in the page cache, and its filesystem's state with it.
	/bin/true
	exits 0 ktrail slab leaks "${small[@]}" -- /bin/true
	has '^outstanding: 0 objects' "$tmp/out"
}

test_leaks_counts_only_old_objects()
{
	start slab leaks "${small[@]}" -m ktrail_slab_test --older-than 1s
	slab_do cache 10
	sleep 1.1
	kill -INT "$tracer"
	ends_with 4
	has "^7 objects, .* in ktrail_test, from get_cache.* $in_module" "$tmp/out"

	start slab leaks "${small[@]}" -m ktrail_slab_test --older-than 1h
	slab_do cache 10
	stop INT
}

# Two caches may be merged: one user churns, the other leaks, and tracing starts late.
test_top_ranks_a_steady_leak_first()
{
	local figures

	slab_set keep 1000
	slab_do first 1000
	exits 0 ktrail slab top "${small[@]}" -m ktrail_slab_test --lifetimes --json -i 1h -- bash -c "
		cd $slab_test
		for i in {1..10}; do
			echo 0 >keep; echo 100 >do_first; echo 10 >keep; echo 10 >do_second; sleep 0.1
		done"
	figures='"allocations_per_s":([0-9]+),"objects":100,"bytes":[0-9]+,"growth_objects_per_s":([0-9]+),'
	has '"rows":\[\{"cache":"ktrail_[a-z]+","call_site":"get_second[^"]*","module":"ktrail_slab_test",'"$figures" \
		"$tmp/out"
	[[ $(<"$tmp/out") =~ $figures ]]
	equal "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}" "rate and growth"
	within 1 100 "${BASH_REMATCH[2]}" "objects a second"
	equal 1000 "$(grep -oP '"to_ns":\d+,"objects":\K\d+' "$tmp/out" | awk '{ n += $1 } END { print n }')"

	slab_set keep 7
	exits 0 ktrail slab top "${small[@]}" -m ktrail_slab_test --by module --lifetimes -- \
		sh -c "echo 100 >$slab_test/do_kmalloc"
	has "^ +[0-9]+ +7 +[0-9]+ +\+[0-9]+ +\+[0-9]+ +$((100 * ($(slot kmalloc-128) - 100)))  ktrail_slab_test$" \
		"$tmp/out"
	has ' (us|ms|s) +[0-9]+ #+$' "$tmp/out"
}

test_trace_and_history()
{
	local address

	exits 0 ktrail slab trace -b 1M -c ktrail_test,ktrail_second -g -x 16 -o "$tmp/saved" -- \
		sh -c "echo 1 >$slab_test/do_pattern"
	equal 2 "$(count 'TRACE ktrail_test ' "$tmp/saved")"
	has '^Object .*: 00 01 02' "$tmp/saved"
	[ ! -L /sys/kernel/slab/ktrail_second ] || has 'ktrail_second is merged into' "$tmp/err"
	address=$(printf '%x' "$(<"$slab_test/last")")
	exits 0 ktrail slab history "$address" -i "$tmp/saved"
	equal "$(<"$tmp/saved")" "$(head -n -1 "$tmp/out")"
	has 'was last freed$' "$tmp/out"

	rejects 1 "no slab records" slab history "$address" -I "${PWD##*/}"
	echo ktrail_test >slab/caches
	echo slab >current_tracer
	slab_do cache 8
	address=$(sed -n 's/.* free \(0x[0-9a-f]*\) .*/\1/p' trace)
	exits 0 ktrail slab history "$address" -I "${PWD##*/}"
	equal "get_cache put_cache" "$(grep -oP 'call_site=\K\w+' "$tmp/out" | xargs)"
	rejects 1 "no record of an object" slab history 1 -I "${PWD##*/}"
	rejects 1 hexadecimal slab history zebra
	left_nothing
}

test_command_lines_and_manual()
{
	local verb option

	rejects 2 "a subcommand is missing" slab
	rejects 2 "unknown subcommand 'frob'" slab frob
	rejects 2 "expected caller, cache or module" slab top --by frob
	rejects 2 "an argument is missing" slab history
	rejects 1 "no cache is named dentyr" slab trace -b 1M -c dentyr -- true

	sed 's/\\-/-/g' "$suite_dir"/../../tools/man/ktrail{,-slab}.8 >"$tmp/manual"
	for verb in trace top leaks history; do
		for option in $(ktrail slab "$verb" --help | grep -oP '^  (-., |    )\K--[a-z-]+'); do
			has "$option\\b" "$tmp/manual"
		done
	done
	for option in slab/*; do
		has "\`${option#slab/}\`" "$suite_dir/../../Documentation/slab.md"
	done

	# shellcheck source=tools/completion.bash
	. "$suite_dir/../../tools/completion.bash"
	equal "trace top" "$(completes slab t)"
	equal --older-than "$(completes slab leaks --old)"
	equal ktrail_test "$(completes slab trace -c ktrail_te)"
}

run_tests
