// SPDX-License-Identifier: GPL-2.0-only
/* On arm64, KVM must be told when the trace buffer is enabled (Linux 6.14). */
#ifdef CONFIG_ARM64
#include <linux/kvm_host.h>
#endif

_Static_assert(sizeof(&kvm_enable_trbe), "");
