# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2154 # $cache comes from scripts/lib.sh
#
# Debian packages of any release and architecture, fetched through a private
# apt state so that this machine's sources and boot files stay as they are.
# An archive is named RELEASE/ARCH, such as bookworm/arm64.

# mirror SUITE: where this machine's own apt sources find SUITE, if they do.
mirror()
{
	# shellcheck disable=SC2016 # apt expands these
	apt-get indextargets --no-release-info --format '$(RELEASE) $(COMPONENT) $(REPO_URI)' |
		awk -v suite="$1" '$1 == suite && $2 == "main" && !seen++ { print $3 }'
}

archive_sources()
{
	local release=$1 main security
	local deb="deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"

	main=$(mirror bookworm)
	security=$(mirror bookworm-security)
	[ -n "$main" ] || die "no Debian 12 (bookworm) mirror among this machine's apt sources"

	echo "$deb $main $release main"
	echo "$deb $main $release-backports main"
	[ -z "$security" ] || echo "$deb $security $release-security main"
}

# Set apt_options for an archive, as seen from a machine with nothing installed.
archive_open()
{
	local state=$cache/apt/$1

	apt_options=(
		-o "APT::Architecture=${1#*/}" -o "APT::Architectures=${1#*/}"
		-o "Dir::Etc::SourceList=$state/sources.list" -o Dir::Etc::SourceParts=/dev/null
		-o "Dir::State::Lists=$state/lists" -o Dir::State::Status=/dev/null
		-o "Dir::Cache=$state" -o Dir::Cache::pkgcache=pkgcache.bin
		-o APT::Install-Recommends=false -o APT::Sandbox::User=root
		-o Acquire::Languages=none -o Acquire::Retries=3
	)
	locked "$state/lock" archive_update "$state" "${1%/*}"
}

# Superseded packages leave the mirrors, so an index is trusted for an hour.
archive_update()
{
	local state=$1 release=$2

	[ -z "$(find "$state" -maxdepth 1 -name updated -mmin -60)" ] || return 0
	mkdir -p "$state/lists/partial" "$state/archives/partial"
	archive_sources "$release" >"$state/sources.list"
	quietly apt-get "${apt_options[@]}" --error-on=any update
	touch "$state/updated"
}

# archive_depends PACKAGE PATTERN: PACKAGE's direct dependencies that match.
archive_depends()
{
	apt-cache "${apt_options[@]}" depends "$1" |
		awk -v pattern="$2" '$1 ~ /Depends:/ && $2 ~ pattern { print $2 }'
}

# Unpack and delete the packages in DIR/debs. No maintainer script runs.
unpack_debs()
{
	local root=$1 dir deb

	for dir in bin sbin lib lib64; do
		mkdir -p "$root/usr/$dir"
		ln -sfn "usr/$dir" "$root/$dir"
	done
	for deb in "$root"/debs/*.deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x -C "$root" --keep-directory-symlink
	done
	rm -r "$root/debs"
}

# archive_unpack DIR PACKAGE...: just these packages.
archive_unpack()
{
	mkdir -p "$1/debs"
	quietly env -C "$1/debs" apt-get "${apt_options[@]}" download "${@:2}"
	unpack_debs "$1"
}

# archive_download DIR PACKAGE...: these packages and all that they depend on.
archive_download()
{
	mkdir -p "$1/partial"
	quietly apt-get "${apt_options[@]}" -o "Dir::Cache::Archives=$1" -o Debug::NoLocking=1 \
		install --download-only -y "${@:2}"
}

# archive_root DIR PACKAGE...: a root filesystem in which these packages run.
archive_root()
{
	local root=$1

	archive_download "$root/debs" base-files base-passwd bash dash coreutils diffutils \
		findutils gawk grep gzip libc-bin sed tar util-linux "${@:2}"
	unpack_debs "$root"

	# What the maintainer scripts would have done, as far as we rely on it.
	ln -sf gawk "$root/usr/bin/awk"
	cp "$root/usr/share/base-passwd/passwd.master" "$root/etc/passwd"
	cp "$root/usr/share/base-passwd/group.master" "$root/etc/group"
}
