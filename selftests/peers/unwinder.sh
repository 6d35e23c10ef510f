#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# A million stacks, against the kernel's unwinder.
#
# timeout: 900

STACKS=1000000 TESTS=varied_stacks_equal_the_kernels exec "$(dirname "$0")/../ktrail/stacks.sh"
