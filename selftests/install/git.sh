#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Install from a clone, with "make install".

prefix=/usr/local
unit_dir=$prefix/lib/systemd/system

install_ktrail()
{
	clone_ktrail
	make -C /tmp/clone -j "$(nproc)" install
}

remove_ktrail()
{
	make -C /tmp/clone uninstall
}

# shellcheck source=selftests/install/lib.sh
. "$(dirname "$0")/lib.sh"
prove_installation
