# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# What the suites that run on the build machine share. They are written like
# those of ktrail/, with the same assertions, but need no root and must run no
# subcommand that loads or mounts anything. Each test runs in its empty $tmp.
#
#   host/*.sh         make test         make -C selftests host [SUITES=NAME]
#   host/peers/*.sh   make test-peers   make -C selftests host-peers [SUITES=NAME]
#   host/bench/*.sh   make bench        make -C selftests bench-host [SUITES=NAME]

# shellcheck source=selftests/ktrail/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../ktrail/lib.sh"

top=$(realpath "$suite_dir/../..")
needs_root=

# need PACKAGE...: install these Debian packages, or skip the test
need()
{
	"$top/scripts/need-packages" "$@" || skip "cannot install $*"
}

enter_test()
{
	cd "$tmp"
}

remove_instances()
{
	:
}
