#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# The profile tracer, on workloads whose profile is known.
#
# guest: --icount

# shellcheck source=selftests/ktrail/profile-lib.sh
. "$(dirname "$0")/profile-lib.sh"

# keeps KEPT DROPPED: of two patterns, which each match 5 ms of the workload
keeps()
{
	within 15 35 "$(weight "$1")" "samples of $1"
	within 0 2 "$(weight "$2")" "samples of $2"
}

# with_counters LEVEL: see modules/ktrail_hot.c
with_counters()
{
	[ "$HOSTTYPE" = x86_64 ] || skip "only x86 has NMIs to stand in for a counter's"
	trap 'echo nop >current_tracer; put /sys/module/ktrail_hot/parameters/pmu 0' EXIT
	echo nop >current_tracer
	ktrail-spin pmu "$1"
}

test_kernel_work_of_three_to_one()
{
	needs_stock_speed
	choose
	spin sleep 1000 kernel_ratio 40
	equal 0 "$(summary throttled)" "times throttled"
	within 190 210 "$(weight ';run_ratio;hot_')" samples
	within 72 78 "$(share hot_three ';vfs_write;.*;run_ratio;hot_')" "share of hot_three"
	within 0 500 "$(weight '^swapper')" "samples in a second of idleness"
	echo 0 >tracing_on
	equal "$(summary samples)" "$(awk '{ sum += $2 } END { print sum }' profile/counts)" samples
}

# The table's hash is the same for these two names, so for their stacks too.
test_stacks_that_hash_alike_are_both_kept()
{
	needs_stock_speed
	choose
	spin name aaaaaaaaaa spin 30 name baaaaaaaaA spin 10
	within 72 78 "$(share ^aaaaaaaaaa '^[ab]aaaaaaaa[aA];')" "share of the first name"
}

test_a_full_table_sends_samples_to_the_buffer()
{
	local counted

	echo 0 >tracing_on
	choose table_kb=4
	echo 4096 >buffer_size_kb
	ktrail-workload files 1000 tracing_on >/dev/null
	counted=$(weight . profile/stacks)
	within 10 100000 "$(summary not_counted)" "samples not counted"
	equal "$(summary samples)" $((counted + $(count 'profile: tid=.* id=0 ' trace))) samples
}

test_each_sample_as_a_record()
{
	choose count=0
	ktrail-spin kernel_ratio 4
	echo 0 >tracing_on
	within 14 16 "$(count '^ => hot_three' trace)" "samples of hot_three"
	has 'ktrail-spin-[0-9]+ .* profile: tid=[0-9]+ period=200000 id=0 mode=kernel$' trace
}

test_filters_by_mode()
{
	local work=(name user spin 5 name kernel kernel_ratio 5 name guest guest 5)

	choose exclude_user=1
	spin "${work[@]}"
	keeps '^kernel;.*hot_' '^user;0x[0-9a-f]+ '
	choose exclude_user=0 exclude_kernel=1
	spin "${work[@]}"
	keeps '^user;0x[0-9a-f]+ ' 'hot_'
	choose exclude_kernel=0 exclude_guest=1
	spin "${work[@]}"
	keeps '^kernel;.*hot_' 'hot_guest'
	choose exclude_guest=0 exclude_host=1
	spin "${work[@]}"
	keeps '^guest;\[guest\];.*hot_guest' '^(user|kernel);'
}

test_filter_by_need_resched()
{
	choose tif_need_resched=1
	spin policy 1 name plain spin 5 name late overdue 5
	keeps hot_overdue '^plain;'
	choose tif_need_resched=0
	spin policy 1 name plain spin 5 name late overdue 5
	keeps '^plain;' hot_overdue
}

# Real-time tasks take strict turns: the parent runs with its children queued, and the last alone.
test_filters_by_run_queue()
{
	local work=(policy 1 fork 0 fork 0 fork 0 fork 0 fork 0 fork 0 fork 0 fork 0
		fork 3 sleep 200 name alone spin 5 name crowded spin 5)

	[ -e /sys/kernel/btf/vmlinux ] || skip "the kernel has no BTF"
	has_cgroups || skip "the kernel has no cgroups"
	[[ -z ${KTRAIL_CONFIG-} ]] || grep -qx CONFIG_FAIR_GROUP_SCHED=y "$KTRAIL_CONFIG" ||
		skip "the kernel has no group scheduling"
	choose nr_running_min=10
	spin "${work[@]}"
	keeps '^crowded;' '^alone;'
	choose nr_running_min=0 nr_running_max=9
	spin "${work[@]}"
	keeps '^alone;' '^crowded;'
}

