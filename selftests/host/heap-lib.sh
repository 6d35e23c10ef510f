# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What both kinds of heap profile are checked by. See helpers/ktrail-allocs.c.

# bytes_in FUNCTION FILE: the sum of the folded stacks that have it
bytes_in()
{
	awk -v name=";$1[; ]" '$0 ~ name { sum += $NF } END { print sum + 0 }' "$2"
}

# near EXPECTED ACTUAL WHAT: within five per cent
near()
{
	within $(($1 * 95 / 100)) $(($1 * 105 / 100)) "$2" "$3"
}

# leak_is_first REPORT FOLDED ROUNDS
leak_is_first()
{
	equal "    leak" "$(grep -m 1 '^    ' "$1")" "the first frame"
	has '^ktrail-allocs;_start;.*;main;leaks;leak [0-9]+$' "$2"
	near $((3000 * $3)) "$(bytes_in leak "$2")" leaked
	equal 0 "$(bytes_in churn "$2")" "live after a free"
}

# family_is_exact FOLDED
family_is_exact()
{
	local pair

	for pair in malloc:100 calloc:200 realloc:300 reallocarray:400 memalign:500 aligned_alloc:640 \
		posix_memalign:700 valloc:800 pvalloc:900 large:1048576; do
		equal "${pair#*:}" "$(bytes_in "use_${pair%:*}" "$1")" "${pair%:*}"
	done
}
