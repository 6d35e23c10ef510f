#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Perfetto's own recorder, from Debian unstable, beside ktrail's in one guest.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=selftests/host/agreement-lib.sh
. "$(dirname "$0")/../agreement-lib.sh"

# Sets $root to where it is unpacked, with the C library that it needs.
fetch_perfetto()
{
	# shellcheck source=scripts/lib.sh
	. "$top/scripts/lib.sh"
	# shellcheck source=selftests/guest/archive.sh
	. "$top/selftests/guest/archive.sh"

	# Unstable has no backports and no security archive.
	# shellcheck disable=SC2317 # archive_open calls it
	archive_sources()
	{
		echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $(mirror bookworm) $1 main"
	}

	root=$cache/perfetto
	[ ! -x "$root/usr/bin/perfetto" ] || return 0
	archive_open sid/amd64
	archive_unpack "$root" libc6 libgcc-s1 libstdc++6 zlib1g perfetto
}

# What the workload's tasks did, by counts that both recorders must have seen whole.
work_in()
{
	ktrail query --csv "$1" "
		SELECT pid, count(*) FROM sched_slice JOIN thread USING (utid) JOIN process USING (upid)
		WHERE thread.name = 'ktrail-workload' GROUP BY pid;
		SELECT tid, slice.name, count(*) FROM slice $threads
		WHERE thread.name = 'ktrail-workload' GROUP BY 1, 2"
}

test_both_recorders_obey_one_config()
{
	local root file

	fetch_perfetto
	"$top/selftests/guest/run" --share "$tmp" -- selftests/recordings/beside-perfetto.sh "$root" "$tmp"

	work_in perfetto.pftrace >work
	has '"sys_getppid",50$' work
	work_in ktrail.pftrace | diff work -

	TRACE_PROCESSOR='' trace_holds newer.pftrace <<-EOF
		50: count(*) FROM ftrace_event WHERE name = 'sys_enter_getppid' GROUP BY utid ORDER BY 1 DESC
		1: count(*) > 0 FROM ftrace_event WHERE name = 'hrtimer_start' AND $(arg function) = 'hrtimer_wakeup'
	EOF
	# In a slow guest, Perfetto can be late for its own flushes.
	for file in perfetto.pftrace ktrail.pftrace; do
		trace_holds "$file" traced_flushes_failed <<-EOF
			bash: thread.name FROM slice $threads WHERE slice.name = 'work' AND dur > 1e7
			1: count(*) > 0 FROM counter_track WHERE name GLOB 'num_irq*' AND name != 'num_irq_total'
		EOF
	done
	need_trace_processor
}

run_tests
