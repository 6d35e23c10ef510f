# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the slab suites and benchmark share. Source lib.sh first.

slab_test=/sys/module/ktrail_slab_test/parameters
# shellcheck disable=SC2034 # the suites use it
in_module='\[ktrail_slab_test\]'

# slab_set PARAMETER NUMBER, and slab_do ACTION NUMBER: see modules/ktrail_slab_test.c
slab_set()
{
	echo "$2" >"$slab_test/$1"
}

slab_do()
{
	slab_set "do_$1" "$2"
}

prepare()
{
	mount_ktrail
	load ktrail_slab
	load ktrail_slab_test
	slab_set release 0
	slab_set keep 7
	slab_set size 100
	slab_set depth 12
}

# Until the kernel has gathered some entropy, it prints every address alike.
await_hashing()
{
	read -rn 1 </dev/random || :
}

# slot CACHE: the bytes that one object takes up
slot()
{
	cat "/sys/kernel/slab/$1/slab_size"
}

# sum COLUMN PATTERN FILE: over the lines of figures that match
sum()
{
	pattern=$2 awk -v column="$1" '/^[0-9]/ && $0 ~ ENVIRON["pattern"] { sum += $column }
		END { print sum + 0 }' "$3"
}

# slab_stat NAME
slab_stat()
{
	sed -n "s/^$1: //p" slab/stats
}

need_merging()
{
	[ /sys/kernel/slab/ktrail_first -ef /sys/kernel/slab/ktrail_second ] ||
		skip "this kernel does not merge caches"
}
