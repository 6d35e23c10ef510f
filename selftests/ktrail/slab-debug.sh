#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# On a cache booted with slub_debug=T, the slab tracer says what the kernel does.
# Under KASAN the kernel's own frees come late, out of quarantine.
#
# guest: --append slub_debug=T,ktrail_test
# kernels: 6.1 6.12 6.12-rt 7.3 arm64
# slow: yes

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=selftests/ktrail/slab-lib.sh
. "$(dirname "$0")/slab-lib.sh"

# The summaries, the contents, and each stack from the module's first frame to the write.
essence()
{
	awk '
		/TRACE ktrail_test / { sub(/.*TRACE/, "TRACE"); print; frames = 0; next }
		/^Object / { print; next }
		/^ (=> | )?[a-z_]+[+.]/ {
			name = $1 == "=>" ? $2 : $1
			if (!frames && /\[ktrail_slab_test/)
				frames = 1
			if (frames == 1)
				print name
			if (name ~ /^vfs_write/)
				frames = 2
		}'
}

test_output_is_the_kernels_own()
{
	local action

	await_hashing
	reads /sys/kernel/slab/ktrail_test/trace 1
	echo ktrail_test >slab/caches
	echo 4000 >slab/object_bytes
	echo 1 >options/stacktrace
	echo 1 >options/sym-offset
	echo slab >current_tracer
	dmesg -C

	# The kernel's log has room for only some thirty events.
	for action in pattern cache cache cache_kfree; do
		slab_do "$action" 12
		dmesg -tc
	done | essence >"$tmp/theirs"
	essence <trace >"$tmp/ours"
	equal $((2 + 3 * (12 + 5))) "$(count ^TRACE "$tmp/ours")" summaries
	equal $((13 * (1 + 3 * 5))) "$(count ^Object "$tmp/ours")" contents
	equal 53 "$(count ^vfs_write "$tmp/ours")" stacks
	diff "$tmp/theirs" "$tmp/ours"
}

run_tests
