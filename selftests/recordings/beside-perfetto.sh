#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# usage: beside-perfetto.sh ROOT FOLDER
#
# In a guest: ktrail, and Perfetto's own recorder as unpacked in ROOT, obey one
# config and watch the same work. host/peers/record.sh judges what they leave in FOLDER.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/../ktrail/lib.sh"

set -e
root=$1
libraries=$root/usr/lib/x86_64-linux-gnu
loader=("$libraries/ld-linux-x86-64.so.2" --library-path "$libraries:$root/usr/lib/perfetto")
export PERFETTO_CONSUMER_SOCK_NAME=/run/consumer PERFETTO_PRODUCER_SOCK_NAME=/run/producer

perfetto()
{
	"${loader[@]}" "$root/usr/bin/perfetto" "$@"
}

has_probes()
{
	perfetto --query 2>&1 | grep -q linux.ftrace
}

cd "$2"
"${loader[@]}" "$root/usr/sbin/traced" &
wait_for test -S "$PERFETTO_PRODUCER_SOCK_NAME"
"${loader[@]}" "$root/usr/sbin/traced_probes" &
wait_for has_probes

mount_ktrail
# Version 47 of the reader knows all of these, and nothing of the second session's.
ktrail record --print-config -e 'sched/sched_switch,sched/sched_waking,sched/sched_process_exec' \
	-e 'irq/*,signal/*,workqueue/*,raw_syscalls/*,kmem/rss_stat' |
	sed '/stat_counters/d' >config
recorders=("$(perfetto -c config --txt -o perfetto.pftrace --background-wait)")
cat >newer-config <<-EOF
	buffers { size_kb: 4096 }
	data_sources { config { name: "linux.ftrace" ftrace_config { symbolize_ksyms: true
	  ftrace_events: "timer/hrtimer_start" ftrace_events: "syscalls/sys_enter_getppid" } } }
EOF
recorders+=("$(perfetto -c newer-config --txt -o newer.pftrace --background-wait)")

# shellcheck disable=SC2016 # for the inner shell
ktrail record -c config -o ktrail.pftrace -- bash -c '
	exec 3>"$1" 4>"$2"
	echo "B|$$|work" >&3
	echo "B|$$|work" >&4
	ktrail-workload pipes 200
	ktrail-workload syscalls 50
	sleep 0.01
	echo "E|$$" >&3
	echo "E|$$" >&4' - {"$ktrail","$tracefs"}/trace_marker >/dev/null
for recorder in "${recorders[@]}"; do
	kill "$recorder"
	wait_for test ! -e "/proc/$recorder/exe"
done
