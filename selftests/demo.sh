#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# What "make demo" runs in a guest: the same job through the files and through the command.

set -e
export LC_ALL=C

# Show a command, and run it.
step()
{
	echo "# $1"
	eval "$1"
}

echo "Linux $(uname -r), as Debian ships it"
printf '\n== Through the files: what does copying a file call?\n'
step "modprobe ktrail"
step "mount -t ktrailfs ktrailfs /sys/kernel/ktrail"
step "cd /sys/kernel/ktrail"
step "echo 'vfs_*' >set_ftrace_filter"
step "echo $$ >set_ftrace_pid"
step "echo 1 >options/function-fork"
step "echo function >current_tracer"
step "cp /etc/debian_version /tmp/copy"
step "echo 0 >tracing_on"
step "(head -n 12 trace; grep ' cp-' trace | tail -n 12)"
step "echo nop >current_tracer"

printf '\n== A mistake changes nothing, and says why\n'
step "echo vfs_raed >set_ftrace_filter || cat error_log"

printf '\n== Through the command: what does removing it call?\n'
step "ktrail function -l '*_unlink*' -- rm /tmp/copy"
