# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the profiler's suites share. helpers/ktrail-spin.c lists the steps of a workload.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/command-lib.sh"

prepare()
{
	mount_ktrail
	load ktrail_profile
	load ktrail_hot
}

# weight PATTERN [FILE]: the sum over the folded stacks that match
weight()
{
	pattern=$1 awk '$0 ~ ENVIRON["pattern"] { sum += $NF } END { printf "%.0f\n", sum }' \
		"${2:-$tmp/folded}"
}

# share PART WHOLE [FILE]: per cent of the weight of the pattern WHOLE that also matches PART
share()
{
	part=$1 whole=$2 awk '$0 ~ ENVIRON["whole"] { all += $NF; sum += $0 ~ ENVIRON["part"] ? $NF : 0 }
		END { printf "%.0f\n", all ? 100 * sum / all : -1 }' "${3:-$tmp/folded}"
}

has_cgroups()
{
	grep -qw cgroup2 /proc/filesystems
}

# summary NAME
summary()
{
	local name value

	while IFS=': ' read -r name value; do
		[ "$name" != "$1" ] || echo "$value"
	done <profile/summary
}

# choose [KNOB=VALUE]...: select the tracer, with a sample every 200 us of the CPU clock
choose()
{
	local setting

	echo nop >current_tracer
	echo 64 >buffer_size_kb
	for setting in frequency=5000 source=cpu-clock table_kb=256 "$@"; do
		echo "${setting#*=}" >"profile/${setting%%=*}"
	done
	echo profile >current_tracer
}

# spin STEP...: run the workload, and leave the kernel's own folded stacks in $tmp/folded
spin()
{
	ktrail-spin "$@"
	cat profile/stacks >"$tmp/folded"
}

# profile ARGUMENT...: run the command, which leaves folded stacks in $tmp/folded
profile()
{
	exits 0 ktrail profile -F 5000 --source cpu-clock -m 1024 --flame-graph "$tmp/folded" "$@"
	lacks 'lost|paused' "$tmp/err"
}
