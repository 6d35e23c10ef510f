# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the variables are for those who source this
#
# What every build and test script needs. Sourced, never run.

set -euo pipefail

top=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
build=${KTRAIL_OUT:-$top/build}
cache=$(realpath -m "${KTRAIL_CACHE:-$HOME/.cache/ktrail}")
PATH=$PATH:/usr/sbin:/sbin
# A kernel and its modules need one compiler. This is the one that Debian 12 builds its kernels with.
kernel_compiler=(CC=gcc-12 HOSTCC=gcc-12)

note()
{
	echo "${0##*/}: $*" >&2
}

die()
{
	note "$@"
	exit 2
}

as_root()
{
	if [ "$EUID" = 0 ]; then
		env "$@"
	else
		sudo env "$@"
	fi
}

# locked FILE CMD...: run CMD in a subshell, alone among those who name FILE.
locked()
{
	mkdir -p "$(dirname "$1")"
	(
		flock 9
		"${@:2}"
	) 9>"$1"
}

# quietly CMD...: show CMD's output only if it fails.
quietly()
{
	local output

	output=$("$@" 2>&1) && return
	echo "$output" >&2
	return 1
}

# The files under the given folders that .gitignore does not call build
# products. An empty repository stands in for ours, which a tarball lacks.
source_files()
{
	[ -d "$cache/empty.git" ] ||
		locked "$cache/empty.lock" git init -q --bare "$cache/empty.git"
	git -C "$top" --git-dir="$cache/empty.git" --work-tree=. \
		ls-files --others --exclude-standard -- "$@"
}

install_packages()
{
	note "installing $*"
	# One broken third-party source need not stop us; the install decides.
	quietly as_root apt-get update || true
	quietly as_root DEBIAN_FRONTEND=noninteractive apt-get install -y \
		--no-install-recommends -o DPkg::Lock::Timeout=300 "$@"
}

# need_packages PACKAGE...: install those that this machine lacks.
need_packages()
{
	local missing

	mapfile -t missing < <(comm -23 <(printf '%s\n' "$@" | sort -u) \
		<(dpkg-query -Wf '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
			sed -n 's/^installed //p' | sort -u))
	[ "${#missing[@]}" = 0 ] || locked "$cache/dpkg.lock" install_packages "${missing[@]}"
}

project_version()
{
	sed -n 's/^PACKAGE_VERSION="\(.*\)"$/\1/p' "$top/dkms.conf"
}

passed=0
failed=0

# tally NAME CMD...: run one step of many. A step that prints tallies of its own
# adds those; any other counts as one test.
tally()
{
	local log status=0 start=$SECONDS good bad

	log=$(mktemp)
	"${@:2}" 2>&1 | tee "$log" || status=$?
	read -r good bad < <(sed -nE 's/^(# )?([0-9]+) passed, ([0-9]+) failed.*/\2 \3/p' "$log" |
		awk -v status="$status" '{ good += $1; bad += $2 } END { print NR ? good : !status, bad + 0 }')
	rm "$log"
	[[ $status = 0 || $bad != 0 ]] || bad=1

	passed=$((passed + good))
	failed=$((failed + bad))
	echo "$([ "$bad" = 0 ] && echo 'ok  ' || echo FAIL) $1, $((SECONDS - start)) s"
}

print_tally()
{
	echo "$passed passed, $failed failed"
	[ "$failed" = 0 ]
}
