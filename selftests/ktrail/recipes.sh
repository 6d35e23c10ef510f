#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Each recipe of the manual, as it stands there, finds a fault that has been planted.
#
# guest: --icount
# kernels: 6.12
# slow: yes

# shellcheck source=selftests/ktrail/latency-lib.sh
. "$(dirname "$0")/latency-lib.sh"

# follow HEADING: run the recipe's commands. What they print is left in "out".
follow()
{
	cd "$tmp"
	sed -n "/^## $1/,/^\`\`\`$/ { /^\`\`\`sh/,/^\`\`\`$/ { /^\`/d; s/^sudo //; p } }" \
		"$suite_dir/../../Documentation/recipes.md" >recipe
	within 1 3 "$(count ^ktrail recipe)" commands
	bash recipe >out 2>err || has . out
}

# now_and_then COMMAND...
now_and_then()
{
	(while sleep 1; do "$@"; done) &
}

# comes_first PATTERN ALL: of the lines that match ALL, the first matches PATTERN.
comes_first()
{
	[[ $(grep -m 1 -E "$2" out) =~ $1 ]] || fail "$1 is not first in: $(head -n 40 out err)"
}

test_a_driver_that_leaks()
{
	load ktrail_slab_test
	now_and_then put /sys/module/ktrail_slab_test/parameters/do_hold 1000
	follow 'Kernel memory'
	comes_first 'run_hold.*\[ktrail_slab_test\]' '^[0-9]+ objects, '
}

test_interrupts_that_are_held_off()
{
	now_and_then stall irqs 5000
	follow 'A CPU stalls'
	comes_first ktrail_stall_irqs ktrail_stall_
}

test_a_real_time_task_that_is_kept_waiting()
{
	export PID

	PID=$(<"$stalls/watched_pid")
	chrt -f -p 5 "$PID"
	now_and_then stall ahead_of_watched 3000
	follow 'A real-time task'
	has ktrail_stall_ahead_of out
}

write_a_thousand_times()
{
	local i

	for i in {1..999}; do
		echo "$i"
	done >/dev/null
	stall preempt 8000
}

test_a_write_that_is_seldom_slow()
{
	now_and_then write_a_thousand_times
	follow 'A system call'
	comes_first 'ksys_write;.*ktrail_stall_preempt' ';'
}

test_a_frame_that_the_kernel_delays()
{
	printf '#!/bin/sh\nexec ktrail-tracked frames 200\n' >"$tmp/game"
	chmod +x "$tmp/game"
	now_and_then stall irqs 20000
	follow 'A frame'
	has ktrail_stall_irqs out
}

run_tests
