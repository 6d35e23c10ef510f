#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Loading on demand, and ktrail doctor. The last tests lock the kernel down for good.
#
# guest: --smp 2
# slow: yes

# shellcheck source=selftests/ktrail/command-lib.sh
. "$(dirname "$0")/command-lib.sh"

config=/boot/config-$(uname -r)

# The test's own instance would keep ktrail loaded.
unload()
{
	local instance=$PWD

	cd /
	rmdir "$instance"
	unload_ktrail
}

prepare()
{
	mount_ktrail
}

# A checkout in which "make" has run. Its command is first on the PATH.
use_build_tree()
{
	mkdir "$tmp/tools"
	cp "$(command -v ktrail)" "$tmp/tools"
	cp "$KTRAIL_BUILD"/ktrail{,_function}.ko "$tmp"
	PATH=$tmp/tools:$PATH
}

# diagnoses CHECK PATTERN [WRAPPER...]: CHECK is the first to fail, and the other
# subcommands say what the doctor says. That is left in $tmp/err.
diagnoses()
{
	local said

	exits 3 "${@:3}" ktrail doctor
	said=$(awk '/^(  )?[a-z]/ && found { exit }
		$2 == "fail" { found = 1; sub(/ +fail +/, ": ") }
		found { sub(/^ +/, ""); print }' "$tmp/out")
	[[ $said = "$1: "* ]] || fail "expected $1 to fail first: $(<"$tmp/out")"

	exits 3 "${@:3}" ktrail function -l vfs_read -- true
	reads "$tmp/err" "ktrail: $said"
	has "$2" "$tmp/err"
}

test_a_healthy_machine()
{
	unload
	exits 0 ktrail doctor
	lacks '^  [a-z_]+ +fail' "$tmp/out"
	has '^  function +ok' "$tmp/out"
	equal "$(wc -l <"$ktrail/features")" "$(sed '1,/^features:/d' "$tmp/out" | wc -l)" features

	exits 0 ktrail doctor --json
	has '^\{"machine":\[\{"name":"permissions","state":"ok",.*"usable":true\}$' "$tmp/out"
}

test_a_missing_pmu_is_explained()
{
	local sources=/sys/bus/event_source/devices

	exits 0 ktrail doctor
	if compgen -G "$sources/cpu*" || compgen -G "$sources/armv*"; then
		has '^  pmu +ok' "$tmp/out"
	else
		has '^  pmu +warn +there is no PMU' "$tmp/out"
		has 'profile refuses --irqs_disabled' "$tmp/out"
	fi
}

test_tracing_loads_and_mounts()
{
	unload
	exits 0 ktrail function -b 1M -l vfs_read -- head -c 1 /dev/zero
	has 'head-.*: vfs_read ' "$tmp/out"
	has "^[^ ]+ $ktrail ktrailfs " /proc/mounts
}

# Runs its arguments where no module is installed.
without_modules=(unshare -m sh -c 'mount -t tmpfs none /lib/modules && exec "$@"' -)

test_a_build_tree_supplies_its_own_modules()
{
	unload
	use_build_tree
	exits 0 "${without_modules[@]}" ktrail function -b 1M -l vfs_read -- head -c 1 /dev/zero
	has 'head-.*: vfs_read ' "$tmp/out"
}

test_no_module_and_no_headers()
{
	unload
	diagnoses build 'ktrail.ko is not built for this kernel' "${without_modules[@]}"
	has 'apt install linux-headers-' "$tmp/err"
	has 'dkms autoinstall' "$tmp/err"
}

test_a_module_for_another_kernel()
{
	unload
	use_build_tree
	# Symbol versions would make the kernel overlook the release, but not the rest.
	sed -i -E 's/vermagic=.([^ ]*) SMP/vermagic=2\1 XMP/' "$tmp/ktrail.ko"
	diagnoses build "$tmp/ktrail.ko is built for 2\\."
	has "Run 'make' again" "$tmp/err"
}

test_an_ordinary_user()
{
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	diagnoses permissions "may not use $ktrail" "${nobody[@]}"
	unload
	diagnoses permissions 'only root may load' "${nobody[@]}"
	has sudo "$tmp/err"
}

test_a_container()
{
	unshare --pid --fork true || skip "no PID namespaces"
	diagnoses namespace 'Run ktrail on the host' unshare --pid --fork
}

test_a_missing_option_is_named()
{
	install -D "$KTRAIL_CONFIG" "$config"
	exits 0 ktrail doctor
	has '^  config +ok' "$tmp/out"

	sed -i 's/^CONFIG_STACKTRACE=y/# CONFIG_STACKTRACE is not set/' "$config"
	exits 0 ktrail doctor
	rm "$config"
	has '^  config +warn +the kernel lacks CONFIG_STACKTRACE=y \(for stack traces\)$' "$tmp/out"
}

lock_down()
{
	local file=/sys/kernel/security/lockdown

	[ -e "$file" ] || mount -t securityfs none "${file%/*}" || :
	[ -e "$file" ] || skip "the kernel has no lockdown"
	grep -qF "[$1]" "$file" || put "$file" "$1"
	# The doctor has to find out without it.
	umount "${file%/*}"
}

# As under Secure Boot, with the plugin yet to be loaded from a build tree.
demand_signatures()
{
	grep -q '^CONFIG_MODULE_SIG=y' "$KTRAIL_CONFIG" || skip "the kernel checks no signatures"
	[ ! -d /sys/module/ktrail_function ] || rmmod ktrail_function
	use_build_tree
	lock_down integrity
}

# sign MODULE: as DKMS does, with a key that the kernel has never seen.
sign()
{
	local size

	openssl req -x509 -newkey rsa:1024 -nodes -subj /CN=test -keyout "$tmp/key" -out "$tmp/cert"
	openssl cms -sign -binary -noattr -nocerts -md sha256 -outform DER \
		-signer "$tmp/cert" -inkey "$tmp/key" -in "$1" -out "$tmp/signature"
	size=$(stat -c %s "$tmp/signature")
	{
		cat "$tmp/signature"
		# struct module_signature: the type, PKCS#7, and the length
		printf '\0\0\2\0\0\0\0\0\0\0%b' "$(printf '\\x%02x' $((size >> 8)) $((size & 255)))"
		echo '~Module signature appended~'
	} >>"$1"
}

test_secure_boot_rejects_an_unsigned_module()
{
	demand_signatures

	diagnoses signature 'ktrail_function.ko is not signed'
	has 'DKMS signs the modules' "$tmp/err"
}

test_secure_boot_rejects_the_key()
{
	command -v openssl || skip "needs openssl"
	demand_signatures
	sign "$tmp/ktrail_function.ko"

	diagnoses signature 'does not trust the key that signed ktrail_function.ko'
	has 'mokutil --import /var/lib/dkms/mok.pub' "$tmp/err"
	has 'needs a reboot' "$tmp/err"
}

test_confidentiality_lockdown()
{
	lock_down confidentiality
	diagnoses lockdown 'confidentiality, which forbids tracing'
}

run_tests
