# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the suites use these variables
#
# What the tests of ktrail record share.

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/command-lib.sh"

graph=/sys/module/ktrail_graph_test/parameters
stalls=/sys/module/ktrail_stall/parameters

# background ARGUMENT...: start a recording, whose name is then in $session
background()
{
	session=$(ktrail record --background "$@" 2>"$tmp/err") || fail "record $*: $(<"$tmp/err")"
}
