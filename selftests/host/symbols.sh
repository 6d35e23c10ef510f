#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Symbols and user stacks of known programs, checked against binutils where it can be.

# shellcheck source=selftests/host/lib.sh
. "$(dirname "$0")/lib.sh"

# What the C library adds depends on whether its debug symbols are installed.
main='^whole ktrail-frames;_start;.*;main'
marked='mark;(raise|gsignal)(;[^;]+)?$'

# library FILE NAME [FLAG...]: its enter() calls back through the static function NAME
library()
{
	gcc -O1 -shared -fPIC -o "$1" "${@:3}" -x c - <<-EOF
		static void inner(void (*f)(void)) __asm__("$2");
		__attribute__((noinline)) static void inner(void (*f)(void)) { f(); }
		void enter(void (*f)(void)) { inner(f); }
	EOF
}

# address_of NAME FILE
address_of()
{
	nm "$2" | awk -v name="$1" '$3 == name { print $1 }'
}

# split FILE: move its symbols to FILE.debug
split()
{
	objcopy --only-keep-debug "$1" "$1.debug"
	objcopy --strip-all --add-gnu-debuglink="$1.debug" "$1"
}

need_to_follow()
{
	ktrail-unwinder true 2>err || :
	! grep -qE 'perf_event_open|ptrace' err || skip "$(<err)"
}

test_functions_agree_with_nm()
{
	local program

	program=$(command -v ktrail)
	nm -S "$program" | awk 'NF == 4 && $3 ~ /^[tT]$/ && $4 !~ /^_/ { line[$1] = $0; names[$1]++ }
		END { for (start in line) if (names[start] == 1) print line[start] }' |
		while read -r start size _ name; do
			printf '%x %s\n' $((0x$start)) "$name" $((0x$start + 0x$size - 1)) "$name"
		done >expected
	within 400 100000 "$(wc -l <expected)" addresses
	cut -d ' ' -f 1 expected | xargs ktrail-unwinder -e "$program" |
		diff <(cut -d ' ' -f 2 expected) -
}

test_stubs_agree_with_objdump()
{
	local flags

	for flags in -Wl,-z,lazy -Wl,-z,now '-fcf-protection -Wl,-z,ibtplt'; do
		# shellcheck disable=SC2086 # a word each
		gcc -shared -fPIC $flags -o lib.so -x c - \
			<<<'void one(void), two(void), three(void); void f(void) { one(); two(); three(); }'
		objdump -d lib.so | sed -nE 's/^(\w+) <((one|two|three)@plt)>:/\1 \2/p' >expected
		equal 3 "$(wc -l <expected)" stubs
		cut -d ' ' -f 1 expected | xargs ktrail-unwinder -e lib.so |
			diff <(cut -d ' ' -f 2 expected) -
	done
}

# demangles MANGLED EXPECTED
demangles()
{
	library lib.so "$1"
	equal "$2" "$(ktrail-unwinder -e lib.so "$(address_of "$1" lib.so)")"
}

test_demangling()
{
	local bomb=_Z1fI1aIiiE digit

	demangles _ZNSt6vectorIiSaIiEE9push_backERKi 'std::vector<int, std::allocator<int> >::push_back'
	demangles _ZN4core3fmt5write17h0123456789abcdefE core::fmt::write
	demangles _RNvNtCs1234_7mycrate6parser4next mycrate::parser::next
	demangles _Znonsense _Znonsense

	# Each argument is twice the one before.
	for digit in {1..9} {A..Z}; do
		bomb+=S0_IS${digit}_S${digit}_E
	done
	demangles "${bomb}Evv" "${bomb}Evv"
}

test_a_debug_link_is_followed_only_to_the_right_file()
{
	local id address

	for id in sha1 none; do
		library lib.so right -Wl,--build-id="$id"
		library other.so wrong -Wl,--build-id="$id" -DOTHER -fno-ident -Wl,-soname,o
		address=$(address_of right lib.so)
		split lib.so
		equal right "$(ktrail-unwinder -e lib.so "$address")"
		mkdir -p .debug
		mv lib.so.debug .debug
		equal right "$(ktrail-unwinder -e lib.so "$address")"

		objcopy --only-keep-debug other.so .debug/lib.so.debug
		mkfifo lib.so.debug
		equal '?' "$(ktrail-unwinder -e lib.so "$address")"
		ln -sf /dev/zero lib.so.debug
		equal '?' "$(ktrail-unwinder -e lib.so "$address")"
		rm lib.so.debug
	done
}

