#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# User stacks and symbols: what depends on the architecture, or needs root. The
# rest is in host/symbols.sh. Samples are read only after their process has exited.

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "$0")/lib.sh"

# What the C library adds depends on whether its debug symbols are installed.
main='^whole ktrail-frames;_start;.*;main'
marked='mark;(raise|gsignal)(;[^;]+)?$'

enter_test()
{
	cd "$tmp"
}

play()
{
	ktrail-unwinder ktrail-frames "$@" >out
}

test_stacks_are_whole_without_frame_pointers()
{
	play through_libc
	has "$main;through_libc;qsort(_r)?;.*compare;$marked" out
	play threaded
	has "^whole renamed;.*;in_thread;$marked" out

	# A stripped program of the distribution's.
	ktrail-unwinder bash -c 'kill -USR2 $$' >out
	has '^whole bash;_start;.*;main;.*;execute_command_internal;.*;kill_builtin;' out
}

test_every_instruction_unwinds()
{
	# The tables of glibc 2.36's lazy binder for arm64 are 16 bytes out.
	[ "$HOSTTYPE" != aarch64 ] || export LD_BIND_NOW=1
	ktrail-unwinder -s -r -c 16384 ktrail-frames obstacles >out 2>rules
	grep -vE "$main;obstacles(;|$)" out >strays || :
	reads strays ''
	has ';obstacles;realigned;clock_getres@plt$' out
	# The vdso, which on arm64 is reached by a tail call.
	has ';obstacles;realigned;([^;]*clock_getres;[^;]+|__kernel_clock_getres)$' out
	has ';obstacles;(raise|gsignal);.*;handler;getppid$' out
	lacks ';obstacles;(handler|getppid|clock_getres)' out

	# The kernel can be taught to do the same, in stubs too.
	lacks '^wrong|^none .*@plt$' rules
	has '^right clock_getres@plt$' rules
}

test_a_running_process_whose_file_is_deleted()
{
	cp "$(command -v ktrail-frames)" .
	mkfifo ready
	./ktrail-frames idle >ready &
	read -r <ready
	rm ktrail-frames
	ktrail-unwinder -p $! >out
	has "$main;idle(;|$)" out
}

test_containers()
{
	mkdir inside
	# Out here, that path is another program, and the map has another name and folder.
	cp "$BASH" inside/ktrail-frames
	ktrail-unwinder unshare --mount --pid --fork sh -c "mount -t tmpfs none inside &&
		cp $(command -v ktrail-frames) inside && cd inside && mount -c -t tmpfs none /tmp &&
		exec ./ktrail-frames generated contained" >out
	has "$main;generated;contained;$marked" out
}

test_generated_code()
{
	play generated 'old name' 'new name'
	has "$main;generated;new name;$marked" out
}

test_a_cpu_that_comes_back_is_followed()
{
	local online=/sys/devices/system/cpu/cpu1/online

	[ -w "$online" ] || skip "CPU 1 cannot go offline"
	ktrail-unwinder sh -c "echo 0 >$online; echo 1 >$online; sleep 1.1; sleep 1.1
		taskset -c 1 ktrail-frames deep 1" >out
	has "$main;deep;recurse;$marked" out
}

test_an_ordinary_user_can_follow_a_command()
{
	local setting=/proc/sys/kernel/perf_event_paranoid before status=0

	before=$(<"$setting")
	cp "$(command -v ktrail-frames)" "$(command -v ktrail-unwinder)" .
	chmod a+rx .
	put "$setting" 2
	setpriv --reuid 1 --regid 1 --clear-groups \
		./ktrail-unwinder sh -c './ktrail-frames deep 1; :' >out || status=$?
	put "$setting" "$before"
	equal 0 "$status" status
	has "$main;deep;recurse;$marked" out
}

test_kernel_and_module_symbols()
{
	local addresses

	load ktrail_test
	addresses=$(grep -E ' (vfs_read$|ktrail_test_leaf\s)' /proc/kallsyms |
		while read -r address _; do printf '%x\n' $((0x$address + 4)); done)
	# shellcheck disable=SC2086 # a word each
	ktrail-unwinder -k $addresses 1234 >out
	reads out "vfs_read+0x4 ([kernel.kallsyms])
ktrail_test_leaf+0x4 ([ktrail_test])
[unknown] ([kernel.kallsyms])"
}

run_tests
