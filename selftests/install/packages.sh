#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Install from the packages of "make deb".

prefix=/usr
unit_dir=/lib/systemd/system

install_ktrail()
{
	dpkg -i "$SHARE"/*ktrail*.deb
}

remove_ktrail()
{
	dpkg --purge ktrail ktrail-dkms libktrail-dev libktrail0
}

# shellcheck source=selftests/install/lib.sh
. "$(dirname "$0")/lib.sh"
prove_installation
