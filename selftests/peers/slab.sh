#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# After stress-ng, slab_live's outstanding objects are those that SLUB itself
# records as allocated by its tasks.
#
# guest: --append slub_debug=U
# kernels: 6.1 6.12 6.12-rt 7.3 debug
# timeout: 400

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/../ktrail/lib.sh"
# shellcheck source=selftests/ktrail/slab-lib.sh
. "$(dirname "$0")/../ktrail/slab-lib.sh"

# bounds CACHE FIRST LAST: the least and the most objects that these PIDs can have.
# SLUB gives a range of PIDs for each stack, and charges interrupts to whoever was running.
bounds()
{
	awk -v first="$2" -v last="$3" '
		function settle() { least += sure ? count : 0; sure = 0 }
		match($0, / pid=[0-9-]+/) {
			settle()
			count = $1
			n = split(substr($0, RSTART + 5, RLENGTH - 5), pids, "-")
			most += pids[1] <= last && pids[n] >= first ? count : 0
			sure = pids[1] >= first && pids[n] <= last
		}
		/softirq|interrupt|sysvec|kthread/ { sure = 0 }
		END { settle(); print least + 0, most + 0 }' "/sys/kernel/debug/slab/$1/alloc_traces"
}

test_agrees_with_slubs_own_accounting()
{
	local first last cache least most ours caches=0 exact=0 total=0 stressor stressors=()

	for stressor in fork open pipe sockpair dentry mmap timerfd eventfd; do
		stressors+=("--$stressor" 1 "--$stressor-ops" 100)
	done
	echo 1 >options/event-fork
	echo 1 >set_event_pid
	echo 200000 >slab/max_objects
	echo slab_live >current_tracer
	(
		echo "$BASHPID" >set_event_pid
		exec stress-ng -q -t 20 --temp-path "$tmp" --mmap-bytes 1M "${stressors[@]}"
	) &
	first=$!
	wait "$first"
	: &
	last=$(($! - 1))

	# kfree_rcu() takes up to five seconds to start a batch.
	sleep 7
	echo 1 >slab/settle
	cat slab/usage >"$tmp/usage"
	lacks '^#' "$tmp/usage"
	# SLUB has no accounts for large objects, or for kmemleak's own.
	while read -r cache; do
		# This empties KASAN's quarantine.
		echo 1 >"/sys/kernel/slab/$cache/shrink"
		read -r least most < <(bounds "$cache" "$first" "$last")
		ours=$(awk -v cache="$cache" '$6 == cache { n += $1 } END { print n }' "$tmp/usage")
		within "$least" "$most" "$ours" "$cache"
		((caches++, exact += least == most, total += ours, 1))
	done < <(awk '$6 !~ /^(kmalloc-large|kmemleak_object)$/ { print $6 }' "$tmp/usage" | sort -u)
	echo "# $(slab_stat allocations) allocations, $total outstanding, $caches caches, $exact exact" >&3
	within 10000 100000000 "$(slab_stat allocations)" allocations
	within $((caches / 2)) "$caches" "$exact" "caches for which SLUB gives one number"
}

run_tests 3>&1
