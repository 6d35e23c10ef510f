# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# The life of an installation, in a guest that selftests/install/run has booted.
# A suite defines install_ktrail and remove_ktrail, sets $prefix and $unit_dir,
# and calls prove_installation.
# shellcheck disable=SC2154

checkout=$PWD
kernel=${KTRAIL_CONFIG%/*}
running=$(cat "$kernel/release")
number=0
status=0

export DEBIAN_FRONTEND=noninteractive PATH=/usr/lib/ccache:$PATH
export CCACHE_DIR=$SHARE/ccache CCACHE_TEMPDIR=/tmp/ccache CCACHE_COMPILERCHECK=none
export CCACHE_NOSTATS=1 CCACHE_SLOPPINESS=include_file_ctime,include_file_mtime
# Under emulation, hashing the headers of one file takes seconds.
CCACHE_SLOPPINESS+=,file_stat_matches,file_stat_matches_ctime
export CCACHE_DEPEND=1 CCACHE_NOHASHDIR=1

# check DESCRIPTION FUNCTION: every command in FUNCTION must succeed.
check()
{
	local start=$SECONDS result=ok

	(
		set -ex
		"$2"
	) >/tmp/output 2>&1
	# shellcheck disable=SC2181 # testing the subshell directly would turn off its -e
	if [ $? != 0 ]; then
		cat /tmp/output /var/lib/dkms/ktrail/*/build/make.log 2>/dev/null | sed 's/^/# /'
		result="not ok" status=1
	fi
	echo "$result $((++number)) $1 # $((SECONDS - start)) s"
}

# Give the root the kernel that the guests boot, as its packages would have.
adopt_kernel()
{
	mkdir -p "/lib/modules/$running/kernel"
	cp "$kernel"/modules/modules.* "/lib/modules/$running"
	ln -s "$kernel/headers" "/lib/modules/$running/build"
	cp "$KTRAIL_CONFIG" "/boot/config-$running"
}

clone_ktrail()
{
	# The repository belongs to the host's user.
	git config --global safe.directory '*'
	git clone "file://$SHARE/ktrail.git" /tmp/clone
}

files_are_in_place()
{
	test "$(command -v ktrail)" = "$prefix/bin/ktrail"
	ls "$prefix"/share/man/man*/ktrail.* "$prefix/share/bash-completion/completions/ktrail"
	test -f "$unit_dir/sys-kernel-ktrail.mount"
}

modules_load()
{
	modprobe ktrail_function
	test -d /sys/module/ktrail
	rmmod ktrail_function ktrail
}

unload()
{
	umount /sys/kernel/ktrail
	awk '/^ktrail_/ { print $1 }' /proc/modules | xargs -r rmmod
	rmmod ktrail
}

command_traces()
{
	ktrail function -l vfs_read -- head -n 1 /etc/passwd >/tmp/trace
	grep 'vfs_read <-ksys_read' /tmp/trace
	unload
}

library_records()
{
	# shellcheck disable=SC2046 # the flags are words
	cc "$checkout/samples/sdk/frames.c" $(pkg-config --cflags --libs ktrail) -o /tmp/frames
	KTRAIL_OUTPUT=/tmp/frames.pftrace ktrail heap -- /tmp/frames | grep 'bytes live'
	ktrail query /tmp/frames.pftrace --assert 'SELECT count(*) = 30 FROM slice'
}

# With the sample's own Makefile, away from the rest of the sources.
plugin_builds()
{
	cp -R "$checkout/samples/switches" /tmp/plugin
	make -C /tmp/plugin
	modprobe ktrail
	mount -t ktrailfs ktrailfs /sys/kernel/ktrail
	insmod /tmp/plugin/*.ko
	grep -w switches /sys/kernel/ktrail/available_tracers
	rmmod /tmp/plugin/*.ko
	unload
}

second_kernel_gets_modules()
{
	local modules second

	dpkg -i "$SHARE"/linux-*.deb
	modules=(/lib/modules/*-cloud-*)
	second=${modules[0]##*/}
	dkms status -k "$second" | grep 'ktrail.*installed'
	modinfo -k "$second" -F vermagic ktrail_function | grep -F "$second"
}

nothing_is_left()
{
	remove_ktrail
	test -z "$(dkms status)"
	test -z "$(find /boot /etc /usr /var -iname '*ktrail*' | tee /dev/stderr)"
	test -z "$(grep -l ktrail /lib/modules/*/modules.{alias,dep} | tee /dev/stderr)"
}

prove_installation()
{
	cd /tmp || exit
	adopt_kernel

	echo 1..8
	check "installs" install_ktrail
	[ "$status" = 0 ] || exit 1
	check "the command, manual, completion and mount unit are in place" files_are_in_place
	check "modprobe loads the modules" modules_load
	check "the command traces" command_traces
	check "a program builds against the library, and runs under the heap profiler" library_records
	check "a plugin builds against the installation and registers" plugin_builds
	check "DKMS builds for a second kernel when it is added" second_kernel_gets_modules
	check "removal leaves nothing" nothing_is_left
	exit "$status"
}