test_filters_by_policy_and_priority()
{
	local work=(name normal spin 5 nice 5 name nice spin 5 policy 2 name rr spin 5)

	needs_stock_speed
	choose sched_policy=1,2
	spin "${work[@]}"
	keeps '^rr;' '^(normal|nice);'
	choose sched_policy= prio=$'0-9, 125 139\r'
	reads profile/prio 0-9,125,139
	spin "${work[@]}"
	keeps '^nice;' '^(normal|rr);'
}

test_filter_by_pid()
{
	needs_stock_speed
	(
		choose "exclude_pid=$BASHPID"
		exec ktrail-spin fork 2 name child spin 5 name parent spin 5
	)
	spin
	keeps '^child;' '^parent;'
}

test_filter_by_cgroup()
{
	local outer=$tmp/cgroups/$instance

	needs_stock_speed
	has_cgroups || skip "the kernel has no cgroups"
	mkdir "$tmp/cgroups"
	mount -t cgroup2 none "$tmp/cgroups"
	mkdir -p "$outer/inner"
	choose "cgroup=/$instance"
	reads profile/cgroup "/$instance"
	(
		echo 0 >"$outer/inner/cgroup.procs"
		exec ktrail-spin name inside spin 5
	)
	spin name outside spin 5
	rmdir "$outer/inner" "$outer"
	umount "$tmp/cgroups"
	keeps '^inside;' '^outside;'
}

test_a_timer_says_that_it_cannot_see_interrupts_off()
{
	choose
	equal 0 "$(summary sees_irqs_off)"
	echo nop >current_tracer
	echo 1 >profile/irqs_disabled
	refused current_tracer profile 'not supported' 'never samples with interrupts off'
}

test_an_nmi_sees_interrupts_off()
{
	with_counters 1
	choose source=auto
	equal 'cycles 1' "$(summary source) $(summary sees_irqs_off)"
	spin masked 10 hardirq 1
	equal 100 "$(weight ';run_masked;hot_irqs_')" samples
	equal 40 "$(weight ';run_masked;hot_irqs_off ')" "samples with interrupts off"
	equal 10 "$(weight '^[^;]*;\[hardirq\];.*;hot_hardirq ')" "samples in a hard interrupt"

	with_counters 2
	choose source=auto irqs_disabled=1
	equal ref-cycles "$(summary source)"
	spin masked 10
	equal '40 40' "$(weight hot_irqs_off) $(weight .)" samples
	choose source=auto irqs_disabled=0
	spin masked 10
	equal '60 60' "$(weight hot_irqs_on) $(weight .)" samples
}