test_a_debug_file_is_found_by_build_id()
{
	local address

	unshare -rm mount -t tmpfs none "$tmp" 2>err || skip "$(<err)"
	[ -d /usr/lib/debug ] || skip "there is no /usr/lib/debug to mount on"
	library lib.so hidden -Wl,--build-id=0xabcdef01
	address=$(address_of hidden lib.so)
	split lib.so
	mkdir -p debug/.build-id/ab
	mv lib.so.debug debug/.build-id/ab/cdef01.debug
	equal '?' "$(ktrail-unwinder -e lib.so "$address")"
	equal hidden "$(unshare -rm sh -c "mount --bind debug /usr/lib/debug &&
		ktrail-unwinder -e lib.so $address")"
}

test_only_elf_files_are_opened()
{
	local file

	mkfifo fifo
	seq 100 >text
	for file in fifo text /dev/zero /proc/self/status; do
		fails_with 'Exec format error' ktrail-unwinder -e "$file" 0
	done
}

test_libraries_that_share_an_address_in_turn()
{
	need_to_follow
	library one.so first
	library two.so second
	ktrail-unwinder ktrail-frames libraries ./one.so ./two.so ./one.so >out
	equal 'first second first' "$(sed -nE 's/^whole .*;main;libraries;enter;(\w+);mark;.*/\1/p' out | xargs)"
}

test_frames_agree_with_addr2line()
{
	local flags address id

	need_to_follow
	for flags in -pie -no-pie -static; do
		gcc -O1 "$flags" -Wl,--build-id -o program -x c - <<-EOF
			#include <signal.h>
			__attribute__((noinline)) int inner(void) { return raise(SIGUSR2) * 3; }
			int main(void) { return inner() * 5; }
		EOF
		ktrail-unwinder -v ./program >out
		has '^whole ' out
		read -r address id _ < <(grep -F " inner+0x" out)
		equal inner "$(addr2line -fe program "$address" | head -n 1)"
		readelf -n program | has "Build ID: $id$" -
	done
}

test_a_call_that_ends_its_function()
{
	need_to_follow
	ktrail-unwinder ktrail-frames no_return >out
	has "$main;no_return;leave;$marked" out
}

test_a_short_copy_gives_the_inner_frames()
{
	need_to_follow
	ktrail-unwinder ktrail-frames deep 40 >out
	has "$main;deep(;recurse){40};$marked" out
	ktrail-unwinder -c 2048 ktrail-frames deep 40 >out
	has "^short ktrail-frames(;recurse){4,8};$marked" out
}

test_fork_and_exec()
{
	need_to_follow
	ktrail-unwinder ktrail-frames fork_and_exec bash -c 'kill -USR2 $$' >out
	equal 3 "$(wc -l <out)" samples
	has "$main;fork_and_exec;leave;$marked" out
	has "$main;fork_and_exec;$marked" out
	has '^whole bash;.*;kill_builtin;' out
}

test_a_file_that_is_deleted_or_overwritten_after_its_run()
{
	local run='./ktrail-frames deep 1'

	need_to_follow
	cp "$(command -v ktrail-frames)" .
	ktrail-unwinder sh -c "$run; rm ktrail-frames" >out
	has "$main;deep;recurse;$marked" out

	# No names are better than another program's.
	for late in '' -l; do
		cp "$(command -v ktrail-frames)" .
		ktrail-unwinder ${late:+"$late"} sh -c "$run; sleep 0.1; cat $BASH >ktrail-frames" >out
		has '^[a-z]+ ktrail-frames;(\[ktrail-frames\];|[^;]*libc[^;]*;)+(raise|gsignal)' out
	done
}

test_a_planted_map_is_not_read()
{
	local plant strangers='install -o 1 map'

	need_to_follow
	[ "$EUID" = 0 ] || strangers=:
	echo '1000 ffffffffffff planted' >map
	# shellcheck disable=SC2016 # the inner shell knows the process's number
	for plant in 'ln -s $PWD/map' 'ln map' mkfifo "$strangers" 'cp map'; do
		ktrail-unwinder sh -c "echo \$\$ >pid; $plant /tmp/perf-\$\$.map &&
			exec ktrail-frames generated" >>out
		rm -f "/tmp/perf-$(<pid).map"
	done
	equal 4 "$(head -n 4 out | count ';generated;\[perf-[0-9]+\.map\];' -)" "maps refused"
	equal 1 "$(count ';generated;planted;' out)" "maps read"
}

test_lost_changes_are_counted()
{
	need_to_follow
	# Each CPU has a buffer, so stay on the one that this is running on.
	ktrail-unwinder -l taskset -c "$(cut -d ' ' -f 39 /proc/self/stat)" ktrail-frames flood >out 2>err
	has 'lost [0-9]{3,} changes' err
	has "$main;flood;$marked" out
}

test_exited_processes_can_be_forgotten()
{
	need_to_follow
	ktrail-unwinder -f ktrail-frames deep 1 >out
	has '^[a-z]+ \?;\[unknown\]$' out
}

run_tests