test_the_command_unwinds_without_frame_pointers()
{
	local main='^ktrail-spin;_start;.*;main;step' round=(deep 3 varied 3 signal 3 thread 3) deep

	needs_stock_speed
	profile -- ktrail-spin ratio 40 kernel_ratio 20 softirq 5 fork 2 name $'a;\e[2J\nb 1' spin 5 \
		"${round[@]}" settle 200 "${round[@]}" settle 200 name taught "${round[@]}"
	has '^ktrail: sampling the CPU clock at 5000 Hz, which cannot see' "$tmp/err"
	within 190 210 "$(weight "$main;ratio;spin_")" samples
	within 72 78 "$(share spin_three "$main;ratio;spin_")" "share of spin_three"
	within 72 78 "$(share hot_three "$main;act;.*write.*;run_ratio;hot_")" "share of hot_three"
	within 20 30 "$(weight '^ktrail-spin;\[softirq\];.*;hot_softirq')" "samples in a softirq"

	# A stack that is too large to copy is whole once the kernel has the rules.
	deep=$(grep -m 1 '^taught;_start;.*;main;step;descend;.*;spin_plain ' "$tmp/folded")
	deep=${deep//descend;/@}
	deep=${deep//[^@]/}
	equal 900 "${#deep}" "frames of descend()"
	has '^ktrail-spin;\[truncated\];descend;' "$tmp/folded"
	equal 0 "$(weight '^taught;\[truncated\];.*;spin_plain ')" "truncated samples"
	has '^taught;_start;.*;main;step;varied;spin_plain ' "$tmp/folded"
	has '^taught;_start;.*;main;step;.*;handler;spin_plain ' "$tmp/folded"
	has '^taught;[^;]+;[^;]+;thread;spin_plain ' "$tmp/folded"

	# The child has a hostile name, and has long gone.
	within 20 30 "$(weight '^a[^;]*2J[^;]*b 1;_start;.*;spin_plain')" "samples of the child"
	lacks '[[:cntrl:]]' "$tmp/folded"
}

# The first 3 ms teach it, and the last 20 ms follow a change of code that makes it forget.
# On arm64 the loader makes such a change too, as it maps code over code.
test_the_kernel_counts_what_it_has_been_taught()
{
	# shellcheck disable=SC2016 # the inner shell expands them
	exits 0 ktrail profile -F 10000 --source cpu-clock -m 1024 --exclude-kernel -- bash -c \
		'ktrail-spin policy 1 settle 200 spin 3 settle 200 spin 40 remap 1 settle 200 spin 20
		cat "$0"/ktrail.*/profile/summary >"$1"' "$ktrail/instances" "$tmp/summary"
	within 150 400 "$(sed -n 's/^copied: //p' "$tmp/summary")" "stacks copied in 630 samples"
	within 1 40 "$(sed -n 's/^stacks: //p' "$tmp/summary")" stacks
	[[ $(sed -n 2p "$tmp/out") = *%*' spin_plain' ]] || fail "not the hottest: $(<"$tmp/out")"
}

# perf-prof's users ask for a few pages. The stack is 16 times their size.
test_a_small_buffer_takes_small_copies()
{
	exits 0 ktrail profile -F 99 -m 8 --source cpu-clock --exclude-kernel \
		--flame-graph "$tmp/folded" -- ktrail-spin deep 35
	within 2 4 "$(weight '^ktrail-spin;\[truncated\];descend;.*;spin_plain ')" samples
}

test_wall_clock_time()
{
	local early

	ktrail-spin name early sleep 100000 &
	early=$!
	profile --wall -a -- ktrail-spin policy 1 name worker spin 25 sleep 75 \
		name parent fork 1 spin 20
	kill "$early"
	within 22 28 "$(share '^worker;\[running\];.*;step;spin_plain' '^worker;')" "share of running"
	within 72 78 "$(share '^worker;\[blocked\];.*;nap;.*;do_nanosleep' '^worker;')" "share of sleep"
	has '^parent;\[blocked\];_start;.*;do_wait' "$tmp/folded"
	within 100000000 100000000000 "$(weight '^early;\[blocked\];_start;.*;nap;')" \
		"time of a task that never ran"
}

test_wall_times_a_task_that_waits_for_the_cpu()
{
	choose wall=1
	spin policy 1 fork 2 name woken sleep 10 sleep 1 name hog spin 30
	within 9000000 11000000 "$(weight '^woken;\[blocked\];.*;do_nanosleep')" "time blocked"
	within 19000000 25000000 "$(weight '^woken;\[runnable\];.*;do_nanosleep')" "time runnable"
}

# 40 ms are 200 samples, and 2% of the frequency is 100.
test_samples_print_from_the_threshold_on()
{
	local time='[0-9]{2}:[0-9]{2}:[0-9]{2}' head

	head="^[0-9]{4}-[0-9]{2}-[0-9]{2} $time\\.[0-9]{6} +x\\\\x1b +[0-9]+ \\[000\\] [0-9]+\\.[0-9]{6}"
	profile -g --than 2 -i 50 --exclude-kernel -- ktrail-spin name $'x\e' spin 40 sleep 200
	within 50 105 "$(count "$head: profile: 200000 cpu-cycles$" "$tmp/out")" samples
	has '^    [0-9a-f]{16} spin_plain\+0x[0-9a-f]+ \(/.*/ktrail-spin\)$' "$tmp/out"
	equal "$(count ': profile: ' "$tmp/out")" "$(weight "^[0-9-]{10};$time;")" "folded samples"
}

run_tests
